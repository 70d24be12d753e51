package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/fiedler/fiedler/internal/parallel"
)

// Labels are the contents of a label file.
type Labels struct {
	// Values holds one label a row; -1 is none.
	Values []int
	// Names, if the file has class names, holds them in sorted order: label i is Names[i].
	Names []string
	// IDs, if the file has two columns, holds each row's id. No two are the same.
	IDs []string
	// Notes tell of guesses that the user should check.
	Notes []string
}

// ReadLabels reads one label a line, or id<TAB>label. Labels are integers or class
// names, and -1 is none. Empty lines, comments and a header are skipped. It also reads
// the other formats of [WriteLabels].
func ReadLabels(ctx context.Context, path string) (*Labels, error) {
	return readFile(parallel.New(ctx, 0), path, func(run parallel.Runner, in source) (*Labels, error) {
		return readLabels(run, in, path)
	})
}

// Of returns the label of each id, or -1 where the file has none. It also counts the
// ids that the file gives a label other than -1, but that are not among those.
func (l *Labels) Of(ids []string) (labels []int, unused int) {
	byID := make(map[string]int, len(l.IDs))
	for row, id := range l.IDs {
		if l.Values[row] >= 0 {
			byID[id] = l.Values[row]
		}
	}
	labels, unused = slices.Repeat([]int{-1}, len(ids)), len(byID)
	for i, id := range ids {
		label, present := byID[id]
		if !present {
			label, present = byID[defuse(id)]
		}
		if present {
			labels[i], unused = label, unused-1
		}
	}
	return labels, unused
}

func readLabels(run parallel.Runner, in source, name string) (*Labels, error) {
	text, err := readLabelText(run, in, name)
	if err != nil {
		return nil, err
	}
	separator := labelSeparator(text)
	rows := withoutLabelHeader(takeSample(text, separator, sampleRows))
	if len(rows) == 0 {
		return nil, ErrNoRows
	}
	r := labelReader{width: min(2, usualWidth(rows)), classes: map[string]int{}, ids: map[string]int{}}
	r.Values = make([]int, 0, countLineEnds(text)+1)
	s := scanner{text: text, at: rows[0].start, separator: separator}
	for s.scan() {
		if len(r.Values)%sampleRows == 0 {
			run.Check()
		}
		if err := r.add(&s.record); err != nil {
			return nil, fmt.Errorf("line %d, row %d: %w", lineNumber(text, s.start), len(r.Values), err)
		}
	}
	return r.finish(text, name, separator)
}

// finish checks the class names and sorts them. The separator is '\n' if each label was a whole line.
func (r *labelReader) finish(text, name string, separator byte) (*Labels, error) {
	if separator == '\n' {
		if err := r.checkWholeLines(text, name); err != nil {
			return nil, err
		}
	}
	if len(r.classes) > 0 && r.numbers > 0 {
		return nil, r.firstSeen[0].explain(text, "is a name, but other labels are numbers; use one kind")
	}
	r.sortClasses()
	return &r.Labels, nil
}

// labelSeparator returns what stands between id and label, or '\n'. Class names may hold
// commas and spaces, so those separate only where the first fields all differ, as ids do.
func labelSeparator(text string) byte {
	for _, separator := range []byte("\t,; ") {
		sample := takeSample(text, separator, sampleRows/10)
		ids, pairs, integers := map[string]bool{}, 0, 0
		for _, s := range sample {
			if s.filled() > 1 || len(s.fields) > 1 && pairs > 0 {
				ids[s.fields[0]], pairs = true, pairs+1
				if s.kinds[0] == integer || s.kinds[1] == integer {
					integers++
				}
			}
		}
		if 2*pairs >= max(1, len(sample)) && (separator == '\t' || len(ids) == pairs && (separator != ' ' || integers >= max(1, pairs-1))) {
			return separator
		}
	}
	return '\n'
}

var labelHeading = regexp.MustCompile(`^(?i:labels?|class|cluster|target|truth|category|group|species|community)$`)

// withoutLabelHeader drops a few distinct lines of words above numbers, or a usual heading above names.
func withoutLabelHeader(sample []sampled) []sampled {
	const mostLines = 5
	label := func(s sampled) string { return s.fields[min(len(s.fields), 2)-1] }
	seen := map[string]int{}
	for _, s := range sample {
		seen[label(s)]++
	}
	words := 0
	for _, s := range sample[:min(mostLines, len(sample))] {
		paddedTitle := s.filled() == 1 && s.kinds[0] == word && words+1 < len(sample) && sample[words+1].numbers == 0
		if !paddedTitle && classify(label(s)) != word || seen[label(s)] > 1 && label(s) != "" || s.kinds[0].isNumber() {
			break
		}
		// Nothing below the header is skipped, so that a damaged first row is reported.
		if words++; s.filled() > 1 || labelHeading.MatchString(label(s)) {
			break
		}
	}
	if slices.ContainsFunc(sample[words:], func(s sampled) bool { return classify(label(s)).isNumber() && label(s) != "-1" }) {
		return sample[words:]
	}
	return sample[1+slices.IndexFunc(sample[:words], func(s sampled) bool { return labelHeading.MatchString(label(s)) }):]
}

type labelReader struct {
	Labels
	width     int
	classes   map[string]int // numbered in order of appearance
	ids       map[string]int // the row of each
	numbers   int            // how many labels are numbers other than -1
	firstSeen []firstUse     // of each class
}

// firstUse is where a class name first appears.
type firstUse struct {
	name    string
	at, row int
}

func (u firstUse) explain(text, problem string) error {
	return fmt.Errorf("line %d, row %d: %s %s", lineNumber(text, u.at), u.row, quote(u.name), problem)
}

func (r *labelReader) add(row *record) error {
	if row.unclosed {
		return errUnclosedQuote
	}
	if row.filled() > r.width || len(row.fields) < r.width {
		return fmt.Errorf("the row has %s, but should have %d: all rows hold a label, or all an id and a label", countValues(len(row.fields)), r.width)
	}
	label, err := r.label(row.fields[r.width-1], row.start, len(r.Values))
	if err != nil {
		return err
	}
	if r.width == 2 {
		id := unescape(row.fields[0])
		if earlier, ok := r.ids[id]; ok {
			return fmt.Errorf("row %d has the id %s too", earlier, quote(id))
		}
		r.ids[id], r.IDs = len(r.IDs), append(r.IDs, id)
	}
	r.Values = append(r.Values, label)
	return nil
}

func (r *labelReader) label(cell string, at, row int) (int, error) {
	if value, ok := parseNumber(cell, '.'); ok && !strings.Contains(cell, ",") {
		if value != math.Trunc(value) || value < -1 || value >= min(1<<53, math.MaxInt) {
			return 0, fmt.Errorf("%s is not a label: use whole numbers from 0, or -1 for none", quote(cell))
		}
		if value >= 0 {
			r.numbers++
		}
		return int(value), nil
	}
	class, ok := r.classes[cell]
	if ok {
		return class, nil
	}
	if kind := classify(cell); kind <= nonFinite && cell != "None" && cell != "-" { // Those two are plausible classes.
		return 0, errors.New("the label is missing; write -1 for none")
	}
	class, r.firstSeen = len(r.classes), append(r.firstSeen, firstUse{cell, at, row})
	r.classes[cell] = class
	return class, nil
}

// sortClasses renumbers the classes in the order of their names.
func (r *labelReader) sortClasses() {
	if len(r.classes) == 0 {
		return
	}
	rank := make([]int, len(r.classes))
	for i, name := range slices.Sorted(maps.Keys(r.classes)) {
		rank[r.classes[name]], r.Names = i, append(r.Names, strings.Clone(unescape(name)))
	}
	for i, class := range r.Values {
		if class >= 0 {
			r.Values[i] = rank[class]
		}
	}
}
