package files

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wordRows is [findRows] for a table without numbers, where only repetition tells values from names.
func (t *top) wordRows(opts Options) (rows []sampled, names []string, err error) {
	t.width, t.numeric = usualWidth(t.sample), nil
	first := 0
	for first < len(t.sample)-1 && t.isWordTitle(first) {
		first++
	}
	heading, _ := t.findWanted(opts)
	isHeader := opts.Header == HeaderPresent || heading >= 0
	if heading >= 0 {
		first = heading
	}
	s, below := &t.sample[first], t.sample[first+1:]
	if !isHeader && opts.Header == HeaderDetect && !hasWantedValue(s, opts) {
		if t.hasRowNames(first) {
			return t.sample[first:], append([]string{""}, t.sample[first-1].fields...), nil
		}
		isHeader, err = t.isWordHeader(s, below, len(opts.Columns) > 0)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case !isHeader:
		return t.sample[first:], t.commentedHeader(s.start), nil
	case len(below) > 0 && isDashes(&below[0]):
		below = below[1:]
	}
	if len(below) == 0 {
		return nil, nil, ErrNoRows
	}
	return below, s.fields, nil
}

// isWordTitle reports whether a record lacks the shape of a row, and shares no value with those below.
func (t *top) isWordTitle(i int) bool {
	s, below := &t.sample[i], t.sample[i+1:]
	if s.filled() <= t.width && len(s.fields) >= t.width && (s.filled() > 1 || t.width == 1) {
		return false
	}
	for j, cell := range s.fields {
		if cell != "" && countValuesOf(below, j)[cell] > 0 {
			return false
		}
	}
	return true
}

// hasRowNames recognises the tables of R, whose header has no name for a first column of distinct values.
func (t *top) hasRowNames(first int) bool {
	if first == 0 {
		return false
	}
	above, rows := &t.sample[first-1], t.sample[first:]
	return above.end == rows[0].start && above.filled() == t.width-1 && t.width > 2 &&
		len(countValuesOf(rows, 0)) == len(rows) && countValuesOf(rows[1:], 1)[rows[0].field(1)] > 0
}

func countValuesOf(rows []sampled, j int) map[string]int {
	counts := map[string]int{}
	for _, s := range rows {
		counts[s.field(j)]++
	}
	return counts
}

// isWordHeader judges the first record by whether its cells come again below.
//
// The chance that a row has a value that n others lack is about (n₁ + 1)/(n + 1), where n₁ values occur
// once among those (Good and Turing). A record that would be too unlikely a row is a header.
func (t *top) isWordHeader(s *sampled, below []sampled, chosen bool) (bool, error) {
	if len(below) == 0 || hasNumberedNames(s, &below[0]) {
		return true, nil
	}
	columns, anywhere := make([]map[string]int, t.width), map[string]bool{}
	for j := range columns {
		columns[j] = countValuesOf(below, j)
		for value := range columns[j] {
			anywhere[value] = true
		}
	}
	known, fresh, chance := 0, 0, 1.0
	for j, counts := range columns {
		once := 0
		for _, count := range counts {
			if count == 1 {
				once++
			}
		}
		unseen := float64(once+1) / float64(len(below)+1)
		switch kind := s.kind(j); {
		case kind == empty && (j == 0 || counts[""] == len(below)): // A header may leave these without a name.
		case kind <= missing || anywhere[s.field(j)]:
			known++
		default:
			chance *= unseen
			if unseen < 0.5 {
				fresh++
			}
		}
	}
	switch {
	case known == 0 && chance < 0.1, fresh >= 4*known && chance < 0.001:
		return true, nil
	case known > fresh && !isAlphabet(s) && !mayBeRepeatedHeader(s, below, columns):
		return false, nil
	case known == 0 && chance == 1 && !chosen: // No value repeats, so there are no categories either way.
		return false, errors.New(t.noNumbers())
	}
	return false, fmt.Errorf("%w, and line %d is ambiguous: %s could be a header or a row; %s", errNoNumbers,
		lineNumber(t.text, s.start), quote(t.text[s.start:endOfLine(t.text, s.start)]), "say whether there is a header")
}

// isAlphabet recognises A,B,C, which could name columns whose values are those letters.
func isAlphabet(s *sampled) bool {
	letters := strings.ToLower(strings.Join(s.fields, ""))
	return len(s.fields) > 2 && len(letters) == len(s.fields) && strings.HasPrefix("abcdefghijklmnopqrstuvwxyz", letters)
}

// mayBeRepeatedHeader reports whether a record's cells come again only in a few copies of it, as in joined files.
func mayBeRepeatedHeader(s *sampled, below []sampled, columns []map[string]int) bool {
	copies := 0
	for _, row := range below {
		if slices.Equal(row.fields, s.fields) {
			copies++
		}
	}
	for j, counts := range columns {
		if counts[s.field(j)] != copies {
			return false
		}
	}
	return copies > 0 && 10*copies < len(below)
}

// repeatsHeader reports whether a record holds the names of the columns, which would pass for categories.
func (l *layout) repeatsHeader(r *record) bool {
	for j := range l.columns {
		if r.field(j) != l.columns[j].name {
			return false
		}
	}
	return l.hasHeader && len(l.columns) > 1
}

func (t *top) noNumbers() string {
	last := t.sample[len(t.sample)-1].start
	line := t.text[last:endOfLine(t.text, last)]
	return fmt.Sprintf("%v up to line %d (%s)", errNoNumbers, lineNumber(t.text, last), quote(line))
}

var numberedName = regexp.MustCompile(`^(\D*)(\d+)$`)

// hasNumberedNames recognises V1,V2,V3 above a row that has no such values.
func hasNumberedNames(s, next *sampled) bool {
	parts := numberedName.FindStringSubmatch(s.fields[0])
	if parts == nil || s.filled() < 2 {
		return false
	}
	start, _ := strconv.Atoi(parts[2])
	for j := range s.filled() {
		below := numberedName.FindStringSubmatch(next.field(j))
		if s.fields[j] != parts[1]+strconv.Itoa(start+j) || below != nil && below[1] == parts[1] {
			return false
		}
	}
	return true
}

// wantedNames returns those by which the options choose columns.
func wantedNames(opts Options) []string {
	if len(opts.Names) > 0 {
		return opts.Names
	}
	return opts.Columns
}

// asHeader returns the columns that a table would have under these names, for looking them up.
func (t *top) asHeader(names []string) *layout {
	l := &layout{columns: make([]column, max(t.width, len(names))), mayHoldText: true}
	for j, name := range names {
		l.columns[j].name = columnName(name)
	}
	return l
}

// findWanted returns the record that has every name that the options ask for, or -1.
// It also returns the columns of which they ask for categories, which need no header if they go by number.
func (t *top) findWanted(opts Options) (heading int, coded []int) {
	const mostTitles = 20
	wanted := wantedNames(opts)
	if len(wanted) == 0 {
		return -1, nil
	}
	for i := 0; i < min(mostTitles, len(t.sample)) && opts.Header != HeaderAbsent; i++ {
		l := t.asHeader(t.sample[i].fields)
		lacks := func(name string) bool {
			p, isIndicator := l.indicator(name)
			return isNumeral(name) || l.calledLike(name) == nil && (!isIndicator || l.columns[p.column].name == "")
		}
		if len(t.sample[i].fields) >= t.width && !slices.ContainsFunc(wanted, lacks) {
			return i, l.codedBy(wanted)
		}
	}
	return -1, t.asHeader(nil).codedBy(wanted)
}

func (l *layout) codedBy(names []string) (columns []int) {
	for _, name := range names {
		p, isIndicator := l.indicator(name)
		if isIndicator {
			columns = append(columns, p.column)
		}
	}
	return columns
}

// hasWantedValue reports whether a record holds one of the categories that the options name.
func hasWantedValue(s *sampled, opts Options) bool {
	return slices.ContainsFunc(wantedNames(opts), func(name string) bool {
		_, value, isIndicator := strings.Cut(name, "=")
		return isIndicator && slices.Contains(s.fields, value)
	})
}

// wordSeparator returns the separator that gives most records of a table without numbers the same width, or 0.
func wordSeparator(text string, rows int) byte {
	spacesFindNumbers := digitsInNumbers(takeSample(text, ' ', rows), ' ') > 0
	for _, separator := range []byte("\t;|,") {
		sample := takeSample(text, separator, rows)
		width, fitting := usualWidth(sample), 0
		for _, s := range sample {
			if len(s.fields) == width && s.filled() > 1 {
				fitting++
			}
		}
		// "Smith,J 1 2" and "18 to 24,red" look alike, but only the latter has a header that splits as it does.
		if 2*fitting > len(sample) && (!spacesFindNumbers || len(sample[0].fields) == width) {
			return separator
		}
	}
	return 0
}
