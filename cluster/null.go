package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
	"github.com/fiedler/fiedler/internal/principal"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
	"github.com/fiedler/fiedler/normalize"
)

// nullSample is the most points that are compared with a null model.
const nullSample = 1000

// clearest is the [excess] of two clusters that lie wholly apart. No value counts as lower than theirs.
const clearest = 3.9

// areReal reports whether s has clusters, by the first of these that its noise does not show: components, a gap in
// the spectrum, many closed clusters, a high modularity, or low eigenvalues beside those of a null model.
func (c call) areReal(s subject, coarse partition.Coarse, rungs []rung) bool {
	if len(rungs) == 0 {
		return false
	}
	best, g := slices.MaxFunc(rungs, byScore), s.Compact()
	// Few points leave wide gaps by chance. So do the chains of a sparse network.
	isGap := func(r rung) bool {
		byChance := 14 / math.Sqrt(float64(s.Len())*math.Sqrt(float64(r.K-1)))
		return r.K <= globalGaps && r.Stability > 0.9 && r.support > max(byChance-0.4, 0)
	}
	hasGap := (s.Geometric() || g.Shape) && slices.ContainsFunc(rungs, isGap)
	// A sample cannot show very many clusters. Near the coarse graph's own nodes, any rung is stable.
	closed := best.Leak < 0.01 || best.Leak < 0.1 && 4*best.K < coarse.Len() && s.Len() > nullSample
	many := best.Stability > 0.97 && best.K >= 8 && closed
	// A mesh has no points to draw a null model for, so a few clusters count there too, if they hardly touch.
	isParted := func(r rung) bool { return r.Stability == 1 && r.Leak < 0.001 }
	many = many || g.Shape && s.sketch == nil && slices.ContainsFunc(rungs, isParted)
	modular := !s.Geometric() && !g.Shape && best.Modularity() > 0.01+1.5*chanceModularity(g.W)
	return g.Components > 1 || hasGap || many || modular || c.beatsNull(s, 0)
}

// chanceModularity returns about the most that random edges would allow: the mean of √(1/degree − 1/n), where
// the degree is the effective one, (Σw)²/Σw² (Reichardt and Bornholdt, "When are networks truly modular?", 2006).
func chanceModularity(w *csr.Matrix) float64 {
	var sum, count float64
	for i := 0; i < w.Rows; i += w.Rows/nullSample + 1 {
		var degree, length float64
		for p := w.Start[i]; p < w.Start[i+1]; p++ {
			degree, length = degree+w.Weight(p), math.Hypot(length, w.Weight(p))
		}
		inverse := math.Pow(linear.Quotient(length, degree), 2)
		sum += math.Sqrt(max(inverse-1/float64(w.Rows), 0))
		count++
	}
	return sum / count
}

// beatsNull reports whether s is easier to cut than chance allows, by some margin.
// Noise varies as 1/√n, and most in few dimensions.
func (c call) beatsNull(s subject, margin float64) bool {
	beats := func(excess, noise float64) bool {
		return excess > margin+0.1+noise/math.Sqrt(float64(min(s.Len(), nullSample)))
	}
	switch {
	case s.sketch != nil:
		excess, dimension := c.overUnimodal(rows.Gather(s.sketch(), rows.Sample(s.Len(), nullSample, c.random(3))))
		return beats(excess, max(12/max(dimension, 1), 1.5))
	case s.Compact().Shape: // Any shape beats a random graph.
		return false
	}
	return beats(c.overRewired(s.Graph), 2)
}

// overUnimodal returns the [excess] of some points over points that are spread evenly through a box with the same
// covariance, and their intrinsic dimension. Of all densities with one peak, the even one is the easiest to cut.
func (c call) overUnimodal(points kernel.Block[float32]) (over, dimension float64) {
	const draws, mostNeighbors = 3, 25
	variances := principal.Variances(c.run, points)
	if points.Rows < 4 || variances[0] == 0 {
		return 0, 1
	}
	options := graph.Options{Weights: graph.Fuzzy, Search: knn.Exact, Workers: 1}
	options.Neighbors = max(min(points.Rows/4, mostNeighbors), 2)
	spectra := parallel.Map(c.run, 1+draws, 1, func(_, draw, _ int) []float64 {
		c, x := c.inner(), points
		if draw > 0 {
			x = principal.Box(c.run, points.Rows, variances, c.random(10+uint64(draw)))
		}
		g := must(graph.FromPoints(c.run.Context(), must(knn.NewPoints(x.Data, x.Cols)), options))
		if draw == 0 {
			// Points that lie along one axis count as a line, however thick. Σ²/Σ(²) counts the axes.
			axes := math.Pow(floats.Sum(variances)/floats.Norm(variances, 2), 2)
			dimension = min(g.Compact().Dimension, 2*axes-1)
		}
		return c.lowValues(must(normalize.New(g, normalize.Symmetric)))
	})
	return excess(spectra[0], spectra[1:]), dimension
}

// overRewired returns the [excess] of a graph over one with the same degrees and weights, whose edges are random.
func (c call) overRewired(g *graph.Graph) float64 {
	w := g.Compact().W
	null := g.With(csr.NewGraph(c.run, w.Rewired(c.run, c.random(4)), nil, nil))
	// Adding the mean degree keeps dangling chains, which both graphs have by chance, out of the spectrum.
	tau := floats.Sum(w.RowSums(c.run)) / float64(w.Rows)
	values := func(g *graph.Graph) []float64 { return c.lowValues(must(normalize.Regularized(g, tau))) }
	return excess(values(g), [][]float64{values(null)})
}

// lowValues returns λⱼ − λ₁ for j from 2 up to 13.
func (c call) lowValues(l *normalize.Laplacian) []float64 {
	n, _ := l.Dims()
	options := eigs.Options{Seed: c.Seed, Workers: c.Workers}
	values := must(eigs.Subspace(c.run.Context(), l, min(13, max(n/3, 2)), options)).Values
	floats.AddConst(-values[0], values)
	return values[1:]
}

// excess returns the largest √k · ln(Σ null / Σ own) over the first k values: a gap statistic
// (Tibshirani, Walther and Hastie, 2001) of the spectrum. The root evens out its noise.
func excess(own []float64, nulls [][]float64) float64 {
	var ownSum, nullSum float64
	largest := math.Inf(-1)
	for k, value := range own {
		expected := 1e-9
		for _, null := range nulls {
			expected += max(null[k], 0) / float64(len(nulls))
		}
		ownSum += max(value, expected*math.Exp(-clearest))
		nullSum += expected
		largest = max(largest, math.Sqrt(float64(k+1))*math.Log(nullSum/ownSum))
	}
	return largest
}
