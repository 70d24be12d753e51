package graph

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// table holds distances that are known for some pairs.
type table struct {
	n int
	// row returns the nodes whose distances from node i are known, and those. It may list i itself, which does not count.
	// The distances may be in scratch.
	row func(scratch *[]float64, i int) (others []int32, distances []float64)
}

// newTable returns a symmetric table whose rows are in order.
func newTable(run parallel.Runner, a mat.Matrix) (_ table, mismatch csr.Mismatch, err error) {
	inner := a
	if transposed, ok := a.(mat.Transpose); ok {
		inner = transposed.Matrix
	}
	if _, sparse := inner.(mat.NonZeroDoer); !sparse && !csr.IsNil(inner) {
		return denseTable(run, a)
	}
	m, err := csr.From(run, a)
	if err != nil {
		return table{}, mismatch, err
	}
	if err := cmp.Or(checkSquare(m), m.Check(run, isLength, distanceRule)); err != nil {
		return table{}, mismatch, err
	}
	m, mismatch = merge(run, m, false)
	return sparseTable(m), mismatch, nil
}

func checkSquare(a mat.Matrix) error {
	if rows, columns := a.Dims(); rows != columns || rows == 0 {
		return fmt.Errorf("a distance matrix must be square and not empty, but this one is %d×%d", rows, columns)
	}
	return nil
}

func sparseTable(m *csr.Matrix) table {
	return table{m.Rows, func(_ *[]float64, i int) ([]int32, []float64) { return m.Row(i), distancesOf(m, i) }}
}

// partReader returns columns [lo, hi) of row i, in place or in scratch.
type partReader func(scratch *[]float64, i, lo, hi int) []float64

func readerOf(a mat.Matrix) partReader {
	var narrow []float32
	var wide []float64
	_, stride := a.Dims()
	switch a := a.(type) {
	case *knn.Points:
		narrow, wide = a.Raw()
	case *mat.Dense:
		wide, stride = a.RawMatrix().Data, a.RawMatrix().Stride
	}
	return func(scratch *[]float64, i, lo, hi int) []float64 {
		if wide != nil {
			return wide[i*stride+lo : i*stride+hi]
		}
		*scratch = slices.Grow((*scratch)[:0], hi-lo)[:hi-lo]
		if narrow != nil {
			kernel.Copy(kernel.Wrap(*scratch, hi-lo), kernel.Wrap(narrow[i*stride+lo:i*stride+hi], hi-lo))
			return *scratch
		}
		for j := lo; j < hi; j++ {
			(*scratch)[j-lo] = a.At(i, j)
		}
		return *scratch
	}
}

// denseTable reads the matrix in place: a copy would double the largest thing in memory.
func denseTable(run parallel.Runner, a mat.Matrix) (_ table, mismatch csr.Mismatch, err error) {
	if err := checkSquare(a); err != nil {
		return table{}, mismatch, err
	}
	n, _ := a.Dims()
	read, worst, uneven := readerOf(a), make([]csr.Mismatch, n), make([]bool, n)
	err = run.FirstError(n, tableChunk, func(_, lo, hi int) error {
		var own [tableChunk][]float64
		var scratch []float64
		for i := lo; i < hi; i++ {
			own[i-lo] = read(new([]float64), i, 0, n)
		}
		for j := range n { // In this order, a chunk's rows and its columns both stay in the cache.
			for r, mirror := range read(&scratch, j, lo, hi) {
				switch i, d := lo+r, own[r][j]; {
				case d == mirror && isLength(d) || i == j:
				case !isLength(d):
					return fmt.Errorf("row %d, column %d is %v: %s", i, j, d, distanceRule)
				default:
					worst[i], uneven[i] = worse(worst[i], csr.Mismatch{Row: i, Col: j, Weight: d, Mirror: mirror}), true
				}
			}
		}
		return nil
	})
	all := rows.Identity(run, n)
	return table{n, func(scratch *[]float64, i int) ([]int32, []float64) {
		distances := read(scratch, i, 0, n)
		if uneven[i] {
			*scratch = append((*scratch)[:0], distances...)
			distances = *scratch
			for j, d := range distances {
				distances[j] = midway(d, a.At(j, i))
			}
		}
		return all, distances
	}}, worstOf(worst), err
}

// tableChunk is small because a row may be as long as the table.
const tableChunk = 32

// nearest lists up to k others for each node. Ties go to the one that is listed first.
func (t table) nearest(run parallel.Runner, k int) *csr.Matrix {
	type neighbor struct {
		node     int32
		distance float64
	}
	type memory struct {
		best    []neighbor
		scratch []float64
		_       [64]byte // Keeps each worker's on its own cache line.
	}
	memories := parallel.PerWorker(run, func() *memory { return new(memory) })
	return csr.Collect(run, t.n, csr.Wide, func(worker, i int, out *csr.Appender) {
		run.Check()
		own := memories(worker)
		best, bound := own.best[:0], math.Inf(1)
		trim := func() {
			slices.SortStableFunc(best, func(a, b neighbor) int { return cmp.Compare(a.distance, b.distance) })
			if len(best) > k {
				best, bound = best[:k], best[k-1].distance
			}
		}
		others, distances := t.row(&own.scratch, i)
		for r, d := range distances {
			if d < bound && int(others[r]) != i {
				if best = append(best, neighbor{others[r], d}); len(best) > 2*k {
					trim()
				}
			}
		}
		trim()
		for _, b := range best {
			out.Append(b.node, b.distance)
		}
		own.best = best
	})
}

// eachPair visits the pairs of nodes [lo, hi) that are closer than radius, with their rank in the row.
func (t table) eachPair(lo, hi int, radius float64, visit func(i int, rank, j int32, d float64)) {
	var scratch []float64
	for i := lo; i < hi; i++ {
		var rank int32
		others, distances := t.row(&scratch, i)
		for r, d := range distances {
			if d < radius && int(others[r]) != i {
				visit(i, rank, others[r], d)
				rank++
			}
		}
	}
}

func (t table) within(run parallel.Runner, radius float64) (*csr.Matrix, error) {
	lengths := mem.Make[int32](t.n + 1)
	run.For(t.n, tableChunk, func(_, lo, hi int) {
		t.eachPair(lo, hi, radius, func(i int, _, _ int32, _ float64) { lengths[i+1]++ })
	})
	m, err := csr.Reserve(lengths, "listing its pairs")
	if err != nil {
		return nil, err
	}
	run.For(t.n, tableChunk, func(_, lo, hi int) {
		t.eachPair(lo, hi, radius, func(i int, rank, j int32, d float64) { m.Set(m.Start[i]+rank, j, d) })
	})
	return m, nil
}

func (t table) gap(run parallel.Runner) (least float64) {
	run.Serial().For(t.n, tableChunk, func(_, lo, hi int) {
		t.eachPair(lo, hi, math.Inf(1), func(_ int, _, _ int32, d float64) {
			if d > 0 && (d < least || least == 0) {
				least = d
			}
		})
	})
	return cmp.Or(least, 1)
}
