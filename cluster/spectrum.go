package cluster

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/normalize"
)

// clearGap is the gap at K from which the first K vectors settle the matter. It allows for the next value's overestimate.
const clearGap = 2.2

// widened returns how many vectors to look at where the gap at k is not clear.
func widened(k int) int { return k + min(k+4, 28) }

// spectrum is the low end of a Laplacian's eigenvalues, with their vectors.
type spectrum struct {
	eigs.Summary
	vectors kernel.Block[float32]
	// values has one more than the vectors, if there is another.
	values []float64
}

// nullSpace is the spectrum of k clusters that no edge joins.
func nullSpace(k int) spectrum {
	return spectrum{Summary: eigs.Summary{Values: make([]float64, k), Residuals: make([]float64, k), Solver: eigs.Components}}
}

// gap returns (λₖ₊₁ − λ₁)/(λₖ − λ₁).
func (s spectrum) gap(k int) float64 {
	if len(s.values) <= k {
		return math.Inf(1)
	}
	// Rounding leaves a zero this far from zero.
	noise := 1e-13*s.values[len(s.values)-1] + math.SmallestNonzeroFloat64
	return (s.values[k] - s.values[0] + noise) / (math.Abs(s.values[k-1]-s.values[0]) + noise)
}

// support returns ln gap(k), less what one cluster can show by its shape, for k above 1. A long
// uniform cluster has the gap (k/(k−1))², and its support must stay under 0.
func (s spectrum) support(k int) float64 {
	const byShape = 0.8
	// No gap counts as more than this, or clusters that touch would lose to a split between far groups.
	const widest = 100.0
	if k < len(s.values) && s.values[k] <= 1e-9*s.values[len(s.values)-1] { // More than k are zero.
		return -byShape
	}
	return -math.Log(1/s.gap(k)+1/widest) - math.Log(float64(k)/float64(k-1)) - byShape
}

func (c call) laplacian(g *graph.Graph) *normalize.Laplacian {
	if c.Cut == RatioCut {
		return must(normalize.New(g, normalize.Unnormalized))
	}
	return must(normalize.New(g, normalize.Symmetric))
}

// lowest returns the first k pairs of the cut's Laplacian. Where they show no gap, the vectors may be rough.
func (c call) lowest(s subject, k int) spectrum {
	options := c.forEigs()
	if s.Geometric() && c.usesExtraVectors() {
		options.Gap = 0.9 * clearGap // The margin covers the values' last measurement.
	}
	return c.solve(c.laplacian(s.Graph), k, options)
}

// solveWidely adds vectors after the k-th, for where no clear gap follows it.
func (c call) solveWidely(s subject, k int) spectrum {
	options := c.forEigs()
	if c.usesExtraVectors() {
		options.Spare = widened(k) - k
	}
	return c.solve(c.laplacian(s.Graph), k, options)
}

func (c call) solve(l *normalize.Laplacian, count int, options eigs.Options) spectrum {
	c.clock.Start("eigenvectors")
	defer c.clock.Start("assign")
	n, _ := l.Dims()
	basis := must(eigs.Subspace(c.run.Context(), l, min(count, n), options))
	vectors, _ := basis.Vectors.Raw()
	count = len(basis.Values)
	s := spectrum{basis.Summary, kernel.Wrap(vectors, count), slices.Clone(basis.Values)}
	if count < n {
		s.values = append(s.values, max(basis.Next, s.values[count-1]))
	}
	return s
}

func (c call) usesExtraVectors() bool { return c.Assign == ByKMeans || c.Assign == ByMixture }

// embed returns the first k vectors. Unless they part a shape at a clear gap, it returns all that
// there are, each weighted by exp(−t·λ) as a diffusion does, at the time t = 1/2λₖ₊₁.
func (c call) embed(s spectrum, k int, shape bool) kernel.Block[float32] {
	factors := slices.Repeat([]float32{1}, k)
	if len(s.Values) > k && (!shape || s.gap(k) < clearGap) && c.usesExtraVectors() && !c.Plain {
		factors = make([]float32, min(len(s.Values), widened(k)))
		time := 0.5 / max(s.values[k]-s.values[0], math.SmallestNonzeroFloat32)
		for place := range factors {
			factors[place] = float32(math.Exp(-time * max(s.values[place]-s.values[0], 0)))
		}
	}
	if len(factors) == k && s.vectors.Cols == k { // An assigner only scales the rows, which leaves them as good.
		return s.vectors
	}
	x := kernel.DirtyBlock[float32](s.vectors.Rows, len(factors))
	linear.NewSpace[float32](c.run).Each(x.Rows, x.Cols, func(t *linear.Tile[float32]) {
		kernel.Set(t.Of(x), t.Of(s.vectors).Columns(0, x.Cols).Times(1).ByColumn(factors))
	})
	return x
}

// byVectors assigns the nodes of g by a spectrum.
func (c call) byVectors(g *graph.Graph, s spectrum, k int) clustering {
	x := c.embed(s, k, g.Compact().Shape)
	found := clustering{k: k, spectrum: s, solvedK: k}
	if c.Assign == ByKMeans && !c.Plain {
		scaleToUnit(c.run, x)
		found.labels = c.coreMeans(g, x, k)
	} else {
		found.labels = assign(c.run, c.Assign, x, weightsOf(c.run, g), k, c.Seed)
	}
	if x.Cols > k {
		found.notes = step("weighed %d eigenvectors, as no gap follows the first %d", x.Cols, k)
	}
	return found
}

// coreMeans is k-means for the nodes of a core. As that has no tiny clusters, a plain sample finds the centres of many.
func (c call) coreMeans(g *graph.Graph, x kernel.Block[float32], k int) []int32 {
	const steps = 20
	weights, count := weightsOf(c.run, g), 10_000+200*k
	if x.Rows <= 4*count || weights != nil && slices.Max(weights) > float64(x.Rows)/float64(count) {
		return kMeans(c.run, x, k, KMeansOptions{Weights: weights, Seed: c.Seed}).labels
	}
	sample, options := rows.Sample(x.Rows, count, c.random(7)), KMeansOptions{Seed: c.Seed}
	if weights != nil {
		options.Weights = rows.Pick(c.run, weights, sample)
	}
	rough := kMeans(c.run, rows.Gather(x, sample), k, options)
	all := newLloyd(c.run, weighted[float32]{x, weights, rough.scale}, rough.centres)
	all.converge(steps)
	return all.labels
}

// weightsOf returns those of the nodes in k-means. A lightened node must not round to nothing in the sums of a cluster.
func weightsOf(run parallel.Runner, g *graph.Graph) []float64 {
	return linear.Map[float64](run, g.Compact().Size, func(size float64) float64 { return max(size, 1e-6) })
}

// textbook is the plain algorithm, with converged pairs for those who reproduce papers.
func (c call) textbook(s subject, k int) clustering {
	c.clock.Start("eigenvectors")
	count := min(k+1, s.Len())
	pairs := must(eigs.Smallest(c.run.Context(), c.laplacian(s.Graph), count, c.forEigs()))
	c.clock.Start("assign")
	vectors := kernel.Wrap(kernel.Convert[float32](pairs.Vectors.RawMatrix().Data), count)
	found := c.byVectors(s.Graph, spectrum{pairs.Summary, vectors, pairs.Values}, k)
	found.notes = found.spectrum.doubt(k)
	if components := s.Compact().Components; components > k {
		found.notes = found.and(warning("the graph has %d components, more than k = %d, so the eigenvectors leave "+
			"some out; raise k, or do not ask for the plain algorithm", components, k))
	}
	return found
}

// doubt warns where the k-th eigenvalue is one of several that are equal.
func (s spectrum) doubt(k int) notes {
	if k == 1 || s.gap(k) >= 1.01 {
		return notes{}
	}
	return warning("no eigengap supports k = %d: eigenvalues %[1]d and %d are about equal, so other partitions fit as well", k, k+1)
}
