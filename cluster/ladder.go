package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
)

// ladder holds the partitions of a subject's bulk at all resolutions. The groups that stand far apart are left out
// of it: each is a cluster at every level, and would hide whether the rest has any.
type ladder struct {
	bulk   trimmed
	far    []speck
	coarse partition.Coarse
	// values are the lowest eigenvalues of the coarse graph.
	values []float64
	// rungs are those that MaxK allows. There are none if the bulk has no clusters.
	rungs []rung
	// best is the one of the highest score, or the whole bulk. It is nil if MaxK allows neither.
	best *rung
}

// rung is a partition of the coarse graph, as the judge sees it.
type rung struct {
	partition.Rung
	evidence
	score float64
}

func byScore(a, b rung) int { return cmp.Compare(a.score, b.score) }

// climb builds the ladder.
func (c call) climb(s subject) ladder {
	c.clock.Start("levels")
	l := ladder{bulk: c.bulk(s)}
	l.far = slices.DeleteFunc(slices.Clone(l.bulk.specks), func(s speck) bool { return !s.far })
	l.coarse = c.contrasted(l.bulk.subject, false).Coarsen(c.run, c.Seed)
	rungs, values := c.scored(l.bulk.subject, l.coarse, l.coarse.Ladder(c.run, l.bulk.Compact().Shape, c.Seed))
	l.values = values
	if !c.areReal(l.bulk.subject, l.coarse, rungs) {
		// Far groups beside one cluster need no weighing, and score 1.
		whole := partition.Rung{Partition: partition.Whole(l.coarse.Len())}
		rungs = []rung{{Rung: whole, score: float64(min(len(l.far), 1))}}
	}
	l.rungs = slices.DeleteFunc(rungs, func(r rung) bool { return c.MaxK > 0 && r.K+len(l.far) > c.MaxK })
	if len(l.rungs) > 0 {
		l.best = bestOf(l.rungs)
	}
	return l
}

// bestOf returns the rung of the highest score, or one that is as good within the scores' noise: a wholly stable
// one, or one that is slightly finer. Among many clusters a few merged pairs hardly count, but no later move parts them.
func bestOf(rungs []rung) *rung {
	const many = 32
	top := slices.MaxFunc(rungs, byScore)
	best := top
	for _, r := range rungs {
		steadier := r.Stability == 1 && best.Stability < 0.95 && r.score >= 0.95*top.score && top.K < many
		finer := top.K >= many && r.K > best.K && 8*r.K <= 9*top.K && r.score >= 0.8*top.score &&
			r.Stability >= top.Stability-0.01
		if steadier || finer {
			best = r
		}
	}
	return &best
}

// bulk returns s without its islands, its scattered outliers, and the small groups that stand far apart or lie in a
// small component. Modularity deals with other specks, which may also be some of very many clusters.
func (c call) bulk(s subject) trimmed {
	// Scattered outliers link to each other, and may add up to more than a small group.
	// Under density weights their degrees are a thousandth of the usual.
	const scatteredLimit, scatteredDegree = 5, 0.003
	limit := max(partition.SmallLimit(s.groups().size), 2)
	_, sizes := s.Components()
	apart := func(own speck) bool {
		if own.nodes == nil {
			return false
		}
		scattered := s.Options().Weights == graph.Density && own.leaving >= 0.1 && own.degree < scatteredDegree
		inSmallComponent := float64(sizes[s.Compact().Component[own.nodes[0]]]) < limit
		return scattered || own.island || own.far && own.size < limit || inSmallComponent
	}
	t, enough := c.without(s, c.findSpecks(s, scatteredLimit*limit, true).only(apart), 1)
	if !enough {
		t = trimmed{subject: s}
	}
	return t.changed(c.raiseFaint).changed(c.removeFloor)
}

// globalGaps is the most clusters whose support comes from the spectrum of the whole graph.
const globalGaps = 16

// scored returns the rungs that split s, with their scores, and the eigenvalues behind those.
func (c call) scored(s subject, coarse partition.Coarse, rungs []partition.Rung) ([]rung, []float64) {
	// A less stable rung would lose even with a gap.
	const stable = 0.8
	rungs = slices.DeleteFunc(rungs, func(r partition.Rung) bool { return r.K < 2 })
	small := c.coarseSubject(s, coarse)
	whole := c.withDefaults().gaps(small, globalGaps)
	s.judgedPoints() // They are made on all workers, before those share out the rungs.
	c.clock.Start("levels")
	return parallel.Map(c.run, len(rungs), 1, func(_, place, _ int) rung {
		c, r, support := c.inner(), rungs[place], 0.0
		if r.K < len(whole.values) {
			support = whole.support(r.K)
		} else if r.K > globalGaps && r.Stability > stable {
			support = c.patchSupport(small, r.Partition)
		}
		return c.rung(s, coarse, r, support)
	}), whole.values
}

func (c call) rung(s subject, coarse partition.Coarse, r partition.Rung, support float64) rung {
	label := func(node int32) int32 { return r.Labels[coarse.Groups.Labels[node]] }
	e := evidence{coarse.Shares(c.run, r.Partition, coarse.Size), c.silhouette(s, r.K, label), support}
	return rung{r, e, e.score(s, r)}
}

// coarseSubject returns the coarse graph with weights that suit a spectrum.
func (c call) coarseSubject(s subject, coarse partition.Coarse) subject {
	if coarse.Len() == s.Len() {
		return s
	}
	w := coarse.W.Scaled(c.run, 1)
	if s.Options().Weights == graph.Density { // The square undoes the root that the coarse graph was made with.
		floats.Mul(w.Wide, w.Wide)
	}
	return c.newSubject(s.WithoutPoints().With(csr.NewGraph(c.run, w, nil, coarse.Size)))
}

// gaps returns the eigenvalues of s, without its specks, as far as they show the support for k clusters.
func (c call) gaps(s subject, k int) spectrum {
	k = min(k, s.Len()-1)
	if k < 2 {
		return spectrum{}
	}
	core := c.trim(s, k+1, speckLimit(s, max(k, 10)))
	return spectrum{values: c.solve(c.laplacian(core.Graph), k+1, c.forEigs()).values[:k+1]}
}

// patchSupport returns the support for a few neighbouring clusters of p on their own, which stands in for that of
// all: its cost does not grow with their number. It is 0 where they have too few nodes to show an inside.
func (c call) patchSupport(s subject, p partition.Partition) float64 {
	const clusters, nodesEach = 12, 4
	chosen := s.Compact().W.Contracted(c.run, p.Labels, p.K).Around(int32(p.K/2), clusters)
	var nodes []int32
	for node, label := range p.Labels {
		if slices.Contains(chosen, label) {
			nodes = append(nodes, int32(node))
		}
	}
	if len(nodes) < clusters*nodesEach {
		return 0
	}
	return c.gaps(c.part(s, nodes), clusters).support(clusters)
}
