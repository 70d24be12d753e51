package graph

import (
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

const (
	// scaleRank is the neighbour whose distance is a point's scale.
	scaleRank = 7
	// sharpness makes an edge across a thin gap much lighter than those on either side.
	sharpness = 3
	// leastWeight keeps an outlier attached, and the weights within the range that float32 solves.
	leastWeight = 1e-6
)

// weigher turns the distances from node i to some others into weights, in place.
// It must give both directions of an edge the same bits.
type weigher func(i int, others []int32, values []float64)

// reach returns the first positive one of a point's sorted distances from the given rank on, or 0.
func reach(distances []float64, rank int) float64 {
	for _, d := range distances[max(min(rank, len(distances))-1, 0):] {
		if d > 0 {
			return d
		}
	}
	return 0
}

// localWeights takes the sorted distances from each of n points to its nearest.
func localWeights(run parallel.Runner, n int, nearest func(i int) []float64) weigher {
	inverseScale := linear.Fill(run, n, func(i int) float64 {
		if d := reach(nearest(i), scaleRank); d > 0 {
			return min(1/d, math.MaxFloat64)
		}
		return 0 // All neighbours are copies. Edges to this point weigh 1.
	})
	return func(i int, others []int32, values []float64) { decay(sharpness, inverseScale, i, others, values) }
}

// decay sets each distance d from node i to max(exp(−sharpness·d²/(sᵢ·sⱼ)), leastWeight).
func decay(sharpness float64, inverseScale []float64, i int, others []int32, values []float64) {
	var padded [32]float64
	for own := inverseScale[i]; len(others) > 0; {
		count := min(len(others), len(padded))
		for r, j := range others[:count] {
			padded[r] = sharpness * ((values[r] * own) * (values[r] * inverseScale[j]))
		}
		kernel.Decay(padded[:kernel.Padded(count)], leastWeight)
		copy(values, padded[:count])
		others, values = others[count:], values[count:]
	}
}

// sized multiplies each weight by the number of pairs of points that its edge stands for.
func sized(weigh weigher, size []float64) weigher {
	if size == nil {
		return weigh
	}
	return func(i int, others []int32, values []float64) {
		weigh(i, others, values)
		for r, j := range others {
			values[r] *= size[i] * size[j]
		}
	}
}
