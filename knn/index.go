package knn

import (
	"context"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Index holds a copy of some points for searching. It is safe for concurrent use.
//
// It keeps the points in an order of its own, in which neighbours are close in
// memory. A point's place in that order is its position.
type Index struct {
	*tree
	options Options
	// position holds the position of each row. Under Distinct, copies share one.
	position []int32
	// scale is the power of two that the stored points are multiplied by.
	scale float64
	// incremental is the index of the [Dynamic] method, built on first use.
	incremental func() *Incremental
}

// NewIndex indexes the rows of points.
func NewIndex(ctx context.Context, points mat.Matrix, options Options) (_ *Index, err error) {
	defer parallel.Catch(&err)
	if options, err = options.resolved(); err != nil {
		return nil, err
	}
	p, err := FromMatrix(points)
	if err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	if p, err = prepare(run, p, options.Metric); err != nil {
		return nil, err
	}
	if p.narrow != nil {
		return newIndex(run, kernel.Wrap(p.narrow, p.columns), options), nil
	}
	return newIndex(run, kernel.Wrap(p.wide, p.columns), options), nil
}

func newIndex[T kernel.Float](run parallel.Runner, x kernel.Block[T], options Options) *Index {
	ix := &Index{options: options, scale: rows.Scale(run, x)}
	ix.incremental = sync.OnceValue(ix.newIncremental)
	var first []int32
	if options.Distinct {
		first = rows.FirstCopies(run, x)
	}
	ids := rows.Originals(run, first, x.Rows)
	stored := kernel.DirtyBlock[T](len(ids), x.Cols)
	run.For(len(ids), rows.Chunk(x.Cols), func(_, lo, hi int) {
		for p := lo; p < hi; p++ {
			point := stored.Row(p)
			for c, v := range x.Row(int(ids[p])) {
				point[c] = v * T(ix.scale)
			}
		}
	})
	ix.tree = newTree(run, stored, ids)
	ix.position = positionsOf(run, ids, first, x.Rows)
	return ix
}

// prepare checks the points, and under the cosine metric returns them at length 1.
func prepare(run parallel.Runner, p *Points, metric Metric) (*Points, error) {
	var err error
	if p.narrow != nil {
		err = rows.Check(run, kernel.Wrap(p.narrow, p.columns))
	} else {
		err = rows.Check(run, kernel.Wrap(p.wide, p.columns))
	}
	if err != nil || metric != Cosine {
		return p, err
	}
	// Directions rounded to float32 would put close neighbours in the wrong order.
	unit := kernel.DirtyBlock[float64](p.rows, p.columns)
	return &Points{rows: p.rows, columns: p.columns, wide: unit.Data}, run.FirstError(p.rows, rows.Chunk(p.columns), func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			if row := widen(unit.Row(i), p.narrow, p.wide, i, 1); !rows.Unit(row, row) {
				return errZeroVector(i)
			}
		}
		return nil
	})
}

// widen fills dst with row i, times scale, of whichever of narrow and wide is not nil.
func widen(dst []float64, narrow []float32, wide []float64, i int, scale float64) []float64 {
	if narrow != nil {
		for c, v := range narrow[i*len(dst):][:len(dst)] {
			dst[c] = float64(v) * scale
		}
		return dst
	}
	for c, v := range wide[i*len(dst):][:len(dst)] {
		dst[c] = v * scale
	}
	return dst
}

// point fills dst with the point at a position, in the caller's units.
func (ix *Index) point(dst []float64, position int) []float64 {
	return widen(dst, ix.narrow.Data, ix.wide.Data, position, 1/ix.scale)
}

func errZeroVector(row int) error {
	return fmt.Errorf("row %d is a zero vector, which has no direction for the cosine metric", row)
}

// Len returns the number of indexed points.
func (ix *Index) Len() int { return len(ix.ids) }

// Positions returns the position of each row. The caller must not change it.
func (ix *Index) Positions() []int32 { return ix.position }
