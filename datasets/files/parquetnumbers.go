package files

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/fiedler/fiedler/internal/parallel"
)

// A numberCursor reads a leaf column of numbers a page at a time, with NaN for null. It unwinds on failure.
type numberCursor struct {
	pager
	numberType
	// values is the current page, and at its first unread value. In a list, levels is 0 where a row starts.
	values []float64
	levels []byte
	at     int
	// entries holds the values of dictionary.
	dictionary parquet.Dictionary
	entries    []float64
}

func (f *parquetFile) numbers(leaf *parquet.Column) *numberCursor {
	return &numberCursor{pager: pager{leaf: leaf, groups: f.RowGroups()}, numberType: numberTypeOf(leaf.Type())}
}

// refill reports whether a value lies ahead.
func (c *numberCursor) refill() bool {
	for c.at == len(c.values) {
		page := c.nextPage()
		if page == nil {
			return false
		}
		c.values, c.levels, c.at = c.decode(c.values[:0], page), append(c.levels[:0], page.RepetitionLevels()...), 0
		parquet.Release(page)
	}
	return true
}

// decode appends the values of a page to dst. Without nulls, most need not pass through a parquet.Value.
func (c *numberCursor) decode(dst []float64, page parquet.Page) []float64 {
	dst = slices.Grow(dst, int(page.NumValues()))
	switch data, dictionary := page.Data(), page.Dictionary(); {
	case page.NumNulls() > 0:
	case dictionary != nil:
		if dictionary != c.dictionary {
			c.dictionary, c.entries = dictionary, c.decode(c.entries[:0], dictionary.Page())
		}
		for _, entry := range data.Int32() {
			dst = append(dst, c.entries[entry])
		}
		return dst
	case !c.native:
	case c.leaf.Type().Kind() == parquet.Double:
		return append(dst, data.Double()...)
	case c.leaf.Type().Kind() == parquet.Float:
		return appendWidened(dst, data.Float())
	case c.leaf.Type().Kind() == parquet.Int32:
		return appendWidened(dst, data.Int32())
	case c.leaf.Type().Kind() == parquet.Int64:
		return appendWidened(dst, data.Int64())
	}
	for reader, buffer := page.Values(), make([]parquet.Value, min(page.NumValues(), valuesAhead)); ; {
		n, err := reader.ReadValues(buffer)
		for _, v := range buffer[:n] {
			if v.IsNull() {
				dst = append(dst, math.NaN())
			} else {
				dst = append(dst, c.convert(v))
			}
		}
		if n == 0 && err == nil || errors.Is(err, io.EOF) {
			return dst
		} else if err != nil {
			parallel.Abort(damaged(err))
		}
	}
}

func appendWidened[T float32 | int32 | int64](dst []float64, values []T) []float64 {
	for _, v := range values {
		dst = append(dst, float64(v))
	}
	return dst
}

func (c *numberCursor) mustRefill() {
	if !c.refill() {
		parallel.Abort(damaged(errFewerRows))
	}
}

// read fills dst from a column that is no list.
func (c *numberCursor) read(dst []float64) {
	for len(dst) > 0 {
		c.mustRefill()
		n := copy(dst, c.values[c.at:])
		dst, c.at = dst[n:], c.at+n
	}
}

// readList copies what fits of the next list to dst, and returns its length. A null list is one NaN.
func (c *numberCursor) readList(dst []float64) (length int) {
	for c.mustRefill(); length == 0 || c.refill() && c.levels[c.at] > 0; {
		n := 1 + bytes.IndexByte(c.levels[c.at+1:], 0)
		if n == 0 { // The list may go on in the next page.
			n = len(c.values) - c.at
		}
		copy(dst[min(length, len(dst)):], c.values[c.at:c.at+n])
		length, c.at = length+n, c.at+n
	}
	return length
}
