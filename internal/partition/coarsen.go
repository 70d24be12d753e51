package partition

import (
	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/parallel"
)

// Coarse is a graph small enough to be partitioned many times, with the way back to the one that it stands for.
type Coarse struct {
	Graph
	// Groups gives the coarse node of each fine one.
	Groups Partition
}

// Coarsen contracts g, by rounds of local moves, until it is small. It stops early where the nodes have become clusters.
func (g Graph) Coarsen(run parallel.Runner, seed uint64) Coarse {
	const (
		// A group takes at most this share of the volume, so a hundred or more are left.
		largestShare = 0.01
		// closed is the share of the weight between nodes under which they count as clusters.
		closed = 0.02
		// A ladder on this many entries takes a few tenths of a second.
		mostEntries = 100_000
	)
	c := Coarse{g, Singletons(g.Len())}
	how := moves{resolution: 1 / largestShare, sweeps: 2, byWeight: true, seed: seed}
	for len(c.W.Col) > mostEntries && floats.Sum(c.W.RowSums(run)) > closed*floats.Sum(c.Volume) {
		step := c.move(run, Singletons(c.Len()), how)
		if 4*step.K > 3*c.Len() { // Larger groups must be allowed, as far as they still pay at resolution 1.
			how.resolution /= 4
			// Under resolution 4, small true clusters may merge. That is risked only for a graph far too large.
			if how.resolution < 1 || how.resolution < 4 && len(c.W.Col) < 10*mostEntries {
				break
			}
		}
		if 20*step.K < 19*c.Len() {
			c = Coarse{c.Contract(run, step), c.Groups.Then(run, step)}
		}
		how.byWeight = false
	}
	return c
}

// Split returns a partition of the coarse nodes into k clusters: the first with k or more that a rising
// resolution gives, merged down. It reports whether there is one.
func (c Coarse) Split(run parallel.Runner, k int, seed uint64) (Partition, bool) {
	// Above this resolution every cluster is far under its share.
	highest := 16 * float64(k)
	// A cluster under a tenth of its share does not count towards k.
	least := 0.1 * floats.Sum(c.Size) / float64(k)
	for resolution := max(0.25, float64(k)/50); resolution < highest; resolution *= 1.5 {
		p := c.withoutCrumbs(run, c.louvain(run, resolution, seed), least)
		if p.K >= k {
			p = c.MergeTo(run, p, k)
			return p, p.K == k
		}
	}
	return Partition{}, false
}
