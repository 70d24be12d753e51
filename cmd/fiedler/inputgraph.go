package main

import (
	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// buildGraph returns the plain graph of an input, and tells the summary its size.
func (j *job) buildGraph(in *input, options graph.Options) (g *graph.Graph, err error) {
	switch {
	case in.neighbors != nil:
		g, err = graph.FromNeighbors(j.ctx, in.neighbors, options)
		in.neighbors = nil
	case in.As == asPoints:
		g, err = graph.FromPoints(j.ctx, in.take(), options)
	case in.As == asDistances || in.As == asNeighbors:
		g, err = graph.FromDistances(j.ctx, in.take(), options)
	default:
		g, err = graph.FromAffinity(j.ctx, in.take(), options)
	}
	if err != nil {
		return nil, in.describe(err)
	}
	j.summarizeGraph(g)
	return g, nil
}

func (j *job) summarizeGraph(g *graph.Graph) {
	j.warn(g.Warnings()...)
	j.summarize("%s, %s", counted(g.Edges(), "edge"), counted(g.Compact().Components, "component"))
	j.noteRecall(g.Options(), g.Recall())
}

// noteRecall tells the summary and the report how good the search was, if it was approximate.
func (j *job) noteRecall(resolved graph.Options, recall float64) {
	if resolved.Search == knn.Approximate {
		j.recall = recall
		j.summarize("approximate search: recall %.3f on a sample", recall)
	}
}

// graphUnlessPoints builds the graph, and puts its options in place. For points it returns
// nil: package cluster builds their graph, as it may first merge duplicates. It stops the clock.
func (j *job) graphUnlessPoints(in *input, options *cluster.Options) (*graph.Graph, error) {
	defer j.clock.Stop()
	if in.As == asPoints {
		return nil, nil
	}
	j.clock.Start("graph")
	g, err := j.buildGraph(in, options.Graph)
	if err == nil {
		options.Graph = g.Options()
	}
	return g, err
}
