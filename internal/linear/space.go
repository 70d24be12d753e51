// Package linear holds symmetric operators, the tiled passes over tall blocks
// that every solver is made of, and the iterative linear solvers.
package linear

import (
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Space runs passes over tall blocks. A pass visits a tile of rows at a time and
// does all its steps there, so each block comes from memory once. A Space serves one goroutine.
type Space[T kernel.Float] struct {
	Run     parallel.Runner
	scratch [][]T
}

// NewSpace returns a Space on the given workers.
func NewSpace[T kernel.Float](run parallel.Runner) *Space[T] {
	return &Space[T]{run, make([][]T, run.Workers())}
}

// Pass gives the sizes of what a pass needs.
type Pass struct {
	// Rows is the height of the blocks, and Width that of the scratch block.
	Rows, Width int
	// GramRows, GramCols and Sums size what the pass adds up.
	GramRows, GramCols, Sums int
	// Part, if set, is the run of rows that one worker must handle alone.
	Part int
}

// Tile is some rows of a pass, with scratch memory and the sums to add to.
type Tile[T kernel.Float] struct {
	Lo, Hi        int
	Scratch, Gram kernel.Block[T]
	Sums          []float64
}

// Of returns the tile's rows of a block.
func (t *Tile[T]) Of(b kernel.Block[T]) kernel.Block[T] { return b.Slice(t.Lo, t.Hi) }

// Factors returns the tile's part of some row factors.
func (t *Tile[T]) Factors(factors []T) []T { return kernel.Part(factors, t.Lo, t.Hi) }

// Each runs a pass that adds nothing up.
func (s *Space[T]) Each(rows, width int, body func(t *Tile[T])) {
	s.Reduce(Pass{Rows: rows, Width: width}, body)
}

// Reduce runs a pass and returns its totals, which do not depend on the number of workers.
func (s *Space[T]) Reduce(p Pass, body func(t *Tile[T])) (gram kernel.Block[float64], sums []float64) {
	const tileElements, partElements, parts = 2048, 1 << 13, 32
	tile := max(tileElements/max(p.Width, 4), 96) &^ 7
	part := p.Part
	if part == 0 { // Few enough parts that their Gram matrices are small beside the blocks.
		part = tile * parallel.Chunks(max(p.Rows/parts, partElements/max(p.Width, 4), 4*p.GramRows), tile)
	}
	totals := parallel.Map(s.Run, p.Rows, part, func(worker, lo, hi int) *Tile[T] {
		if len(s.scratch[worker]) < tile*p.Width {
			s.scratch[worker] = mem.Make[T](tile * p.Width)
		}
		t := &Tile[T]{Gram: kernel.NewBlock[T](p.GramRows, p.GramCols), Sums: make([]float64, p.Sums)}
		for t.Lo = lo; t.Lo < hi; t.Lo += tile {
			s.Run.Check()
			t.Hi = min(t.Lo+tile, hi)
			t.Scratch = kernel.Block[T]{Data: s.scratch[worker], Rows: t.Hi - t.Lo, Cols: p.Width, Stride: p.Width}
			body(t)
		}
		return t
	})
	gram, sums = kernel.NewBlock[float64](p.GramRows, p.GramCols), make([]float64, p.Sums)
	for _, t := range totals {
		for i, v := range t.Gram.Data {
			gram.Data[i] += float64(v)
		}
		for i, v := range t.Sums {
			sums[i] += v
		}
	}
	return gram, sums
}

// Dots returns the weighted product of each column of x with that of y.
func (s *Space[T]) Dots(x, y kernel.Block[T], weights []T) []float64 {
	_, sums := s.Reduce(Pass{Rows: x.Rows, Width: x.Cols, Sums: x.Cols}, func(t *Tile[T]) {
		kernel.Dots(t.Sums, t.Of(x), t.Of(y), t.Factors(weights))
	})
	return sums
}

// Gram returns xᵀ·diag(weights)·y.
func (s *Space[T]) Gram(x, y kernel.Block[T], weights []T) kernel.Block[float64] {
	gram, _ := s.Reduce(Pass{Rows: x.Rows, Width: y.Cols, GramRows: x.Cols, GramCols: y.Cols}, func(t *Tile[T]) {
		kernel.Set(t.Scratch, t.Of(y).Times(1).ByRow(t.Factors(weights)))
		kernel.GramAdd(t.Gram, t.Of(x), t.Scratch)
	})
	return gram
}

// Transform sets dst = x·c. They may share memory.
func (s *Space[T]) Transform(dst, x, c kernel.Block[T]) {
	s.Each(x.Rows, c.Cols, func(t *Tile[T]) {
		kernel.Mul(t.Scratch, t.Of(x), c)
		kernel.Copy(t.Of(dst), t.Scratch)
	})
}

// Copy sets dst = src.
func Copy[T, U kernel.Float](s *Space[T], dst kernel.Block[T], src kernel.Block[U]) {
	s.Each(dst.Rows, dst.Cols, func(t *Tile[T]) { kernel.Copy(t.Of(dst), src.Slice(t.Lo, t.Hi)) })
}

// Randomize fills x with values in [−1, 1) that depend on the seed and the place alone.
func (s *Space[T]) Randomize(x kernel.Block[T], seed uint64) {
	s.Each(x.Rows, x.Cols, func(t *Tile[T]) {
		for i := t.Lo; i < t.Hi; i++ {
			row := x.Row(i)
			for j := range row {
				z := (seed<<40 + uint64(i*x.Cols+j) + 1) * 0x9e3779b97f4a7c15
				z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
				z = (z ^ z>>27) * 0x94d049bb133111eb
				row[j] = T(int32(z>>32)) * 0x1p-31
			}
		}
	})
}
