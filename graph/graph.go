package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/james-bowman/sparse"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Graph is an undirected graph with positive weights and no self-loops.
// Nothing changes it once it is built, so it is safe for concurrent use.
type Graph struct {
	compact csr.Graph
	options Options
	// layout holds the points of a graph that was built from them.
	layout   *knn.Layout
	recall   float64
	warnings []string
}

// store takes over the weights, and keeps what [Graph.survey] found.
func (g *Graph) store(run parallel.Runner, w *csr.Matrix, node []int32, size []float64) {
	geometry := g.compact.Geometry
	g.compact = csr.NewGraph(run, w, node, size)
	g.compact.Geometry = geometry
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return g.compact.W.Rows }

// Edges returns the number of edges.
func (g *Graph) Edges() int { return len(g.compact.W.Col) / 2 }

// Options returns the options that built the graph, with the defaults filled in.
// Passing them back repeats the graph. Epsilon stays 0 if its default is out of the range of float64.
func (g *Graph) Options() Options { return g.options }

// HasPoints reports whether the graph was built from points, so that it can be joined.
func (g *Graph) HasPoints() bool { return g.layout != nil }

// Geometric reports whether the graph was built from points, distances or
// neighbours, and not given as weights.
func (g *Graph) Geometric() bool { return g.options.Kind != "" }

// Recall returns the share of the true neighbours that an approximate search found on its sample, and otherwise 1.
func (g *Graph) Recall() float64 { return cmp.Or(g.recall, 1) }

// Warnings says what had to be changed in the input to make it a graph.
func (g *Graph) Warnings() []string { return slices.Clone(g.warnings) }

// Compact returns the storage that Fiedler's other packages work on.
func (g *Graph) Compact() csr.Graph { return g.compact }

// With returns a graph of the same origin that has other storage, for Fiedler's other packages.
func (g *Graph) With(compact csr.Graph) *Graph {
	changed := *g
	changed.compact = compact
	return &changed
}

// WithoutPoints returns the graph without what [Graph.Join] needs, so that its points can be freed.
func (g *Graph) WithoutPoints() *Graph {
	changed := *g
	changed.layout = nil
	return &changed
}

// run serves the methods that are too quick to need a context.
func (g *Graph) run() parallel.Runner {
	return parallel.New(context.Background(), g.options.Workers)
}

// CSR returns a copy of the affinity matrix.
func (g *Graph) CSR() *sparse.CSR { return g.compact.InRowOrder(g.run(), g.compact.W).Export(g.run()) }

// Components returns the connected component of each node, numbered in order of
// first appearance, and the size of each. A node of [Distinct] counts once for each of its rows.
func (g *Graph) Components() (component []int32, sizes []int) {
	sizes = make([]int, g.compact.Components)
	for node, c := range g.compact.Component {
		sizes[c] += int(g.compact.SizeOf(node))
	}
	return slices.Clone(rows.Pick(g.run(), g.compact.Component, g.compact.Node)), sizes
}
