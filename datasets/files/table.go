package files

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/fiedler/fiedler/internal/parallel"
)

func readTable(run parallel.Runner, in source, opts Options) (*Table, error) {
	text, err := readText(run, in)
	if err != nil {
		return nil, err
	}
	return (&textParser{opts: opts}).parse(run, text, true)
}

// textParser parses a table in one or more runs of whole records.
type textParser struct {
	*layout     // nil until the first run
	opts        Options
	lines, rows int       // before this run
	sums        []float64 // of the used columns before this run, to recognise a row of totals
	kept        []int     // the used columns that are no running index
}

// parse reads the next run.
func (p *textParser) parse(run parallel.Runner, text string, last bool) (*Table, error) {
	if body, totals := cutTotals(text); last && totals != "" {
		trial := *p
		if rows, err := trial.parseRun(run, body); err == nil && trial.addsUp(rows, totals) {
			*p = trial
			return p.table(run, body, rows, fmt.Sprintf("line %d holds totals and is left out", p.lines+lineNumber(text, len(body))))
		}
	}
	rows, err := p.parseRun(run, text)
	if err != nil {
		return nil, err
	}
	if !last {
		p.sums = p.sumsWith(rows.values)
	}
	t, err := p.table(run, text, rows)
	if !last {
		p.lines, p.rows, p.start = p.lines+countLineEnds(text), p.rows+rows.count, 0
	}
	return t, err
}

// parseRun assumes that each line is a row and that the sample shows the decimal
// marks. Where either proves false it looks at the whole run and tries again.
func (p *textParser) parseRun(run parallel.Runner, text string) (_ *parsed, err error) {
	if p.layout == nil {
		if p.layout, err = detectLayout(text, p.opts); err != nil {
			return nil, err
		}
	}
	bounds, resplit, surveyed := splitLines(text, p.start), false, false
	needsSplit := func(cause error) bool { return !resplit && errors.Is(cause, errUnclosedQuote) }
	needsSurvey := func(cause error) bool { return !surveyed && errors.Is(cause, errUnknownMark) }
	skips := func(cause error) bool { return p.opts.skips(cause) && !needsSplit(cause) && !needsSurvey(cause) }
	for {
		rows, f := p.parseChunks(run, text, bounds, skips)
		switch {
		case f == nil:
			return rows, nil
		case needsSplit(f.cause):
			bounds, resplit = splitRecords(run, text, p.start, p.separator), true
		case needsSurvey(f.cause):
			p.surveyMarks(run, text)
			surveyed = true
		default:
			return nil, p.explain(f, p.lines+lineNumber(text, f.at))
		}
	}
}

// explain adds the place to a fault's cause.
func (p *textParser) explain(f *fault, line int) error {
	if f.column < 0 {
		return fmt.Errorf("line %d, row %d: %w", line, p.rows+f.row, f.cause)
	}
	return fmt.Errorf("line %d, row %d, %s: %w", line, p.rows+f.row, p.place(f.column), f.cause)
}

var totalsLabel = regexp.MustCompile(`^[\s",;|]*(?i:(grand )?totals?|sum|summe|gesamt)\b`)

// cutTotals splits off the last line if it calls itself a total.
func cutTotals(text string) (body, totals string) {
	text = strings.TrimRight(text, " \t\r\n,;")
	start := strings.LastIndexAny(text, "\r\n") + 1
	if !totalsLabel.MatchString(text[start:]) {
		return "", ""
	}
	return text[:start], text[start:]
}

func (p *textParser) sumsWith(values []float64) []float64 {
	sums := make([]float64, len(p.used))
	copy(sums, p.sums)
	for row := range slices.Chunk(values, len(sums)) {
		for i, v := range row {
			sums[i] += v
		}
	}
	return sums
}

// addsUp reports whether a line holds the sum of some column, give or take rounding.
func (p *textParser) addsUp(rows *parsed, line string) bool {
	s := scanner{text: line, separator: p.separator}
	if !s.scan() || p.rows+rows.count < 2 {
		return false
	}
	for i, sum := range p.sumsWith(rows.values) {
		j := p.used[i]
		if total, ok := parseNumber(s.field(j), p.columns[j].mark); ok && math.Abs(total-sum) < 1e-3*math.Abs(sum) {
			return true
		}
	}
	return false
}

// table accounts for the rows and columns of a run.
func (p *textParser) table(run parallel.Runner, text string, rows *parsed, notes ...string) (*Table, error) {
	t := &Table{First: p.rows, Rows: rows.count, IDs: rows.ids, Notes: notes}
	line, at := p.lines+1, 0
	for _, f := range rows.skipped {
		line, at = line+countLineEnds(text[at:f.at]), f.at
		t.Skipped = append(t.Skipped, SkippedRow{p.rows + f.row, line, strings.Clone(strings.TrimRight(text[f.at:f.end], "\r\n")), p.explain(&f, line)})
	}
	values, width := rows.values, len(p.used)
	if p.kept == nil {
		p.kept = p.dropIndexes(t, func(i int) bool {
			return !p.chosen && len(values) > 0 && countsRows(values[i:], width, t.Skipped)
		})
	}
	p.account(t)
	t.oneHot = p.oneHot
	if len(p.kept) < width {
		values = keepColumns(run, values, width, p.kept)
	}
	if p.opts.KeepCells {
		t.original = p.cells(text)
	}
	return t, setPoints(t, values, len(p.kept))
}
