package files

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// parquetReader reads the points of a Parquet file.
type parquetReader struct {
	layout
	file  *parquetFile
	opts  Options
	parts []parquetPart
	ids   *cursor
	row   int
	notes []string
}

// A parquetPart is a used column, which fills a run of coordinates: several if it is a list.
type parquetPart struct {
	*numberCursor
	column, offset, width int
	// cells and parse are set for a column that is read as text.
	cells *cursor
	parse func(cell string) (float64, error)
	// faults holds, by row of the batch, the causes other than a null or NaN.
	faults map[int]error
}

func openParquetPoints(in source, opts Options) (_ *parquetReader, err error) {
	defer catchDamage(&err)
	file, err := openParquet(in)
	if err != nil {
		return nil, err
	}
	if file.rows == 0 {
		return nil, ErrNoRows
	}
	r := &parquetReader{layout: layout{hasHeader: true, mayHoldText: true}, file: file, opts: opts}
	r.head = r.headCells
	if err := r.chooseLeaves(); err != nil {
		return nil, err
	}
	if r.hasID {
		r.ids = file.cursor(file.leaves[r.id])
	}
	var t Table
	for _, i := range r.dropIndexes(&t, r.countsRows) {
		part, err := r.newPart(r.used[i])
		if err != nil {
			return nil, err
		}
		r.parts = append(r.parts, part)
	}
	r.notes, r.oneHot = t.Notes, r.newOneHot()
	return r, nil
}

// chooseLeaves prefers a list of embeddings to the columns beside it.
func (r *parquetReader) chooseLeaves() error {
	var lists []string
	isList := func(leaf *parquet.Column) bool {
		return leaf.MaxRepetitionLevel() == 1 && numberTypeOf(leaf.Type()).convert != nil && !slices.Contains(leaf.Path(), "key_value")
	}
	for _, leaf := range r.file.leaves {
		if r.columns = append(r.columns, column{name: leafName(leaf)}); isList(leaf) {
			lists = append(lists, quote(leafName(leaf)))
		}
	}
	if len(lists) > 1 && len(r.opts.Columns)+len(r.opts.Names) == 0 {
		return fmt.Errorf("each of the lists %s could hold the points; choose the columns", strings.Join(lists, ", "))
	}
	// Text beside embeddings can be long, and is not read unless it could be chosen.
	for j, leaf := range r.file.leaves {
		if holdsText(leaf) && (len(lists) == 0 || len(r.opts.Columns)+len(r.opts.Names) > 0) {
			r.columns[j].cells = r.tallyText(j)
		}
	}
	return r.chooseColumns(r.opts, func(j int) string {
		leaf, name := r.file.leaves[j], r.columns[j].name
		switch number, kind := numberTypeOf(leaf.Type()), leaf.Type().Kind(); {
		case isList(leaf):
			return ""
		case strings.HasPrefix(name, "__index_level_"): // as pandas saves its index
			return reasonRowNames
		case r.columns[j].cells[boolean] > 0:
			return ""
		case number.convert == nil && kind == parquet.ByteArray:
			return reasonText
		case number.convert == nil || leaf.MaxRepetitionLevel() > 0:
			return reasonOtherType
		case kind == parquet.Boolean && len(lists) == 0:
			return ""
		case (indexName.MatchString(name) || likelyIndexName.MatchString(name)) && r.namesRows(leaf, name):
			return reasonID
		case len(lists) > 0:
			return reasonBeside
		}
		return ""
	})
}

// headValues returns the first values of a column of numbers, with NaN for null.
func (r *parquetReader) headValues(leaf *parquet.Column, rows int) []float64 {
	values := make([]float64, min(rows, r.file.rows))
	r.file.numbers(leaf).read(values)
	return values
}

// namesRows judges a column with the name of an identifier, as in a text table.
func (r *parquetReader) namesRows(leaf *parquet.Column, name string) bool {
	var rows []sampled
	for _, cell := range formatValues(r.headValues(leaf, sampleRows)) {
		rows = append(rows, sampled{record: record{fields: []string{cell}}})
	}
	whole, rising := wholeAndRising(rows, 0, '.')
	return whole && (rising || indexName.MatchString(name))
}

func (r *parquetReader) countsRows(i int) bool {
	leaf := r.file.leaves[r.used[i]]
	if r.chosen || holdsText(leaf) || leaf.MaxRepetitionLevel() > 0 {
		return false
	}
	return r.mayCountRows(leaf) && countsRows(r.headValues(leaf, batchRows), 1, nil)
}

// mayCountRows spares most columns a reading: the file may state a least value that no running index has.
func (r *parquetReader) mayCountRows(leaf *parquet.Column) bool {
	number := numberTypeOf(leaf.Type())
	if chunk, ok := r.file.RowGroups()[0].ColumnChunks()[leaf.Index()].(*parquet.FileColumnChunk); ok && number.native {
		if least, _, stated := chunk.Bounds(); stated {
			if v := number.convert(least); v > 1 || v != math.Trunc(v) {
				return false
			}
		}
	}
	return countsRows(r.headValues(leaf, leastSample), 1, nil)
}

// listLength returns that of the first list that has values, or 1.
func (r *parquetReader) listLength(leaf *parquet.Column) int {
	for c := r.file.cursor(leaf); leaf.MaxRepetitionLevel() > 0 && c.refill(); {
		if row := c.nextRow(); len(row) > 1 || !row[0].IsNull() {
			return len(row)
		}
	}
	return 1
}

func (r *parquetReader) width() int {
	if len(r.parts) == 0 {
		return 0
	}
	last := r.parts[len(r.parts)-1]
	return last.offset + last.width
}

func (r *parquetReader) next(run parallel.Runner, limit int) (t *Table, err error) {
	defer catchDamage(&err)
	t = &Table{First: r.row, Rows: min(limit, r.file.rows-r.row), Notes: r.notes, oneHot: r.oneHot}
	r.row, r.notes = r.row+t.Rows, nil
	r.account(t)
	if !r.isNarrow() {
		return t, fillFromParquet[float64](run, r, t, 8)
	}
	return t, fillFromParquet[float32](run, r, t, 4)
}

// keep copies the file, which is about to be closed.
func (r *parquetReader) keep(parallel.Runner) (original, error) {
	in := r.file.in
	if err := mem.Check(in.Size(), "a copy of the file"); err != nil {
		return nil, err
	}
	content := make([]byte, in.Size())
	readAt(content, in, 0)
	return openParquet(bytes.NewReader(content))
}
