package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// top is the start of a table, while its title, header and rows are told apart.
type top struct {
	text      string
	separator byte
	sample    []sampled
	width     int
	numeric   []int // the columns that seem to hold numbers
}

// findRows returns the sampled rows of data and the header, which may be nil.
func findRows(text string, separator byte, opts Options) (rows []sampled, names []string, err error) {
	t := top{text: text, separator: separator, sample: takeSample(text, separator, sampleRows)}
	if len(t.sample) == 0 {
		return nil, nil, ErrNoRows
	}
	markBooleans(t.sample)
	rows, names, err = t.numberRows(opts)
	// A few numbers among the words of a column say nothing of where the rows start.
	if errors.Is(err, errNoNumbers) || err == nil && !hasNumericColumn(rows) {
		return t.wordRows(opts)
	}
	return rows, names, err
}

func hasNumericColumn(rows []sampled) bool {
	// Remarks of one field may outnumber the rows.
	width := usualWidth(slices.DeleteFunc(slices.Clone(rows), func(s sampled) bool { return len(s.fields) == 1 }))
	return slices.ContainsFunc(tallies(rows, max(width, 1)), func(cells tally) bool { return cells.numeric() })
}

// numberRows is [findRows] by where the numbers start.
func (t *top) numberRows(opts Options) (rows []sampled, names []string, err error) {
	header := opts.Header
	candidates := slices.DeleteFunc(slices.Clone(t.sample), func(s sampled) bool {
		return s.numbers == 0 && !slices.Contains(s.kinds, nonFinite) && !slices.Contains(s.kinds, withUnit)
	})
	if len(candidates) == 0 {
		return nil, nil, errNoNumbers
	}
	// Lines such as "version,2" above a short table must not outvote it.
	if i := slices.IndexFunc(candidates, func(s sampled) bool { return s.numbers > 1 || s.kinds[0].isNumber() }); i > 0 {
		candidates = candidates[i:]
	}
	t.width = usualWidth(candidates)
	_, coded := t.findWanted(opts)
	for j, column := range tallies(candidates, t.width) {
		if column.numeric() && !slices.Contains(coded, j) && !t.holdsCategories(j) {
			t.numeric = append(t.numeric, j)
		}
	}
	if len(t.numeric) == 0 {
		return nil, nil, errNoNumbers
	}

	first, heading := t.firstRow(header)
	if heading < 0 && header != HeaderAbsent {
		isHeader := header == HeaderPresent
		if !isHeader {
			if isHeader, err = t.isNumberedHeader(first); err != nil {
				return nil, nil, err
			}
		}
		if isHeader {
			first, heading = first+1, first
		}
	}
	if rows = t.sample[first:]; len(rows) == 0 {
		return nil, nil, ErrNoRows
	}
	if heading < 0 {
		return rows, t.commentedHeader(rows[0].start), nil
	}
	names, err = t.names(&t.sample[heading], rows)
	return rows, names, err
}

var errNoNumbers = errors.New("no column holds numbers")

// holdsCategories recognises a column of repeated words, in which the numbers are categories too.
// Judged by the rows with numbers alone, it would be numeric, and the rows above those would pass for titles.
func (t *top) holdsCategories(j int) bool {
	var cells tally
	var words []string
	for i := range t.sample {
		s := &t.sample[i]
		if len(s.fields) != t.width {
			continue
		}
		cells[s.kinds[j]]++
		if s.kinds[j] == word {
			words = append(words, s.fields[j])
		}
	}
	return cells.text() && !mostlyDistinct(words)
}

// census counts the kinds of a record's cells in the numeric columns.
func (t *top) census(s *sampled) (cells tally) {
	for _, j := range t.numeric {
		cells[s.kind(j)]++
	}
	return cells
}

// firstRow returns where in the sample the data starts, and where the header is, or -1.
// A damaged first row counts as data, so that it is reported and not dropped.
func (t *top) firstRow(header Header) (first, heading int) {
	heading = -1
	for i := range t.sample {
		s := &t.sample[i]
		cells := t.census(s)
		if cells.numbers() == len(t.numeric) && !t.isTitle(s) || cells.numbers() > 0 && s.kinds[0].isNumber() {
			break
		}
		if heading >= 0 && heading == i-1 && isDashes(s) {
			first = i + 1
			continue
		}
		if cells.numbers() > 0 || cells[word] == 0 {
			continue
		}
		if heading >= 0 && t.width > 1 && cells[word] == 1 && t.named(&t.sample[heading]) >= t.width &&
			t.sample[heading].end == s.start && t.separator != ' ' && !strings.ContainsAny(t.text[s.start:s.end], "([") {
			break // One word under a full header is a bad value, not a row of units.
		}
		if first = i + 1; heading < 0 || t.sample[i-1].end != s.start || t.named(s) > t.named(&t.sample[heading]) {
			heading = i
		}
	}
	if heading < 0 || header == HeaderAbsent || t.named(&t.sample[heading]) < t.width-1 {
		for first < len(t.sample)-1 && t.isTitle(&t.sample[first]) {
			first++
		}
	}
	if header == HeaderAbsent {
		heading = -1
	}
	return first, heading
}

// isDashes recognises a rule under the header, or a row of units for columns that have none.
func isDashes(s *sampled) bool {
	return len(s.fields) > 1 && strings.Trim(strings.Join(s.fields, ""), "-") == ""
}

// named counts the columns to which a record would give names. A longer one is a title.
func (t *top) named(s *sampled) (n int) {
	if t.separator == ' ' && len(s.fields) > t.width {
		return 0
	}
	for _, kind := range s.kinds {
		if kind != empty {
			n++
		}
	}
	return n
}

// isTitle reports whether a record starts with a word and lacks the shape of a row.
func (t *top) isTitle(s *sampled) bool {
	if s.kinds[0] != word {
		return false
	}
	if t.numeric[0] > 0 {
		return s.numbers == 0 && s.filled() == 1 && len(s.fields) != t.width
	}
	return s.filled() > t.width || len(s.fields) < t.width || isRemarkText(s.fields[0]) || strings.HasSuffix(s.fields[0], ":")
}

// isNumberedHeader recognises headers such as 0,1,2 and 2019,2020,2021.
func (t *top) isNumberedHeader(first int) (bool, error) {
	s, below := &t.sample[first], t.sample[first+1:]
	columns, corner := t.numeric, s.kinds[0] == empty
	if corner && columns[0] == 0 {
		columns = columns[1:]
	}
	if len(columns) == 0 || len(below) == 0 {
		return false, nil
	}
	start, _ := strconv.Atoi(s.field(columns[0]))
	whole, counts := 0, tallies(below, t.width)
	for i, j := range columns {
		if s.field(j) != strconv.Itoa(start+i) {
			return false, nil
		}
		whole += counts[j][integer]
	}
	const leastRows, firstYear = 4, 1800
	switch {
	case corner && start == 0: // pandas, with its index
		return true, nil
	case whole > 0 || len(below) < leastRows || len(columns) == 1 || start > 1 && start < firstYear:
		return false, nil
	case len(columns) > 2:
		return true, nil
	}
	return false, fmt.Errorf("line %d is ambiguous: %s could be a header or a point; name the columns in words, or say whether there is a header",
		lineNumber(t.text, s.start), quote(t.text[s.start:endOfLine(t.text, s.start)]))
}

// names returns the names that a line above the rows gives, or nil if it is a title.
func (t *top) names(heading *sampled, rows []sampled) ([]string, error) {
	filled := 0
	for _, s := range rows {
		if len(s.fields) == t.width {
			filled = max(filled, s.filled())
		}
	}
	names, line := heading.fields, t.text[rows[0].start:rows[0].end]
	quotedName := line[0] == '"' && t.text[heading.start] == '"' && strings.Count(line, `"`) < 2*t.width
	switch {
	case len(names) == t.width-1 && filled == t.width && (t.numeric[0] > 0 || quotedName):
		return append([]string{""}, names...), nil // R gives its row names no heading.
	case heading.filled() == 1 && filled > 1:
		return nil, nil
	case len(names) >= filled && heading.filled() <= t.width:
		return names, nil
	case t.separator == ' ' || heading.end != rows[0].start || isRemarkText(names[0]):
		return nil, nil
	}
	return nil, fmt.Errorf("line %d, row 0: the row has %s, but the header on line %d has %d (if that is a title, start it with \"# \")",
		lineNumber(t.text, rows[0].start), countValues(t.width), lineNumber(t.text, heading.start), len(names))
}

// commentedHeader returns the names in a comment just above the rows, as NumPy writes them.
func (t *top) commentedHeader(start int) []string {
	line := strings.TrimRight(t.text[:start], "\r\n")
	line = line[strings.LastIndexAny(line, "\r\n")+1:]
	s := scanner{text: strings.TrimLeft(line, "#% "), separator: t.separator}
	if !isComment(line) || !s.scan() || len(s.fields) != t.width || newSampled(s.record).numbers > 0 {
		return nil
	}
	// Between spaces, the words of a sentence look like names.
	if t.separator == ' ' && !slices.ContainsFunc(s.fields, coordinateName.MatchString) && !indexName.MatchString(s.fields[0]) {
		return nil
	}
	return s.fields
}
