package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

// FromPoints links each row of points to those near it, by default its nearest neighbours.
//
// Under [Local] weights, an edge of length d weighs max(exp(−3·d²/(sᵢ·sⱼ)), 1e-6), where sᵢ is the distance
// from point i to its 7th neighbour (Zelnik-Manor and Perona, "Self-tuning spectral
// clustering", 2004). So neither the units nor the origin of the data matter.
func FromPoints(ctx context.Context, points mat.Matrix, options Options) (*Graph, error) {
	g, _, err := build(ctx, points, options, false)
	return g, err
}

// Distinct is [FromPoints] with one node for each set of identical rows, and it
// returns the node of each row. An edge weighs as much as all the edges that it stands for.
func Distinct(ctx context.Context, points mat.Matrix, options Options) (g *Graph, node []int32, err error) {
	return build(ctx, points, options, true)
}

func build(ctx context.Context, points mat.Matrix, options Options, distinct bool) (_ *Graph, node []int32, err error) {
	defer parallel.Catch(&err)
	if options, err = options.resolved(); err != nil {
		return nil, nil, err
	}
	options.Metric = cmp.Or(options.Metric, knn.Euclidean)
	k, err := options.neighborsFor(points)
	if err != nil {
		return nil, nil, err
	}
	layout, neighbors, err := knn.Arrange(ctx, points, k, knn.Options{Method: options.Search, Metric: options.Metric, Distinct: distinct, Workers: options.Workers})
	if err != nil {
		return nil, nil, err
	}
	n, node := layout.Len(), layout.Positions
	if options.Kind.byRank() {
		options.Neighbors = min(k, n-1)
	}
	g := &Graph{options: options, layout: layout}
	var size []float64
	if n < len(node) {
		size = mem.Make[float64](n)
		for _, position := range node {
			size[position]++
		}
	}
	run, w := parallel.New(ctx, options.Workers), csr.New(make([]int32, 2), csr.Narrow)
	if n > 1 {
		if w, err = g.linkPoints(run, points, neighbors, size); err != nil {
			return nil, nil, err
		}
	}
	if distinct {
		g.store(run, w, nil, size)
	} else {
		g.store(run, w, node, nil)
	}
	return g, node, nil
}

// neighborsFor returns how many neighbours make the graph, or 0 if it is not made
// of neighbours. It refuses what cannot be built.
func (o Options) neighborsFor(points mat.Matrix) (int, error) {
	if csr.IsNil(points) {
		return 0, errors.New("the input has no rows")
	}
	if knn.IsSparse(points) && (!o.Kind.byRank() || o.Kernel != nil || o.Weights == Polynomial) {
		return 0, errors.New("sparse rows make only knn, mutual and mean graphs, with weights that follow from distances")
	}
	if !o.Kind.byRank() {
		return 0, nil
	}
	n, columns := points.Dims()
	k := cmp.Or(o.Neighbors, o.usualNeighbors(n, columns))
	return k, o.checkRoom(n, min(k, n-1))
}

// linkPoints takes the neighbours of a graph that is made of them.
func (g *Graph) linkPoints(run parallel.Runner, points mat.Matrix, neighbors *knn.Neighbors, size []float64) (_ *csr.Matrix, err error) {
	ctx, n, o, index := run.Context(), g.layout.Len(), g.options, g.layout.Index
	if o.Kind == Full {
		if err := csr.CheckRoom(float64(n)*float64(n-1), fmt.Sprintf("the full graph of %d points", n)); err != nil {
			return nil, fmt.Errorf("%w: use the knn graph", err)
		}
	}
	_, columns := points.Dims()
	if neighbors == nil { // They still set the scale.
		if neighbors, err = index.Neighbors(ctx, min(o.usualNeighbors(n, columns), n-1)); err != nil {
			return nil, err
		}
	}
	g.options.Search, g.recall = neighbors.Method, neighbors.Recall
	start := mem.Make[int32](n + 1)
	for i := range start {
		start[i] = int32(i * neighbors.K)
	}
	nearest := wrap(start, neighbors.Index, neighbors.Distance)
	g.survey(run, nearest, size, columns)
	if o.linksDirectly() {
		return link(run, neighbors, index != nil, g.options.Weights, size), nil
	}
	if index != nil {
		if err := index.Remeasure(ctx, neighbors); err != nil {
			return nil, err
		}
	}
	return g.connect(run, source{
		nearest: nearest,
		within: func(radius float64) (*csr.Matrix, error) {
			balls, err := index.Within(ctx, radius)
			if err != nil {
				return nil, err
			}
			return wrap(balls.Start, balls.Index, balls.Distance), nil
		},
		gap:    func() float64 { return gap(ctx, points, o) },
		kernel: byCoordinates(points, g.layout, o),
		size:   size,
		node:   g.layout.Positions,
	})
}

func wrap(start, index []int32, distances []float64) *csr.Matrix {
	n := len(start) - 1
	return &csr.Matrix{Sparse: kernel.Sparse{Start: start, Col: index, Wide: distances}, Rows: n, Cols: n}
}

// gap returns the shortest distance between points that differ, or 1 if none do.
func gap(ctx context.Context, points mat.Matrix, o Options) float64 {
	_, neighbors, err := knn.Arrange(ctx, points, 1, knn.Options{Metric: o.Metric, Distinct: true, Workers: o.Workers})
	if err != nil {
		parallel.Abort(err)
	}
	if neighbors == nil {
		return 1
	}
	return cmp.Or(slices.Min(neighbors.Distance), 1)
}
