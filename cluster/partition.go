package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/normalize"
)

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
