package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

const (
	reasonText      = "text"
	reasonDistinct  = "nearly all values differ"
	reasonEmpty     = "empty"
	reasonRowNames  = "row names"
	reasonID        = "identifier"
	reasonIDColumn  = "ids"
	reasonIndex     = "running index"
	reasonUnchosen  = "not chosen"
	reasonOtherType = "not numbers"
	reasonBeside    = "beside a list"
)

var (
	indexName = regexp.MustCompile(`^(?i:#|#?id|idx|row[ _.]?(id|names?|number)|unnamed: 0|id[ _.].+|.+[ _.]id)$|[a-z](ID|Id)$`)
	// These also name measurements, so they mark an index only if its values rise.
	likelyIndexName = regexp.MustCompile(`^(?i:index|row|no\.?|nr\.?)$`)
	coordinateName  = regexp.MustCompile(`^(?i:#?[xyz]_?\d*)$`)
)

// ErrNoColumn matches the error for one of [Options.Names] that the header lacks.
var ErrNoColumn = errors.New("there is no column")

// chooseColumns finds the ids and the coordinates. Unless the options list those, they are
// the columns that whyNot has no reason to leave out, or else the columns of categories.
func (l *layout) chooseColumns(opts Options, whyNot func(j int) string) (err error) {
	l.fromNames, err = l.hasNames(opts.Names)
	if err != nil {
		return err
	}
	if l.fromNames {
		opts.Columns = opts.Names
	}
	l.chosen = len(opts.Columns) > 0
	if l.hasID = opts.IDColumn != ""; l.hasID {
		if l.id, err = l.find(opts.IDColumn); err != nil {
			return err
		}
	}
	for j := range l.columns {
		switch c := &l.columns[j]; {
		case l.hasID && j == l.id:
			c.leftOut = reasonIDColumn
		case l.chosen:
			c.leftOut = reasonUnchosen
		default:
			if c.leftOut = whyNot(j); c.leftOut == "" {
				l.used = append(l.used, j)
			}
		}
	}
	for _, name := range opts.Columns {
		if err := l.choose(name, !l.fromNames); err != nil {
			return err
		}
	}
	if !l.chosen {
		if err := l.lacksCategories(opts.Names); err != nil {
			return err
		}
	}
	if len(l.used) == 0 {
		l.chooseCategories()
	}
	if len(l.used) > 0 {
		return nil
	}
	distinct := slices.IndexFunc(l.columns, func(c column) bool { return c.leftOut == reasonDistinct })
	if distinct >= 0 {
		return fmt.Errorf("%w or categories: nearly all values of %s differ", errNoNumbers, l.place(distinct))
	}
	if j := slices.IndexFunc(l.columns, func(c column) bool { return c.leftOut == reasonID }); j >= 0 {
		return fmt.Errorf("%w, except the identifier %s", errNoNumbers, quote(l.columns[j].name))
	}
	return errNoNumbers
}

// hasNames reports whether [Options.Names] choose the columns. Without a header they
// do so only if they come from a table of categories that had none either.
func (l *layout) hasNames(names []string) (bool, error) {
	coded := false
	for _, name := range names {
		name = strings.TrimSpace(name)
		_, isIndicator := l.indicator(name)
		switch {
		case isIndicator:
			coded = true
		case l.hasHeader && l.calledLike(name) == nil:
			return false, fmt.Errorf("%w %s", ErrNoColumn, quote(name))
		case !l.hasHeader && !strings.HasPrefix(name, "column "):
			return false, nil
		}
	}
	return coded || l.hasHeader && len(names) > 0, nil
}

// find returns the column that has a name or a number.
func (l *layout) find(name string) (int, error) {
	name = strings.TrimSpace(name)
	like := l.calledLike(name)
	if exact := slices.DeleteFunc(slices.Clone(like), func(j int) bool { return l.columns[j].name != name }); len(exact) > 0 {
		like = exact
	}
	switch {
	case name == "":
	case len(like) == 1:
		return like[0], nil
	case len(like) > 1:
		return 0, fmt.Errorf("several columns are called %s: give a number, such as %d for the first", quote(name), like[0])
	}
	// Table.Used calls a column without a name "column 3".
	if j, err := strconv.Atoi(strings.TrimPrefix(name, "column ")); err == nil && j >= 0 && j < len(l.columns) {
		return j, nil
	}
	return 0, fmt.Errorf("there is no column %s: give a name from the header, or a number from 0 to %d", quote(name), len(l.columns)-1)
}

// calledLike returns the columns that have a name, in any letter case.
func (l *layout) calledLike(name string) []int {
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	if l.byName == nil {
		l.byName = make(map[string][]int, len(l.columns))
		for j, c := range l.columns {
			key := fold(c.name)
			l.byName[key] = append(l.byName[key], j)
		}
	}
	return l.byName[fold(name)]
}

// whyNotCoordinate judges a column of text by its sample.
func (l *layout) whyNotCoordinate(rows []sampled, j int) string {
	c := &l.columns[j]
	whole, rising := wholeAndRising(rows, j, c.cells.decimalMark())
	switch {
	case !c.cells.numeric() && c.cells[word] == 0:
		l.vacant = append(l.vacant, j)
		return reasonEmpty
	case c.cells[boolean] > 0:
		return ""
	case l.hasHeader && j == 0 && c.name == "" && whole:
		return reasonRowNames
	case whole && (indexName.MatchString(c.name) || rising && likelyIndexName.MatchString(c.name)):
		return reasonID
	case !c.cells.numeric():
		return reasonText
	}
	return ""
}

// wholeAndRising describes the numbers of a column.
func wholeAndRising(rows []sampled, j int, mark byte) (whole, rising bool) {
	previous, rising := math.Inf(-1), true
	for _, s := range rows {
		if value, ok := parseNumber(s.field(j), cmp.Or(mark, '.')); ok {
			if value != math.Trunc(value) {
				return false, false
			}
			previous, rising = value, rising && value > previous
		}
	}
	return true, rising
}

// dropIndexes leaves out any running index, which only the values can show: counts
// says whether l.used[i] counts the rows. It returns the i that stay.
func (l *layout) dropIndexes(t *Table, counts func(i int) bool) (kept []int) {
	hasText := slices.ContainsFunc(l.columns, func(c column) bool { return c.leftOut == reasonText })
	for i, j := range l.used {
		c := &l.columns[j]
		// The last column that could be kept is the data, whatever it looks like.
		if (len(kept) > 0 || i < len(l.used)-1) && c.categories == nil && counts(i) {
			if l.hasHeader && !coordinateName.MatchString(c.name) || !l.hasHeader && j == 0 && hasText {
				c.leftOut = reasonIndex
				continue
			}
			t.Notes = append(t.Notes, l.label(j)+" counts the rows and is used as a coordinate; if it is an index, name it id or choose the columns")
		}
		kept = append(kept, i)
	}
	return kept
}

// countsRows reports whether every stride-th value counts up from 0 or 1, for too long
// to be chance. The values lack the skipped rows.
func countsRows(values []float64, stride int, skipped []SkippedRow) bool {
	const leastRows = 5
	row, start := 0, 0.0
	for at := 0; at < len(values); at, row = at+stride, row+1 {
		for ; len(skipped) > 0 && skipped[0].Row == row; row++ {
			skipped = skipped[1:]
		}
		if at == 0 {
			start = values[0] - float64(row)
		}
		if values[at] != start+float64(row) {
			return false
		}
	}
	return len(values) > (leastRows-1)*stride && (start == 0 || start == 1)
}

// account tells t which columns are used and which are left out.
func (l *layout) account(t *Table) {
	for _, j := range l.used {
		if l.columns[j].leftOut == "" {
			t.Used = append(t.Used, l.label(j))
		}
	}
	for j, c := range l.columns {
		if c.leftOut != "" && (c.name != "" || c.leftOut != reasonEmpty) {
			t.LeftOut = append(t.LeftOut, LeftOut{l.label(j), c.leftOut})
		}
	}
}

// label names column j for people.
func (l *layout) label(j int) string {
	if name := l.columns[j].name; name != "" {
		return name
	}
	return "column " + strconv.Itoa(j)
}

// place names column j in an error.
func (l *layout) place(j int) string {
	if j < len(l.columns) && l.columns[j].name != "" {
		return fmt.Sprintf("column %d (%s)", j, quote(l.columns[j].name))
	}
	return "column " + strconv.Itoa(j)
}

func keepColumns[T float](run parallel.Runner, values []T, width int, kept []int) []T {
	rows := len(values) / width
	narrow := mem.Dirty[T](rows * len(kept))
	run.For(rows, rowsPerTask, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			for i, j := range kept {
				narrow[row*len(kept)+i] = values[row*width+j]
			}
		}
	})
	return narrow
}
