package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/normalize"
)

// partitionNetwork labels a given graph. If it looks like a social network, whose eigenvectors
// sit on dangling parts, a regularised Laplacian offers a second partition, and modularity decides.
// Regularising always would ruin meshes and neighbour graphs, whose small gaps it swamps.
func (j *job) partitionNetwork(g *graph.Graph, l *normalize.Laplacian, s spectrum, k int) []int32 {
	// meshCut is the share of the weight that the cut of a mesh or a neighbour graph stays under.
	const meshCut = 0.03
	c, before, hasGap := g.Compact(), j.Result, gapAt(s.values, k) >= clearGap
	labels := j.trial(g, s, k)
	cut, volume, _ := j.tallyOf(c, labels, k)
	total := floats.Sum(volume)
	if !lopsided(g, labels, k) && (hasGap || j.Options.Cut == RatioCut || floats.Sum(cut) < meshCut*total) || total == 0 {
		if !hasGap {
			return j.fromSpectrum(g, l, s, k)
		}
		j.record(s, k)
		j.refine(c, labels, k, j.cutCost())
		return labels
	}

	second := j.solve(must(normalize.Regularized(g, 0)), widened(k))
	j.step("regularised the degrees")
	j.record(second, k)
	rival, rivalModularity := j.likeliest(g, second, k, j.extraVectors(second, k, clearGap))
	if inside, byChance := shares(cut, volume); rivalModularity >= inside-byChance {
		return rival
	}
	j.Result = before
	j.record(s, k)
	j.refine(c, labels, k, j.cutCost())
	return labels
}

// likeliest assigns and refines the nodes from several seeds, as k-means ends in many a local optimum on a network.
// It returns the partition that a block model explains best. A large graph gets one try.
func (j *job) likeliest(g *graph.Graph, s spectrum, k int, factors []float32) (best []int32, modularity float64) {
	c, highest := g.Compact(), math.Inf(-1)
	if factors == nil {
		factors = slices.Repeat([]float32{1}, k)
	}
	for try := range uint64(min(max(500_000/(g.Len()*k), 1), 8)) {
		attempt := *j
		attempt.Options.Seed, attempt.Steps = j.Options.Seed+try<<32, nil
		labels := attempt.assign(g, s, k, factors)
		var inside, byChance float64
		for round := 0; ; round++ { // The price of volume follows the partition.
			cut, volume, _ := attempt.tallyOf(c, labels, k)
			if inside, byChance = shares(cut, volume); round == 3 {
				break
			}
			attempt.refine(c, labels, k, blockModelCost(cut, volume))
		}
		// The logarithm of the likelihood, for each edge.
		if fit := stat.KullbackLeibler([]float64{inside, max(1-inside, 0)}, []float64{byChance, 1 - byChance}); best == nil || fit > highest {
			best, highest, modularity = labels, fit, inside-byChance
		}
	}
	j.step("lowered the block model's cut")
	return best, modularity
}

// trial assigns the nodes by the first k vectors, and keeps the spectrum.
func (j *job) trial(g *graph.Graph, s spectrum, k int) []int32 {
	return j.assign(g, s, k, slices.Repeat([]float32{1}, k))
}

// lopsided reports whether a cluster has under a tenth of its share of the nodes or of
// the edges. Dangling chains can have many nodes between them, but they have few edges.
func lopsided(g *graph.Graph, labels []int32, k int) bool {
	w, nodes, ends := g.Compact().W, make([]int, k), make([]int, k)
	for i, label := range labels {
		nodes[label]++
		ends[label] += len(w.Row(i))
	}
	return 10*k*slices.Min(nodes) < len(labels) || 10*k*slices.Min(ends) < len(w.Col)
}

// shares returns the share of the weight that is inside the clusters, and what it would be if the edges ignored them.
func shares(cut, volume []float64) (inside, byChance float64) {
	total := floats.Sum(volume)
	for _, v := range volume {
		byChance += (v / total) * (v / total)
	}
	return 1 - floats.Sum(cut)/total, byChance
}
