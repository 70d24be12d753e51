// Package principal finds the leading principal axes of points, and their coordinates on them.
package principal

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

// powerSteps leaves the last few axes mixed with the next, which hold as much variance.
const powerSteps = 3

// leading returns count orthonormal columns that nearly span the leading right singular vectors of a matrix X,
// by subspace iteration. Columns past the rank of X are zero. times sets image = X·axes, and back returns Xᵀ·image.
func leading(space *linear.Space[float64], rows, count int, times func(image, axes dense.Matrix),
	back func(image dense.Matrix) dense.Matrix) (axes dense.Matrix) {
	image := dense.New(rows, count)
	space.Randomize(image, 0)
	for step := range powerSteps {
		if step > 0 {
			times(image, axes)
		}
		axes = back(image)
		q, _ := dense.Orthonormalize(space.Gram(axes, axes, nil), 1e12)
		found := dense.New(axes.Rows, count)
		if q.Rows > 0 {
			space.Transform(found.Columns(0, q.Rows), axes, dense.Transpose[float64](q))
		}
		axes = found
	}
	return axes
}

// Span centres the rows of x in place, and returns count orthonormal columns that hold most of their variance.
func Span(run parallel.Runner, x dense.Matrix, count int) dense.Matrix {
	centre(x)
	if x.Cols <= count {
		return dense.Identity(x.Cols)
	}
	space := linear.NewSpace[float64](run)
	times := func(image, axes dense.Matrix) { space.Transform(image, x, axes) }
	back := func(image dense.Matrix) dense.Matrix { return space.Gram(x, image, nil) }
	return leading(space, x.Rows, count, times, back)
}

// Variances returns those of the rows of x along its principal axes, largest first.
func Variances(run parallel.Runner, x kernel.Block[float32]) []float64 {
	centred := dense.New(x.Rows, x.Cols)
	kernel.Copy(centred, x)
	centre(centred)
	variances := dense.Decompose(run, linear.NewSpace[float64](run).Gram(centred, centred, nil)).Values
	slices.Reverse(variances)
	for axis, sum := range variances {
		variances[axis] = max(sum, 0) / float64(x.Rows)
	}
	return variances
}

// Box returns n points drawn evenly from a box, and then sheared so that their axes have exactly the given variances.
// Unsheared, few points in many columns would spread less evenly over the axes than those that they imitate.
func Box(run parallel.Runner, n int, variances []float64, random *rand.Rand) kernel.Block[float32] {
	x := dense.New(n, len(variances))
	for place := range x.Data {
		x.Data[place] = random.Float64()
	}
	centre(x)
	q, _ := dense.Orthonormalize(linear.NewSpace[float64](run).Gram(x, x, nil), 1e12)
	for axis := range q.Rows {
		floats.Scale(math.Sqrt(variances[axis]*float64(n)), q.Row(axis))
	}
	return kernel.Wrap(kernel.Convert[float32](dense.Mul(x, dense.Transpose[float64](q)).Data), q.Rows)
}

func centre(x dense.Matrix) {
	mean := dense.New(1, x.Cols)
	for i := range x.Rows {
		kernel.Add(mean, mean.Times(1), x.Slice(i, i+1).Times(1/float64(x.Rows)))
	}
	mean.Rows, mean.Stride = x.Rows, 0
	kernel.Add(x, x.Times(1), mean.Times(-1))
}
