package graph

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

func (s source) weigher(run parallel.Runner, o Options) weigher {
	switch o.Weights {
	case Local, Density, Soft, Fuzzy:
		return o.Weights.adaptive()(run, s.nearest.Rows, func(i int) []float64 { return distancesOf(s.nearest, i) })
	case Binary:
		return byLength(func(float64) float64 { return 1 })
	case Gaussian:
		return func(_ int, _ []int32, values []float64) { // Not byLength: a full graph would pay for a call at each pair.
			for r, d := range values {
				values[r] = math.Exp(-(d / o.Sigma) * (d / o.Sigma) / 2)
			}
		}
	case Laplacian:
		return byLength(func(d float64) float64 { return math.Exp(-d / o.Sigma) })
	default:
		return s.kernel
	}
}

// adaptive returns the rule of weights that follow the distances to each point's nearest, or nil.
func (w Weights) adaptive() func(run parallel.Runner, n int, nearest func(i int) []float64) weigher {
	switch w {
	case Local:
		return localWeights
	case Fuzzy:
		return fuzzyWeights
	case Density:
		return densityRule{sharpness: 5.5, knee: 1, most: densityRange}.weights
	case Soft:
		return densityRule{sharpness: 1, knee: 1.5, most: 1}.weights
	}
	return nil
}

func byLength(weight func(d float64) float64) weigher {
	return func(_ int, _ []int32, values []float64) {
		for r, d := range values {
			values[r] = weight(d)
		}
	}
}

// byCoordinates returns the weigher of a polynomial or a caller's kernel, or nil if the options have neither.
func byCoordinates(points mat.Matrix, layout *knn.Layout, o Options) weigher {
	kernel := o.Kernel
	if o.Weights == Polynomial {
		kernel = func(x, y []float64) float64 { return math.Pow(floats.Dot(x, y)+o.Offset, float64(o.Degree)) }
	}
	if kernel == nil {
		return nil
	}
	n, columns := points.Dims()
	firstRow := make([]int, layout.Len())
	for row := n - 1; row >= 0; row-- {
		firstRow[layout.Positions[row]] = row
	}
	return func(i int, others []int32, values []float64) {
		x, y := make([]float64, columns), make([]float64, columns)
		for r, j := range others {
			// The lower row goes first, so that rounding cannot make the two directions differ.
			a, b := min(firstRow[i], firstRow[j]), max(firstRow[i], firstRow[j])
			for c := range x {
				x[c], y[c] = points.At(a, c), points.At(b, c)
			}
			values[r] = kernel(x, y)
		}
	}
}
