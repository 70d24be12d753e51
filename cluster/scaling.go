package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Scaling turns the value x of column j into (x − Means[j]) / Scales[j].
type Scaling struct {
	Means []float64 `json:"means"`
	// Scales are the standard deviations, dividing by n. That of a constant column is 1.
	Scales []float64 `json:"scales"`
}

// Standardized returns the points that [Spectral] would link under the same options, with their
// scaling. If there is none, they are the caller's own.
func Standardized(ctx context.Context, points mat.Matrix, options Options) (_ mat.Matrix, _ *Scaling, err error) {
	defer parallel.Catch(&err)
	c, err := newCall(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	return c.standardized(points)
}

func (c call) standardized(points mat.Matrix) (mat.Matrix, *Scaling, error) {
	g := c.Graph
	inOwnUnits := g.Sigma != 0 || g.Epsilon != 0 || g.Kernel != nil || g.Weights == graph.Polynomial ||
		g.Degree != 0 || g.Offset != 0 || g.Metric == knn.Cosine
	switch {
	case c.Standardize == StandardizeAlways && knn.IsSparse(points):
		return nil, nil, errors.New("standardizing needs dense points, and these are sparse")
	case c.Standardize == StandardizeNever, csr.IsNil(points), knn.IsSparse(points),
		c.Standardize == StandardizeAuto && (c.Plain || inOwnUnits):
		return points, nil, nil
	}
	set, err := knn.FromMatrix(points)
	if err != nil {
		return nil, nil, err
	}
	_, columns := set.Dims()
	narrow, wide := set.Raw()
	if narrow != nil {
		return standardize(c, set, kernel.Wrap(narrow, columns))
	}
	return standardize(c, set, kernel.Wrap(wide, columns))
}

// standardize works in float64, so that the same numbers give the same points in either precision.
func standardize[T kernel.Float](c call, set *knn.Points, x kernel.Block[T]) (mat.Matrix, *Scaling, error) {
	if c.Standardize == StandardizeAuto && !needsScaling(c, x) {
		return set, nil, nil
	}
	what := fmt.Sprintf("standardizing %d points", x.Rows)
	if err := errors.Join(rows.Check(c.run, x), mem.Check(8*float64(len(x.Data)), what)); err != nil {
		return nil, nil, err
	}
	scaled, scaling := scaledCopy(c.run, x)
	points, err := knn.NewPoints(scaled.Data, x.Cols)
	return points, scaling, err
}

func scaledCopy[T kernel.Float](run parallel.Runner, x kernel.Block[T]) (kernel.Block[float64], *Scaling) {
	means, scales := rows.Scaling(run, x)
	scaled := kernel.DirtyBlock[float64](x.Rows, x.Cols)
	run.For(x.Rows, rows.Chunk(x.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			out := scaled.Row(i)
			for j, v := range x.Row(i) {
				out[j] = rows.Standardize(float64(v), means[j], scales[j])
			}
		}
	})
	return scaled, &Scaling{means, scales}
}

// needsScaling decides on a sample. Columns count as being in different units if one would decide the distances: its
// variance is over √d times the median of all d, by which their sum varies. The scaled points must then be the more
// clearly clustered, with a head start that grows with that ratio where the given ones show little.
func needsScaling[T kernel.Float](c call, x kernel.Block[T]) bool {
	// Fewer rows cannot show whether a wide column has clusters or only a larger unit.
	const samples, fewest = 600, 16
	c.Seed = 0 // The scaling belongs to the data.
	sample := rows.Gather(x, rows.Sample(x.Rows, samples, c.random(5)))
	if rows.Check(c.run, sample) != nil || !inDifferentUnits(c.run, sample) { // The graph names a bad row.
		return false
	}
	// Outliers would pass for a wide unit, and for clusters. The scaling must gain without them, and also with them.
	usual := usualRows(c.run, sample)
	usualSample := rows.Gather(sample, usual)
	ratio, differ := unitRatio(c.run, usualSample)
	if !differ || len(usual) < fewest {
		return false
	}
	excessOf := func(x mat.Matrix, chosen []int32) float64 {
		excess, _ := c.overUnimodal(c.sketch(x, chosen, knn.Euclidean))
		return min(max(excess, 0), clearest)
	}
	asGiven := excessOf(must(knn.NewPoints(sample.Data, x.Cols)), usual)
	gains := func(x kernel.Block[T], chosen []int32) bool {
		scaled, _ := scaledCopy(c.run, x)
		start := 0.3 * math.Log(ratio) * (1 - asGiven/clearest)
		return start+excessOf(must(knn.NewPoints(scaled.Data, x.Cols)), chosen) > asGiven
	}
	return asGiven < clearest && gains(usualSample, rows.Identity(c.run, len(usual))) &&
		(len(usual) == sample.Rows || gains(sample, usual))
}

func inDifferentUnits[T kernel.Float](run parallel.Runner, x kernel.Block[T]) bool {
	_, differ := unitRatio(run, x)
	return differ
}

// unitRatio returns the largest standard deviation over the median one, and whether that is large.
func unitRatio[T kernel.Float](run parallel.Runner, x kernel.Block[T]) (ratio float64, large bool) {
	_, deviations := rows.Moments(run, x)
	deviations = slices.DeleteFunc(deviations, func(d float64) bool { return d == 0 })
	if len(deviations) < 2 {
		return 1, false
	}
	slices.Sort(deviations)
	ratio = deviations[len(deviations)-1] / deviations[(len(deviations)-1)/2]
	return ratio, ratio >= max(2, math.Pow(float64(len(deviations)), 0.25))
}

// usualRows returns the distinct rows that have no value far outside the middle 80% of its column.
func usualRows[T kernel.Float](run parallel.Runner, x kernel.Block[T]) []int32 {
	// In widths of that middle. A Gaussian has one value in ten billion beyond.
	const far = 2
	distinct := rows.Originals(run, rows.FirstCopies(run, x), x.Rows)
	usual, column := slices.Clone(distinct), make([]float64, len(distinct))
	for j := range x.Cols {
		for place, i := range distinct {
			column[place] = float64(x.Row(int(i))[j])
		}
		slices.Sort(column)
		low, high := column[len(column)/10], column[len(column)-1-len(column)/10]
		outside := func(i int32) bool {
			v := float64(x.Row(int(i))[j])
			return max(low-v, v-high) > far*(high-low)
		}
		// A column that is mostly one value has no width, and many heavy-tailed columns must leave rows to judge by.
		if high > low && 2*len(usual) > len(distinct) {
			usual = slices.DeleteFunc(usual, outside)
		}
	}
	return usual
}
