package graph

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

const distanceRule = "a distance must be finite and not negative"

// FromDistances is [FromPoints] for a square matrix of distances. In a sparse
// matrix only stored entries, zeros included, can become edges, and one direction
// stands for both. Two distances for one pair are averaged, with a warning. The
// diagonal is ignored, and so are the options Metric and Search.
func FromDistances(ctx context.Context, distances mat.Matrix, options Options) (_ *Graph, err error) {
	defer parallel.Catch(&err)
	if options, err = options.withoutPoints(); err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	t, mismatch, err := newTable(run, distances)
	if err != nil {
		return nil, err
	}
	k := min(cmp.Or(options.Neighbors, options.usualNeighbors(t.n, 0)), t.n-1)
	if options.Kind.byRank() {
		options.Neighbors = k
	}
	g, w, err := fromTable(run, t.nearest(run, k), mismatch, options, func() table { return t })
	if err != nil {
		return nil, err
	}
	w, node := w.Localized(run)
	for _, island := range g.compact.Islands {
		for member, row := range island {
			island[member] = int32(rows.At(node, int(row)))
		}
	}
	g.store(run, w, node, nil)
	return g, nil
}

// fromTable takes the lists of each node's nearest, and asks for all known pairs only where it needs them.
// It returns the weights, and a graph that still lacks them.
func fromTable(run parallel.Runner, nearest *csr.Matrix, mismatch csr.Mismatch, options Options, all func() table) (g *Graph, w *csr.Matrix, err error) {
	g, w = &Graph{options: options}, csr.New(make([]int32, 2), csr.Unit)
	if mismatch.Size() > 0 {
		g.warnings = []string{fmt.Sprintf("the distances are not symmetric, so each pair's were averaged; the largest mismatch: %v", mismatch)}
	}
	g.survey(run, nearest, nil, 0)
	switch lists := asNeighbors(nearest); {
	case nearest.Rows == 1:
	case lists != nil && options.linksDirectly():
		w = link(run, lists, false, g.options.Weights, nil)
	default:
		within := func(radius float64) (*csr.Matrix, error) { return all().within(run, radius) }
		w, err = g.connect(run, source{nearest: nearest, within: within, gap: func() float64 { return all().gap(run) }})
	}
	return g, w, err
}

// asNeighbors returns nil unless all lists have one length.
func asNeighbors(nearest *csr.Matrix) *knn.Neighbors {
	k := len(nearest.Row(0))
	for i, start := range nearest.Start {
		if k == 0 || int(start) != i*k {
			return nil
		}
	}
	return &knn.Neighbors{K: k, Index: nearest.Col, Distance: nearest.Wide}
}
