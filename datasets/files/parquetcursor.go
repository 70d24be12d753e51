package files

import (
	"errors"
	"io"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fiedler/fiedler/internal/parallel"
)

// valuesAhead is how many values a cursor takes from a page at a time.
const valuesAhead = 256

// A pager reads the pages of a leaf column, through all row groups. It unwinds on failure.
type pager struct {
	leaf   *parquet.Column
	groups []parquet.RowGroup
	pages  parquet.Pages
}

// nextPage returns nil after the last.
func (p *pager) nextPage() parquet.Page {
	for p.pages != nil || len(p.groups) > 0 {
		if p.pages == nil {
			p.pages, p.groups = p.groups[0].ColumnChunks()[p.leaf.Index()].Pages(), p.groups[1:]
		}
		page, err := p.pages.ReadPage()
		if err == nil {
			return page
		} else if !errors.Is(err, io.EOF) {
			parallel.Abort(damaged(err))
		}
		p.pages = nil
	}
	return nil
}

// A cursor reads a leaf column of any type row by row. It unwinds on failure.
type cursor struct {
	pager
	page   parquet.Page
	values parquet.ValueReader
	// ahead is the unread part of buffer.
	buffer, ahead, row []parquet.Value
	// isText is set for a column of strings, whose cells are copied to text.
	isText bool
	text   arena
}

func (f *parquetFile) cursor(leaf *parquet.Column) *cursor {
	_, isText := logicalType(leaf.Type()).(*format.StringType)
	return &cursor{
		pager: pager{leaf: leaf, groups: f.RowGroups()}, buffer: make([]parquet.Value, min(valuesAhead, f.rows+1)),
		isText: isText && leaf.MaxRepetitionLevel() == 0,
	}
}

func (f *parquetFile) cursors() (all []*cursor) {
	for _, leaf := range f.leaves {
		all = append(all, f.cursor(leaf))
	}
	return all
}

// refill reports whether a value lies ahead.
func (c *cursor) refill() bool {
	for len(c.ahead) == 0 {
		if c.values == nil {
			if kind := c.leaf.Type().Kind(); kind < parquet.Int96 || kind == parquet.Float || kind == parquet.Double {
				parquet.Release(c.page) // Values of other kinds point into their page.
			}
			if c.page = c.nextPage(); c.page == nil {
				return false
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer)
		if c.ahead = c.buffer[:n]; n == 0 || err != nil {
			c.values = nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			parallel.Abort(damaged(err))
		}
	}
	return true
}

// nextRow returns at least one value, which may be null. They last until the next call.
func (c *cursor) nextRow() []parquet.Value {
	if len(c.ahead) == 0 && !c.refill() {
		parallel.Abort(damaged(errFewerRows))
	}
	if c.leaf.MaxRepetitionLevel() == 0 {
		row := c.ahead[:1]
		c.ahead = c.ahead[1:]
		return row
	}
	c.row, c.ahead = append(c.row[:0], c.ahead[0]), c.ahead[1:]
	for c.refill() && c.ahead[0].RepetitionLevel() > 0 {
		n := 1
		for n < len(c.ahead) && c.ahead[n].RepetitionLevel() > 0 {
			n++
		}
		c.row, c.ahead = append(c.row, c.ahead[:n]...), c.ahead[n:]
	}
	return c.row
}

// appendRows appends the values of that many rows.
func (c *cursor) appendRows(values []parquet.Value, rows int) []parquet.Value {
	for rows > 0 {
		values, rows = append(values, c.nextRow()...), rows-1
		if c.leaf.MaxRepetitionLevel() == 0 {
			n := min(rows, len(c.ahead))
			values, c.ahead, rows = append(values, c.ahead[:n]...), c.ahead[n:], rows-n
		}
	}
	return values
}

// nextCell returns the next row as text.
func (c *cursor) nextCell() string {
	row := c.nextRow()
	if c.isText {
		cell := row[0].ByteArray()
		return c.text.clone(unsafe.String(unsafe.SliceData(cell), len(cell)))
	}
	if c.leaf.MaxRepetitionLevel() == 0 || len(row) == 1 && row[0].IsNull() {
		return valueText(c.leaf.Type(), row[0])
	}
	items := make([]string, len(row))
	for i, v := range row {
		items[i] = valueText(c.leaf.Type(), v)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// appendCells appends that many rows as text.
func (c *cursor) appendCells(run parallel.Runner, cells []string, rows int) []string {
	for i := range rows {
		if cells = append(cells, c.nextCell()); i%sampleRows == 0 {
			run.Check()
		}
	}
	return cells
}
