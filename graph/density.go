package graph

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

const (
	// densityNeighbors is more than other weights take, as the density is estimated from them.
	densityNeighbors = 15
	// densityRange bounds the density factor on either side of 1, which keeps the weights within what float32 solves.
	densityRange = 1e4
)

// densityRule holds the constants of [Density] or [Soft].
type densityRule struct{ sharpness, knee, most float64 }

// weights takes the sorted distances from each of n points to its nearest.
func (rule densityRule) weights(run parallel.Runner, n int, nearest func(i int) []float64) weigher {
	inverseScale := linear.Fill(run, n, func(i int) float64 {
		distances := nearest(i)
		if len(distances) == 0 || distances[len(distances)-1] == 0 {
			return 0 // All neighbours are copies. Edges to this point weigh the most that they can.
		}
		unit, sum := min(1/distances[len(distances)-1], math.MaxFloat64), 0.0
		for _, d := range distances {
			sum += (d * unit) * (d * unit)
		}
		return min(unit/math.Sqrt(sum/float64(len(distances))), math.MaxFloat64)
	})
	const samples = 4096
	var sample []float64
	for i := 0; i < n; i += n/samples + 1 {
		if inverseScale[i] > 0 {
			sample = append(sample, inverseScale[i])
		}
	}
	slices.Sort(sample)
	density := linear.Fill(run, n, func(i int) float64 {
		if inverseScale[i] == 0 || len(sample) == 0 {
			return rule.most
		}
		ratio := rule.knee * inverseScale[i] / sample[len(sample)/2]
		cube := ratio * ratio * ratio
		return min(max(cube*cube, 1/densityRange), rule.most)
	})
	return func(i int, others []int32, values []float64) {
		decay(rule.sharpness, inverseScale, i, others, values)
		own := math.Float64bits(density[i])
		for r, j := range others[:len(values)] {
			values[r] *= math.Float64frombits(min(own, math.Float64bits(density[j]))) // Their bits order the same way, without a branch.
		}
	}
}
