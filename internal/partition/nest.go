package partition

import (
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Meet returns the partition into the overlaps of the clusters of p and q.
func (p Partition) Meet(q Partition) Partition {
	start, members := csr.Members(p.Labels, p.K)
	labels := make([]int32, len(p.Labels))
	// For each cluster of q, its latest overlap plus one.
	latest := make([]int32, q.K)
	count := int32(0)
	for cluster := range p.K {
		first := count
		for _, i := range members[start[cluster]:start[cluster+1]] {
			other := q.Labels[i]
			if latest[other] <= first {
				count++
				latest[other] = count
			}
			labels[i] = latest[other] - 1
		}
	}
	return Partition{labels, int(count)}
}

// On returns p for the clusters of a finer partition.
func (p Partition) On(finer Partition) Partition {
	labels := make([]int32, finer.K)
	for i, cluster := range finer.Labels {
		labels[cluster] = p.Labels[i]
	}
	return Partition{labels, p.K}
}

// Divided returns the graph of the parts into which the nodes of g fall, where parts gives the node of each. Two
// parts share the weight between their nodes by their sizes. A part whose node is past those of g has no edges.
func (g Graph) Divided(run parallel.Runner, parts Partition, size []float64) Graph {
	start, members := csr.Members(parts.Labels, parts.K)
	whole := parts.Sum(size)
	w := csr.Collect(run, len(size), csr.Wide, func(_, part int, out *csr.Appender) {
		node := parts.Labels[part]
		if int(node) >= g.Len() {
			return
		}
		for p := g.W.Start[node]; p < g.W.Start[node+1]; p++ {
			other := g.W.Col[p]
			for _, member := range members[start[other]:start[other+1]] {
				out.Append(member, g.W.Weight(p)*(size[part]/whole[node])*(size[member]/whole[other]))
			}
		}
	})
	return Graph{W: w, Volume: w.RowSums(run), Size: size}
}

// largest returns, for each cluster of p, its largest overlap.
func (p Partition) largest(overlaps Partition, size []float64) []int32 {
	sizes := overlaps.Sum(size)
	largest, most := make([]int32, p.K), make([]float64, p.K)
	for overlap, cluster := range p.On(overlaps).Labels {
		if sizes[overlap] > most[cluster] {
			largest[cluster], most[cluster] = int32(overlap), sizes[overlap]
		}
	}
	return largest
}

// Above returns the partition like the given one that only merges clusters of p: each goes where most of it lies.
func (g Graph) Above(run parallel.Runner, p, like Partition) Partition {
	overlaps := p.Meet(like)
	home := Partition{p.largest(overlaps, g.Size), overlaps.K}.Then(run, like.On(overlaps))
	return p.Then(run, Of(home.Labels, like.K))
}

// Below returns the partition like the given one that only splits clusters of p. The parts that the borders of p
// cut off join a neighbour on their own side.
func (g Graph) Below(run parallel.Runner, p, like Partition) Partition {
	overlaps := p.Meet(like)
	parent := p.On(overlaps).Labels
	main := make([]bool, overlaps.K)
	for _, overlap := range like.largest(overlaps, g.Size) {
		main[overlap] = true
	}
	return g.absorb(run, overlaps, func(part, other int32) bool { return !main[part] && parent[part] == parent[other] })
}
