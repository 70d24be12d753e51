package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/rows"
)

// changed returns the core with other weights or sizes on the same edges.
func (t trimmed) changed(change func(*graph.Graph) (*graph.Graph, notes)) trimmed {
	g, told := change(t.Graph)
	t.Graph, t.notes = g, t.and(told)
	return t
}

// raiseFaint keeps edges that have all but underflowed, as a Gaussian's to an outlier
// do, within what a solver can divide by. They stay faint, and in the same order.
func (c call) raiseFaint(g *graph.Graph) (*graph.Graph, notes) {
	compact := g.Compact()
	lightest, heaviest := rows.Magnitudes(c.run, compact.W.Wide)
	faint := 1e-20 * heaviest
	if lightest >= faint {
		return g, notes{}
	}
	w := *compact.W
	w.Wide = linear.Map[float64](c.run, w.Wide, func(weight float64) float64 {
		if weight >= faint {
			return weight
		}
		return max(weight, faint*math.Pow(1+math.Log(faint)-math.Log(weight), -4))
	})
	compact.W = &w
	return g.With(compact), step("raised faint edges")
}

// removeFloor takes a common weight off all, where nearly every pair has an edge, as in a matrix of correlations.
// What all pairs share says nothing, but would drown the small clusters.
func (c call) removeFloor(g *graph.Graph) (*graph.Graph, notes) {
	// The floor is this quantile of the weights, which mostly lies among those between clusters.
	const quantile, samples = 0.33, 1000
	compact, n := g.Compact(), g.Len()
	if g.Geometric() || float64(2*g.Edges()) < 0.9*float64(n)*float64(n-1) || n < 2 {
		return g, notes{}
	}
	var weights []float64
	for _, entry := range rows.Sample(len(compact.W.Col), samples, c.random(6)) {
		weights = append(weights, compact.W.Weight(entry))
	}
	slices.Sort(weights)
	floor, median, top := weights[int(quantile*float64(len(weights)))], weights[len(weights)/2], weights[len(weights)-1]
	if weights[len(weights)/10] < median/4 || floor == top { // There is little to take, or nothing would be left.
		return g, notes{}
	}
	compact.W = compact.W.Scaled(c.run, 1)
	for entry, weight := range compact.W.Wide {
		compact.W.Wide[entry] = max(weight-floor, 1e-3*(top-floor)*(weight/top))
	}
	return g.With(compact), step("took a common weight of %.3g off all edges", floor)
}

// lighten makes a node of very low degree count for less than a point, or RatioCut would cut it off alone.
func (c call) lighten(g *graph.Graph) (*graph.Graph, notes) {
	if c.Cut != RatioCut {
		return g, notes{}
	}
	compact := g.Compact()
	degree := compact.W.RowSums(c.run)
	low := 0.1 * floats.Sum(degree) / float64(g.Len())
	if !slices.ContainsFunc(degree, func(d float64) bool { return d > 0 && d < low }) {
		return g, notes{}
	}
	compact.Size = linear.Fill(c.run, g.Len(), func(i int) float64 {
		return g.Compact().SizeOf(i) * max(min(degree[i]/low, 1), 1e-40)
	})
	return g.With(compact), step("lightened nodes of low degree")
}
