// Package csr is the compact sparse matrix behind graphs and operators: 32-bit
// indices, float32 weights where they are exact, and none where all are 1.
package csr

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// MaxEntries is the most entries that a matrix can hold.
const MaxEntries = math.MaxInt32

// RowChunk is how many rows make a worthwhile task.
const RowChunk = 2048

// Matrix is a sparse matrix that nobody changes once it is built. No row repeats a column.
type Matrix struct {
	kernel.Sparse
	Rows, Cols int
	// Symmetric is set where the matrix is known to be so.
	Symmetric bool
}

// Precision says how a matrix stores its weights.
type Precision int

// The precisions.
const (
	Unit Precision = iota
	Narrow
	Wide
)

// Precision returns how m stores its weights.
func (m *Matrix) Precision() Precision {
	switch {
	case m.Wide != nil:
		return Wide
	case m.Narrow != nil:
		return Narrow
	}
	return Unit
}

// ErrTooLarge reports a matrix past [MaxEntries].
func ErrTooLarge(entries int) error {
	return fmt.Errorf("the matrix would have %d entries, more than the limit of %d", entries, MaxEntries)
}

// New returns a square matrix for the caller to fill. It takes over start, in which start[i+1] is the length of row i.
func New(start []int32, precision Precision) *Matrix {
	total := 0
	for i, length := range start {
		total += int(length)
		start[i] = int32(total)
	}
	if total > MaxEntries {
		parallel.Abort(ErrTooLarge(total))
	}
	m := &Matrix{Sparse: kernel.Sparse{Start: start, Col: mem.Dirty[int32](total)}, Rows: len(start) - 1, Cols: len(start) - 1}
	switch precision {
	case Narrow:
		m.Narrow = mem.Dirty[float32](total)
	case Wide:
		m.Wide = mem.Dirty[float64](total)
	}
	return m
}

// Set fills an entry.
func (m *Matrix) Set(entry, col int32, weight float64) {
	m.Col[entry] = col
	if m.Wide != nil {
		m.Wide[entry] = weight
	} else if m.Narrow != nil {
		m.Narrow[entry] = float32(weight)
	}
}

// copyEntries copies entries [lo, hi) of a matrix of the same precision to the given place.
func (m *Matrix) copyEntries(at int32, from *kernel.Sparse, lo, hi int32) {
	copy(m.Col[at:], from.Col[lo:hi])
	if m.Wide != nil {
		copy(m.Wide[at:], from.Wide[lo:hi])
	} else if m.Narrow != nil {
		copy(m.Narrow[at:], from.Narrow[lo:hi])
	}
}

// Row returns the columns of row i.
func (m *Matrix) Row(i int) []int32 { return m.Col[m.Start[i]:m.Start[i+1]] }

// Find returns the entry of a column in a sorted row, or −1.
func (m *Matrix) Find(i int, col int32) int32 {
	const scanUpTo = 32 // A scan mispredicts one branch, and a binary search half of its own.
	row := m.Row(i)
	place, found := 0, false
	if len(row) <= scanUpTo {
		place = slices.Index(row, col)
		found = place >= 0
	} else {
		place, found = slices.BinarySearch(row, col)
	}
	if !found {
		return -1
	}
	return m.Start[i] + int32(place)
}

// Dims implements mat.Matrix.
func (m *Matrix) Dims() (rows, cols int) { return m.Rows, m.Cols }

// At implements mat.Matrix.
func (m *Matrix) At(i, j int) float64 {
	if p := slices.Index(m.Row(i), int32(j)); p >= 0 {
		return m.Weight(m.Start[i] + int32(p))
	}
	return 0
}

// T implements mat.Matrix.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// DoNonZero implements mat.NonZeroDoer.
func (m *Matrix) DoNonZero(visit func(i, j int, v float64)) {
	for i := range m.Rows {
		for p := m.Start[i]; p < m.Start[i+1]; p++ {
			if v := m.Weight(p); v != 0 {
				visit(i, int(m.Col[p]), v)
			}
		}
	}
}

// RowSums returns the sum of each row.
func (m *Matrix) RowSums(run parallel.Runner) []float64 {
	sums := mem.Dirty[float64](m.Rows)
	run.For(m.Rows, RowChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			from, to := m.Start[i], m.Start[i+1]
			switch m.Precision() {
			case Wide:
				sums[i] = sum(m.Wide[from:to])
			case Narrow:
				sums[i] = sum(m.Narrow[from:to])
			default:
				sums[i] = float64(to - from)
			}
		}
	})
	return sums
}

func sum[T kernel.Float](values []T) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}

// Rounded returns m with its weights in float32.
func (m *Matrix) Rounded(run parallel.Runner) *Matrix {
	if m.Wide == nil {
		return m
	}
	rounded := *m
	rounded.Narrow, rounded.Wide = mem.Dirty[float32](len(m.Wide)), nil
	run.For(len(m.Wide), 16*RowChunk, func(_, lo, hi int) {
		kernel.Copy(kernel.Wrap(rounded.Narrow[lo:hi], 1), kernel.Wrap(m.Wide[lo:hi], 1))
	})
	return &rounded
}

// Scaled returns factor·m.
func (m *Matrix) Scaled(run parallel.Runner, factor float64) *Matrix {
	scaled := *m
	scaled.Narrow, scaled.Wide = nil, mem.Dirty[float64](len(m.Col))
	run.For(len(m.Col), 16*RowChunk, func(_, lo, hi int) {
		for p := lo; p < hi; p++ {
			scaled.Wide[p] = factor * m.Weight(int32(p))
		}
	})
	return &scaled
}

// Heaviest returns the largest weight in row i, where none is negative.
func (m *Matrix) Heaviest(i int) float64 {
	// Non-negative floats order like their bits, whose maximum needs no branch.
	switch from, to := m.Start[i], m.Start[i+1]; m.Precision() {
	case Wide:
		var bits uint64
		for _, w := range m.Wide[from:to] {
			bits = max(bits, math.Float64bits(w))
		}
		return math.Float64frombits(bits)
	case Narrow:
		var bits uint32
		for _, w := range m.Narrow[from:to] {
			bits = max(bits, math.Float32bits(w))
		}
		return float64(math.Float32frombits(bits))
	}
	return 1
}
