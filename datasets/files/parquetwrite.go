package files

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/parallel"
)

// orderedGroup keeps its fields in order, where a parquet.Group sorts them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func optionalField(name string, node parquet.Node) parquet.Field {
	return parquet.Group{name: parquet.Optional(node)}.Fields()[0]
}

// atColumn places the values of an optional field.
func atColumn(values []parquet.Value, column int) []parquet.Value {
	for i, v := range values {
		if v.IsNull() {
			values[i] = v.Level(0, 0, column)
		} else {
			values[i] = v.Level(0, 1, column)
		}
	}
	return values
}

// quickSnappy is Snappy at its usual effort. That of parquet-go takes thrice as long to gain a few bytes.
type quickSnappy struct{ compress.Codec }

func (quickSnappy) Encode(dst, src []byte) ([]byte, error) {
	return s2.EncodeSnappy(dst[:cap(dst)], src), nil
}

// A parquetWriter takes a block of rows at a time, and encodes its columns in parallel.
type parquetWriter struct {
	*parquet.Writer
	run     parallel.Runner
	buffers [][]parquet.Value
	// blockRows is the most rows that add takes, and groupRows counts those of the open row group.
	blockRows, groupRows int
}

func newParquetWriter(w io.Writer, fields []parquet.Field) *parquetWriter {
	group := orderedGroup{parquet.Group{}, fields}
	for _, field := range fields {
		group.Group[field.Name()] = field
	}
	run := allProcessors()
	return &parquetWriter{
		// A column that is copied from another file keeps its dictionary, but only while that stays small.
		Writer: parquet.NewWriter(w, parquet.NewSchema("table", group), parquet.Compression(quickSnappy{&parquet.Snappy}), parquet.DictionaryMaxBytes(1<<18)),
		run:    run, buffers: make([][]parquet.Value, run.Workers()), blockRows: max(64, min(1<<14, (1<<18)/len(fields))),
	}
}

// add writes that many rows. column appends the values of rows lo to hi of the block, which it is asked for in order.
func (p *parquetWriter) add(rows int, column func(values []parquet.Value, j, lo, hi int) []parquet.Value) error {
	const rowsPerGroup = 1 << 18
	writers := p.ColumnWriters()
	if err := p.run.FirstError(len(writers), 1, func(worker, j, _ int) (err error) {
		defer catchDamage(&err)
		for lo := 0; lo < rows && err == nil; lo += valuesAhead {
			p.buffers[worker] = column(p.buffers[worker][:0], j, lo, min(lo+valuesAhead, rows))
			_, err = writers[j].WriteRowValues(p.buffers[worker])
		}
		return err
	}); err != nil {
		return err
	}
	if p.groupRows += rows; p.groupRows < rowsPerGroup {
		return nil
	}
	p.groupRows = 0
	return p.Flush()
}

// writeAll is add for all the rows of the file, which it ends.
func (p *parquetWriter) writeAll(rows int, column func(values []parquet.Value, j, lo, hi int) []parquet.Value) error {
	for top := 0; top < rows; top += p.blockRows {
		if err := p.add(min(p.blockRows, rows-top), func(values []parquet.Value, j, lo, hi int) []parquet.Value {
			return column(values, j, top+lo, top+hi)
		}); err != nil {
			return err
		}
	}
	return p.Close()
}

// writeParquetRows writes optional fields, after any ids.
func writeParquetRows(w io.Writer, rows int, ids []string, fields []parquet.Field, value func(i, j int) parquet.Value) error {
	first := 0
	if ids != nil {
		fields, first = slices.Insert(fields, 0, optionalField("id", parquet.String())), 1
	}
	return newParquetWriter(w, fields).writeAll(rows, func(values []parquet.Value, j, lo, hi int) []parquet.Value {
		for i := lo; i < hi; i++ {
			if j < first {
				values = append(values, textValue(ids[i]))
			} else {
				values = append(values, value(i, j-first))
			}
		}
		return atColumn(values, j)
	})
}

// textValue keeps to UTF-8, without which other programs refuse the file. The writer copies the bytes.
func textValue(text string) parquet.Value {
	text = strings.ToValidUTF8(text, "\ufffd")
	return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// writeParquetMatrix calls the columns x0, x1 and so on.
func writeParquetMatrix(w io.Writer, m mat.Matrix, ids []string) error {
	rows, columns := m.Dims()
	fields := make([]parquet.Field, columns)
	for j := range fields {
		fields[j] = optionalField("x"+strconv.Itoa(j), parquet.Leaf(parquet.DoubleType))
	}
	return writeParquetRows(w, rows, ids, fields, func(i, j int) parquet.Value {
		if v := m.At(i, j); !math.IsNaN(v) {
			return parquet.DoubleValue(v)
		}
		return parquet.NullValue()
	})
}
