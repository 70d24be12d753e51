package files

import (
	"cmp"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// writeParquet stores the coordinates as numbers, and other cells as text.
func (g *grid) writeParquet(w io.Writer, heading string, labels []int) error {
	var fields []parquet.Field
	for j, name := range g.columnNames() {
		node := parquet.String()
		if g.marks[j] != 0 {
			node = parquet.Leaf(parquet.DoubleType)
		}
		fields = append(fields, optionalField(name, node))
	}
	out, width := newParquetWriter(w, append(fields, optionalField(heading, parquet.Int(64)))), len(fields)
	block := make([]string, 0, min(len(labels), out.blockRows)*width)
	flush := func() error {
		rows := len(block) / width
		err := out.add(rows, func(values []parquet.Value, j, lo, hi int) []parquet.Value {
			if j == width {
				return appendLabels(values, labels[lo:hi], j)
			}
			for i := lo; i < hi; i++ {
				values = append(values, cellValue(block[i*width+j], g.marks[j]))
			}
			return atColumn(values, j)
		})
		block, labels = block[:0], labels[rows:]
		return err
	}
	if err := g.rows(func(cells []string) error {
		if block = append(block, cells...); len(block) < out.blockRows*width {
			return nil
		}
		return flush()
	}); err != nil {
		return err
	}
	return cmp.Or(flush(), out.Close())
}

// cellValue takes a cell as a number if its column has a decimal mark, and otherwise as text.
func cellValue(cell string, mark byte) parquet.Value {
	if mark == 0 && cell != "" {
		return textValue(cell)
	}
	if v, ok := parseNumber(cell, mark); ok {
		return parquet.DoubleValue(v)
	}
	return parquet.NullValue()
}

func appendLabels(values []parquet.Value, labels []int, column int) []parquet.Value {
	for _, label := range labels {
		values = append(values, parquet.Int64Value(int64(label)).Level(0, 1, column))
	}
	return values
}

// writeWithLabels keeps the types of the columns.
func (f *parquetFile) writeWithLabels(w io.Writer, heading string, labels []int) (err error) {
	defer catchDamage(&err)
	fields, cursors := append(slices.Clone(f.Schema().Fields()), optionalField(heading, parquet.Int(64))), f.cursors()
	return newParquetWriter(w, fields).writeAll(len(labels), func(values []parquet.Value, j, lo, hi int) []parquet.Value {
		if j == len(cursors) {
			return appendLabels(values, labels[lo:hi], j)
		}
		return cursors[j].appendRows(values, hi-lo)
	})
}
