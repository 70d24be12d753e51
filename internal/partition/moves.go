package partition

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// moves says how single nodes change cluster.
type moves struct {
	resolution float64
	// sweeps limits the visits to each node.
	sweeps int
	// keepK leaves the last node of a cluster where it is.
	keepK bool
	// byWeight ranks the moves that gain by their weight alone, and equal ones by the larger cluster. In a random-like
	// graph, where most ties are between single edges, clusters then grow in a few sweeps instead of staying tiny.
	byWeight bool
	// first, if set, picks the nodes of the first sweep.
	first func(node int32) bool
	seed  uint64
}

// mover holds a partition while its nodes move.
type mover struct {
	Graph
	moves
	total  float64
	labels []int32
	// volume and members have an entry for each cluster.
	volume  []float64
	members []int32
}

// serialUpTo is the most nodes that move one at a time.
const serialUpTo = 1 << 14

// move raises the modularity of p by moving single nodes (Blondel et al., "Fast unfolding of communities", 2008).
func (g Graph) move(run parallel.Runner, p Partition, how moves) Partition {
	m := &mover{Graph: g, moves: how, total: floats.Sum(g.Volume), labels: slices.Clone(p.Labels)}
	m.volume = p.Sum(g.Volume)
	m.members = make([]int32, p.K)
	for _, label := range p.Labels {
		m.members[label]++
	}
	all := rows.Identity(run, g.Len())
	sweep := m.sweepInBatches
	if g.Len() <= serialUpTo {
		sweep = m.sweepInTurn
		random := rand.New(rand.NewPCG(how.seed, 0))
		random.Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	}
	sums := parallel.PerWorker(run, func() *csr.Sums { return csr.NewSums(p.K) })
	queue := all
	if how.first != nil {
		queue = slices.DeleteFunc(slices.Clone(all), func(i int32) bool { return !how.first(i) })
	}
	for range how.sweeps {
		run.Check()
		moved := sweep(run, queue, sums)
		if len(moved) == 0 {
			break
		}
		queue = m.disturbed(all, moved)
	}
	return Of(m.labels, p.K)
}

// sweepInTurn returns the nodes that moved.
func (m *mover) sweepInTurn(_ parallel.Runner, queue []int32, sums func(int) *csr.Sums) (moved []int32) {
	sum := sums(0)
	for _, i := range queue {
		if m.apply(i, m.best(i, sum)) {
			moved = append(moved, i)
		}
	}
	return moved
}

// sweepInBatches lets all workers choose for a batch, which then moves in order, so any number of them gives the
// same result. A batch takes every stride-th node, or neighbours would choose at once and swap places.
func (m *mover) sweepInBatches(run parallel.Runner, queue []int32, sums func(int) *csr.Sums) (moved []int32) {
	const stride, batch, chunk = 16, 4096, 256
	choice := make([]int32, batch)
	for window := range slices.Chunk(queue, stride*batch) {
		for first := range min(stride, len(window)) {
			count := parallel.Chunks(len(window)-first, stride)
			run.For(count, chunk, func(worker, lo, hi int) {
				sum := sums(worker)
				for place := lo; place < hi; place++ {
					choice[place] = m.best(window[first+place*stride], sum)
				}
			})
			for place, to := range choice[:count] {
				i := window[first+place*stride]
				if m.apply(i, to) {
					moved = append(moved, i)
				}
			}
		}
	}
	return moved
}

// disturbed returns those of all nodes whose best cluster the moves may have changed.
func (m *mover) disturbed(all, moved []int32) []int32 {
	if 4*len(moved) > len(all) { // Finding them would cost as much as visiting all.
		return all
	}
	marked := make([]bool, len(all))
	for _, i := range moved {
		for _, j := range m.W.Row(int(i)) {
			marked[j] = marked[j] || m.labels[j] != m.labels[i]
		}
	}
	var queue []int32
	for _, i := range all {
		if marked[i] {
			queue = append(queue, i)
		}
	}
	return queue
}

// best returns the cluster A of the highest gain W(i,A) − γ·vol(i)·vol(A∖i)/m, which may be the node's own.
func (m *mover) best(i int32, sum *csr.Sums) int32 {
	sum.AddRow(m.W, i, m.labels)
	own := m.labels[i]
	price := m.resolution * (m.Volume[i] / m.total)
	// The margin keeps rounding from moving a node back and forth.
	highest := sum.Weight[own] - price*(m.volume[own]-m.Volume[i]) + 1e-12*m.Volume[i]
	best := own
	for _, c := range sum.Groups {
		weight := sum.Weight[c]
		if m.byWeight {
			leads := weight > sum.Weight[best] || weight == sum.Weight[best] && m.volume[c] > m.volume[best]
			if leads && weight > price*m.volume[c] {
				best = c
			}
		} else if weight > highest && c != own && weight-price*m.volume[c] > highest {
			best, highest = c, weight-price*m.volume[c]
		}
	}
	sum.Clear()
	return best
}

// apply reports whether the node moved.
func (m *mover) apply(i, to int32) bool {
	from := m.labels[i]
	if to == from || m.keepK && m.members[from] == 1 {
		return false
	}
	m.volume[from] -= m.Volume[i]
	m.volume[to] += m.Volume[i]
	m.members[from]--
	m.members[to]++
	m.labels[i] = to
	return true
}

// Refine moves single nodes, and keeps K. Its resolution makes modularity the likelihood of the degree-corrected block
// model that fits p (Newman, "Equivalence between modularity optimization and maximum likelihood methods", 2016).
func (g Graph) Refine(run parallel.Runner, p Partition, seed uint64) Partition {
	return g.fit(run, p, true, seed)
}

// Settle is [Graph.Refine] in which a cluster that is only a fragment of another may empty.
func (g Graph) Settle(run parallel.Runner, p Partition, seed uint64) Partition {
	return g.fit(run, p, false, seed)
}

func (g Graph) fit(run parallel.Runner, p Partition, keepK bool, seed uint64) Partition {
	const rounds, sweeps = 2, 10
	for range rounds {
		leaving := g.W.Leaving(run, p.Labels)
		s := g.shares(p, leaving, g.Volume)
		if s.Leak == 0 {
			break
		}
		// γ = (ω_in − ω_out) / (ln ω_in − ln ω_out)
		within, between := (1-s.Leak)/s.Chance, s.Leak/(1-s.Chance)
		resolution := (within - between) / math.Log(within/between)
		if !(resolution > 0) || math.IsInf(resolution, 0) {
			resolution = 1
		}
		how := moves{resolution: resolution, sweeps: sweeps, keepK: keepK, seed: seed}
		if g.Len() > serialUpTo {
			// Only the price on volume could move a node with under a third of its weight
			// outside. In a large graph neither that nor a second fit repays its passes.
			how.first = func(i int32) bool { return 3*leaving[i] >= g.Volume[i] }
			return g.move(run, p, how)
		}
		p = g.move(run, p, how)
	}
	return p
}

// louvain raises the modularity from singletons: it moves nodes, moves the clusters as nodes of the contracted
// graph, and moves nodes again on the way back.
func (g Graph) louvain(run parallel.Runner, resolution float64, seed uint64) Partition {
	how := moves{resolution: resolution, sweeps: 10, seed: seed}
	fine := g.move(run, Singletons(g.Len()), how)
	if fine.K == g.Len() {
		return fine
	}
	coarse := g.Contract(run, fine).louvain(run, resolution, seed+1)
	if coarse.K == fine.K {
		return fine
	}
	return g.move(run, fine.Then(run, coarse), how)
}
