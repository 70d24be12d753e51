package csr

import (
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Graph is a matrix of weights whose nodes are in an order of its own.
type Graph struct {
	W *Matrix
	// Node is the node of each of the caller's rows. Nil means that the orders agree.
	Node []int32
	// Size is the number of points that each node stands for. Nil means ones.
	Size []float64
	// Component is that of each node, numbered in order of first appearance among the caller's rows.
	Component  []int32
	Components int
	Geometry
}

// Geometry is what the lists of neighbours show of the points behind a graph. A graph given as weights has none.
type Geometry struct {
	// Dimension is the intrinsic dimension.
	Dimension float64
	// Shape says that it is low enough for neighbours to measure the density.
	Shape bool
	// Islands lists groups of nodes, each smaller than a list, that lie far from all other points.
	Islands [][]int32
}

// NewGraph takes over a symmetric matrix, and finds its components.
func NewGraph(run parallel.Runner, w *Matrix, node []int32, size []float64) Graph {
	w.Symmetric = true
	g := Graph{W: w, Node: node, Size: size}
	if g.Component, g.Components = w.Components(run); g.Components > 1 && node != nil {
		rows.Renumber(g.Component, node, g.Components)
	}
	return g
}

// SizeOf returns the number of points that a node stands for.
func (g Graph) SizeOf(node int) float64 {
	if g.Size == nil {
		return 1
	}
	return g.Size[node]
}

// InRowOrder returns a matrix over the nodes in the caller's order.
func (g Graph) InRowOrder(run parallel.Runner, m *Matrix) *Matrix {
	if g.Node == nil {
		return m
	}
	return m.Select(run, g.Node, rows.Inverse(run, g.Node, len(g.Node)))
}
