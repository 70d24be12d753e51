package files

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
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
	run := allProcessors()
	index, _ := indexIDs(run, l.IDs)
	labels = make([]int, len(ids))
	run.For(len(ids), rowsPerTask, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := index.find(ids[i])
			if row < 0 || l.Values[row] < 0 {
				row = index.find(defuse(ids[i]))
			}
			if labels[i] = -1; row >= 0 {
				labels[i] = max(-1, l.Values[row])
			}
		}
	})
	return labels, countLabelled(l.Values[:len(l.IDs)]) - countLabelled(labels)
}

func countLabelled(labels []int) (count int) {
	for _, label := range labels {
		if label >= 0 {
			count++
		}
	}
	return count
}

func readLabels(run parallel.Runner, in source, name string) (*Labels, error) {
	if labels := quickLabels(run, in, name); labels != nil {
		return labels, nil
	}
	text, err := readLabelText(run, in, name)
	if err != nil {
		return nil, err
	}
	separator := labelSeparator(text)
	rows := withoutLabelHeader(takeSample(text, separator, sampleRows))
	if len(rows) == 0 {
		return nil, ErrNoRows
	}
	r := labelReader{width: min(2, usualWidth(rows)), classes: map[string]int{}}
	r.Values = make([]int, 0, countLineEnds(text)+1)
	if r.width == 2 {
		r.IDs = make([]string, 0, cap(r.Values))
	}
	body := scanner{text: text, at: rows[0].start, separator: separator}
	for s := body; s.at < len(text); {
		if len(r.Values)%sampleRows == 0 {
			run.Check()
		}
		if label, end := scanDigits(text, s.at, 0); r.width == 1 && end > s.at && end < min(s.at+10, len(text)) && text[end] == '\n' {
			r.Values, r.numbers, s.at = append(r.Values, int(label)), r.numbers+1, end+1
		} else if s.scanLine() {
			if err := r.add(&s.record); err != nil {
				return nil, fmt.Errorf("line %d, row %d: %w", lineNumber(text, s.start), len(r.Values), err)
			}
		}
	}
	if index, row := indexIDs(run, r.IDs); row >= 0 {
		for range row + 1 {
			body.scan()
		}
		return nil, fmt.Errorf("line %d, row %d: row %d has the id %s too", lineNumber(text, body.start), row, index.find(r.IDs[row]), quote(r.IDs[row]))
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

type labelReader struct {
	Labels
	width     int
	classes   map[string]int // numbered in order of appearance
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
		r.IDs = append(r.IDs, unescape(row.fields[0]))
	}
	r.Values = append(r.Values, label)
	return nil
}

func isLabel(value float64) bool {
	return value == math.Trunc(value) && value >= -1 && value < min(1<<53, math.MaxInt)
}

func (r *labelReader) label(cell string, at, row int) (int, error) {
	if value, ok := parseNumber(cell, '.'); ok && !strings.Contains(cell, ",") {
		if !isLabel(value) {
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
