package files

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// original is the content of a table's file.
type original interface{ grid() *grid }

// A rowSequence calls yield on the cells of each row, until it fails.
type rowSequence func(yield func(cells []string) error) error

// A grid is a table's cells as text.
type grid struct {
	names     []string // one for each column, and all empty without a header
	hasHeader bool
	marks     []byte // the decimal mark of each column of numbers, and 0 for the others
	separator byte   // of a text file
	rows      rowSequence
}

func (g *grid) grid() *grid { return g }

// cells returns the rows of text, which has been parsed.
func (l *layout) cells(text string) *grid {
	g := &grid{hasHeader: l.hasHeader, separator: l.separator}
	// Empty columns at the end would push the new one out of sight.
	width := 0
	for s := (scanner{text: text, at: l.start, separator: l.separator}); s.scan(); {
		width = max(width, s.filled())
	}
	for j, c := range l.columns {
		if c.name != "" {
			width = max(width, j+1)
		}
	}
	g.names, g.marks = make([]string, width), make([]byte, width)
	for j, c := range l.columns[:min(width, len(l.columns))] {
		g.names[j], g.marks[j] = c.name, c.mark
	}
	g.rows = func(yield func([]string) error) error {
		cells, values := make([]string, width), make([]float64, len(l.used))
		for s := (scanner{text: text, at: l.start, separator: l.separator}); s.scan(); {
			if l.isRemark(&s.record) {
				if _, err := l.parseRecord(values, &s.record); err != nil {
					continue
				}
			}
			for j := range cells {
				cells[j] = unescape(s.field(j))
			}
			if err := yield(cells); err != nil {
				return err
			}
		}
		return nil
	}
	return g
}

// WriteWithLabels writes the table's header and rows as they were in its file, with one more
// column for the label of each row, skipped or not. The table must come from [ReadPoints] with
// [Options.KeepCells]. The [Extension] of name picks Parquet or text, in which no cell is a formula.
func (t *Table) WriteWithLabels(w io.Writer, name, heading string, labels []int) error {
	switch {
	case t.original == nil:
		return errors.New("the table was read without keeping its cells")
	case len(labels) != t.Rows:
		return fmt.Errorf("%d rows have %d labels", t.Rows, len(labels))
	}
	g := t.original.grid()
	heading = unusedName(heading, func(name string) bool { return slices.Contains(g.names, name) })
	if Extension(name) != ".parquet" {
		return g.writeText(w, name, heading, labels)
	}
	if file, typed := t.original.(*parquetFile); typed {
		return file.writeWithLabels(w, heading, labels)
	}
	return g.writeParquet(w, heading, labels)
}

// unusedName numbers a name that is taken.
func unusedName(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

func (g *grid) writeText(w io.Writer, name, heading string, labels []int) error {
	d := dialectOf(name, cmp.Or(g.separator, ','))
	d.spreadsheet = true
	switch {
	case d.separator == ' ':
		d.separator = '\t' // Spaces cannot show an empty cell.
	case d.separator == ',' && g.separator == ';':
		d.separator = ';' // That is what CSV means to the spreadsheet that saved it.
	}
	out := bufio.NewWriterSize(w, 1<<16)
	write := func(cells []string, last string) error {
		text := out.AvailableBuffer()
		for _, cell := range cells {
			if cell != "" {
				text = d.append(text, cell)
			}
			text = append(text, d.separator)
		}
		_, err := out.Write(append(d.append(text, last), '\n'))
		return err
	}
	if g.hasHeader {
		if err := write(g.names, heading); err != nil {
			return err
		}
	}
	row := -1
	if err := g.rows(func(cells []string) error {
		row++
		return write(cells, strconv.Itoa(labels[row]))
	}); err != nil {
		return err
	}
	return out.Flush()
}

// columnNames returns names that are neither empty nor repeated.
func (g *grid) columnNames() (names []string) {
	taken := map[string]bool{}
	for j, name := range g.names {
		name = cmp.Or(strings.ToValidUTF8(name, "\ufffd"), "column "+strconv.Itoa(j))
		name = unusedName(name, func(name string) bool { return taken[name] })
		names, taken[name] = append(names, name), true
	}
	return names
}
