package rows

import (
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Moments returns the mean of each column of x, and its standard deviation, dividing by n.
func Moments[T kernel.Float](run parallel.Runner, x kernel.Block[T]) (means, deviations []float64) {
	const chunk = 1 << 12
	// Sums are taken in units of each column's largest value, so that squares stay in range.
	// A constant column is then all 1 or all -1, and its deviation is exactly 0.
	units := make([]float64, x.Cols)
	for j := range units {
		units[j] = math.SmallestNonzeroFloat64
	}
	run.Serial().For(x.Rows, chunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for j, v := range x.Row(i) {
				units[j] = max(units[j], math.Abs(float64(v)))
			}
		}
	})
	average := func(term func(j int, v float64) float64) []float64 {
		sums := run.Sum(x.Rows, chunk, x.Cols, func(_, lo, hi int, sum []float64) {
			for i := lo; i < hi; i++ {
				for j, v := range x.Row(i) {
					sum[j] += term(j, float64(v)/units[j])
				}
			}
		})
		for j := range sums {
			sums[j] /= float64(x.Rows)
		}
		return sums
	}
	means = average(func(_ int, v float64) float64 { return v })
	deviations = average(func(j int, v float64) float64 { return (v - means[j]) * (v - means[j]) })
	for j, unit := range units {
		means[j] *= unit
		deviations[j] = math.Sqrt(deviations[j]) * unit
	}
	return means, deviations
}

// Scaling is [Moments] with 1 for the deviation of a constant column, so that it can divide.
func Scaling[T kernel.Float](run parallel.Runner, x kernel.Block[T]) (means, scales []float64) {
	means, scales = Moments(run, x)
	for j, scale := range scales {
		if scale == 0 {
			scales[j] = 1
		}
	}
	return means, scales
}

// Standardize returns (v − mean)/scale. Halving keeps the difference from overflowing.
func Standardize(v, mean, scale float64) float64 { return (v/2 - mean/2) / scale * 2 }
