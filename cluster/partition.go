package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/normalize"
)

// spectrum is the low end of a Laplacian's.
type spectrum struct {
	eigs.Summary
	vectors kernel.Block[float32]
	// values has one more than the vectors, if there is another.
	values []float64
}

// gapAt returns how many times as far from the first value the one after k is as the k-th.
func gapAt(values []float64, k int) float64 {
	if len(values) <= k {
		return math.Inf(1)
	}
	// Rounding leaves a zero this far from zero.
	noise := 1e-13*values[len(values)-1] + math.SmallestNonzeroFloat64
	return (values[k] - values[0] + noise) / (math.Abs(values[k-1]-values[0]) + noise)
}

func (j *job) laplacian(g *graph.Graph) *normalize.Laplacian {
	if j.Options.Cut == RatioCut {
		return must(normalize.New(g, normalize.Unnormalized))
	}
	return must(normalize.New(g, normalize.Symmetric))
}

func (j *job) solve(l *normalize.Laplacian, count int) spectrum {
	return j.solveWith(l, count, j.Options.forEigs())
}

// solveWidely adds vectors after the k-th, for where no clear gap follows it.
func (j *job) solveWidely(l *normalize.Laplacian, k int) spectrum {
	options := j.Options.forEigs()
	options.Spare = widened(k) - k
	return j.solveWith(l, k, options)
}

func (j *job) solveWith(l *normalize.Laplacian, count int, options eigs.Options) spectrum {
	j.clock.Start("eigenvectors")
	defer j.clock.Start("assign")
	n, _ := l.Dims()
	count = min(count, n)
	if j.Options.Plain { // Those who reproduce papers want converged pairs.
		pairs := must(eigs.Smallest(j.run.Context(), l, count, options))
		return spectrum{pairs.Summary, kernel.Wrap(kernel.Convert[float32](pairs.Vectors.RawMatrix().Data), count), pairs.Values}
	}
	basis := must(eigs.Subspace(j.run.Context(), l, count, options))
	vectors, _ := basis.Vectors.Raw()
	count = len(basis.Values)
	s := spectrum{basis.Summary, kernel.Wrap(vectors, count), slices.Clone(basis.Values)}
	if count < n {
		s.values = append(s.values, max(basis.Next, s.values[count-1]))
	}
	return s
}

// first solves for K, or to choose it.
func (j *job) first(g *graph.Graph, l *normalize.Laplacian) spectrum {
	if j.K > 0 && j.Options.Plain {
		return j.solve(l, j.K+1)
	}
	if j.K > 1 && g.Geometric() && j.usesExtraVectors() {
		options := j.Options.forEigs()
		options.Gap = 0.9 * clearGap // The margin covers the values' last measurement.
		if s := j.solveWith(l, j.K, options); gapAt(s.values, j.K) >= clearGap {
			return s
		}
		return j.solveWidely(l, j.K)
	}
	if j.K > 0 {
		return j.solve(l, j.K)
	}
	s := j.solve(l, j.Options.MaxK+3)
	j.choose(g, s)
	return s
}

// record makes s the evidence for k clusters.
func (j *job) record(s spectrum, k int) {
	j.Eigenvalues, j.Residuals, j.Solver = s.Values[:min(j.K, len(s.Values))], s.Residuals[:min(j.K, len(s.Values))], string(s.Solver)
	j.Warnings = append(j.Warnings, s.Warnings...)
	j.keepVectors(s.vectors, k)
	if len(s.values) > k {
		j.Eigengap = s.values[k] - s.values[k-1]
	}
	if k > 1 && gapAt(s.values, k) < 1.01 {
		j.warn("no eigengap supports k = %d: eigenvalues %[1]d and %d are about equal, so other partitions fit as well", j.K, j.K+1)
	}
}

// assign uses up the spectrum, or a copy of the first vectors, each times its factor.
func (j *job) assign(g *graph.Graph, s spectrum, k int, factors []float32) []int32 {
	x, count := s.vectors, max(k, len(factors))
	if count < x.Cols || factors != nil {
		x = kernel.DirtyBlock[float32](x.Rows, count)
		linear.NewSpace[float32](j.run).Each(x.Rows, count, func(t *linear.Tile[float32]) {
			kernel.Set(t.Of(x), t.Of(s.vectors).Columns(0, count).Times(1).ByColumn(factors))
		})
	}
	weights := g.Compact().Size
	if weights != nil { // A lightened node must not round to nothing in the sums of a cluster.
		weights = linear.Map[float64](j.run, weights, func(size float64) float64 { return max(size, 1e-6) })
	}
	return assign(j.run, j.Options.Assign, x, weights, k, j.Options.Seed)
}

func (j *job) textbook(g *graph.Graph) []int32 {
	s := j.first(g, j.laplacian(g))
	j.record(s, j.K)
	if j.Components > j.K {
		j.warn("the graph has %d components, more than k = %d, so the eigenvectors leave some out; raise k, or do not ask for the plain algorithm", j.Components, j.K)
	}
	return j.assign(g, s, j.K, nil)
}

const (
	// clearGap is the gap at K from which a first solve settles the matter. It allows for the next value's overestimate.
	clearGap = 1.7
	// noGap is the gap under which the K-th vector is no more telling than the next.
	noGap = 1.25
)

// widened returns how many vectors to look at where the gap at k is not clear.
func widened(k int) int { return k + min(k+4, 28) }

// partition labels a graph without small components. The specks that were set aside may get labels too.
func (j *job) partition(g *graph.Graph, aside []*speck) []int32 {
	j.clock.Start("specks")
	damped, specks := j.dampSpecks(g)
	defer j.undamp(g)
	damped = j.raiseFaint(damped) // Raising first would hide specks among the faint edges.
	if j.Options.Cut == RatioCut {
		damped = j.lighten(damped)
	}
	l := j.laplacian(damped)
	s, own := j.first(damped, l), []*speck(nil)
	if j.Choice == nil {
		own = j.specksThatCount(append(aside, specks...), s.values)
	}
	k := j.K - len(own)
	var labels []int32
	switch {
	case k == 1:
		j.record(s, k)
		labels = make([]int32, g.Len())
	case !g.Geometric():
		labels = j.partitionNetwork(damped, l, s, k)
	default:
		labels = j.fromSpectrum(damped, l, s, k)
	}
	for place, kept := range own {
		kept.label = int32(k + place)
		for _, i := range kept.nodes {
			labels[i] = kept.label
		}
	}
	if len(own) > 0 {
		j.step("kept %d specks as clusters", len(own))
		withNoneEmptied(labels, own, j.K)
	}
	return labels
}

// withNoneEmptied takes a speck's label back if the speck was all of another cluster.
func withNoneEmptied(labels []int32, own []*speck, k int) {
	used := make([]bool, k)
	for _, label := range labels {
		used[label] = true
	}
	for _, s := range own {
		if empty := slices.Index(used[:k-len(own)], false); empty >= 0 && len(s.nodes) > 1 {
			labels[s.nodes[0]], used[empty] = int32(empty), true
		}
	}
}

// lighten makes a node of very low degree count for less than a point, or RatioCut would cut it off alone.
func (j *job) lighten(g *graph.Graph) *graph.Graph {
	c := g.Compact()
	degree := c.W.RowSums(j.run)
	low := 0.1 * floats.Sum(degree) / float64(g.Len())
	if !slices.ContainsFunc(degree, func(d float64) bool { return d > 0 && d < low }) {
		return g
	}
	j.step("lightened nodes of low degree")
	sizes := c
	c.Size = linear.Fill(j.run, g.Len(), func(i int) float64 { return sizes.SizeOf(i) * max(min(degree[i]/low, 1), 1e-40) })
	return g.With(c)
}

// fromSpectrum assigns the nodes, and lowers the cut.
func (j *job) fromSpectrum(g *graph.Graph, l *normalize.Laplacian, s spectrum, k int) []int32 {
	if gapAt(s.values, k) < clearGap && len(s.Values) < widened(k) && j.usesExtraVectors() {
		s = j.solveWidely(l, k)
	}
	j.record(s, k)
	labels := j.assign(g, s, k, j.extraVectors(s, k, noGap))
	j.refine(g.Compact(), labels, k, j.cutCost())
	return labels
}

// extraVectors returns the factors of more than k vectors if the gap at k is under the given one, and otherwise nil.
func (j *job) extraVectors(s spectrum, k int, gap float64) (factors []float32) {
	if gapAt(s.values, k) < gap && j.usesExtraVectors() {
		factors = diffusionFactors(s.Values, k)
		j.step("weighed %d eigenvectors, as no gap follows the first %d", len(factors), k)
	}
	return factors
}

func (j *job) usesExtraVectors() bool {
	return j.Options.Assign == ByKMeans || j.Options.Assign == ByMixture
}

// diffusionFactors fade the vectors out by their values, as a diffusion does by the time that value k+1 sets.
func diffusionFactors(values []float64, k int) []float32 {
	factors := make([]float32, min(len(values), widened(k)))
	time := 0.5 / max(values[min(k, len(values)-1)]-values[0], math.SmallestNonzeroFloat32)
	for place := range factors {
		factors[place] = float32(math.Exp(-time * max(values[place]-values[0], 0)))
	}
	return factors
}
