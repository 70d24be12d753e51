package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// A fault is an error in the row at text[at:end]. The column is -1 if the row as a whole is wrong.
type fault struct {
	cause                error
	at, end, row, column int
}

// parsed is a run of rows. The count and the ids include the skipped ones; the values do not.
type parsed struct {
	count   int
	values  []float64
	ids     []string
	skipped []fault
}

// parseChunks parses text[bounds[i]:bounds[i+1]] for each i in parallel, into one array.
func (l *layout) parseChunks(run parallel.Runner, text string, bounds []int, skips func(error) bool) (*parsed, *fault) {
	chunks, width := len(bounds)-1, len(l.used)
	room := parallel.Map(run, chunks, 1, func(_, i, _ int) int {
		chunk := text[bounds[i]:bounds[i+1]]
		lines := countLineEnds(chunk)
		if chunk != "" && !isLineEnd(chunk[len(chunk)-1]) {
			lines++
		}
		// A value takes two bytes, which keeps empty lines from claiming much memory.
		return min(lines, len(chunk)/(2*width)+2)
	})
	first := make([]int, chunks+1)
	for i, rows := range room {
		first[i+1] = first[i] + rows*width
	}
	if err := mem.Check(8*float64(first[chunks]), "the table"); err != nil {
		parallel.Abort(err)
	}
	values, parts, faults := mem.Make[float64](first[chunks]), make([]parsed, chunks), make([]*fault, chunks)
	run.Each(chunks, func(_, i int) {
		parts[i], faults[i] = l.parseRows(values[first[i]:first[i+1]], text[:bounds[i+1]], bounds[i], skips)
	})
	all := &parsed{values: values[:0]}
	if l.hasID {
		all.ids = make([]string, 0, len(values)/width)
	}
	for i, part := range parts {
		if f := faults[i]; f != nil {
			f.row += all.count
			return nil, f
		}
		for _, f := range part.skipped {
			f.row += all.count
			all.skipped = append(all.skipped, f)
		}
		if len(all.values) != first[i] { // Closes the gaps that other lines left.
			copy(values[len(all.values):], part.values)
		}
		all.values, all.ids, all.count = values[:len(all.values)+len(part.values)], append(all.ids, part.ids...), all.count+part.count
	}
	return all, nil
}

// parseRows parses text[start:] into dst.
func (l *layout) parseRows(dst []float64, text string, start int, skips func(error) bool) (rows parsed, _ *fault) {
	s, width, filled := scanner{text: text, at: start, separator: l.separator}, len(l.used), 0
	var ids arena
	if l.hasID {
		rows.ids = make([]string, 0, len(dst)/width)
	}
	plain := l.plain && !slices.ContainsFunc(l.columns, func(c column) bool { return l.mayGroupByPoints(&c) })
	for s.at < len(text) {
		row := dst[filled:]
		if plain {
			if next, ok := l.parsePlainRow(row[:width], text, s.at); ok {
				s.at, filled, rows.count = next, filled+width, rows.count+1
				continue
			}
		}
		if !s.scanLine() {
			continue
		}
		switch column, err := l.parseRecord(row[:width], &s.record); {
		case err == nil:
			filled += width
		case l.isRemark(&s.record):
			continue
		case skips(err):
			rows.skipped = append(rows.skipped, fault{err, s.start, s.end, rows.count, column})
		default:
			return rows, &fault{err, s.start, s.end, rows.count, column}
		}
		if rows.count++; l.hasID {
			rows.ids = append(rows.ids, ids.clone(unescape(s.field(l.id))))
		}
	}
	rows.values = dst[:filled]
	return rows, nil
}

// parsePlainRow is the fast path: finite numbers and separators, and nothing else.
func (l *layout) parsePlainRow(row []float64, text string, at int) (next int, ok bool) {
	separator := l.separator
	for j := range row {
		if j > 0 {
			if at == len(text) || text[at] != separator {
				return 0, false
			}
			at++
		}
		for at < len(text) && text[at] == ' ' {
			at++
		}
		value, end := scanNumber(text, at, l.columns[j].mark)
		if end == at || value*0 != 0 {
			return 0, false
		}
		row[j], at = value, end
	}
	if at < len(text) && text[at] == '\n' {
		return at + 1, true
	}
	return nextLine(text, at), at == len(text) || text[at] == '\r'
}

// parseRecord fills row, or returns the column at fault and the cause.
func (l *layout) parseRecord(row []float64, r *record) (int, error) {
	if r.unclosed {
		return -1, errUnclosedQuote
	}
	if len(r.fields) < l.least || r.filled() > len(l.columns) {
		return min(len(r.fields), len(l.columns)), fmt.Errorf("the row has %s, but the table has %d a row", countValues(len(r.fields)), len(l.columns))
	}
	if l.oneHot != nil && l.repeatsHeader(r) {
		return -1, errors.New("the row repeats the header")
	}
	if l.hasID && r.field(l.id) == "" {
		return l.id, errNoID
	}
	for i, j := range l.used {
		c, cell := &l.columns[j], r.field(j)
		if c.holdsWords() {
			value, err := c.parseWord(unescape(cell))
			if err != nil {
				return j, err
			}
			row[i] = value
			continue
		}
		if c.guessed && l.doubts(c, cell) {
			return j, fmt.Errorf("%s %w", quote(cell), errUnknownMark)
		}
		value, ok := parseNumber(cell, c.mark)
		if !ok || value*0 != 0 {
			return j, whyNotNumber(cell, c.mark)
		}
		row[i] = value
	}
	for _, j := range l.vacant {
		if cell := r.field(j); cell != "" && (classify(cell).isNumber() || isBoolean(cell)) {
			return j, errors.New("the column has a number here, but its value is missing from row 0 on; choose the columns")
		}
	}
	return 0, nil
}

// isRemark recognises, among records that are not rows, a comment without a gap after
// its sign, and the end-of-file mark of DOS.
func (l *layout) isRemark(r *record) bool {
	first := r.fields[0]
	if first == "\x1a" {
		return r.filled() == 1
	}
	return !r.unclosed && isRemarkText(first) && classify(first) == word && (l.columns[0].cells.numeric() || r.filled() == 1)
}

func isRemarkText(field string) bool {
	return strings.HasPrefix(field, "#") || strings.HasPrefix(field, "//")
}

func countValues(n int) string {
	if n == 1 {
		return "1 value"
	}
	return fmt.Sprintf("%d values", n)
}
