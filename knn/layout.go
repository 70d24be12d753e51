package knn

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Layout puts points in an order in which neighbours are close in memory. It is what a graph is built on.
type Layout struct {
	// Positions holds the position of each row. Under [Options.Distinct], copies share one.
	Positions []int32
	// Index is set if the search was exact and the rows are dense. Otherwise the
	// layout reads the caller's points, which must not change.
	Index *Index
	// ids holds the row at each position.
	ids     []int32
	measure measurer
	workers int
}

// Len returns the number of positions.
func (l *Layout) Len() int { return len(l.ids) }

const (
	// treeUpTo is the most columns at which the tree is worth a trial.
	treeUpTo = 32
	// cellsFrom is the fewest wide rows for which cells repay their set-up.
	cellsFrom = 500
)

// Arrange lays out the rows of points, and returns up to k neighbours of each position, or nil if there
// are none to find. Under [Auto] the search is [Approximate] where that pays. Sparse rows stay sparse.
func Arrange(ctx context.Context, points mat.Matrix, k int, options Options) (_ *Layout, _ *Neighbors, err error) {
	defer parallel.Catch(&err)
	if options, err = options.resolved(); err != nil {
		return nil, nil, err
	}
	run := parallel.New(ctx, options.Workers)
	if IsSparse(points) {
		return arrangeSparse(run, points, k, options)
	}
	p, err := FromMatrix(points)
	if err != nil {
		return nil, nil, err
	}
	mayApproximate := options.Method == Auto && options.Metric != Manhattan && k > 0 && k < p.rows/8
	if k > 0 && options.Method == Approximate || mayApproximate && (p.columns > treeUpTo && p.rows >= cellsFrom || sampleNeedsCells(run, p, k, options)) {
		return arrangeInCells(run, p, k, options)
	}
	ix, err := NewIndex(ctx, p, options)
	if err != nil {
		return nil, nil, err
	}
	l := &Layout{Positions: ix.position, Index: ix, ids: ix.ids}
	if k = min(k, ix.Len()-1); k < 1 {
		return l, nil, nil
	}
	if mayApproximate && ix.cellsAreFaster(run, k) {
		return arrangeInCells(run, p, k, options)
	}
	neighbors, err := ix.Neighbors(ctx, k)
	return l, neighbors, err
}

// sampleNeedsCells saves building the tree of many points, where it prunes too little even among an eighth of them.
func sampleNeedsCells(run parallel.Runner, p *Points, k int, options Options) bool {
	const share = 8
	if p.columns <= 4 || p.rows < 12000*share {
		return false
	}
	sample := kernel.DirtyBlock[float64](p.rows/share, p.columns)
	for i := range sample.Rows {
		widen(sample.Row(i), p.narrow, p.wide, i*share, 1)
	}
	// A bad row gets its error from the whole set, where its number is right.
	ix, err := NewIndex(run.Context(), &Points{rows: sample.Rows, columns: p.columns, wide: sample.Data}, options)
	return err == nil && ix.Len() >= 10000 && ix.visits(run, k+1) > cellVisits(2*ix.Len())
}

// cellVisits is how many candidates cost the tree as much as a group of queries costs the cells.
func cellVisits(n int) int { return 2000 + 3*int(math.Sqrt(float64(n))) }

// cellsAreFaster tries the tree. Cells have a set-up to repay, so fewer points need a clearer case.
func (ix *Index) cellsAreFaster(run parallel.Runner, k int) bool {
	n := ix.Len()
	switch {
	case ix.dims <= 4 || n < 5000:
		return false
	case n <= 20000:
		return ix.visits(run, k+1)*(ix.dims+4) > 120_000
	}
	return ix.visits(run, k+1) > cellVisits(n)
}

// arrangeInCells falls back to the exact search where the cells cannot reach their recall.
func arrangeInCells(run parallel.Runner, p *Points, k int, options Options) (l *Layout, nb *Neighbors, err error) {
	if p.narrow != nil {
		l, nb, err = searchCells(run, kernel.Wrap(p.narrow, p.columns), k, options)
	} else {
		l, nb, err = searchCells(run, kernel.Wrap(p.wide, p.columns), k, options)
	}
	if errors.Is(err, errImprecise) {
		options.Method = Exact
		return Arrange(run.Context(), p, k, options)
	}
	return l, nb, err
}

// newLayout takes the row at each position, and the first copy of each of n rows or nil.
func newLayout(run parallel.Runner, ids, first []int32, n int, measure measurer) *Layout {
	return &Layout{Positions: positionsOf(run, ids, first, n), ids: ids, measure: measure, workers: run.Workers()}
}

func positionsOf(run parallel.Runner, ids, first []int32, n int) []int32 {
	position := rows.Inverse(run, ids, n)
	for i, original := range first {
		position[i] = position[original]
	}
	return position
}

// Bridges is [Index.Bridges]. Without an index, it finds them among a sample of
// the positions that has some of every group.
func (l *Layout) Bridges(ctx context.Context, group []int32) (bridges []Bridge, err error) {
	if l.Index != nil {
		return l.Index.Bridges(ctx, group)
	}
	defer parallel.Catch(&err)
	if err := checkGroups(group, l.Len()); err != nil {
		return nil, err
	}
	const samples, perGroup = 1024, 4
	members := make([][]int32, slices.Max(group)+1)
	for position, g := range group {
		members[g] = append(members[g], int32(position))
	}
	members = slices.DeleteFunc(members, func(all []int32) bool { return len(all) == 0 })
	slices.SortStableFunc(members, func(a, b []int32) int { return len(b) - len(a) })
	// Prim's rule, in which only the first groups to join offer their points to the rest.
	type waiting struct {
		best   Bridge
		points []int32
	}
	rest := make([]waiting, len(members))
	for g, all := range members {
		rest[g].best.Distance = math.Inf(1)
		for count, s := min(len(all), max(perGroup, samples*len(all)/l.Len())), 0; s < count; s++ {
			rest[g].points = append(rest[g].points, all[s*len(all)/count])
		}
	}
	run := parallel.New(ctx, l.workers)
	for next, offered := 0, 0; len(rest) > 1; {
		joined := rest[next].points
		joinedRows := rows.Pick(run, l.ids, joined)
		rest = slices.Delete(rest, next, next+1)
		run.For(len(rest), 8, func(_, lo, hi int) {
			distances := make([]float64, len(joined))
			for g := lo; g < hi; g++ {
				for _, from := range rest[g].points {
					l.measure(distances, l.ids[from], joinedRows)
					if place := floats.MinIdx(distances); distances[place] < rest[g].best.Distance {
						rest[g].best = Bridge{from, joined[place], distances[place]}
					}
				}
			}
		})
		if offered += len(joined); offered > 2*samples {
			for _, w := range rest {
				bridges = append(bridges, w.best)
			}
			break
		}
		next = 0
		for g, w := range rest {
			if w.best.Distance < rest[next].best.Distance {
				next = g
			}
		}
		bridges = append(bridges, rest[next].best)
	}
	return bridges, nil
}
