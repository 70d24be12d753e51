// Package factor solves sparse symmetric systems, definite or not, by the multifrontal
// method (Duff and Reid, "The multifrontal solution of indefinite sparse symmetric linear equations", 1983).
//
// It departs from them in taking small blocks as its pivots, and in putting off only so many unstable ones.
// An indefinite system can then lose digits: callers check the residual, and refine.
package factor

import (
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Plan is an order of elimination, for any matrix with one pattern.
type Plan struct {
	// order holds the row at each position, and position is its inverse.
	order, position []int32
	// Each front comes right after all those below it.
	fronts []front
	// entries counts those of the factors, and widest is the largest front, padded.
	entries, widest int
}

// front is a dense part of the matrix, in which some rows are eliminated together.
type front struct {
	// The first positions are the pivots, and the rest are the border. In a plan they ascend.
	positions        []int32
	pivots, children int
}

// panel is the most pivots that are eliminated as one block.
const panel = 32

// NewPlan returns nil if the factors of a symmetric pattern would have more than about mostEntries.
func NewPlan(run parallel.Runner, w *csr.Matrix, mostEntries float64) *Plan {
	steps, cliques := eliminate(run, w, mostEntries)
	if steps == nil {
		return nil
	}
	cliques = amalgamate(steps, cliques)
	p := &Plan{fronts: make([]front, len(cliques))}
	p.arrange(run, steps, cliques)
	p.findBorders(run, w)
	return p
}

// Bytes returns about the memory that a factorisation takes.
func (p *Plan) Bytes() int { return 8 * (p.entries + 2*p.widest*p.widest) }

// owner returns the clique that a row is eliminated with, and shortens the way there.
func owner(steps []step, i int32) int32 {
	top, root := i, int32(len(steps)-1)
	for steps[top].pivots == 0 && top != root {
		top = steps[top].parent
	}
	for i != top {
		i, steps[i].parent = steps[i].parent, top
	}
	return top
}

// amalgamate merges a clique into its parent where the zeros that this stores cost less
// than a front of its own, and returns those that are left.
func amalgamate(steps []step, cliques []int32) (left []int32) {
	const frontCost = 96 // In entries.
	root := cliques[len(cliques)-1]
	for _, clique := range cliques {
		own := &steps[clique]
		parent := &steps[own.parent]
		pivots, border := int(own.pivots), int(own.border)
		if zeros := pivots * (int(parent.pivots+parent.border) - border); own.parent != root && zeros <= frontCost+border*border/32 {
			parent.pivots, own.pivots = parent.pivots+own.pivots, 0
		} else {
			left = append(left, clique)
		}
	}
	return left
}

// arrange puts the fronts and their pivots in order. Each subtree takes a run of both, which its top ends.
func (p *Plan) arrange(run parallel.Runner, steps []step, cliques []int32) {
	type extent struct{ fronts, rows int32 }
	n, last := len(steps)-1, len(cliques)-1
	sizes, ends := make([]extent, n+1), make([]extent, n+1)
	for _, clique := range cliques[:last] {
		own, parent := &sizes[clique], &sizes[owner(steps, steps[clique].parent)]
		own.fronts, own.rows = own.fronts+1, own.rows+steps[clique].pivots
		parent.fronts, parent.rows = parent.fronts+own.fronts, parent.rows+own.rows
	}
	number, next := make([]int32, n+1), make([]int32, n+1)
	for _, clique := range slices.Backward(cliques) {
		end := extent{int32(len(cliques)), int32(n)}
		if int(clique) != n {
			parent := owner(steps, steps[clique].parent)
			end = ends[parent]
			ends[parent] = extent{end.fronts - sizes[clique].fronts, end.rows - sizes[clique].rows}
			p.fronts[number[parent]].children++
		}
		ends[clique] = extent{end.fronts - 1, end.rows - steps[clique].pivots}
		number[clique], next[clique] = ends[clique].fronts, ends[clique].rows
		p.fronts[number[clique]].pivots = int(steps[clique].pivots)
	}
	p.position = make([]int32, n)
	for i := range p.position {
		clique := owner(steps, int32(i))
		p.position[i] = next[clique]
		next[clique]++
	}
	p.order = rows.Inverse(run, p.position, n)
}

// findBorders lists the positions of each front: its pivots, their later neighbours and its children's borders.
func (p *Plan) findBorders(run parallel.Runner, w *csr.Matrix) {
	var waiting [][]int32
	var found []int32
	seenBy, first := slices.Repeat([]int32{none}, w.Rows), int32(0)
	for number := range p.fronts {
		run.Check()
		f := &p.fronts[number]
		end := first + int32(f.pivots)
		for found = found[:0]; len(found) < f.pivots; {
			found = append(found, first+int32(len(found)))
		}
		take := func(position int32) {
			if position >= end && seenBy[position] != int32(number) {
				seenBy[position], found = int32(number), append(found, position)
			}
		}
		for _, i := range p.order[first:end] {
			for _, j := range w.Row(int(i)) {
				take(p.position[j])
			}
		}
		for _, border := range waiting[len(waiting)-f.children:] {
			for _, position := range border {
				take(position)
			}
		}
		slices.Sort(found[f.pivots:])
		f.positions, first = slices.Clone(found), end
		waiting = append(waiting[:len(waiting)-f.children], f.positions[f.pivots:])
		for lo := 0; lo < f.pivots; lo += panel {
			p.entries += min(panel, f.pivots-lo) * (len(found) - lo)
		}
		p.widest = max(p.widest, kernel.Padded(len(found)))
	}
}
