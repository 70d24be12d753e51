package cluster

import (
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/rows"
)

// judgedPoints returns the sketch if the silhouette applies, and otherwise no rows.
func (s subject) judgedPoints() kernel.Block[float32] {
	if s.sketch == nil || s.Compact().Shape {
		return kernel.Block[float32]{}
	}
	return s.sketch()
}

// silhouette returns the mean of (b−a)/max(a,b) over a sample, where a is a point's root mean square distance to
// its own cluster and b that to the nearest other (after Rousseeuw, 1987). It is 0 without points.
func (c call) silhouette(s subject, k int, label func(node int32) int32) float64 {
	points := s.judgedPoints()
	if points.Rows == 0 {
		return 0
	}
	// Each scored point is measured against all clusters, so many clusters get fewer.
	scored := min(max(20_000/k, 100), 1000)
	g, sample := s.Compact(), rows.Sample(s.Len(), max(2000, 10*k), c.random(2))
	means, mass, variance := kernel.NewBlock[float32](k, points.Cols), make([]float64, k), make([]float64, k)
	for _, i := range sample {
		own, size := label(i), g.SizeOf(int(i))
		mass[own] += size
		mean := means.Row(int(own))
		for axis, v := range points.Row(int(i)) {
			mean[axis] += (v - mean[axis]) * float32(size/mass[own])
		}
	}
	toMean := func(i, cluster int32) float64 { return kernel.Apart(points.Row(int(i)), means.Row(int(cluster)), 1, 1) }
	for _, i := range sample {
		own := label(i)
		variance[own] += toMean(i, own) * g.SizeOf(int(i)) / mass[own]
	}
	// The mean of ‖x − y‖² over a cluster is ‖x − mean‖² + variance.
	var sum, total float64
	for _, i := range rows.Spaced(sample, scored) {
		own, nearest := label(i), math.Inf(1)
		for other := range int32(k) {
			if other != own && mass[other] > 0 {
				nearest = min(nearest, toMean(i, other)+variance[other])
			}
		}
		a, b := math.Sqrt(toMean(i, own)+variance[own]), math.Sqrt(nearest)
		if a != b && !math.IsInf(b, 0) {
			sum += g.SizeOf(int(i)) * (b - a) / max(a, b)
		}
		total += g.SizeOf(int(i))
	}
	return sum / total
}
