package files

import (
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// holdsText reports whether a column has one string a row.
func holdsText(leaf *parquet.Column) bool {
	switch logicalType(leaf.Type()).(type) {
	case *format.StringType, *format.EnumType, nil:
		return leaf.Type().Kind() == parquet.ByteArray && leaf.MaxRepetitionLevel() == 0
	}
	return false
}

// headCells returns the first rows of a column as text.
func (r *parquetReader) headCells(j int) []string {
	c := r.file.cursor(r.file.leaves[j])
	cells := make([]string, min(sampleRows, r.file.rows))
	for i := range cells {
		cells[i] = c.nextCell()
	}
	return cells
}

// tallyText judges a column of strings as in a text table, so that both formats give the same points.
func (r *parquetReader) tallyText(j int) tally {
	var rows []sampled
	for _, cell := range r.headCells(j) {
		rows = append(rows, newSampled(record{fields: []string{cell}}))
	}
	markBooleans(rows)
	return tallies(rows, 1)[0]
}

// newPart prepares to read a used column.
func (r *parquetReader) newPart(j int) (parquetPart, error) {
	c, leaf := &r.columns[j], r.file.leaves[j]
	part := parquetPart{numberCursor: r.file.numbers(leaf), column: j, offset: r.width(), width: r.listLength(leaf)}
	c.length = part.width
	switch {
	case leaf.MaxRepetitionLevel() == 0 && c.holdsWords():
		part.cells, part.parse = r.file.cursor(leaf), c.parseWord
	case holdsText(leaf) && c.cells.numeric():
		return part, fmt.Errorf("%s holds numbers as text: store it as numbers", r.place(j))
	case part.convert == nil || leaf.MaxRepetitionLevel() > 1 || c.categories != nil:
		return part, fmt.Errorf("%s holds neither numbers nor lists of numbers", r.place(j))
	}
	return part, nil
}

// fillFromText is [parquetPart.fill] for categories, and for true and false as strings.
func (p *parquetPart) fillFromText(dst []float64, top int) {
	for i := range dst {
		value, err := p.parse(p.cells.nextCell())
		if err != nil {
			value, p.faults[top+i] = math.NaN(), err
		}
		dst[i] = value
	}
}

// isNarrow reports whether the points are float32: some column is, and the rest are only 0 or 1.
func (r *parquetReader) isNarrow() (narrow bool) {
	for _, p := range r.parts {
		if !p.narrow && p.cells == nil && p.leaf.Type().Kind() != parquet.Boolean {
			return false
		}
		narrow = narrow || p.narrow
	}
	return narrow
}
