package main

import (
	"bytes"
	"context"
	"fmt"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/diffuse"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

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
