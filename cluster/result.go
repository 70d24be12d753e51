package cluster

import (
	"slices"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/rows"
)

// None is the label of a node that has no edge to any cluster.
const None = -1

// Result is a clustering, with the evidence for it. It holds on to neither the points nor their graph.
type Result struct {
	// Labels holds the cluster of each row, numbered from 0 in order of first appearance, or [None].
	Labels []int
	K      int
	// Sizes counts the rows of each cluster, and Unassigned those of none.
	Sizes      []int
	Unassigned int
	// Levels are nested partitions, from coarse to fine, of which one has these Labels.
	// It is empty if K was given without [Options.Levels].
	Levels []Level
	// Scaling is what was applied to the points, or nil.
	Scaling *Scaling
	// Dimension is the intrinsic dimension of the points, or 0 for a graph that was given as weights.
	Dimension float64
	// Cuts are the costs of the labels on the graph.
	Cuts graph.Cuts
	// Eigenvalues are the K smallest of the Laplacian that was solved, and Residuals theirs. A cluster that
	// needed no eigenvector has a 0. There are fewer if K was chosen and is too large to solve for.
	Eigenvalues, Residuals []float64
	// Eigengap is the distance from eigenvalue K to an estimate of the next, or 0 if none was needed.
	Eigengap float64
	// Choice is the evidence for K, if it was not given.
	Choice *Choice
	// Recall is the share of the true neighbours that an approximate search found on its sample, and otherwise 1.
	Recall float64
	// Components counts the connected components of the graph.
	Components     int
	ComponentSizes []int
	Solver         string
	// Steps names what was added to the textbook algorithm.
	Steps, Warnings []string
	// Seconds holds the time of each stage.
	Seconds map[string]float64
	// Options are those of the call, with the defaults filled in.
	Options Options
}

// clustering labels the nodes of a subject.
type clustering struct {
	notes
	labels []int32
	k      int
	// The spectrum is the evidence for the first solvedK clusters. Node i has
	// row solvedAs[i] of its vectors, or for nil row i.
	spectrum spectrum
	solvedK  int
	solvedAs []int32
}

// outcome is the answer for an input, among its levels.
type outcome struct {
	clustering
	hierarchy hierarchy
	// values are the eigenvalues that the levels were scored by.
	values []float64
}

// result puts an outcome in the caller's order.
func (c call) result(in input, found outcome) *Result {
	c.clock.Start("assign")
	g := in.Compact()
	labels := rows.Clone(c.run, found.labels)
	rows.Renumber(labels, in.node, found.k)
	cut, volume, size := g.Cuts(c.run, labels, found.k)
	notes := in.and(found.notes)
	r := &Result{
		Labels: labelsOfRows(c.run, labels, in.node), K: found.k,
		Levels: found.hierarchy.levels(c.run, in.node), Scaling: in.scaling, Dimension: g.Dimension,
		Cuts: graph.Cuts(csr.Costs(cut, volume, size)), Recall: in.Recall(),
		Components: g.Components, ComponentSizes: make([]int, g.Components),
		Solver: string(found.spectrum.Solver), Steps: notes.steps, Options: c.Options,
		Warnings: slices.Concat(notes.warnings, found.spectrum.Warnings),
	}
	r.Options.Graph = in.Options()
	r.Unassigned = len(r.Labels)
	for _, count := range size {
		r.Sizes = append(r.Sizes, int(count))
		r.Unassigned -= int(count)
	}
	for node, component := range g.Component {
		r.ComponentSizes[component] += int(g.SizeOf(node))
	}
	s, zeros := found.spectrum, make([]float64, found.k-found.solvedK)
	solved := min(found.solvedK, len(s.Values))
	r.Eigenvalues, r.Residuals = afterZeros(zeros, s.Values[:solved]), slices.Concat(zeros, s.Residuals[:solved])
	if len(s.values) > found.solvedK {
		r.Eigengap = s.values[found.solvedK] - s.values[found.solvedK-1]
	}
	if c.K == 0 {
		values := s.values
		if len(values) == 0 {
			values = found.values
		}
		r.Choice = newChoice(r.Levels, r.K, afterZeros(zeros, values))
	}
	r.Seconds = c.clock.Stop()
	return r
}

// afterZeros keeps the values in order, although rounding leaves a computed zero on either side of the exact ones.
func afterZeros(zeros, values []float64) []float64 {
	return slices.Sorted(slices.Values(slices.Concat(zeros, values)))
}
