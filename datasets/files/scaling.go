package files

import (
	"fmt"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Scaling turns the value x of coordinate j into (x − Means[j]) / Scales[j].
type Scaling struct {
	Means []float64 `json:"means"`
	// Scales are the standard deviations, dividing by n. That of a constant column is 1.
	Scales []float64 `json:"scales"`
}

const rowsPerTask = 1 << 12

func measureScaling(run parallel.Runner, points *knn.Points) *Scaling {
	_, width := points.Dims()
	narrow, wide := points.Raw()
	if narrow != nil {
		return measure(run, narrow, width)
	}
	return measure(run, wide, width)
}

func measure[T float](run parallel.Runner, values []T, width int) *Scaling {
	means, scales := rows.Scaling(run, kernel.Wrap(values, width))
	return &Scaling{Means: means, Scales: scales}
}

// scale applies s, which may be nil, to the points.
func (t *Table) scale(run parallel.Runner, s *Scaling) error {
	if t.Scaling = s; s == nil || t.Points == nil {
		return nil
	}
	if _, width := t.Points.Dims(); len(s.Means) != width || len(s.Scales) != width {
		return fmt.Errorf("a point has %s, but the scaling has %d means and %d scales", countValues(width), len(s.Means), len(s.Scales))
	}
	narrow, wide := t.Points.Raw()
	if narrow != nil {
		return applyScaling(run, narrow, s, t)
	}
	return applyScaling(run, wide, s, t)
}

func applyScaling[T float](run parallel.Runner, values []T, s *Scaling, t *Table) error {
	width := len(s.Means)
	return run.FirstError(len(values)/width, rowsPerTask, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			row := values[i*width : (i+1)*width]
			for j, v := range row {
				row[j] = T(rows.Standardize(float64(v), s.Means[j], s.Scales[j]))
				if row[j]*0 != 0 {
					return fmt.Errorf("row %d: %v is not finite once scaled by mean %v and scale %v", t.First+t.PointRows()[i], v, s.Means[j], s.Scales[j])
				}
			}
		}
		return nil
	})
}
