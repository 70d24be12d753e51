package factor

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

const none = -1

// vertex is a row of the matrix. It starts as a variable, and ends merged into another or eliminated. An
// eliminated one is a clique, which stands for the fill among its neighbours until a later clique covers it.
type vertex struct {
	// links lists a variable's neighbours and cliques, or a clique's variables. Some may be out of date.
	links []int32
	// weight counts the rows of a variable, and size those of an open clique. Each is 0 otherwise.
	weight, size int32
	// degree bounds the rows that a variable is linked to. Those of one degree form a list.
	degree, previous, next int32
	// outside counts a clique's rows that are not in the newest one.
	outside, stamp int32
}

// step is what became of a row. A clique has the rows that it eliminated as its pivots, and
// its parent covers it. Any other row has no pivots, and goes with its parent.
type step struct{ parent, pivots, border int32 }

// eliminator orders rows by approximate minimum degree (Amestoy, Davis and Duff, "An
// approximate minimum degree ordering algorithm", 1996). Its cliques are the fronts of the factorisation.
type eliminator struct {
	vertices []vertex
	steps    []step
	// cliques are in the order of their making.
	cliques []int32
	// firstOf holds the first variable of each degree. None has one under lowest.
	firstOf           []int32
	lowest, remaining int32
	stamp             int32
	scratch           []int32
	keys              []uint64
}

// eliminate returns a step for each row and one more, the root, with the cliques from first to last.
// It gives up, returning nil, once the factors would have more than mostEntries.
func eliminate(run parallel.Runner, w *csr.Matrix, mostEntries float64) (steps []step, cliques []int32) {
	n, links := w.Rows, slices.Clone(w.Col)
	root := int32(n)
	e := &eliminator{
		vertices: make([]vertex, n), steps: slices.Repeat([]step{{parent: root}}, n+1),
		firstOf: slices.Repeat([]int32{none}, n+1),
	}
	// Every step would read a hub's whole list, so hubs wait in the root.
	hub := max(int(10*math.Sqrt(float64(n))), 16)
	for i := range n {
		if own := links[w.Start[i]:w.Start[i+1]:w.Start[i+1]]; len(own) <= hub {
			e.vertices[i] = vertex{links: own, weight: 1, degree: int32(len(own))}
			e.enlist(int32(i))
			e.remaining++
		}
	}
	e.steps[root].pivots = root - e.remaining
	for entries := 0.0; e.remaining > 0; {
		run.Check()
		for e.firstOf[e.lowest] == none {
			e.lowest++
		}
		pivot := e.firstOf[e.lowest]
		e.eliminate(pivot)
		// The border is a clique, so it will fill in whatever follows.
		pivots, border := float64(e.steps[pivot].pivots), float64(e.steps[pivot].border)
		if entries += pivots * (pivots/2 + border); entries+border*border/2 > mostEntries {
			return nil, nil
		}
	}
	return e.steps, append(e.cliques, root)
}

func (e *eliminator) enlist(i int32) {
	v := &e.vertices[i]
	if v.previous, v.next = none, e.firstOf[v.degree]; v.next != none {
		e.vertices[v.next].previous = i
	}
	e.firstOf[v.degree], e.lowest = i, min(e.lowest, v.degree)
}

func (e *eliminator) unlist(v *vertex) {
	if v.next != none {
		e.vertices[v.next].previous = v.previous
	}
	if v.previous != none {
		e.vertices[v.previous].next = v.next
	} else {
		e.firstOf[v.degree] = v.next
	}
}

func (e *eliminator) newStamp() int32 {
	if e.stamp++; e.stamp == math.MaxInt32 {
		for i := range e.vertices {
			e.vertices[i].stamp = 0
		}
		e.stamp = 1
	}
	return e.stamp
}

// eliminate turns a variable into the clique of its neighbours, and renews their degrees.
func (e *eliminator) eliminate(pivot int32) {
	p, made := &e.vertices[pivot], &e.steps[pivot]
	e.unlist(p)
	made.pivots, p.weight = p.weight, 0
	stamp := e.newStamp()
	members := e.gather(pivot, stamp)
	e.measureCliques(members, stamp)
	e.keys = e.keys[:0]
	for _, i := range members {
		v := &e.vertices[i]
		if beyond, hash := e.prune(v, pivot, stamp); beyond > 0 {
			v.degree, made.border = int32(min(int(v.degree), beyond)), made.border+v.weight
			e.keys = append(e.keys, uint64(hash)<<32|uint64(i))
		} else { // All that it links to is in the clique, so it goes too, with no more fill.
			made.pivots, e.steps[i].parent, v.weight = made.pivots+v.weight, pivot, 0
		}
	}
	e.mergeTwins()
	e.remaining -= made.pivots
	members = slices.DeleteFunc(members, func(i int32) bool { return e.vertices[i].weight == 0 })
	for _, i := range members {
		v := &e.vertices[i]
		v.degree = min(v.degree+made.border, e.remaining) - v.weight
		e.enlist(i)
	}
	p.links, p.size, e.cliques = slices.Clone(members), made.border, append(e.cliques, pivot)
}

// gather stamps and returns the variables that the pivot is linked to. Its cliques are then covered.
func (e *eliminator) gather(pivot, stamp int32) []int32 {
	e.scratch = e.scratch[:0]
	take := func(i int32) {
		if v := &e.vertices[i]; v.weight > 0 && v.stamp != stamp {
			v.stamp, e.scratch = stamp, append(e.scratch, i)
			e.unlist(v)
		}
	}
	for _, link := range e.vertices[pivot].links {
		take(link)
		if clique := &e.vertices[link]; clique.size > 0 {
			for _, i := range clique.links {
				take(i)
			}
			e.cover(link, pivot)
		}
	}
	return e.scratch
}

func (e *eliminator) cover(clique, by int32) {
	e.vertices[clique].size, e.vertices[clique].links, e.steps[clique].parent = 0, nil, by
}

func (e *eliminator) measureCliques(members []int32, stamp int32) {
	for _, i := range members {
		v := &e.vertices[i]
		for _, link := range v.links {
			if clique := &e.vertices[link]; clique.size > 0 {
				if clique.stamp != stamp {
					clique.stamp, clique.outside = stamp, clique.size
				}
				clique.outside -= v.weight
			}
		}
	}
}

// prune replaces the links of a member that the pivot's clique covers by one to that. It returns
// a bound on the rows that the others lead to, and their hash.
func (e *eliminator) prune(v *vertex, pivot, stamp int32) (beyond int, hash uint32) {
	kept := v.links[:0]
	for _, link := range v.links {
		switch other := &e.vertices[link]; {
		case other.weight > 0 && other.stamp != stamp:
			beyond += int(other.weight)
		case other.size > 0 && other.outside > 0:
			beyond += int(other.outside)
		default:
			if other.size > 0 {
				e.cover(link, pivot)
			}
			continue
		}
		kept, hash = append(kept, link), hash+uint32(link)
	}
	v.links = append(kept, pivot)
	return beyond, hash
}

// mergeTwins makes one variable of members that have the same links.
func (e *eliminator) mergeTwins() {
	slices.Sort(e.keys)
	for place, key := range e.keys {
		v, stamp := &e.vertices[int32(key)], int32(0)
		for _, later := range e.keys[place+1:] {
			if later>>32 != key>>32 || v.weight == 0 {
				break
			}
			if stamp == 0 {
				stamp = e.newStamp()
				for _, link := range v.links {
					e.vertices[link].stamp = stamp
				}
			}
			twin := &e.vertices[int32(later)]
			if twin.weight > 0 && len(twin.links) == len(v.links) &&
				!slices.ContainsFunc(twin.links, func(link int32) bool { return e.vertices[link].stamp != stamp }) {
				v.weight, twin.weight, e.steps[int32(later)].parent = v.weight+twin.weight, 0, int32(key)
			}
		}
	}
}
