package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// cost is one cluster's term of what refinement lowers.
type cost struct {
	name string
	of   func(cut, volume, size float64) float64
	// pull is how many times its weight to its own cluster a node needs to another, to move there.
	pull float64
}

func (j *job) cutCost() cost {
	// Where points overlap, a slight pull says only which neighbour happens to be
	// nearest, and the eigenvectors know better.
	pull := 0.0
	if j.Options.Graph.Kind != "" {
		pull = 3
	}
	if j.Options.Cut == RatioCut {
		return cost{"RatioCut", func(cut, _, size float64) float64 { return cut / size }, pull}
	}
	return cost{"Ncut", func(cut, volume, _ float64) float64 { return cut / volume }, pull}
}

// blockModelCost is the cut plus a penalty on volume. At this price it is the likelihood of a degree-corrected
// block model (Newman, "Equivalence between modularity optimization and maximum likelihood methods", 2016).
func blockModelCost(cut, volume []float64) cost {
	inside, byChance := shares(cut, volume)
	within, between, total := inside/byChance, (1-inside)/(1-byChance), floats.Sum(volume)
	price := (within - between) / math.Log(within/between)
	if !(price > 0) || math.IsInf(price, 0) {
		price = 1
	}
	return cost{"the block model's cut", func(cut, volume, _ float64) float64 { return cut + price*volume*(volume/total) }, 0}
}

// refiner moves single nodes between clusters. For Ncut and RatioCut that is weighted kernel k-means on the
// graph, in its incremental form (Dhillon, Guan and Kulis, "Weighted graph cuts without eigenvectors", 2007).
type refiner struct {
	csr.Graph
	cost
	labels            []int32
	cut, volume, size []float64
	members           []int
}

// links adds up a node's weights to each cluster.
type links struct {
	weight   []float64
	clusters []int32
	degree   float64
	_        [64]byte // Keeps each worker's on its own cache line.
}

// best returns the cluster where a node lowers the cost most, which may be its own.
func (r *refiner) best(i int32, l *links) int32 {
	for _, c := range l.clusters {
		l.weight[c] = 0
	}
	own := r.labels[i]
	l.clusters, l.degree = l.clusters[:0], 0
	if !slices.ContainsFunc(r.W.Row(int(i)), func(other int32) bool { return r.labels[other] != own }) || r.members[own] == 1 {
		return own
	}
	for p := r.W.Start[i]; p < r.W.Start[i+1]; p++ {
		c, weight := r.labels[r.W.Col[p]], r.W.Weight(p)
		if l.weight[c] == 0 {
			l.clusters = append(l.clusters, c)
		}
		l.weight[c] += weight
		l.degree += weight
	}
	change := func(c int32, sign float64) (change, old float64) {
		old = r.of(r.cut[c], r.volume[c], r.size[c])
		return r.of(r.cut[c]+sign*(l.degree-2*l.weight[c]), r.volume[c]+sign*l.degree, r.size[c]+sign*r.SizeOf(int(i))) - old, old
	}
	if r.volume[own] < l.degree*(1+1e-9) { // What is left would be rounding.
		return own
	}
	leaving, old := change(own, -1)
	best, lowest := own, -1e-12*old
	for _, c := range l.clusters {
		if joining, _ := change(c, 1); c != own && leaving+joining < lowest && l.weight[c] > r.pull*l.weight[own] {
			best, lowest = c, leaving+joining
		}
	}
	return best
}

func (r *refiner) move(i, to int32, l *links) {
	for side, c := range [2]int32{r.labels[i], to} {
		sign := float64(2*side - 1)
		r.cut[c] += sign * (l.degree - 2*l.weight[c])
		r.volume[c] += sign * l.degree
		r.size[c] += sign * r.SizeOf(int(i))
		r.members[c] += int(sign)
	}
	r.labels[i] = to
}

// clusterSums are the cut, volume and size of each cluster of some labels on some weights.
type clusterSums struct {
	weights           *csr.Matrix
	labels            *int32
	cut, volume, size []float64
}

// tallyOf saves a pass over the graph where it was last asked about the same
// labels. Only refinement may have changed them.
func (j *job) tallyOf(g csr.Graph, labels []int32, k int) (cut, volume, size []float64) {
	if j.sums.weights != g.W || j.sums.labels != &labels[0] {
		cut, volume, size = g.Cuts(j.run, labels, k)
		j.sums = clusterSums{g.W, &labels[0], cut, volume, size}
	}
	return j.sums.cut, j.sums.volume, j.sums.size
}

// refine lowers the cost of the labels. All workers look for nodes that could move, and then
// one moves them in order, so that each move is judged exactly and the result is fixed.
func (j *job) refine(g csr.Graph, labels []int32, k int, cost cost) {
	const rounds = 10
	j.clock.Start("refine")
	r := &refiner{Graph: g, cost: cost, labels: labels, members: make([]int, k)}
	r.cut, r.volume, r.size = j.tallyOf(g, labels, k)
	for _, label := range labels {
		r.members[label]++
	}
	scratch := parallel.PerWorker(j.run, func() *links { return &links{weight: make([]float64, k, k+8), clusters: make([]int32, 0, k+16)} })
	queue := slices.Concat(parallel.Map(j.run, len(labels), csr.RowChunk, func(worker, lo, hi int) (movable []int32) {
		l := scratch(worker)
		for i := int32(lo); i < int32(hi); i++ {
			if r.best(i, l) != labels[i] {
				movable = append(movable, i)
			}
		}
		return movable
	})...)
	queued, moved, l := make([]bool, len(labels)), 0, scratch(0)
	for round := 0; round < rounds && len(queue) > 0; round++ {
		var next []int32
		for place, i := range queue {
			if place%1024 == 0 {
				j.run.Check()
			}
			queued[i] = false
			if to := r.best(i, l); to != labels[i] {
				r.move(i, to, l)
				moved++
				for _, other := range g.W.Row(int(i)) {
					if !queued[other] && labels[other] != to {
						queued[other], next = true, append(next, other)
					}
				}
			}
		}
		queue = next
	}
	if moved > 0 {
		j.step("lowered %s by %d moves", cost.name, moved)
	}
}
