package cluster

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Spectral splits the rows of points into clusters. It links each point to its
// neighbours, takes the K smallest eigenvectors of the graph's Laplacian, scales their rows
// to length 1 and runs k-means (Ng, Jordan and Weiss, "On spectral clustering", 2001).
//
// Unless Plain is set, it adds the steps that docs/methods.md describes. Every point
// then gets a label, identical points get the same one, and outliers waste no cluster.
func Spectral(ctx context.Context, points mat.Matrix, options Options) (_ *Result, err error) {
	defer parallel.Catch(&err)
	c, err := newCall(ctx, options)
	if err != nil {
		return nil, err
	}
	in, err := c.fromPoints(points)
	if err != nil {
		return nil, err
	}
	return c.result(in, c.cluster(in)), nil
}

// SpectralGraph is [Spectral] for the nodes of a graph, so the options Graph and Standardize do not apply. Unless Plain
// is set, nodes that have no edge to any cluster get the label [None], if the graph has no points to place them by.
func SpectralGraph(ctx context.Context, g *graph.Graph, options Options) (_ *Result, err error) {
	defer parallel.Catch(&err)
	c, err := newCall(ctx, options)
	switch {
	case err != nil:
		return nil, err
	case g == nil:
		return nil, errors.New("the graph is nil")
	case options.K > g.Len():
		return nil, fmt.Errorf("k is %d, but the number of nodes is only %d", options.K, g.Len())
	}
	in := c.fromGraph(g, g.Compact().Node)
	return c.result(in, c.cluster(in)), nil
}

// cluster is the whole flow from a graph to its labels. Each stage returns a value, and changes none.
func (c call) cluster(in input) outcome {
	var ladder ladder
	if c.K == 0 || c.Levels {
		ladder = c.climb(in.subject) // Partitions at all resolutions, each with its score.
	}
	var answer clustering
	switch {
	case c.Plain:
		answer = c.textbook(in.subject, c.chosenK(ladder))
	case c.K == 0 && ladder.best != nil:
		answer = c.fromLadder(ladder)
	default:
		answer = c.split(in.subject, c.chosenK(ladder))
	}
	return outcome{answer, c.nest(in.subject, ladder, answer), ladder.values}
}

// split finds k clusters.
func (c call) split(s subject, k int) clustering {
	core := c.trim(s, k, speckLimit(s, k)) // Outliers follow their nearest node.
	kept := core.largeIslands(k)
	if core.Compact().Components >= k-len(kept) {
		return core.expand(c.groupComponents(core.subject, k-len(kept)), kept)
	}
	lowest := c.lowest(core.subject, k-len(kept))
	kept = append(kept, c.specksThatCount(s, core, lowest, k-len(kept), kept)...)
	return core.expand(c.judge(core.subject, c.candidates(core.subject, lowest, k-len(kept))), kept)
}
