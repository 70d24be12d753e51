package cluster

import (
	"cmp"
	"slices"

	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Level is one of some nested partitions.
type Level struct {
	K int `json:"k"`
	// Score is higher for clusters that are more stable and better separated. Data without clusters scores 0.
	Score float64 `json:"score"`
	// All levels share the cell of each row, and each has a label for every cell.
	cell, label []int32
}

// Labels returns the cluster of each row, numbered as in [Result].
func (l Level) Labels() []int {
	labels := make([]int, len(l.cell))
	for row, cell := range l.cell {
		labels[row] = int(l.label[cell])
	}
	return labels
}

// Choice is the evidence for a number of clusters.
type Choice struct {
	// Eigenvalues are the lowest of the graph, some way past K where a gap after it was looked for.
	Eigenvalues []float64 `json:"eigenvalues"`
	// Candidates has one cluster, and each of the [Result.Levels].
	Candidates []Candidate `json:"candidates"`
	// Weak says that another number is nearly as good.
	Weak bool `json:"weak"`
}

// Candidate is a number of clusters with its score. The highest wins, and one cluster scores 0.
type Candidate struct {
	K     int     `json:"k"`
	Score float64 `json:"score"`
}

func newChoice(levels []Level, k int, eigenvalues []float64) *Choice {
	const nearly = 0.9
	choice := &Choice{Eigenvalues: append([]float64{}, eigenvalues...), Candidates: []Candidate{{K: 1}}}
	chosen := levels[slices.IndexFunc(levels, func(l Level) bool { return l.K == k })]
	for _, level := range levels {
		if level.K > 1 {
			choice.Candidates = append(choice.Candidates, Candidate{level.K, level.Score})
		}
		choice.Weak = choice.Weak || level.K != k && level.Score > nearly*chosen.Score
	}
	return choice
}

// hierarchy holds nested partitions, from coarse to fine, of the cells into which it splits a subject's nodes.
type hierarchy struct {
	cells      partition.Partition
	partitions []partition.Partition
	scores     []float64
	// unassigned marks the cells that have no cluster.
	unassigned []bool
}

// nest fits the rungs around the answer: coarser ones only merge its clusters, and finer ones only split them.
func (c call) nest(s subject, l ladder, answer clustering) hierarchy {
	if l.bulk.Graph == nil {
		return hierarchy{}
	}
	c.clock.Start("levels")
	own := answer.withNone()
	// A far group, and the nodes of no cluster, each count as one more coarse node.
	coarse := l.bulk.expand(clustering{labels: l.coarse.Groups.Labels, k: l.coarse.Len()}, l.far).withNone()
	h := hierarchy{cells: coarse.Meet(own)}
	ofCell := coarse.On(h.cells)
	g := l.coarse.Divided(c.run, ofCell, h.cells.Sum(linear.Fill(c.run, s.Len(), s.Compact().SizeOf)))
	like := func(r rung) partition.Partition {
		labels := slices.Clone(r.Labels)
		for extra := range coarse.K - len(r.Labels) {
			labels = append(labels, int32(r.K+extra))
		}
		return ofCell.Then(c.run, partition.Of(labels, r.K+coarse.K-len(r.Labels)))
	}
	h.partitions, h.scores = []partition.Partition{own.On(h.cells)}, []float64{0}
	h.unassigned = make([]bool, h.cells.K)
	for node, label := range answer.labels {
		h.unassigned[h.cells.Labels[node]] = label == None
	}
	for _, r := range l.rungs { // A chosen answer is the best rung, although its clusters may have been split since.
		if r.K+len(l.far) == answer.k || c.K == 0 {
			h.scores[0] = max(h.scores[0], r.score)
		}
	}
	var coarser, finer []rung
	for _, r := range peaks(append(c.acrossComponents(l), l.rungs...)) {
		if c.K == 0 && l.best != nil && answer.k <= c.chosenK(l) && near(r, *l.best, 1.1) { // The answer stands for it.
			continue
		}
		if r.K+len(l.far) < answer.k {
			coarser = append(coarser, r)
		} else if r.K+len(l.far) > answer.k {
			finer = append(finer, r)
		}
	}
	for _, r := range finer {
		last := h.partitions[len(h.partitions)-1]
		p := g.Below(c.run, last, like(r))
		if p.K > last.K && (c.MaxK == 0 || p.K <= c.MaxK) {
			h.partitions, h.scores = append(h.partitions, p), append(h.scores, r.score)
		}
	}
	for _, r := range slices.Backward(coarser) {
		p := g.Above(c.run, h.partitions[0], like(r))
		if p.K < h.partitions[0].K {
			h.partitions, h.scores = slices.Insert(h.partitions, 0, p), slices.Insert(h.scores, 0, r.score)
		}
	}
	return h
}

// acrossComponents returns rungs that group whole components, which no resolution does. Each ends where the bridges
// between them get clearly longer, and is as stable as that step is large.
func (c call) acrossComponents(l ladder) (rungs []rung) {
	const clearly = 1.25
	s := l.bulk.subject
	if s.bridges == nil || s.Compact().Components < 3 {
		return nil
	}
	g, bridges := s.Compact(), s.bridges()
	inside := func(b knn.Bridge) bool { return g.Component[b.From] == g.Component[b.To] }
	bridges = slices.DeleteFunc(slices.Clone(bridges), inside)
	component := partition.Partition{Labels: g.Component, K: g.Components}.On(l.coarse.Groups)
	for next := 1; next < len(bridges); next++ {
		step := bridges[next].Distance / bridges[next-1].Distance
		if step > clearly {
			k := g.Components - next
			groups := component.Then(c.run, partition.Partition{Labels: byBridges(s, k), K: k})
			rungs = append(rungs, c.rung(s, l.coarse, partition.Rung{Partition: groups, Stability: 1 - 1/step}, 0))
		}
	}
	return rungs
}

// peaks returns, from coarse to fine, the rungs that beat all those within a factor of 1.5 in their number of clusters.
// One that is all but certain only has to beat those within a tenth.
func peaks(all []rung) (found []rung) {
	const certain = 0.99
	rungs := slices.SortedStableFunc(slices.Values(all), func(a, b rung) int { return byScore(b, a) })
	for place, r := range rungs {
		factor := 1.5
		if r.Stability >= certain {
			factor = 1.1
		}
		if !slices.ContainsFunc(rungs[:place], func(other rung) bool { return near(r, other, factor) }) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b rung) int { return cmp.Compare(a.K, b.K) })
	return found
}

func near(a, b rung, factor float64) bool {
	return float64(max(a.K, b.K)) < factor*float64(min(a.K, b.K))
}

// withNone returns the labels as a partition, in which the nodes of no cluster form one more.
func (found clustering) withNone() partition.Partition {
	p := partition.Partition{Labels: slices.Clone(found.labels), K: found.k}
	for node, label := range p.Labels {
		if label == None {
			p.Labels[node], p.K = int32(found.k), found.k+1
		}
	}
	return p
}

// levels takes the node of each row.
func (h hierarchy) levels(run parallel.Runner, node []int32) (levels []Level) {
	if h.partitions == nil {
		return nil
	}
	cell := rows.Pick(run, h.cells.Labels, node)
	for place, p := range h.partitions {
		label := slices.Clone(p.Labels)
		for c, none := range h.unassigned {
			if none {
				label[c] = None
			}
		}
		k := int(slices.Max(rows.Renumber(label, cell, p.K))) + 1
		if len(levels) == 0 || k > levels[len(levels)-1].K {
			levels = append(levels, Level{K: k, Score: h.scores[place], cell: cell, label: label})
		}
	}
	return levels
}
