package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fiedler/fiedler/internal/parallel"
)

// ReadPartialLabels reads the known labels of some rows, and returns a label or -1 for each
// row, in order. The file has a line for every row, which is empty or -1 where the label is
// unknown, or else id<TAB>label for any rows.
func ReadPartialLabels(ctx context.Context, path string, rows RowIDs) (*Labels, error) {
	return readFile(parallel.New(ctx, 0), path, func(run parallel.Runner, in source) (*Labels, error) {
		if labels := quickLabels(run, in, path); labels != nil && labels.IDs == nil && len(labels.Values) == rows.rows {
			labels.IDs = rows.ids
			return labels, nil
		}
		text, err := readLabelText(run, in, path)
		if err != nil {
			return nil, err
		}
		r := partialReader{run: run, rows: rows, scanner: scanner{text: text, separator: remarkSeparator(text, rows)}}
		r.classes, r.IDs = map[string]int{}, rows.ids
		if err := r.read(); err != nil {
			return nil, err
		}
		return r.finish(text, path, r.separator)
	})
}

// read picks the layout. The separator is already set if the labels have remarks.
func (r *partialReader) read() error {
	if r.separator != 0 {
		if lines, header := r.survey(); lines-header == r.rows.rows {
			r.remarks, r.Notes = true, append(r.Notes, "the labels are the first column of their file, and the rest is left out")
			return r.readLines()
		}
	}
	if r.at, r.Notes, r.separator = 0, nil, labelSeparator(filledLines(r.text)); r.separator == '\n' {
		return r.readLines()
	}
	if err := r.readPairs(); err != nil || !r.mayBeLines() {
		return err
	}
	if r.separator != '\t' {
		return errPairsOrRemarks
	}
	r.Notes = append(r.Notes, errPairsOrRemarks.Error()+" (they are taken as ids and labels)")
	return nil
}

// mayBeLines reports whether pairs of a number and a name could as well be one label a line, with remarks.
func (r *partialReader) mayBeLines() bool {
	if len(r.classes) == 0 {
		return false
	}
	lines, header, gaps, ownRows := 0, 0, false, true
	for r.at = 0; r.nextRow(lines); lines++ {
		switch first := r.field(0); {
		case first == "":
			gaps = true
		case lines == 0 && !isNumeral(first):
			header = 1
		case !isDigit(first[0]):
			return false
		default:
			row, _ := r.rows.Find(first)
			ownRows = ownRows && row == lines-header
		}
	}
	return gaps && !ownRows && lines-header == r.rows.rows
}

// filledLines returns the first lines that hold a label. Only they show the separator.
func filledLines(text string) string {
	const separators = "\t,;"
	var lines []string
	for at := 0; at < len(text) && len(lines) < sampleRows; at = nextLine(text, at) {
		padded := strings.TrimRight(text[at:endOfLine(text, at)], " ")
		if line := strings.TrimRight(padded, separators); line != "" && line == padded || strings.ContainsAny(line, separators) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

type partialReader struct {
	labelReader
	scanner
	run  parallel.Runner
	rows RowIDs
	// remarks is set if the columns after the first are left out.
	remarks bool
}

func (r *partialReader) atLine(err error) error {
	return fmt.Errorf("line %d: %w", lineNumber(r.text, r.start), err)
}

// current returns the label in a field of the current record, which is that of row.
func (r *partialReader) current(field, row int) (int, error) {
	switch cell := r.field(field); {
	case r.unclosed:
		return 0, errUnclosedQuote
	case r.filled() > field+1 && !r.remarks:
		return 0, fmt.Errorf("the row has %s, but should have an id and a label", countValues(r.filled()))
	case isPadding(cell) || cell == "-1":
		return -1, nil
	default:
		return r.label(cell, r.start, row)
	}
}

func (r *partialReader) readLines() error {
	lines, header := r.survey()
	if count := lines - header; count != r.rows.rows {
		return fmt.Errorf("the file has %d lines of labels, but the input has %d rows; an empty line counts, as an unknown label", count, r.rows.rows)
	}
	r.Values = make([]int, 0, r.rows.rows)
	for r.at = 0; r.nextRow(len(r.Values)); header-- {
		if header > 0 {
			continue
		}
		label, err := r.current(0, len(r.Values))
		if err != nil {
			return r.atLine(err)
		}
		r.Values = append(r.Values, label)
	}
	return nil
}

// nextRow moves to the next line that is not a comment.
func (r *partialReader) nextRow(done int) bool {
	if done%sampleRows == 0 {
		r.run.Check()
	}
	for r.at < len(r.text) {
		if r.text[r.at] == '\n' { // Most rows are unknown.
			r.fields, r.start, r.unclosed, r.at = append(r.fields[:0], ""), r.at, false, r.at+1
			return true
		}
		if r.scanLine(); len(r.fields) > 0 {
			r.fields[0] = strings.TrimRight(r.fields[0], ",;") // A spreadsheet's empty columns.
			return true
		}
	}
	return false
}

// survey counts the lines, and those of the header: 0 or 1. Dropping a class name by mistake would
// shift every label, so above names a header is a usual heading, or at least not explained by a stray last line.
func (r *partialReader) survey() (lines, header int) {
	var first, last string
	var repeated, numbers bool
	for r.at = 0; r.nextRow(lines); lines++ {
		if last = r.field(0); lines == 0 {
			first = last
			continue
		}
		repeated = repeated || last == first
		numbers = numbers || last != "" && isDigit(last[0]) && classify(last).isNumber()
	}
	switch {
	case repeated || classify(first) != word:
	case numbers || labelHeading.MatchString(first):
		header = 1
	case lines == r.rows.rows+1 && last != "":
		header = 1
		r.Notes = append(r.Notes, fmt.Sprintf("the first line of the labels, %s, is taken as a header", quote(first)))
	}
	return lines, header
}

func (r *partialReader) readPairs() error {
	r.Values = slices.Repeat([]int{-1}, r.rows.rows)
	for done := 0; r.scan(); done++ {
		if done%sampleRows == 0 {
			r.run.Check()
		}
		row, err := r.rows.Find(unescape(r.field(0)))
		if err != nil && done == 0 && r.isHeader() {
			continue
		}
		if err == nil {
			err = r.assign(row)
		}
		if err != nil {
			return r.atLine(err)
		}
	}
	return nil
}

// isHeader judges a first record whose id is unknown.
func (r *partialReader) isHeader() bool {
	if classify(r.field(0)).isNumber() || classify(r.field(1)) != word {
		return false
	}
	next := scanner{text: r.text, at: r.at, separator: r.separator}
	numbers := false
	for next.scan() {
		if label := next.field(1); label != "" && label != "-1" {
			numbers = classify(label).isNumber()
			break
		}
	}
	return numbers || labelHeading.MatchString(r.field(1)) || slices.Contains([]string{"", "id", "node", "row", "index"}, strings.ToLower(r.field(0)))
}

func (r *partialReader) assign(row int) error {
	label, err := r.current(1, row)
	if err != nil || label < 0 {
		return err
	}
	if earlier := r.Values[row]; earlier >= 0 && earlier != label {
		return fmt.Errorf("the id %s has the label %s here, but another on an earlier line", quote(r.field(0)), quote(r.field(1)))
	}
	r.Values[row] = label
	return nil
}
