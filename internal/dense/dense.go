// Package dense does the small dense steps of the solvers. Vectors are rows here,
// so that every inner loop runs over contiguous memory.
package dense

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
)

// Matrix is a small float64 matrix.
type Matrix = kernel.Block[float64]

// New returns a matrix of zeros.
func New(rows, cols int) Matrix { return kernel.NewBlock[float64](rows, cols) }

// Identity returns the identity matrix.
func Identity(n int) Matrix {
	m := New(n, n)
	for i := range n {
		m.Row(i)[i] = 1
	}
	return m
}

// Mul returns a·b.
func Mul(a, b Matrix) Matrix {
	const depth = 128 // Rows of b that stay in the cache.
	c := New(a.Rows, b.Cols)
	for lo := 0; lo < b.Rows; lo += depth {
		hi := min(lo+depth, b.Rows)
		kernel.MulAdd(c, a.Columns(lo, hi), b.Slice(lo, hi))
	}
	return c
}

// Transpose returns mᵀ in any precision.
func Transpose[T kernel.Float](m Matrix) kernel.Block[T] {
	t := kernel.NewBlock[T](m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			t.Data[j*t.Stride+i] = T(v)
		}
	}
	return t
}

// Mirror copies the upper triangle of m over the lower one.
func Mirror(m Matrix) {
	for i := range m.Rows {
		for j := range i {
			m.Data[i*m.Stride+j] = m.Data[j*m.Stride+i]
		}
	}
}

// Project returns q·a·qᵀ.
func Project(q, a Matrix) Matrix { return Mul(Mul(q, a), Transpose[float64](q)) }

// Orthonormalize takes the Gram matrix of some vectors and returns, as rows, the
// combinations of them that Gram–Schmidt makes orthonormal, with the vector that
// each row adds. A vector is skipped if its combination would magnify errors in
// the Gram matrix by more than limit: it depends on earlier ones.
func Orthonormalize(gram Matrix, limit float64) (q Matrix, kept []int) {
	const panel = 24
	n := gram.Rows
	q = New(n, n)
	qt, overlaps, combinations := New(n, n), New(panel, n), New(panel, n)
	for j, before := 0, 0; j < n; j++ {
		r := len(kept)
		if j%panel == 0 { // What a panel of vectors shares with all earlier ones is one product.
			count := min(panel, n-j)
			before = r
			combinations.Clear()
			kernel.Mul(overlaps.Slice(0, count).Columns(0, r), gram.Slice(j, j+count).Columns(0, j), qt.Slice(0, j).Columns(0, r))
			kernel.Mul(combinations.Slice(0, count).Columns(0, j), overlaps.Slice(0, count).Columns(0, r), q.Slice(0, r).Columns(0, j))
		}
		c, row := overlaps.Slice(j%panel, j%panel+1).Columns(0, r), combinations.Slice(j%panel, j%panel+1).Columns(0, j)
		kernel.Mul(c.Columns(before, r), gram.Slice(j, j+1).Columns(0, j), qt.Slice(0, j).Columns(before, r))
		kernel.MulAdd(row, c.Columns(before, r), q.Slice(before, r).Columns(0, j))
		remainder := gram.Row(j)[j] - floats.Dot(c.Row(0), c.Row(0))
		growth := gram.Row(j)[j]
		for i, v := range row.Row(0) {
			growth += v * v * gram.Data[i*gram.Stride+i]
		}
		if !(growth < limit*remainder) {
			continue
		}
		copy(q.Row(r), row.Row(0))
		q.Row(r)[j] = -1
		floats.Scale(-1/math.Sqrt(remainder), q.Row(r))
		for i, v := range q.Row(r)[:j+1] {
			qt.Data[i*qt.Stride+r] = v
		}
		kept = append(kept, j)
	}
	return q.Slice(0, len(kept)), kept
}

// OrthonormalizeRows makes the rows of m orthonormal in place. Rows that depend on earlier ones become zero.
func OrthonormalizeRows(m Matrix) {
	for i := range m.Rows {
		row := m.Row(i)
		before := floats.Norm(row, 2)
		for range 2 { // One pass leaves errors in proportion to what it removed.
			for j := range i {
				floats.AddScaled(row, -floats.Dot(row, m.Row(j)), m.Row(j))
			}
		}
		if length := floats.Norm(row, 2); length > 1e-10*before && length > 1e-100 {
			floats.Scale(1/length, row)
		} else {
			clear(row)
		}
	}
}
