package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/diffuse"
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

func assignJobs() []job {
	kMeans := func(ctx context.Context, in *input) error {
		return drop(cluster.KMeans(ctx, in.matrix, in.k, cluster.KMeansOptions{}))
	}
	score := func(of func(a, b []int) (float64, error)) call {
		return func(_ context.Context, in *input) error {
			return drop(of(in.labels(in.k, in.n), in.labels(in.k+1, in.n)))
		}
	}
	all := []job{
		{"cluster.KMeans, 3-D", "k-means", blobs(3), 30000, 10, kMeans},
		{"cluster.KMeans, uniform", "k-means", uniform(8), 30000, 10, kMeans},
		{"cluster.KMeans, 256-D", "k-means", embedding, 10000, 30, kMeans},
		{"cluster.KMeans, k = 500", "k-means", lattice, 20000, 500, kMeans},
		{"cluster.ARI", "ari", uniform(1), 100000, 100, score(cluster.ARI)},
		{"cluster.NMI", "nmi", uniform(1), 100000, 100, score(cluster.NMI)},
	}
	for _, assigner := range []cluster.Assigner{cluster.ByKMeans, cluster.ByQR, cluster.ByDiscretizing, cluster.ByMixture} {
		for _, size := range []struct{ rows, k int }{{30000, 10}, {5000, 100}} {
			all = append(all, job{fmt.Sprintf("cluster.Assign, %s, k = %d", assigner, size.k), "assign " + string(assigner), indicators, size.rows, size.k,
				func(ctx context.Context, in *input) error {
					return drop(cluster.Assign(ctx, in.matrix, in.k, cluster.Options{Assign: assigner}))
				}})
		}
	}
	return all
}

func spectral(options cluster.Options) call {
	return func(ctx context.Context, in *input) error {
		options.K = in.k
		return drop(cluster.Spectral(ctx, in.matrix, options))
	}
}

func clusterJobs() []job {
	usual := spectral(cluster.Options{})
	ofGraph := func(ctx context.Context, in *input) error {
		return drop(cluster.SpectralGraph(ctx, must(graph.FromAffinity(ctx, in.matrix, graph.Options{})), cluster.Options{K: in.k}))
	}
	predict := func(ctx context.Context, in *input) error { return drop(in.model().Predict(ctx, in.shifted())) }
	saveAndLoad := func(ctx context.Context, in *input) error {
		var file bytes.Buffer
		must(0, in.model().Save(&file))
		return drop(cluster.Load(ctx, &file, 0))
	}
	return []job{
		{"cluster.Spectral, sorted rows", "spectral", sortedRows, 10000, 6, usual},
		{"cluster.Spectral, duplicates", "spectral", duplicates, 10000, 6, usual},
		{"cluster.Spectral, unequal sizes", "spectral", unequalSize, 10000, 6, usual},
		{"cluster.Spectral, unequal densities", "spectral", unequalDensity, 10000, 6, usual},
		{"cluster.Spectral, heavy tails", "spectral", heavyTails, 10000, 6, usual},
		{"cluster.Spectral, islands", "spectral", islands, 10000, 6, usual},
		{"cluster.Spectral, no clusters", "spectral", uniform(2), 10000, 6, usual},
		{"cluster.Spectral, 256-D", "spectral", embedding, 5000, 6, usual},
		{"cluster.Spectral, k = 500", "spectral", lattice, 10000, 500, usual},
		{"cluster.Spectral, sparse rows", "spectral", documents, 2000, 6, spectral(cluster.Options{Graph: graph.Options{Metric: knn.Cosine}})},
		{"cluster.Spectral, plain", "spectral", blobs(3), 10000, 6, spectral(cluster.Options{Plain: true})},
		{"cluster.Spectral, RatioCut", "spectral", heavyTails, 10000, 6, spectral(cluster.Options{Cut: cluster.RatioCut})},
		{"cluster.Spectral, full graph", "spectral full", blobs(8), 400, 6, spectral(cluster.Options{Graph: graph.Options{Kind: graph.Full, Weights: graph.Gaussian}})},
		{"cluster.Spectral, k chosen", "", blobs(3), 10000, 6, func(ctx context.Context, in *input) error {
			return drop(cluster.Spectral(ctx, in.matrix, cluster.Options{}))
		}},
		{"cluster.SpectralGraph, hubs", "spectral graph", hubs, 10000, 6, ofGraph},
		{"cluster.SpectralGraph, social", "spectral graph", social, 10000, 30, ofGraph},
		{"cluster.Embed", "embed", uniform(2), 10000, 2, func(ctx context.Context, in *input) error {
			return drop(cluster.Embed(ctx, in.matrix, in.k, cluster.Options{}))
		}},
		{"cluster.Model.Predict, 3-D", "predict", blobs(3), 20000, 6, predict},
		{"cluster.Model.Predict, 256-D", "predict", embedding, 2000, 6, predict},
		{"cluster.Model.Save and Load", "", blobs(3), 20000, 6, saveAndLoad},
	}
}

// smallJobs run from 1,000 to 20,000 points, where set-up costs show.
func smallJobs() (all []job) {
	for _, kind := range []struct {
		name  string
		shape shape
		k     int
	}{{"2-D", blobs(2), 3}, {"3-D", blobs(3), 10}, {"8-D", blobs(8), 20}, {"24-D", blobs(24), 10}, {"256-D", embedding, 10}} {
		for _, n := range []int{1000, 2000} {
			all = append(all, job{"small, " + kind.name, "spectral", kind.shape, n, kind.k, spectral(cluster.Options{})})
		}
	}
	return all
}

func diffusionJobs() []job {
	spread := func(options diffuse.Options) call {
		return func(ctx context.Context, in *input) error {
			g := must(graph.FromPoints(ctx, in.matrix, graph.Options{Weights: graph.Soft}))
			return drop(must(diffuse.Prepare(ctx, g)).Spread(ctx, in.labels(in.k, 10*in.k), options))
		}
	}
	rank := func(method diffuse.Method) call {
		return func(ctx context.Context, in *input) error {
			return in.diffusion().Rank(ctx, in.labels(in.n, in.n)[:20], 100, diffuse.Options{Method: method}, func(diffuse.Ranking) error { return nil })
		}
	}
	planar := linked(uniform(2))
	return []job{
		{"diffuse.Spread, α = 0.99", "spread", blobs(3), 10000, 6, spread(diffuse.Options{Alpha: 0.99})},
		{"diffuse.Spread, iterative", "spread", blobs(3), 10000, 6, spread(diffuse.Options{Alpha: 0.99, Form: diffuse.Iterative, Tol: 1e-3})},
		{"diffuse.Spread, α chosen", "", blobs(3), 10000, 6, spread(diffuse.Options{})},
		{"diffuse.Rank, 20 queries", "rank", planar, 10000, 1, rank(diffuse.Manifold)},
		{"diffuse.Rank, social", "rank", social, 10000, 6, rank(diffuse.Manifold)},
		{"diffuse.Rank, PageRank, hubs", "rank", hubs, 10000, 6, rank(diffuse.PageRank)},
		{"diffuse.Rank, RDP", "rank rdp", planar, 10000, 1, rank(diffuse.RDP)},
		{"diffuse.Rank, RDP from weights", "", planar, 3000, 1, rank(diffuse.RDPWeights)},
		{"diffuse.Scores", "scores", planar, 10000, 1, func(ctx context.Context, in *input) error {
			return drop(in.diffusion().Scores(ctx, in.block(), diffuse.Options{}))
		}},
	}
}
