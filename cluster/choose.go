package cluster

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
	"github.com/fiedler/fiedler/internal/rows"
)

// chosenK returns the number of clusters to find.
func (c call) chosenK(l ladder) int {
	if c.K > 0 || l.best == nil {
		return cmp.Or(c.K, c.MaxK)
	}
	return l.best.K + len(l.far)
}

// fromLadder labels the subject by the best rung and the far groups.
func (c call) fromLadder(l ladder) clustering {
	s, found := l.bulk.subject, c.fromRung(l)
	if s.Compact().Shape && found.k > 1 && s.Len() <= smallGraph {
		deeper := c.deepen(s, found.partition())
		if deeper.K > found.k && (c.MaxK == 0 || deeper.K+len(l.far) <= c.MaxK) {
			found = c.withSpectrum(s, deeper, found.and(step("split clusters at gaps in their own spectra")))
		}
	}
	return l.bulk.expand(found, l.far)
}

// fromRung labels the bulk. Where they are affordable, the candidates for the best rung's K compete with it.
func (c call) fromRung(l ladder) clustering {
	s, k := l.bulk.subject, l.best.K
	if k == 1 || k == s.Compact().Components {
		return c.groupComponents(s, k)
	}
	own := clustering{notes: byMoves, labels: l.coarse.Groups.Then(c.run, l.best.Partition).Labels, k: k, solvedK: k}
	own.spectrum = nullSpace(s.Compact().Components)
	// The eigenvectors take n·k² steps.
	const mostSteps, mostVectors = 3e9, 128
	if k > mostVectors || float64(s.Len())*float64(k*k) > mostSteps {
		p := c.contrasted(s, false).Settle(c.run, own.partition(), c.Seed)
		own.labels, own.k, own.solvedK = p.Labels, p.K, p.K
		return own
	}
	core := c.trim(s, k, min(speckLimit(s, k), s.smallest(c.run, own.partition())/2))
	if core.Compact().Components >= k {
		return c.judge(s, []clustering{own})
	}
	lowest := c.lowest(core.subject, k)
	candidates := c.candidates(core.subject, lowest, k)
	own.labels, own.spectrum = rows.Pick(c.run, own.labels, core.kept), candidates[0].spectrum
	isWhole := partition.Of(slices.Clone(own.labels), k).K == k
	if isWhole && (len(candidates) > 1 || lowest.support(k) <= 0) {
		candidates = append(candidates, own)
	}
	return core.expand(c.judge(core.subject, candidates), nil)
}

// smallest returns the number of rows in the smallest cluster of p.
func (s subject) smallest(run parallel.Runner, p partition.Partition) float64 {
	return floats.Min(p.Sum(linear.Fill(run, s.Len(), s.Compact().SizeOf)))
}

// deepen splits each cluster of a shape whose own spectrum has a strong gap. In that of the whole graph,
// the low values of a long cluster hide the gaps between others.
func (c call) deepen(s subject, p partition.Partition) partition.Partition {
	// A gap must be stronger here than at the top, as every cluster gets a try, and more so among few points.
	const strong, fewestRows, mostParts = 1.2, 15, 32
	start, members := csr.Members(p.Labels, p.K)
	deeper := partition.Partition{Labels: slices.Clone(p.Labels), K: p.K}
	for cluster := range p.K {
		nodes := members[start[cluster]:start[cluster+1]]
		if len(nodes) < 2*fewestRows {
			continue
		}
		part := c.part(s, nodes)
		core := c.trim(part, 2, max(fewestRows, speckLimit(part, 10)))
		own := c.solve(c.laplacian(core.Graph), min(mostParts+1, len(nodes)/10), c.forEigs())
		k, widest := 1, max(strong, 18/math.Sqrt(float64(len(nodes))))
		for count := max(2, core.Compact().Components); count < len(own.values); count++ {
			if own.support(count) > widest {
				k, widest = count, own.support(count)
			}
		}
		if k == 1 {
			continue
		}
		parts := c.byVectors(core.Graph, own, k).partition()
		if core.smallest(c.run, parts) < speckLimit(part, k) { // The gap only sets outliers apart.
			continue
		}
		inner := c.deepen(core.subject, parts)
		for place, label := range core.expand(clustering{labels: inner.Labels}, nil).labels {
			if label > 0 {
				deeper.Labels[nodes[place]] = int32(deeper.K) + label - 1
			}
		}
		deeper.K += inner.K - 1
	}
	return deeper
}

// withSpectrum returns a partition that was found otherwise, with the spectrum for its K.
func (c call) withSpectrum(s subject, p partition.Partition, told notes) clustering {
	core := c.trim(s, p.K, speckLimit(s, p.K))
	found := clustering{notes: told, labels: p.Labels, k: p.K, solvedK: p.K, solvedAs: core.node}
	found.spectrum = c.solve(c.laplacian(core.Graph), p.K, c.forEigs())
	return found
}
