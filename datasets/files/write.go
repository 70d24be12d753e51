package files

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

const valuesPerWrite = 1 << 15

// allProcessors runs the calls that take no context.
func allProcessors() parallel.Runner { return parallel.New(context.Background(), 0) }

// WriteMatrix writes m in the format that the [Extension] of name picks: .npy, .parquet, Matrix
// Market for .mtx, or text without a header, separated by tabs for .tsv and by commas
// for any other. The values read back bit for bit. NaN is an empty cell, or a null in Parquet.
func WriteMatrix(w io.Writer, name string, m mat.Matrix) error {
	return WriteRows(w, name, m, nil)
}

// WriteRows is [WriteMatrix] with ids, if they are not nil, as the first column.
// A .npy or .mtx file has no place for them.
func WriteRows(w io.Writer, name string, m mat.Matrix, ids []string) error {
	if m == nil {
		return ErrNoRows
	}
	rows, columns := m.Dims()
	if ids != nil && len(ids) != rows {
		return fmt.Errorf("%d rows have %d ids", rows, len(ids))
	}
	switch Extension(name) {
	case ".npy":
		return writeNPY(w, m)
	case ".mtx":
		return writeMarket(w, m)
	case ".parquet":
		return writeParquetMatrix(w, m, ids)
	}
	d := dialectOf(name, ',')
	return writeCells(w, m, func(text []byte, v float64, row, column int) []byte {
		if column == 0 && ids != nil {
			text = append(d.append(text, ids[row]), d.separator)
		}
		if !math.IsNaN(v) {
			text = strconv.AppendFloat(text, v, 'g', -1, 64)
		} else if columns == 1 && ids == nil {
			text = append(text, `""`...) // Most readers drop an empty line.
		}
		if column == columns-1 {
			return append(text, '\n')
		}
		return append(text, d.separator)
	})
}

func writeNPY(w io.Writer, m mat.Matrix) error {
	rows, columns := m.Dims()
	if _, err := w.Write(npyPreamble("f8", fmt.Sprintf("%d, %d", rows, columns))); err != nil {
		return err
	}
	dense, ok := m.(*mat.Dense)
	if !ok || dense.RawMatrix().Stride != columns || machineIsBigEndian {
		return writeCells(w, m, func(text []byte, v float64, _, _ int) []byte {
			return binary.LittleEndian.AppendUint64(text, math.Float64bits(v))
		})
	}
	for values := range slices.Chunk(dense.RawMatrix().Data[:rows*columns], 16*valuesPerWrite) {
		if _, err := w.Write(mem.Bytes(values)); err != nil {
			return err
		}
	}
	return nil
}

func writeCells(w io.Writer, m mat.Matrix, appendCell func(text []byte, v float64, row, column int) []byte) error {
	rows, columns := m.Dims()
	return writeRows(w, rows, columns, func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			for j := range columns {
				text = appendCell(text, m.At(i, j), i, j)
			}
		}
		return text
	})
}

// writeRows formats a few chunks of rows at a time in parallel, and writes them in order.
func writeRows(w io.Writer, rows, columns int, appendRows func(text []byte, lo, hi int) []byte) error {
	run := allProcessors()
	size := max(1, valuesPerWrite/max(1, columns))
	buffers := make([][]byte, 2*run.Workers())
	for first := 0; first < rows; first += size * len(buffers) {
		count := min(rows-first, size*len(buffers))
		run.For(count, size, func(_, lo, hi int) {
			buffers[lo/size] = appendRows(buffers[lo/size][:0], first+lo, first+hi)
		})
		for _, text := range buffers[:parallel.Chunks(count, size)] {
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
	}
	return nil
}
