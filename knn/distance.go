package knn

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// distance turns what a group measures into a distance in the caller's units.
func (ix *Index) distance(measured float64) float64 {
	switch ix.options.Metric {
	case Cosine:
		return measured / ix.scale / ix.scale / 2
	case Euclidean:
		measured = math.Sqrt(measured)
	}
	return finite(measured * (1 / ix.scale))
}

// measured is the inverse of [Index.distance].
func (ix *Index) measured(distance float64) float64 {
	scaled := distance * ix.scale
	switch ix.options.Metric {
	case Cosine:
		return 2 * scaled * ix.scale
	case Euclidean:
		return scaled * scaled
	}
	return scaled
}

// between returns the distance of two prepared points, exact to rounding.
func (m Metric) between(a, b []float64) float64 {
	if m == Manhattan {
		return finite(floats.Distance(a, b, 1))
	}
	var sum float64
	for c, v := range a {
		sum += (v - b[c]) * (v - b[c])
	}
	switch {
	case m == Cosine:
		return sum / 2
	case sum < 0x1p-900 || sum > 0x1p900: // The squares have left the range of float64.
		return finite(floats.Distance(a, b, 2))
	}
	return math.Sqrt(sum)
}

func finite(distance float64) float64 {
	if distance < math.MaxFloat64 {
		return distance
	}
	return math.MaxFloat64
}

// newPoint returns room for a point. It is padded, or workers share a cache line.
func (ix *Index) newPoint() []float64 { return make([]float64, ix.dims, ix.dims+8) }

// finish turns the positions in near into rows, measures their exact distances
// from the query, and sorts them by distance and row.
func (ix *Index) finish(near []int32, distances, query, scratch []float64) {
	for r, position := range near {
		row, d := ix.ids[position], ix.options.Metric.between(query, ix.point(scratch, int(position)))
		// Only what tied in the search can be out of order.
		for ; r > 0 && (d < distances[r-1] || d == distances[r-1] && row < near[r-1]); r-- {
			near[r], distances[r] = near[r-1], distances[r-1]
		}
		near[r], distances[r] = row, d
	}
}

// Remeasure makes the distances that [Index.Neighbors] returned exact to rounding.
func (ix *Index) Remeasure(ctx context.Context, nb *Neighbors) (err error) {
	defer parallel.Catch(&err)
	parallel.New(ctx, ix.options.Workers).For(ix.Len(), rows.Chunk(nb.K*ix.dims), func(_, lo, hi int) {
		point, other := ix.newPoint(), ix.newPoint()
		for p := lo; p < hi; p++ {
			near, distances := nb.Row(p)
			ix.point(point, p)
			for r, q := range near {
				distances[r] = ix.options.Metric.between(point, ix.point(other, int(q)))
			}
		}
	})
	return nil
}
