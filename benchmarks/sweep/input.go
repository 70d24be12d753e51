package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/diffuse"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
	"github.com/fiedler/fiedler/normalize"
)

// input is a job's matrix, with what can be made of it beforehand.
type input struct {
	ctx    context.Context
	matrix mat.Matrix
	n, k   int
	made   map[string]any
	// setUp is the time that making those took, which no job is charged for.
	setUp time.Duration
}

func newInput(ctx context.Context, j job, n int, seed uint64) *input {
	return &input{ctx: ctx, matrix: j.shape(rand.New(rand.NewPCG(seed, 0)), n, j.k), n: n, k: j.k, made: map[string]any{}}
}

// once makes something on first use. It panics on an error, as the inputs are valid.
func once[T any](in *input, name string, create func() (T, error)) T {
	if in.made[name] == nil {
		started, before := time.Now(), in.setUp
		in.made[name] = must(create())
		in.setUp = before + time.Since(started)
	}
	return in.made[name].(T)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (in *input) graph() *graph.Graph {
	return once(in, "graph", func() (*graph.Graph, error) {
		if _, weights := in.matrix.(*sparse.CSR); weights {
			return graph.FromAffinity(in.ctx, in.matrix, graph.Options{})
		}
		return graph.FromPoints(in.ctx, in.matrix, graph.Options{})
	})
}

func (in *input) laplacian() *normalize.Laplacian {
	return once(in, "laplacian", func() (*normalize.Laplacian, error) { return normalize.New(in.graph(), normalize.Symmetric) })
}

func (in *input) neighbors() *knn.Neighbors {
	return once(in, "neighbors", func() (*knn.Neighbors, error) { return knn.Nearest(in.ctx, in.matrix, 10, knn.Options{}) })
}

func (in *input) diffusion() *diffuse.Graph {
	return once(in, "diffusion", func() (*diffuse.Graph, error) { return diffuse.Prepare(in.ctx, in.graph()) })
}

func (in *input) model() *cluster.Model {
	return once(in, "model", func() (*cluster.Model, error) {
		model, _, err := cluster.Fit(in.ctx, in.matrix, cluster.Schema{}, cluster.Options{K: in.k})
		return model, err
	})
}

// shifted returns points near the input's, as queries.
func (in *input) shifted() *mat.Dense {
	return once(in, "shifted", func() (*mat.Dense, error) {
		queries := mat.DenseCopyOf(in.matrix)
		queries.Apply(func(_, _ int, v float64) float64 { return v + 0.01 }, queries)
		return queries, nil
	})
}

// labels returns i modulo period for each row i, or −1 from row known on.
func (in *input) labels(period, known int) []int {
	labels := make([]int, in.n)
	for i := range labels {
		if labels[i] = i % period; i >= known {
			labels[i] = -1
		}
	}
	return labels
}

// block returns 16 vectors.
func (in *input) block() *mat.Dense {
	return once(in, "block", func() (*mat.Dense, error) { return blobs(16)(rand.New(rand.NewPCG(0, 0)), in.n, 1).(*mat.Dense), nil })
}
