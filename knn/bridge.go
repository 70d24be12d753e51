package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Bridge is a pair of positions in different groups, with their distance.
type Bridge struct {
	From, To int32
	Distance float64
}

// Bridges returns the shortest pairs that connect groups of points into one: the
// minimum spanning tree of the groups, by Borůvka's rounds. The group of each
// position is a number from 0 up, with none left out.
func (ix *Index) Bridges(ctx context.Context, group []int32) (_ []Bridge, err error) {
	defer parallel.Catch(&err)
	if err := checkGroups(group, ix.Len()); err != nil {
		return nil, err
	}
	run := parallel.New(ctx, ix.options.Workers)
	groups := int(slices.Max(group)) + 1
	f := foreignSearch{
		Index: ix, group: slices.Clone(group), floor: mem.Make[float64](len(group)),
		sole: make([]int32, len(ix.splits)), second: make([]int32, len(ix.splits)),
	}
	sets := rows.NewForest(groups)
	var bridges []Bridge
	for joined := -1; len(bridges) > joined && len(bridges) < groups-1; {
		joined = len(bridges)
		for _, b := range f.round(run, groups) {
			if from, to := sets.Find(f.group[b.From]), sets.Find(f.group[b.To]); from != to {
				sets.Join(from, to)
				bridges = append(bridges, Bridge{b.From, b.To, ix.distance(b.Distance)})
			}
		}
		for p, g := range f.group {
			f.group[p] = sets.Find(g)
		}
	}
	return bridges, nil
}

func checkGroups(group []int32, positions int) error {
	if len(group) != positions || slices.Min(group) < 0 || int(slices.Max(group)) >= positions {
		return fmt.Errorf("each of the %d positions needs a group from 0 to %d", positions, positions-1)
	}
	return nil
}

// foreignSearch finds each group's nearest point in another group.
type foreignSearch struct {
	*Index
	group []int32
	// sole is the group of all of a node's points, or mixed.
	sole []int32
	// second is, in a mixed node without children, the first position outside the group of its first.
	second []int32
	// floor is a lower bound on each position's distance to another group. Joining groups only raises that distance.
	floor []float64
}

const mixed = -1

func (f *foreignSearch) mark(n span) int32 {
	g := f.group[n.lo]
	if f.hasChildren(n) {
		if left, right := n.children(); f.mark(left) != f.mark(right) || f.sole[left.node] == mixed {
			g = mixed
		}
	} else if i := slices.IndexFunc(f.group[n.lo:n.hi], func(other int32) bool { return other != g }); i >= 0 {
		g, f.second[n.node] = mixed, int32(n.lo+i)
	}
	f.sole[n.node] = g
	return g
}

// round returns the shortest way out of each group but the largest, whose search would cost the most.
func (f *foreignSearch) round(run parallel.Runner, groups int) []Bridge {
	f.mark(f.root())
	sizes := make([]int, groups)
	for _, g := range f.group {
		sizes[g]++
	}
	largest := int32(slices.Index(sizes, slices.Max(sizes)))
	best := slices.Repeat([]Bridge{{Distance: math.Inf(1)}}, groups)
	var lock sync.Mutex
	searchers := parallel.PerWorker(run, func() *searcher { return f.newSearcher(run, 1) })
	run.For(f.Len(), 16*leafSize, func(worker, first, last int) {
		s := searchers(worker)
		for lo := first; lo < last; lo += leafSize {
			leaf := f.group[lo:min(lo+leafSize, last)]
			for i, g := range leaf {
				if g == largest || slices.Contains(leaf[:i], g) {
					continue
				}
				lock.Lock()
				shortest := best[g]
				lock.Unlock()
				shortest = f.improve(s, lo, leaf, g, shortest)
				lock.Lock()
				if f.shorter(shortest, best[g]) {
					best[g] = shortest
				}
				lock.Unlock()
			}
		}
	})
	return slices.DeleteFunc(best, func(b Bridge) bool { return b.From == b.To })
}

// shorter orders all bridges strictly, so the winner does not depend on who looked first.
func (f *foreignSearch) shorter(a, b Bridge) bool {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(f.ids[a.To], f.ids[b.To]), cmp.Compare(f.ids[a.From], f.ids[b.From])) < 0
}

// improve looks for a shorter way out of group g from its points in the leaf at lo.
func (f *foreignSearch) improve(s *searcher, lo int, leaf []int32, g int32, shortest Bridge) Bridge {
	var positions [kernel.Lanes]int32
	points, count := s.points(lo, lo+len(leaf)), 0
	for i, other := range leaf {
		if other == g && f.floor[lo+i] <= shortest.Distance {
			positions[count] = int32(lo + i)
			copy(s.scratch.Row(count), points.Row(i))
			count++
		}
	}
	if count == 0 {
		return shortest
	}
	s.load(s.scratch.Slice(0, count))
	s.Reset(count, s.Above(shortest.Distance))
	f.descend(s, f.root(), g)
	for lane, from := range positions[:count] {
		id, measured := s.Best(lane, 0)
		f.floor[from] = measured
		if measured <= shortest.Distance && int(uint32(id)) < len(f.position) {
			if found := (Bridge{from, f.position[id], measured}); f.shorter(found, shortest) {
				shortest = found
			}
		}
	}
	return shortest
}

func (f *foreignSearch) descend(s *searcher, n span, g int32) {
	switch {
	case f.sole[n.node] == g || !s.Reaches(s.box(n)):
	case f.hasChildren(n):
		near, far := s.sides(n)
		f.descend(s, near, g)
		f.descend(s, far, g)
	case f.splits[n.node].identical: // Later copies would lose the tie.
		first := n.lo
		if f.group[first] == g {
			first = int(f.second[n.node])
		}
		s.offer(first, first+1)
	case f.sole[n.node] != mixed:
		s.offer(n.lo, n.hi)
	default:
		for p := n.lo; p < n.hi; p++ {
			if f.group[p] != g {
				s.offer(p, p+1)
			}
		}
	}
}
