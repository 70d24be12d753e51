package files

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fiedler/fiedler/internal/parallel"
)

// A block is rows of a binary file, before they are checked.
type block[T float] struct {
	values []T
	width  int
	// explain returns the place and the cause of a value that is not finite.
	explain func(row, coordinate int, v float64) error
}

// sift makes t's points of the rows that are finite and have any id needed. It skips or refuses the others.
func (b block[T]) sift(run parallel.Runner, t *Table, opts *Options) error {
	flawed := parallel.Map(run, len(b.values), npyChunk, func(_, lo, hi int) bool { return !allFinite(b.values[lo:hi]) })
	if !slices.Contains(flawed, true) && !slices.Contains(t.IDs, "") {
		return setPoints(t, b.values, b.width)
	}
	kept := 0
	for i := range t.Rows {
		if i%sampleRows == 0 {
			run.Check()
		}
		row := b.values[i*b.width : (i+1)*b.width]
		var cause error
		if t.IDs != nil && t.IDs[i] == "" {
			cause = errNoID
		} else if j := slices.IndexFunc(row, func(v T) bool { return v*0 != 0 }); j >= 0 {
			cause = b.explain(i, j, float64(row[j]))
		}
		if cause == nil {
			if kept < i {
				copy(b.values[kept*b.width:], row)
			}
			kept++
			continue
		}
		if cause = fmt.Errorf("row %d, %w", t.First+i, cause); !opts.skips(cause) {
			return cause
		}
		t.Skipped = append(t.Skipped, SkippedRow{Row: t.First + i, Text: strings.Join(formatValues(row), ","), Err: cause})
	}
	return setPoints(t, b.values[:kept*b.width], b.width)
}

func notFinite(v float64) error {
	if math.IsNaN(v) {
		return errNaN
	}
	return errInfinite
}

func formatValues[T float](values []T) []string {
	cells := make([]string, len(values))
	for i, v := range values {
		cells[i] = formatValue(v)
	}
	return cells
}

// formatValue writes whole numbers without an exponent, as they may be ids.
func formatValue[T float](v T) string {
	if wide := float64(v); wide == math.Trunc(wide) && math.Abs(wide) < 1e19 {
		return strconv.FormatFloat(wide, 'f', 0, 64)
	}
	return fmt.Sprint(v)
}
