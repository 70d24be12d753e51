package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/progress"
	"github.com/fiedler/fiedler/internal/rows"
)

// None is the label of a node that has no edge to any cluster.
const None = -1

// Result is a clustering, with the evidence for it.
type Result struct {
	// Labels holds the cluster of each row, numbered from 0 in order of first appearance, or [None].
	Labels []int
	K      int
	// Sizes counts the rows of each cluster, and Unassigned those of none.
	Sizes      []int
	Unassigned int
	// Cuts are the costs of the labels on the graph.
	Cuts graph.Cuts
	// Eigenvalues are the K smallest of the Laplacian that was solved, and Residuals theirs.
	Eigenvalues, Residuals []float64
	// Eigengap is the distance from eigenvalue K to an estimate of the next, or 0 if none was needed.
	Eigengap float64
	// Choice is the evidence for K, if it was not given.
	Choice *Choice
	// Recall is the share of the true neighbours that an approximate search found on its sample, and otherwise 1.
	Recall float64
	// Components counts the connected components of the graph.
	Components     int
	ComponentSizes []int
	Solver         string
	// Steps names what was added to the textbook algorithm.
	Steps, Warnings []string
	// Seconds holds the time of each stage.
	Seconds map[string]float64
	// Options are those of the call, with the defaults filled in.
	Options Options
}

// Spectral splits the rows of points into clusters. It links each point to its
// neighbours, takes the K smallest eigenvectors of the graph's Laplacian, scales their rows
// to length 1 and runs k-means (Ng, Jordan and Weiss, "On spectral clustering", 2001).
//
// Unless Plain is set, it adds the steps that docs/methods.md describes. Every point
// then gets a label, identical points get the same one, and outliers waste no cluster.
func Spectral(ctx context.Context, points mat.Matrix, options Options) (_ *Result, err error) {
	defer parallel.Catch(&err)
	j, err := newJob(ctx, options)
	if err != nil {
		return nil, err
	}
	return j.clusterPoints(points)
}

func (j *job) clusterPoints(points mat.Matrix) (*Result, error) {
	if err := j.checkRoom(points); err != nil {
		return nil, err
	}
	j.clock.Start("graph")
	j.ownsGraph = true
	g, node, err := pointGraph(j.run.Context(), points, j.Options.GraphOptions(), j.Options.Plain, &j.Steps)
	if err != nil {
		return nil, err
	}
	if err := checkK(max(j.K, 1), g.Len()); err != nil {
		return nil, err
	}
	return j.cluster(g, node)
}

// SpectralGraph is [Spectral] for the nodes of a graph. Unless Plain is set, isolated nodes and
// specks that have no edge to any cluster get the label [None], if the graph has no points to place them by.
func SpectralGraph(ctx context.Context, g *graph.Graph, options Options) (_ *Result, err error) {
	defer parallel.Catch(&err)
	j, err := newJob(ctx, options)
	switch {
	case err != nil:
		return nil, err
	case g == nil:
		return nil, errors.New("the graph is nil")
	case options.K > g.Len():
		return nil, fmt.Errorf("k is %d, but the number of nodes is only %d", options.K, g.Len())
	}
	return j.cluster(g, nil)
}

// pointGraph returns the graph of some points, and unless it is plain, the node of each row.
func pointGraph(ctx context.Context, points mat.Matrix, options graph.Options, plain bool, steps *[]string) (g *graph.Graph, node []int32, err error) {
	if plain {
		g, err = graph.FromPoints(ctx, points, options)
		return g, nil, err
	}
	if g, node, err = graph.Distinct(ctx, points, options); err == nil && len(node) > g.Len() {
		*steps = append(*steps, fmt.Sprintf("collapsed %d duplicate rows", len(node)-g.Len()))
	}
	return g, node, err
}

// job is one clustering under way. It works in the graph's own order of nodes.
type job struct {
	Result
	run   parallel.Runner
	clock *progress.Clock
	sums  clusterSums
	// ownsGraph says that no one else sees the graph. damped holds the old weights of some entries, numbered in Row.
	ownsGraph bool
	damped    []csr.Entry
	// priced is the graph that the final cuts are measured on. It has the nodes in pricedOrder, or for nil as they are.
	priced      csr.Graph
	pricedOrder []int32

	// The rest is kept only for a model: the node of each row, and each node's label and place among the eigenvectors.
	forModel     bool
	node, labels []int32
	embedding    kernel.Block[float32]
	// spectral counts the columns that are eigenvectors, and solvedNodes lists their nodes if those are not all.
	spectral    int
	solvedNodes []int32
}

func newJob(ctx context.Context, options Options) (*job, error) {
	options, err := options.resolved()
	return &job{Result: Result{K: options.K, Options: options}, run: parallel.New(ctx, options.Workers), clock: progress.NewClock(options.Progress)}, err
}

// must passes an error on to the exported function.
func must[T any](value T, err error) T {
	if err != nil {
		parallel.Abort(err)
	}
	return value
}

func (j *job) step(format string, args ...any) {
	j.Steps = append(j.Steps, fmt.Sprintf(format, args...))
}

func (j *job) warn(format string, args ...any) {
	j.Warnings = append(j.Warnings, fmt.Sprintf(format, args...))
}

// cluster labels g. The caller's rows are the given nodes, or for nil the graph's own rows.
func (j *job) cluster(g *graph.Graph, node []int32) (*Result, error) {
	j.Options.Graph, j.Warnings, j.Recall = g.Options(), g.Warnings(), g.Recall()
	if j.K == 0 {
		j.Options.MaxK = cmp.Or(j.Options.MaxK, usualMaxK(g.Len()))
	}
	c := g.Compact()
	if node == nil {
		node = c.Node
	}
	c.Node = nil
	g, j.priced = g.With(c), c
	j.Components, j.ComponentSizes = c.Components, make([]int, c.Components)
	for i, component := range c.Component {
		j.ComponentSizes[component] += int(c.SizeOf(i))
	}

	var labels []int32
	if j.Options.Plain {
		labels = j.textbook(g)
	} else {
		labels = j.byComponents(g)
	}

	j.clock.Start("assign")
	if j.forModel {
		j.node, j.labels = node, labels
		j.completeEmbedding(labels)
	}
	rows.Renumber(labels, node, j.K)
	cut, volume, size := j.priced.Cuts(j.run, rows.Pick(j.run, labels, j.pricedOrder), j.K)
	j.Labels, j.Cuts = labelsOfRows(j.run, labels, node), graph.Cuts(csr.Costs(cut, volume, size))
	j.Unassigned = len(j.Labels)
	for _, count := range size {
		j.Sizes = append(j.Sizes, int(count))
		j.Unassigned -= int(count)
	}
	j.Seconds = j.clock.Stop()
	return &j.Result, nil
}
