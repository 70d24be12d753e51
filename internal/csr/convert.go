package csr

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// From returns any matrix in compact form, with sorted rows and repeated entries
// added up. It checks the structure and that all values are finite. A *Matrix
// must be in that form already, and is returned as it is.
func From(run parallel.Runner, a mat.Matrix) (m *Matrix, err error) {
	if IsNil(a) {
		return nil, errors.New("the matrix is nil")
	}
	rows, cols := a.Dims()
	if rows < 1 || cols < 1 || max(rows, cols) >= math.MaxInt32 {
		return nil, fmt.Errorf("the matrix is %d×%d: it needs from 1 to %d rows and columns", rows, cols, math.MaxInt32-1)
	}
	switch a := a.(type) {
	case *Matrix:
		return a, nil
	case *sparse.CSR:
		raw := a.RawMatrix()
		m, err = fromCompressed(run, "row", rows, cols, raw.Indptr, raw.Ind, raw.Data)
	case *sparse.CSC:
		raw := a.RawMatrix()
		if m, err = fromCompressed(run, "column", cols, rows, raw.Indptr, raw.Ind, raw.Data); err == nil {
			m = m.Transposed(run)
		}
	case mat.Transpose: // Read cell by cell, a sparse matrix would take quadratic time.
		if m, err = From(run, a.Matrix); err != nil {
			return nil, fmt.Errorf("before transposing: %w", err)
		}
		return m.Transposed(run), nil
	case mat.NonZeroDoer:
		m, err = fromNonZeros(a, rows, cols)
	default:
		m = Collect(run, rows, Wide, func(_, i int, out *Appender) {
			run.Check()
			for j := range cols {
				if v := a.At(i, j); v != 0 {
					out.Append(int32(j), v)
				}
			}
		})
	}
	if err != nil {
		return nil, err
	}
	m.Cols = cols
	m = m.Canonical(run, false)
	return m, m.Check(run, func(w float64) bool { return w*0 == 0 }, "values must be finite")
}

func fromCompressed(run parallel.Runner, line string, lines, width int, start, index []int, values []float64) (*Matrix, error) {
	if len(start) != lines+1 || start[0] != 0 {
		return nil, fmt.Errorf("broken sparse matrix: %d %ss need %d pointers that start at 0, and it has %d", lines, line, lines+1, len(start))
	}
	if start[lines] > MaxEntries {
		return nil, ErrTooLarge(start[lines])
	}
	lengths := mem.Make[int32](lines + 1)
	for i := range lines {
		if start[i+1] < start[i] || start[i+1] > min(len(index), len(values), MaxEntries) {
			return nil, fmt.Errorf("broken sparse matrix: %s %d spans entries %d to %d, of %d indices and %d values", line, i, start[i], start[i+1], len(index), len(values))
		}
		lengths[i+1] = int32(start[i+1] - start[i])
	}
	m := New(lengths, Wide)
	m.Cols = width
	return m, run.FirstError(lines, RowChunk, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			for p := start[i]; p < start[i+1]; p++ {
				if index[p] < 0 || index[p] >= width {
					return fmt.Errorf("broken sparse matrix: %s %d has index %d, outside 0 to %d", line, i, index[p], width-1)
				}
				m.Set(int32(p), int32(index[p]), values[p])
			}
		}
		return nil
	})
}

func fromNonZeros(a mat.NonZeroDoer, rows, cols int) (m *Matrix, err error) {
	lengths := mem.Make[int32](rows + 1)
	broken := visitNonZeros(a, func(i, j int, _ float64) {
		if i < 0 || i >= rows || j < 0 || j >= cols {
			err = fmt.Errorf("broken sparse matrix: entry (%d, %d) is outside %d×%d", i, j, rows, cols)
			return
		}
		lengths[i+1]++
	})
	if err = errors.Join(err, broken); err != nil {
		return nil, err
	}
	m = New(lengths, Wide)
	next := slices.Clone(m.Start)
	a.DoNonZero(func(i, j int, v float64) {
		m.Set(next[i], int32(j), v)
		next[i]++
	})
	return m, nil
}

// visitNonZeros turns a panic into an error: a COO matrix neither checks nor shows the lengths of its arrays.
func visitNonZeros(a mat.NonZeroDoer, visit func(i, j int, v float64)) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("broken sparse matrix: its entries cannot be listed: %v", cause)
		}
	}()
	a.DoNonZero(visit)
	return nil
}

// Canonical finishes a matrix under construction. It sorts the rows, merges
// repeated entries into their sum or their mean, and drops precision that the weights do not need.
func (m *Matrix) Canonical(run parallel.Runner, mean bool) *Matrix {
	m.SortRows(run)
	repeats := m.anyRow(run, func(i int) bool {
		row := m.Row(i)
		for p := 1; p < len(row); p++ {
			if row[p] == row[p-1] {
				return true
			}
		}
		return false
	})
	if repeats {
		m = m.merged(run, mean)
	}
	return m.narrowed(run)
}

// narrowed drops precision that the weights of a matrix under construction do not need.
func (m *Matrix) narrowed(run parallel.Runner) *Matrix {
	if m.Wide == nil {
		return m
	}
	anyWeight := func(test func(w float64) bool) bool {
		return m.anyRow(run, func(i int) bool { return slices.ContainsFunc(m.Wide[m.Start[i]:m.Start[i+1]], test) })
	}
	if !anyWeight(func(w float64) bool { return w != 1 }) {
		m.Wide = nil
	} else if !anyWeight(func(w float64) bool { return float64(float32(w)) != w }) {
		m = m.Rounded(run)
	}
	return m
}

func (m *Matrix) merged(run parallel.Runner, mean bool) *Matrix {
	precision := Wide
	if mean && m.Precision() == Unit {
		precision = Unit
	}
	out := Collect(run, m.Rows, precision, func(_, i int, out *Appender) {
		for p, end := m.Start[i], m.Start[i+1]; p < end; {
			first, sum := p, 0.0
			for ; p < end && m.Col[p] == m.Col[first]; p++ {
				sum += m.Weight(p)
			}
			if mean {
				sum /= float64(p - first)
			}
			out.Append(m.Col[first], sum)
		}
	})
	out.Cols, out.Symmetric = m.Cols, m.Symmetric
	return out
}

func (m *Matrix) anyRow(run parallel.Runner, test func(i int) bool) bool {
	return slices.Contains(parallel.Map(run, m.Rows, RowChunk, func(_, lo, hi int) bool {
		for i := lo; i < hi; i++ {
			if test(i) {
				return true
			}
		}
		return false
	}), true)
}

// Check returns an error that names the first weight that is not valid, and the rule that it breaks.
func (m *Matrix) Check(run parallel.Runner, valid func(weight float64) bool, rule string) error {
	if m.Precision() == Unit && valid(1) {
		return nil
	}
	return run.FirstError(m.Rows, RowChunk, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			for p := m.Start[i]; p < m.Start[i+1]; p++ {
				if !valid(m.Weight(p)) {
					return fmt.Errorf("row %d, column %d is %v: %s", i, m.Col[p], m.Weight(p), rule)
				}
			}
		}
		return nil
	})
}

// Export returns a copy of m with sorted rows.
func (m *Matrix) Export(run parallel.Runner) *sparse.CSR {
	start, index, values := make([]int, m.Rows+1), mem.Make[int](len(m.Col)), mem.Make[float64](len(m.Col))
	sorted := *m
	sorted.Col, sorted.Narrow, sorted.Wide = slices.Clone(m.Col), nil, values
	run.For(m.Rows, RowChunk, func(_, lo, hi int) {
		var sorter Sorter
		for i := lo; i < hi; i++ {
			start[i+1] = int(m.Start[i+1])
			for p := m.Start[i]; p < m.Start[i+1]; p++ {
				values[p] = m.Weight(p)
			}
			sorter.Sort(&sorted, m.Start[i], m.Start[i+1])
		}
		for p := m.Start[lo]; p < m.Start[hi]; p++ {
			index[p] = int(sorted.Col[p])
		}
	})
	return sparse.NewCSR(m.Rows, m.Cols, start, index, values)
}

// IsNil reports whether a is nil, or a nil pointer.
func IsNil(a any) bool {
	v := reflect.ValueOf(a)
	return a == nil || v.Kind() == reflect.Pointer && v.IsNil()
}
