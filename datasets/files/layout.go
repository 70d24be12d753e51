package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/fiedler/fiedler/internal/parallel"
)

// A layout is all that is needed to parse any run of a table's rows.
type layout struct {
	separator byte
	columns   []column
	used      []int // the columns that are parsed, in the order of the coordinates
	vacant    []int // the columns that are left out because the sample has nothing in them
	// least is the number of fields that a row must have: empty ones at the end may be absent.
	least int
	start int // the position of the first row
	// plain is set if the rows are just the used columns, in order.
	plain     bool
	hasHeader bool
	chosen    bool // the options list the used columns
	hasID     bool
	id        int // the column of ids
	// picks lists the chosen coordinates, and fromNames is set if they are [Options.Names].
	picks     []pick
	fromNames bool
	// mayHoldText is false for an array. head returns a column's first cells, while the columns are chosen.
	mayHoldText bool
	head        func(j int) []string
	oneHot      *oneHot          // nil if no column is coded
	byName      map[string][]int // the columns by their names in lower case, once one is looked up
}

type column struct {
	name       string // empty without a header
	leftOut    string // the reason, if it is not used
	cells      tally
	mark       byte        // the decimal mark
	guessed    bool        // nothing has shown what the mark is
	length     int         // of a Parquet list
	categories *dictionary // nil unless the column is coded
}

// width returns how many values of a parsed row the column fills.
func (c *column) width() int { return max(c.length, 1) }

// holdsWords reports whether the column's values are categories, or true and false.
func (c *column) holdsWords() bool { return c.categories != nil || c.cells[boolean] > 0 }

// parseWord reads a cell of a column that holds words.
func (c *column) parseWord(cell string) (float64, error) {
	if c.categories != nil {
		return c.categories.code(cell)
	}
	value, ok := parseBoolean(cell)
	switch {
	case ok:
		return value, nil
	case cell == "0" || cell == "1":
		return float64(cell[0] - '0'), nil
	case classify(cell) <= nonFinite:
		return 0, whyNotNumber(cell, '.')
	}
	return 0, fmt.Errorf("%s is neither true nor false, in a column of those", quote(cell))
}

func columnName(field string) string { return strings.Clone(strings.Trim(unescape(field), " \t,;")) }

// detectLayout judges a table from its top. The text may be the first part of a file.
func detectLayout(text string, opts Options) (*layout, error) {
	l := &layout{separator: separatorOf(text, opts), mayHoldText: true}
	rows, names, err := findRows(text, l.separator, opts)
	if err != nil {
		return nil, err
	}
	l.start, l.hasHeader = rows[0].start, names != nil
	if hasNumericColumn(rows) {
		isRemark := func(s sampled) bool { return s.start > l.start && s.numbers == 0 && len(s.fields) == 1 }
		rows = slices.DeleteFunc(rows, isRemark)
	}
	width := usualWidth(rows)
	if l.hasHeader {
		width = max(width, (&record{fields: names}).filled())
	}
	l.columns = make([]column, width)
	for j, cells := range tallies(rows, width) {
		c := &l.columns[j]
		if c.cells = cells; j < len(names) {
			c.name = columnName(names[j])
		}
		if 2*cells[empty] < len(rows) || cells.numeric() {
			l.least = j + 1
		}
	}
	head := sync.OnceValue(func() [][]string { return l.headCells(text) })
	l.head = func(j int) []string { return head()[j] }
	if err := l.chooseColumns(opts, func(j int) string { return l.whyNotCoordinate(rows, j) }); err != nil {
		return nil, err
	}
	if opts.Separator == 0 && opts.Decimal != '.' && l.mayBeOneColumn(text, rows) {
		return nil, fmt.Errorf("line %d is ambiguous: %s could be one number or two; write a header with both names, use decimal points, or state the separator",
			lineNumber(text, l.start), quote(text[l.start:endOfLine(text, l.start)]))
	}
	l.plain = !l.hasID && len(l.used) == width && slices.IsSorted(l.used)
	l.setMarks(opts.Decimal)
	l.oneHot = l.newOneHot()
	l.head = nil // It would keep the text alive.
	return l, nil
}

// headCells returns the first rows, by column. The sample may have fewer, where they are long.
func (l *layout) headCells(text string) [][]string {
	cells := make([][]string, len(l.columns))
	s := scanner{text: text, at: l.start, separator: l.separator}
	for row := 0; row < sampleRows && s.scan(); row++ {
		for j := range cells {
			cells[j] = append(cells[j], s.field(j))
		}
	}
	return cells
}

func separatorOf(text string, opts Options) byte {
	if stated := cmp.Or(opts.Separator, declaredSeparator(text)); stated != 0 {
		return stated
	}
	return detectSeparator(text)
}

// declaredSeparator reads the sep=; line that Excel understands.
func declaredSeparator(text string) byte {
	if rest, ok := strings.CutPrefix(text, "sep="); ok && endOfLine(rest, 0) == 1 && validSeparator(rest[0]) {
		return rest[0]
	}
	return 0
}

func validSeparator(c byte) bool { return strings.IndexByte(",;\t |:", c) >= 0 }

// mayBeOneColumn reports whether rows such as 3,05 show signs of being single numbers:
// a zero after the comma, or one name above them.
func (l *layout) mayBeOneColumn(text string, rows []sampled) bool {
	if l.separator != ',' || l.hasHeader || len(l.columns) != 2 {
		return false
	}
	above := strings.TrimSuffix(strings.TrimSuffix(text[:l.start], "\n"), "\r")
	above = strings.TrimSpace(above[strings.LastIndexAny(above, "\r\n")+1:])
	suspect := above != "" && !isComment(above) && !strings.Contains(above, ",") && !strings.HasPrefix(above, "sep=")
	for _, s := range rows {
		if _, ok := parseNumber(text[s.start:endOfLine(text, s.start)], ','); !ok {
			return false
		}
		suspect = suspect || len(s.field(1)) > 1 && s.field(1)[0] == '0'
	}
	return suspect
}

// setMarks gives each column the decimal mark that it shows, or else the one on which the others agree.
func (l *layout) setMarks(stated byte) {
	shown := map[byte]bool{}
	for _, j := range l.used {
		shown[l.columns[j].cells.decimalMark()] = true
	}
	for _, j := range l.used {
		c := &l.columns[j]
		if c.holdsWords() {
			l.plain = false
			continue
		}
		c.mark, c.guessed = stated, false
		if c.mark == 0 {
			c.mark = c.cells.decimalMark()
		}
		if c.mark == 0 {
			c.mark, c.guessed = '.', shown['.'] == shown[',']
			if shown[','] && !shown['.'] {
				c.mark = ','
			}
		}
		l.plain = l.plain && c.mark != l.separator
	}
}

// surveyMarks sets the decimal marks from all rows, for when the sample does not show them.
func (l *layout) surveyMarks(run parallel.Runner, text string) {
	s := scanner{text: text, at: l.start, separator: l.separator}
	for row := 0; s.scan(); row++ {
		if row%sampleRows == 0 {
			run.Check()
		}
		for _, j := range l.used {
			if c := &l.columns[j]; c.guessed {
				c.cells[classify(s.field(j))]++
			}
		}
	}
	l.setMarks(0)
}

// errUnknownMark is the fault of a cell such as 1,234 in a column whose mark is a guess.
var errUnknownMark = errors.New("is ambiguous: the mark could start the decimals or group thousands; remove the grouping, or state the decimal mark")

// doubts reports whether a cell's value would rest on a guess of the decimal mark.
func (l *layout) doubts(c *column, cell string) bool {
	if strings.IndexByte(cell, ',') >= 0 {
		return classify(cell).isNumber()
	}
	return l.mayGroupByPoints(c) && classify(cell) == pointOrGroup
}

// mayGroupByPoints recognises a column such as 987, 1.234, 12.345 where decimal commas are at home.
func (l *layout) mayGroupByPoints(c *column) bool {
	return c.guessed && l.separator != ',' && l.separator != ' ' && c.cells[integer] > 0 && c.cells[pointOrGroup] > 0
}
