package csr

import (
	"cmp"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Appender receives the entries of one row after another.
type Appender struct {
	entries   kernel.Sparse
	precision Precision
}

// Append adds an entry to the current row.
func (a *Appender) Append(col int32, weight float64) {
	a.entries.Col = append(a.entries.Col, col)
	switch a.precision {
	case Narrow:
		a.entries.Narrow = append(a.entries.Narrow, float32(weight))
	case Wide:
		a.entries.Wide = append(a.entries.Wide, weight)
	}
}

// Collect builds a square matrix whose row lengths are not known beforehand.
func Collect(run parallel.Runner, n int, precision Precision, row func(worker, i int, out *Appender)) *Matrix {
	start := mem.Make[int32](n + 1)
	buffers := parallel.PerWorker(run, func() *Appender { return &Appender{precision: precision} })
	chunk := min(max(n/16, 128), RowChunk)
	parts := parallel.Map(run, n, chunk, func(worker, lo, hi int) kernel.Sparse {
		out := *buffers(worker) // A local copy shares no cache line with other workers.
		e := &out.entries
		e.Col, e.Narrow, e.Wide = e.Col[:0], e.Narrow[:0], e.Wide[:0]
		for i := lo; i < hi; i++ {
			before := len(e.Col)
			row(worker, i, &out)
			start[i+1] = int32(len(e.Col) - before)
		}
		*buffers(worker) = out
		return kernel.Sparse{Col: slices.Clone(e.Col), Narrow: slices.Clone(e.Narrow), Wide: slices.Clone(e.Wide)}
	})
	m := New(start, precision)
	run.For(n, chunk, func(_, lo, _ int) {
		part := &parts[lo/chunk]
		m.copyEntries(m.Start[lo], part, 0, int32(len(part.Col)))
	})
	return m
}

// Entry is one element of a sparse matrix.
type Entry struct {
	Row, Col int32
	Weight   float64
}

// With returns m with more entries, which it sorts. Each goes to the end of its row,
// in the precision of m, or in float32 if m has no weights and they need some.
func (m *Matrix) With(run parallel.Runner, entries []Entry) *Matrix {
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Row, b.Row) })
	if m.Precision() == Unit && slices.ContainsFunc(entries, func(e Entry) bool { return e.Weight != 1 }) {
		weighted := *m
		weighted.Narrow = slices.Repeat([]float32{1}, len(m.Col))
		m = &weighted
	}
	start := m.lengths(run, nil, m.Rows)
	for _, e := range entries {
		start[e.Row+1]++
	}
	out := New(start, m.Precision())
	out.Cols = m.Cols
	run.For(m.Rows, RowChunk, func(_, lo, hi int) {
		from, next := m.Start[lo], out.Start[lo]-m.Start[lo]
		for ; int(next) < len(entries) && int(entries[next].Row) < hi; next++ {
			e := entries[next]
			to := m.Start[e.Row+1]
			out.copyEntries(from+next, &m.Sparse, from, to)
			out.Set(to+next, e.Col, e.Weight)
			from = to
		}
		out.copyEntries(from+next, &m.Sparse, from, m.Start[hi])
	})
	return out
}

// lengths returns the argument of [New] for the first n rows in order, which may be nil for the rows as they are.
func (m *Matrix) lengths(run parallel.Runner, order []int32, n int) []int32 {
	start := mem.Make[int32](n + 1)
	run.For(n, 8*RowChunk, func(_, lo, hi int) {
		for p := lo; p < hi; p++ {
			i := p
			if order != nil {
				i = int(order[p])
			}
			start[p+1] = m.Start[i+1] - m.Start[i]
		}
	})
	return start
}

// Select returns the rows and columns in order; position is its inverse. No
// entry may join a selected row to one that is left out.
func (m *Matrix) Select(run parallel.Runner, order, position []int32) *Matrix {
	out := New(m.lengths(run, order, len(order)), m.Precision())
	out.Symmetric = m.Symmetric
	run.For(len(order), RowChunk, func(_, lo, hi int) {
		for p := lo; p < hi; p++ {
			out.copyEntries(out.Start[p], &m.Sparse, m.Start[order[p]], m.Start[order[p]+1])
		}
		cols := out.Col[out.Start[lo]:out.Start[hi]]
		for e, col := range cols {
			cols[e] = position[col]
		}
	})
	return out
}

// SortRows sorts each row of a matrix under construction by column. Equal columns keep their order.
func (m *Matrix) SortRows(run parallel.Runner) {
	buffers := parallel.PerWorker(run, func() *Sorter { return new(Sorter) })
	run.For(m.Rows, RowChunk, func(worker, lo, hi int) {
		for i := lo; i < hi; i++ {
			buffers(worker).Sort(m, m.Start[i], m.Start[i+1])
		}
	})
}

// Sorter sorts runs of entries by column, reusing its memory.
type Sorter struct {
	keys    []uint64
	weights []float64
	_       [64]byte // Keeps each worker's Sorter on its own cache line.
}

// Sort sorts entries [lo, hi). Equal columns keep their order.
func (s *Sorter) Sort(m *Matrix, lo, hi int32) {
	if slices.IsSorted(m.Col[lo:hi]) {
		return
	}
	s.keys, s.weights = s.keys[:0], s.weights[:0]
	for p := lo; p < hi; p++ {
		s.keys, s.weights = append(s.keys, uint64(m.Col[p])<<32|uint64(p-lo)), append(s.weights, m.Weight(p))
	}
	slices.Sort(s.keys)
	for r, key := range s.keys {
		m.Set(lo+int32(r), int32(key>>32), s.weights[uint32(key)])
	}
}
