package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
	"github.com/fiedler/fiedler/normalize"
)

// job is one call on one kind of input.
type job struct {
	// peer names the counterpart in the Python script, if there is one.
	name, peer string
	shape      shape
	rows, k    int
	run        call
}

type call func(ctx context.Context, in *input) error

func drop[T any](_ T, err error) error { return err }

func jobs() []job {
	return slices.Concat(searchJobs(), graphJobs(), eigenJobs(), assignJobs(), clusterJobs(), smallJobs(), diffusionJobs())
}

func searchJobs() []job {
	nearest := func(options knn.Options) call {
		return func(ctx context.Context, in *input) error { return drop(knn.Nearest(ctx, in.matrix, 10, options)) }
	}
	query := func(ctx context.Context, in *input) error {
		return drop(must(knn.NewIndex(ctx, in.matrix, knn.Options{})).Query(ctx, in.shifted(), 10))
	}
	within := func(ctx context.Context, in *input) error {
		return drop(knn.Within(ctx, in.matrix, math.Sqrt(5/float64(in.n)), knn.Options{}))
	}
	incremental := func(_ context.Context, in *input) error {
		index, points := knn.NewIncremental(3), in.matrix.(*mat.Dense)
		for i := range in.n {
			must(0, index.Insert(i, points.RawRowView(i)))
			must(index.Nearest(points.RawRowView(i/2), 5))
		}
		for i := range in.n {
			must(0, index.Remove(i))
		}
		return nil
	}
	return []job{
		{"knn.Nearest, 3-D", "tree", blobs(3), 30000, 6, nearest(knn.Options{})},
		{"knn.Nearest, 8-D", "tree", blobs(8), 10000, 6, nearest(knn.Options{})},
		{"knn.Nearest, 24-D", "scan", blobs(24), 4000, 6, nearest(knn.Options{})},
		{"knn.Nearest, 256-D", "scan", embedding, 3000, 6, nearest(knn.Options{})},
		{"knn.Nearest, 256-D, approximate", "scan", embedding, 3000, 6, nearest(knn.Options{Method: knn.Approximate})},
		{"knn.Nearest, 256-D, cosine", "scan cosine", embedding, 2000, 6, nearest(knn.Options{Metric: knn.Cosine})},
		{"knn.Nearest, 256-D, Manhattan", "scan manhattan", embedding, 1000, 6, nearest(knn.Options{Metric: knn.Manhattan})},
		{"knn.Nearest, 3-D, Manhattan", "tree manhattan", blobs(3), 30000, 6, nearest(knn.Options{Metric: knn.Manhattan})},
		{"knn.Nearest, duplicates", "tree", duplicates, 30000, 6, nearest(knn.Options{})},
		{"knn.Nearest, sparse rows", "scan cosine", documents, 2000, 6, nearest(knn.Options{Metric: knn.Cosine})},
		{"knn.Index.Query, 3-D", "tree query", blobs(3), 30000, 6, query},
		{"knn.Index.Query, 256-D", "scan query", embedding, 2000, 6, query},
		{"knn.Within", "within", uniform(2), 30000, 1, within},
		{"knn.Incremental, sorted rows", "", sortedRows, 3000, 6, incremental},
	}
}

func graphJobs() []job {
	from := func(options graph.Options) call {
		return func(ctx context.Context, in *input) error { return drop(graph.FromPoints(ctx, in.matrix, options)) }
	}
	fromGonum := func(ctx context.Context, in *input) error {
		_, _, err := graph.FromGonum(ctx, once(in, "gonum", func() (*simple.UndirectedGraph, error) {
			g := simple.NewUndirectedGraph()
			in.matrix.(*sparse.CSR).DoNonZero(func(i, j int, _ float64) { g.SetEdge(g.NewEdge(simple.Node(i), simple.Node(j))) })
			return g, nil
		}), graph.Options{})
		return err
	}
	planar := linked(uniform(2))
	return []job{
		{"graph.FromPoints, knn", "knn graph", blobs(3), 30000, 6, from(graph.Options{})},
		{"graph.FromPoints, mutual", "knn graph", blobs(3), 30000, 6, from(graph.Options{Kind: graph.Mutual})},
		{"graph.FromPoints, mean, gaussian", "knn graph", blobs(3), 30000, 6, from(graph.Options{Kind: graph.Mean, Weights: graph.Gaussian})},
		{"graph.FromPoints, polynomial", "knn graph", uniform(3), 30000, 6, from(graph.Options{Weights: graph.Polynomial})},
		{"graph.FromPoints, epsilon", "epsilon graph", blobs(3), 10000, 6, from(graph.Options{Kind: graph.Epsilon})},
		{"graph.FromPoints, epsilon, 8-D", "epsilon graph", blobs(8), 5000, 6, from(graph.Options{Kind: graph.Epsilon})},
		{"graph.FromPoints, epsilon, heavy tails", "epsilon graph", heavyTails, 2000, 6, from(graph.Options{Kind: graph.Epsilon})},
		{"graph.FromPoints, full", "full graph", blobs(8), 400, 6, from(graph.Options{Kind: graph.Full, Weights: graph.Gaussian})},
		{"graph.FromDistances", "distance graph", distances, 400, 6, func(ctx context.Context, in *input) error {
			return drop(graph.FromDistances(ctx, in.matrix, graph.Options{}))
		}},
		{"graph.FromNeighbors", "neighbor graph", blobs(3), 30000, 6, func(ctx context.Context, in *input) error {
			return drop(graph.FromNeighbors(ctx, in.neighbors(), graph.Options{}))
		}},
		{"graph.FromAffinity", "affinity graph", planar, 30000, 6, func(ctx context.Context, in *input) error {
			return drop(graph.FromAffinity(ctx, in.matrix, graph.Options{}))
		}},
		{"graph.FromGonum", "", planar, 5000, 6, fromGonum},
		{"graph.Graph.Join, islands", "", islands, 30000, 6, func(ctx context.Context, in *input) error { return drop(in.graph().Join(ctx)) }},
		{"graph.Graph.Cuts", "cuts", planar, 30000, 6, func(_ context.Context, in *input) error {
			return drop(in.graph().Cuts(in.labels(in.k, in.n)))
		}},
		{"normalize.New and CSR", "laplacian", planar, 30000, 6, func(_ context.Context, in *input) error {
			return drop(must(normalize.New(in.graph(), normalize.Symmetric)).CSR())
		}},
		{"normalize.Laplacian.Mul", "product", planar, 30000, 6, func(_ context.Context, in *input) error { return drop(in.laplacian().Mul(in.block())) }},
		{"normalize.Rows", "unit rows", blobs(16), 100000, 6, func(ctx context.Context, in *input) error { return drop(normalize.Rows(ctx, in.matrix, 0)) }},
	}
}

func eigenJobs() []job {
	smallest := func(solver eigs.Solver) call {
		return func(ctx context.Context, in *input) error {
			return drop(eigs.Smallest(ctx, in.laplacian(), in.k, eigs.Options{Solver: solver, Tol: 1e-8}))
		}
	}
	largest := func(ctx context.Context, in *input) error {
		return drop(eigs.Largest(ctx, in.laplacian(), in.k, eigs.Options{Tol: 1e-8}))
	}
	nearest := func(ctx context.Context, in *input) error {
		return drop(eigs.Nearest(ctx, in.laplacian(), in.k, 0.5, eigs.Options{Tol: 1e-8}))
	}
	ownMatrix := func(ctx context.Context, in *input) error {
		return drop(eigs.Smallest(ctx, once(in, "matrix", in.laplacian().CSR), in.k, eigs.Options{Tol: 1e-8}))
	}
	operator := func(ctx context.Context, in *input) error {
		product := eigs.Operator{N: in.n, Apply: func(dst, x *mat.Dense) { dst.Copy(must(in.laplacian().Mul(x))) }}
		return drop(eigs.Smallest(ctx, product, in.k, eigs.Options{Tol: 1e-8}))
	}
	planar, solid := linked(uniform(2)), linked(uniform(3))
	// Past its ten communities, the values lie close together.
	social10 := func(random *rand.Rand, n, _ int) mat.Matrix { return social(random, n, 10) }
	all := []job{
		{"eigs.Smallest, planar, k = 200", "shift-invert", planar, 5000, 200, smallest(eigs.Auto)},
		{"eigs.Smallest, planar, own matrix", "shift-invert", planar, 10000, 10, ownMatrix},
		{"eigs.Smallest, planar, operator", "lanczos", planar, 3000, 10, operator},
		{"eigs.Smallest, 3-D, k = 100", "lanczos", solid, 3000, 100, smallest(eigs.Auto)},
		{"eigs.Smallest, social, k = 30", "lanczos", social10, 3000, 30, smallest(eigs.Auto)},
		{"eigs.Smallest, social, k = 14", "lanczos", social10, 3000, 14, smallest(eigs.Auto)},
		{"eigs.Smallest, hubs", "lanczos", hubs, 10000, 6, smallest(eigs.Auto)},
		{"eigs.Largest, planar", "largest", planar, 10000, 10, largest},
		{"eigs.Nearest 0.5, planar", "interior", planar, 10000, 10, nearest},
		{"eigs.Nearest 0.5, 3-D", "interior", solid, 3000, 10, nearest},
		{"eigs.Nearest 0.5, social", "interior", social, 500, 10, nearest},
	}
	for _, kind := range []struct {
		name, fastest string
		shape         shape
	}{{"planar", "shift-invert", planar}, {"3-D", "lanczos", solid}, {"social", "lanczos", social}} {
		for solver, peer := range []string{kind.fastest, "lanczos", "shift-invert"} {
			solver := []eigs.Solver{eigs.Auto, eigs.Lanczos, eigs.ShiftInvert}[solver]
			all = append(all, job{fmt.Sprintf("eigs.Smallest, %s, %s", kind.name, solver), peer, kind.shape, 5000, 10, smallest(solver)})
		}
	}
	return all
}
