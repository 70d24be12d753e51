package cluster

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// byQR takes the orthogonal axes nearest to the pivot rows, and gives each row the one that it lies most along
// (Damle, Minden and Ying, "Simple, direct and efficient multi-way spectral clustering", 2019).
func byQR(space *linear.Space[float32], x weighted[float32]) []int32 {
	return alongAxes(space, x.Block, nearestAxes(space.Run, pivotRows(space.Run, x)), func(scores []float32) int32 {
		for c, score := range scores {
			scores[c] = score * score
		}
		return highest(scores)
	})
}

// alongAxes labels each row by a choice among its coordinates on the axes.
func alongAxes(space *linear.Space[float32], x kernel.Block[float32], axes dense.Matrix, choose func([]float32) int32) []int32 {
	k := axes.Rows
	labels, rotation := mem.Dirty[int32](x.Rows), kernel.NewBlock[float32](k, kernel.Padded(k))
	kernel.Copy(rotation.Columns(0, k), dense.Transpose[float32](axes))
	space.Each(x.Rows, rotation.Cols, func(t *linear.Tile[float32]) {
		kernel.Mul(t.Scratch, t.Of(x), rotation)
		for i := t.Lo; i < t.Hi; i++ {
			labels[i] = choose(t.Scratch.Row(i - t.Lo)[:k])
		}
	})
	return labels
}

// nearestAxes returns U·Vᵀ for m = U·Σ·Vᵀ: the orthonormal rows nearest to those of m.
// Directions that m lacks are left out.
func nearestAxes(run parallel.Runner, m dense.Matrix) dense.Matrix {
	transposed := dense.Transpose[float64](m)
	gram := dense.Mul(transposed, m)
	floats.Scale(-1, gram.Data) // The largest singular values must come first.
	_, right := dense.Eigen(run, gram, gram.Rows)
	left := dense.Mul(right, transposed)
	dense.OrthonormalizeRows(left)
	return dense.Mul(dense.Transpose[float64](left), right)
}

// pivotRows returns the rows that pivoted QR picks: each is the farthest from the span of those before.
// A node's row is longer than that of one of its points by the root of its weight, which is undone here.
func pivotRows(run parallel.Runner, x weighted[float32]) dense.Matrix {
	k := x.Cols
	s := pivotSearch{
		weighted: x, basis: kernel.NewBlock[float32](k, kernel.Padded(k)+16),
		left: mem.Dirty[float64](x.Rows), seen: mem.Make[int32](x.Rows),
	}
	chunk, origin := max(x.Rows/16, 2048), make([]float64, k)
	run.For(x.Rows, chunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			s.left[i] = x.squaredDistance(i, origin) / x.weight(i)
		}
	})
	pivots, directions := dense.New(k, k), dense.New(k, k)
	scratch := parallel.PerWorker(run, func() kernel.Block[float32] { return kernel.NewBlock[float32](1, s.basis.Cols) })
	leaders := []int{0}
	for ; s.found < k; s.found++ {
		leader := 0
		for _, i := range leaders {
			leader = s.farther(leader, i, scratch(0))
		}
		floor := s.left[leader]
		leaders = parallel.Map(run, x.Rows, chunk, func(worker, lo, hi int) int {
			own, bar := scratch(worker), floor
			best := lo
			for i, left := range s.left[lo:hi] {
				if left > bar && s.refresh(lo+i, own) > bar {
					best, bar = lo+i, s.left[lo+i]
				}
			}
			return best
		})
		for _, i := range leaders {
			leader = s.farther(leader, i, scratch(0))
		}
		pivot, direction := pivots.Row(s.found), directions.Row(s.found)
		x.copyTo(pivot, leader)
		floats.Scale(1/math.Sqrt(x.weight(leader)), pivot)
		copy(direction, pivot)
		for j := range s.found {
			floats.AddScaled(direction, -floats.Dot(direction, directions.Row(j)), directions.Row(j))
		}
		length := floats.Norm(direction, 2)
		if length <= 1e-6*floats.Norm(pivot, 2) { // Only rounding is left: the rows have no more directions.
			clear(pivot)
			break
		}
		floats.Scale(1/length, direction)
		for c, v := range direction {
			s.basis.Row(c)[s.found] = float32(v)
		}
	}
	return pivots
}

// pivotSearch updates a row's distance from the span only when it could be the largest, as distances never grow.
type pivotSearch struct {
	weighted[float32]
	// basis has a column for each pivot found, and then zeros.
	basis kernel.Block[float32]
	found int
	// left is each row's squared distance from the span of the first seen pivots.
	left []float64
	seen []int32
}

func (s *pivotSearch) refresh(i int, scratch kernel.Block[float32]) float64 {
	if from := int(s.seen[i]); from < s.found {
		along := scratch.Columns(0, kernel.Padded(s.found-from))
		kernel.Mul(along, s.Slice(i, i+1), s.basis.Columns(from, from+along.Cols))
		lost := 0.0
		for _, v := range along.Row(0) {
			lost += float64(v) * float64(v)
		}
		s.left[i], s.seen[i] = s.left[i]-lost/s.weight(i), int32(s.found)
	}
	return s.left[i]
}

func (s *pivotSearch) farther(i, j int, scratch kernel.Block[float32]) int {
	if s.refresh(j, scratch) > s.refresh(i, scratch) {
		return j
	}
	return i
}
