// Package partition splits a graph by modularity: local moves, their multilevel form,
// merging, and a ladder of partitions over all resolutions.
//
// At resolution γ the modularity of a partition is Σ (W(A,A)/m − γ·(vol(A)/m)²) over its clusters A,
// where m is the volume of the whole graph (Reichardt and Bornholdt, 2006).
package partition

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Graph is a graph whose nodes may stand for groups of another's.
type Graph struct {
	// W has positive weights and no diagonal.
	W *csr.Matrix
	// Volume is each node's degree, with the edges inside it. Size counts its rows.
	Volume, Size []float64
}

// New returns the graph of some weights.
func New(run parallel.Runner, g csr.Graph) Graph {
	return Graph{W: g.W, Volume: g.W.RowSums(run), Size: linear.Fill(run, g.W.Rows, g.SizeOf)}
}

// SizedByVolume returns g with sizes that follow the volumes, and have the same sum as before.
func (g Graph) SizedByVolume() Graph {
	factor := linear.Quotient(floats.Sum(g.Size), floats.Sum(g.Volume))
	g.Size = floats.ScaleTo(make([]float64, g.Len()), factor, g.Volume)
	return g
}

// Len returns the number of nodes.
func (g Graph) Len() int { return g.W.Rows }

// Partition gives each node one of K clusters, of which none is empty.
type Partition struct {
	Labels []int32
	K      int
}

// Singletons puts each of n nodes in a cluster of its own.
func Singletons(n int) Partition { return Partition{rows.NewForest(n), n} }

// Whole puts n nodes in one cluster.
func Whole(n int) Partition { return Partition{make([]int32, n), 1} }

// Of takes over labels that are below count, and numbers them in order of first appearance.
func Of(labels []int32, count int) Partition {
	return Partition{labels, int(slices.Max(rows.Renumber(labels, nil, count))) + 1}
}

// Then returns the partition that groups the clusters of p as coarse does.
func (p Partition) Then(run parallel.Runner, coarse Partition) Partition {
	return Partition{rows.Pick(run, coarse.Labels, p.Labels), coarse.K}
}

// Sum adds up a value of each node by cluster.
func (p Partition) Sum(values []float64) []float64 {
	sums := make([]float64, p.K)
	for i, label := range p.Labels {
		sums[label] += values[i]
	}
	return sums
}

// Contract returns the graph whose nodes are the clusters of p.
func (g Graph) Contract(run parallel.Runner, p Partition) Graph {
	return Graph{W: g.W.Contracted(run, p.Labels, p.K), Volume: p.Sum(g.Volume), Size: p.Sum(g.Size)}
}

// Shares describe a partition. Each cluster A counts by its share s(A) of some measure of the nodes.
type Shares struct {
	// Leak is Σ s(A)·cut(A)/vol(A). Under the volume, it is the share of the weight that lies between clusters.
	Leak float64
	// Chance is Σ s(A)², the share that would lie inside them if the edges ignored them.
	Chance float64
}

// Modularity returns that at resolution 1.
func (s Shares) Modularity() float64 { return 1 - s.Leak - s.Chance }

// Shares measures a partition by a value of each node, such as its volume or its size.
func (g Graph) Shares(run parallel.Runner, p Partition, measure []float64) Shares {
	return g.shares(p, g.W.Leaving(run, p.Labels), measure)
}

// shares takes the weight from each node to other clusters.
func (g Graph) shares(p Partition, leaving, measure []float64) (s Shares) {
	cut, volume, total := p.Sum(leaving), p.Sum(g.Volume), floats.Sum(measure)
	for cluster, sum := range p.Sum(measure) {
		share := linear.Quotient(sum, total)
		s.Leak += share * linear.Quotient(cut[cluster], volume[cluster])
		s.Chance += share * share
	}
	return s
}
