package factor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/dense"
)

// invert is Gauss–Jordan elimination in place, with exchanges of rows.
func invert(m dense.Matrix) {
	// A pivot that is all but zero is raised to where its own error equals the rounding errors that it magnifies.
	const negligible, raised = 1e-11, 1e-8
	var exchanged [panel]int
	for c := range m.Rows {
		best := c
		for i := c + 1; i < m.Rows; i++ {
			if math.Abs(m.Row(i)[c]) > math.Abs(m.Row(best)[c]) {
				best = i
			}
		}
		own, other := m.Row(c), m.Row(best)
		for j := 0; j < len(own) && best != c; j++ {
			own[j], other[j] = other[j], own[j]
		}
		pivot := own[c]
		if math.Abs(pivot) < negligible {
			pivot = raised
		}
		exchanged[c], own[c] = best, 1
		floats.Scale(1/pivot, own)
		for i := range m.Rows {
			if row := m.Row(i); i != c && row[c] != 0 {
				factor := row[c]
				row[c] = 0
				floats.AddScaled(row, -factor, own)
			}
		}
	}
	for c, other := range slices.Backward(exchanged[:m.Rows]) {
		for i := 0; i < m.Rows && other != c; i++ {
			row := m.Row(i)
			row[c], row[other] = row[other], row[c]
		}
	}
}

// largestEntry returns the row that holds it, and its size.
func largestEntry(m dense.Matrix) (row int, size float64) {
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			if math.Abs(v) > size {
				row, size = i, math.Abs(v)
			}
		}
	}
	return row, size
}
