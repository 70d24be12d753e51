package partition

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Rung is the partition of a coarse graph at one resolution.
type Rung struct {
	Partition
	shares Shares
	// Stability is the mean ARI with the rungs around it.
	Stability float64
}

// rungsPerOctave is how many resolutions are tried for each doubling.
const rungsPerOctave = 3

// mostRungs ends a ladder whose weights span more than float64 can resolve.
const mostRungs = 40 * rungsPerOctave

// trial says how the rungs of a ladder differ, beside their resolution.
type trial struct {
	shake bool
	seed  uint64
}

// Ladder returns partitions from coarse to fine. Each visits the nodes in an order of its own, so rungs agree only on
// clusters that outlast both that and a change of resolution. In few dimensions every order finds the same chance
// gaps, so there shake also adds noise to the weights.
func (c Coarse) Ladder(run parallel.Runner, shake bool, seed uint64) []Rung {
	how := trial{shake, seed}
	rungs := c.descend(run, how)
	slices.Reverse(rungs)
	rungs = append(rungs, c.ascend(run, how)...)
	sample := c.sample(seed)
	sampled := parallel.Map(run, len(rungs), 1, func(_, r, _ int) []int32 {
		return rows.Pick(run.Serial(), rungs[r].Labels, sample)
	})
	const window = 2
	// agreement holds the ARI of each rung with the next few. Past either end the partition no longer changes.
	agreement := parallel.Map(run, len(rungs), 1, func(_, r, _ int) (next [window + 1]float64) {
		next[0] = 1
		for step := 1; step <= window && r+step < len(rungs); step++ {
			next[step] = max(ARI(sampled[r], sampled[r+step]), 0)
		}
		return next
	})
	for r := range rungs {
		for step := 1; step <= window; step++ {
			below, above := min(step, r), min(step, len(rungs)-1-r)
			rungs[r].Stability += (agreement[r-below][below] + agreement[r][above]) / (2 * window)
		}
	}
	return rungs
}

// sample returns the coarse nodes of enough fine ones that two often share even a tiny cluster.
func (c Coarse) sample(seed uint64) []int32 {
	fine := c.Groups.Labels
	count := max(int(10*math.Sqrt(float64(len(fine)))), 3000)
	if count >= len(fine) {
		return fine
	}
	random := rand.New(rand.NewPCG(seed, 1))
	sample := make([]int32, count)
	for place := range sample {
		sample[place] = fine[random.IntN(len(fine))]
	}
	return sample
}

// ascend raises the resolution from 1, until no nodes merge or the modularity has fallen by 30%.
func (c Coarse) ascend(run parallel.Runner, how trial) (rungs []Rung) {
	for {
		rungs = append(rungs, c.flight(run, len(rungs), 1, how)...)
		last := rungs[len(rungs)-1]
		if last.K == c.Len() || last.shares.Modularity() <= rungs[0].shares.Modularity()*0.7 || len(rungs) > mostRungs {
			return rungs
		}
	}
}

// descend lowers the resolution from under 1, until no edge joins two clusters.
func (c Coarse) descend(run parallel.Runner, how trial) (rungs []Rung) {
	g, groups := c.Graph, Singletons(c.Len())
	for {
		flight := g.flight(run, -len(rungs)-1, -1, how)
		for _, rung := range flight {
			rung.Partition = groups.Then(run, rung.Partition)
			rungs = append(rungs, rung)
		}
		first, last := flight[0], flight[len(flight)-1]
		if last.shares.Leak == 0 || len(rungs) > mostRungs {
			return rungs
		}
		if first.K == last.K && ARI(first.Labels, last.Labels) > 0.99 { // Lower rungs will hardly split these clusters.
			g, groups = g.Contract(run, last.Partition), groups.Then(run, last.Partition)
		}
	}
}

// flight returns two octaves of rungs, from the given one on in a direction. Rung 0 has resolution 1.
func (g Graph) flight(run parallel.Runner, first, direction int, how trial) []Rung {
	return parallel.Map(run, 2*rungsPerOctave, 1, func(_, place, _ int) Rung {
		run, number := run.Serial(), first+direction*place
		own := how.seed + uint64(number)<<32
		resolution := math.Exp2(float64(number) / float64(rungsPerOctave))
		var p Partition
		if how.shake {
			p = g.shaken(run, own).louvain(run, resolution, own)
			p = g.move(run, p, moves{resolution: resolution, sweeps: 3, seed: own})
		} else {
			p = g.louvain(run, resolution, own)
		}
		p = g.withoutCrumbs(run, p, 0)
		return Rung{Partition: p, shares: g.Shares(run, p, g.Volume)}
	})
}

// shaken returns g with each weight multiplied by a random factor from 0.3 to 1.7.
func (g Graph) shaken(run parallel.Runner, seed uint64) Graph {
	const spread = 0.7
	w := g.W.Scaled(run, 1)
	volume := linear.Fill(run, g.Len(), func(i int) float64 {
		volume := g.Volume[i]
		for p := w.Start[i]; p < w.Start[i+1]; p++ {
			low, high := uint64(min(int32(i), w.Col[p])), uint64(max(int32(i), w.Col[p]))
			var random rand.PCG
			random.Seed(seed, low<<32|high) // Both directions of an edge get the same factor.
			change := w.Wide[p] * spread * (float64(random.Uint64()>>11)/(1<<52) - 1)
			w.Wide[p] += change
			volume += change
		}
		return volume
	})
	return Graph{W: w, Volume: volume, Size: g.Size}
}
