package files

import (
	"fmt"
	"io"
	"strconv"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

func writeMarket(w io.Writer, m mat.Matrix) error {
	stored := m
	if transpose, ok := m.(mat.Transpose); ok {
		stored = transpose.Matrix
	}
	switch stored := stored.(type) {
	case mat.NonZeroDoer:
		return writeCoordinates(w, m)
	case interface{ CSR() (*sparse.CSR, error) }: // A Laplacian.
		copied, err := stored.CSR()
		if err != nil {
			return err
		}
		if _, transposed := m.(mat.Transpose); transposed {
			return writeCoordinates(w, copied.T())
		}
		return writeCoordinates(w, copied)
	}
	rows, cols := m.Dims()
	if _, err := fmt.Fprintf(w, "%s array real general\n%d %d\n", marketBanner, rows, cols); err != nil {
		return err
	}
	return writeRows(w, rows*cols, 1, func(text []byte, lo, hi int) []byte {
		// Gathered first, so that the cache misses down a column overlap.
		var values [256]float64
		for i, j := lo%rows, lo/rows; lo < hi; lo += len(values) {
			some := values[:min(len(values), hi-lo)]
			for v := range some {
				if some[v], i = m.At(i, j), i+1; i == rows {
					i, j = 0, j+1
				}
			}
			for _, v := range some {
				text = append(strconv.AppendFloat(text, v, 'g', -1, 64), '\n')
			}
		}
		return text
	})
}

func writeCoordinates(w io.Writer, a mat.Matrix) (err error) {
	defer parallel.Catch(&err)
	run := allProcessors()
	m, err := csr.From(run, a)
	if err != nil {
		return err
	}
	field, symmetry, symmetric := "real", "general", false
	if m.Precision() == csr.Unit {
		field = "pattern"
	}
	if m.Rows == m.Cols {
		if _, mismatch := m.Symmetrized(run); mismatch.Size() == 0 {
			symmetry, symmetric = "symmetric", true
		}
	}
	listed := func(i int) []int32 {
		row := m.Row(i)
		for symmetric && len(row) > 0 && int(row[len(row)-1]) > i {
			row = row[:len(row)-1]
		}
		return row
	}
	entries := 0
	for i := range m.Rows {
		entries += len(listed(i))
	}
	if _, err := fmt.Fprintf(w, "%s coordinate %s %s\n%d %d %d\n", marketBanner, field, symmetry, m.Rows, m.Cols, entries); err != nil {
		return err
	}
	return writeRows(w, m.Rows, 1+entries/m.Rows, func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			for p, col := range listed(i) {
				text = append(strconv.AppendInt(text, int64(i)+1, 10), ' ')
				text = strconv.AppendInt(text, int64(col)+1, 10)
				if m.Precision() != csr.Unit {
					text = strconv.AppendFloat(append(text, ' '), m.Weight(m.Start[i]+int32(p)), 'g', -1, 64)
				}
				text = append(text, '\n')
			}
		}
		return text
	})
}
