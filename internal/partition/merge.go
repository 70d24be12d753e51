package partition

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// closest returns a node's neighbour of the highest W(A,B)/(vol(A)·vol(B)), and that value times the volume
// of the graph: the resolution under which the two merge. An isolated node gets itself and 0.
func (g Graph) closest(i int32, total float64) csr.Entry {
	best := csr.Entry{Row: i, Col: i}
	for p := g.W.Start[i]; p < g.W.Start[i+1]; p++ {
		j := g.W.Col[p]
		resolution := g.W.Weight(p) / g.Volume[i] * (total / g.Volume[j])
		if resolution > best.Weight || best.Col == i {
			best.Col, best.Weight = j, resolution
		}
	}
	return best
}

// MergeTo merges the clusters of p, the closest first, until k are left or no edge joins two of them.
func (g Graph) MergeTo(run parallel.Runner, p Partition, k int) Partition {
	total := floats.Sum(g.Volume)
	clusters, merged := g.Contract(run, p), Singletons(p.K)
	for merged.K > k && len(clusters.W.Col) > 0 {
		pairs := make([]csr.Entry, merged.K)
		for i := range pairs {
			pairs[i] = clusters.closest(int32(i), total)
		}
		slices.SortStableFunc(pairs, func(a, b csr.Entry) int { return cmp.Compare(b.Weight, a.Weight) })
		// A round takes only the first eighth of the merges, as they change what is closest.
		sets := rows.NewForest(merged.K)
		for _, pair := range pairs[:max((merged.K-k)/8, 1)] {
			sets.Join(sets.Find(pair.Row), sets.Find(pair.Col))
		}
		step := OfSets(sets)
		if step.K == merged.K {
			break
		}
		clusters, merged = clusters.Contract(run, step), merged.Then(run, step)
	}
	return p.Then(run, merged)
}

// OfSets returns disjoint sets as a partition.
func OfSets(sets rows.Forest) Partition {
	labels := make([]int32, len(sets))
	for i := range labels {
		labels[i] = sets.Find(int32(i))
	}
	return Of(labels, len(labels))
}

// SmallLimit returns the size under which one of some groups is small: a fiftieth of the size of a typical row's group.
func SmallLimit(sizes []float64) float64 {
	return 0.02 * floats.Dot(sizes, sizes) / floats.Sum(sizes)
}

// withoutCrumbs merges each cluster of p that is small, or under a given size, into the one that it has the most weight to.
func (g Graph) withoutCrumbs(run parallel.Runner, p Partition, least float64) Partition {
	sizes := p.Sum(g.Size)
	limit := max(SmallLimit(sizes), least)
	if floats.Min(sizes) >= limit {
		return p
	}
	return g.absorb(run, p, func(cluster, _ int32) bool { return sizes[cluster] < limit })
}

// absorb merges each cluster of p into the one that it has the most weight to, among those that it may join.
func (g Graph) absorb(run parallel.Runner, p Partition, mayJoin func(cluster, other int32) bool) Partition {
	w := g.W.Contracted(run, p.Labels, p.K)
	sets := rows.NewForest(p.K)
	for cluster := range int32(p.K) {
		target, heaviest := cluster, 0.0
		for e := w.Start[cluster]; e < w.Start[cluster+1]; e++ {
			if w.Weight(e) > heaviest && mayJoin(cluster, w.Col[e]) {
				target, heaviest = w.Col[e], w.Weight(e)
			}
		}
		sets.Join(sets.Find(cluster), sets.Find(target))
	}
	return p.Then(run, OfSets(sets))
}
