package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// tile is the most points that are offered to a group at once.
const tile = 2 * leafSize

// searcher is one worker's state for searching a tree with a group of queries.
type searcher struct {
	*tree
	*kernel.Group
	run parallel.Runner
	k   int
	// centre is the mean of the queries. It decides which child to visit first.
	centre  []float64
	count   int
	scratch kernel.Block[float64]
	// stopAt is the size of node that is cheaper to scan than to descend into.
	stopAt  int
	visited int
}

func (ix *Index) newSearcher(run parallel.Runner, k int) *searcher {
	s := &searcher{
		tree: ix.tree, run: run, k: k, stopAt: leafSize,
		Group:   kernel.NewGroup(ix.dims, k, len(ix.position), ix.options.Metric == Manhattan),
		centre:  ix.newPoint(),
		scratch: kernel.NewBlock[float64](tile, ix.dims),
	}
	if ix.dims > 4 {
		s.stopAt = tile
	}
	return s
}

// points returns up to a tile of the tree's points, valid until the next call.
func (s *searcher) points(lo, hi int) kernel.Block[float64] {
	if s.wide.Data != nil {
		return s.wide.Slice(lo, hi)
	}
	widened := s.scratch.Slice(0, hi-lo)
	kernel.Copy(widened, s.narrow.Slice(lo, hi))
	return widened
}

// load makes up to [kernel.Lanes] points the queries, with no candidates yet.
func (s *searcher) load(queries kernel.Block[float64]) {
	s.count = queries.Rows
	clear(s.centre)
	share := 1 / float64(queries.Rows)
	for lane := range queries.Rows {
		query := queries.Row(lane)
		kernel.SetQuery(s.Group, lane, query, 1)
		for c, v := range query {
			s.centre[c] += share * v
		}
	}
	s.Reset(queries.Rows, math.Inf(1))
}

// descend offers the group every point under n that could be among its nearest.
func (s *searcher) descend(n span) {
	switch {
	case !s.Reaches(s.box(n)):
	case n.hi-n.lo <= s.stopAt:
		s.offer(n.lo, n.hi)
	case s.splits[n.node].identical:
		s.offer(n.lo, min(n.lo+s.k, n.hi)) // Later copies would lose every tie.
	default:
		near, far := s.sides(n)
		s.descend(near)
		s.descend(far)
	}
}

func (s *searcher) sides(n span) (near, far span) {
	left, right := n.children()
	if split := &s.splits[n.node]; s.centre[split.dim] > split.value {
		return right, left
	}
	return left, right
}

func (s *searcher) offer(lo, hi int) {
	const checkEvery = 1024 // Where the tree prunes little, one descent can take seconds.
	for ; lo < hi; lo += tile {
		end := min(lo+tile, hi)
		if s.visited += end - lo; s.visited&(checkEvery-1) < end-lo {
			s.run.Check()
		}
		s.Offer(s.points(lo, end).Data, s.ids[lo:end])
	}
}

// offerEach is [searcher.offer] for scattered positions.
func (s *searcher) offerEach(positions []int32) {
	var ids [tile]int32
	for part := range slices.Chunk(positions, tile) {
		for r, position := range part {
			row := s.scratch.Slice(r, r+1)
			if ids[r] = s.ids[position]; s.wide.Data != nil {
				kernel.Copy(row, s.wide.Slice(int(position), int(position)+1))
			} else {
				kernel.Copy(row, s.narrow.Slice(int(position), int(position)+1))
			}
		}
		s.Offer(s.scratch.Data, ids[:len(part)])
	}
}

// trialGroups is how many groups of queries try the tree before a method is chosen.
const trialGroups = 8

// prunes reports whether searching the tree visits few enough points to beat a scan.
func (ix *Index) prunes(run parallel.Runner, k int) bool {
	n := len(ix.ids)
	if ix.dims <= 4 || n < 16*trialGroups*leafSize {
		return true
	}
	if ix.sieves() { // A sieve prunes too, but less.
		return ix.visits(run, k) < 2000
	}
	return ix.visits(run, k) < n*3/4
}

// visits returns how many points a group of queries visits in the tree, on average.
func (ix *Index) visits(run parallel.Runner, k int) int {
	s := ix.newSearcher(run, k)
	for i := range trialGroups {
		lo := (2*i + 1) * (len(ix.ids) / leafSize) / (2 * trialGroups) * leafSize
		s.load(s.points(lo, lo+leafSize))
		s.descend(ix.root())
	}
	return s.visited / trialGroups
}
