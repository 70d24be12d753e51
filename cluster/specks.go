package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/rows"
)

// speck is a small group with weak edges to the rest, or none. It would take an eigenvector of its own.
type speck struct {
	nodes []int32
	size  float64
	// value is the eigenvalue that it would have: its cut over its volume or its size.
	value float64
	// label is set if it is a cluster after all.
	label int32
}

// strong is the share of the heaviest edge at either end from which an edge holds a group together.
const strong = 0.02

// findSpecks returns the group of each node, and a speck for each group, which has nodes if the group is small.
func (j *job) findSpecks(c csr.Graph) (group []int32, specks []speck) {
	w := c.W
	heaviest := linear.Fill(j.run, w.Rows, w.Heaviest)
	// A node's heaviest edge always holds, as one node alone has no small eigenvalue.
	group, count := w.ComponentsBy(j.run, func(i, entry int32) bool {
		weight, own, other := w.Weight(entry), heaviest[i], heaviest[w.Col[entry]]
		return weight >= strong*own && weight >= strong*other || weight == own || weight == other
	})
	specks = make([]speck, count)
	for i, own := range group {
		specks[own].size += c.SizeOf(i)
	}
	limit := j.speckLimit()
	if !slices.ContainsFunc(specks, func(s speck) bool { return s.size < limit }) {
		return nil, nil
	}
	for i, own := range group {
		if specks[own].size < limit {
			specks[own].nodes = append(specks[own].nodes, int32(i))
		}
	}
	return group, specks
}

// raiseFaint keeps edges that have all but underflowed, as a Gaussian's to an outlier
// do, within what a solver can divide by. They stay faint, and in the same order.
func (j *job) raiseFaint(g *graph.Graph) *graph.Graph {
	c := g.Compact()
	if len(c.W.Wide) == 0 {
		return g
	}
	lightest, heaviest := rows.Magnitudes(j.run, c.W.Wide)
	faint := 1e-20 * heaviest
	if lightest >= faint {
		return g
	}
	j.step("raised faint edges")
	w := *c.W
	w.Wide = linear.Map[float64](j.run, w.Wide, func(weight float64) float64 {
		if weight >= faint {
			return weight
		}
		return max(weight, faint*math.Pow(1+math.Log(faint)-math.Log(weight), -4))
	})
	c.W = &w
	return g.With(c)
}

// dampSpecks weakens the edges inside each speck until they are lighter than those that hold it to
// the rest. It then follows its neighbours in every eigenvector, and no new edge can bridge two clusters.
//
// A graph of the job's own is changed in place, until [job.undamp].
func (j *job) dampSpecks(g *graph.Graph) (*graph.Graph, []*speck) {
	c := g.Compact()
	if c.W.Precision() == csr.Unit {
		return g, nil
	}
	group, specks := j.findSpecks(c)
	var found []*speck
	var links []csr.Entry
	linkTo := make([]int, len(specks))
	for own := range specks {
		s := &specks[own]
		var cut, volume float64
		for _, i := range s.nodes {
			for p := c.W.Start[i]; p < c.W.Start[i+1]; p++ {
				volume += c.W.Weight(p)
				if other := group[c.W.Col[p]]; int(other) != own {
					cut += c.W.Weight(p)
					// Only the heaviest edge to each other group matters.
					if place := linkTo[other]; place < len(links) && links[place].Row == int32(own) && links[place].Col == other {
						links[place].Weight = max(links[place].Weight, c.W.Weight(p))
					} else {
						linkTo[other], links = len(links), append(links, csr.Entry{Row: int32(own), Col: other, Weight: c.W.Weight(p)})
					}
				}
			}
		}
		if s.label = None; cut > 0 {
			if s.value = cut / volume; j.Options.Cut == RatioCut {
				s.value = cut / s.size
			}
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return g, nil
	}
	hold, w := j.holds(specks, links), *c.W
	if !j.ownsGraph {
		w.Narrow, w.Wide = rows.Clone(j.run, w.Narrow), rows.Clone(j.run, w.Wide)
	}
	for own, s := range specks {
		for _, i := range s.nodes {
			for p := w.Start[i]; p < w.Start[i+1]; p++ {
				other := group[w.Col[p]]
				most := max(hold[own], hold[other])
				if int(other) == own {
					most /= float64(len(s.nodes))
				}
				if w.Weight(p) > most {
					if j.ownsGraph {
						j.damped = append(j.damped, csr.Entry{Row: p, Col: w.Col[p], Weight: w.Weight(p)})
					}
					w.Set(p, w.Col[p], most)
				}
			}
		}
	}
	j.step("damped %d weakly linked specks", len(found))
	c.W = &w
	return g.With(c), found
}

func (j *job) undamp(g *graph.Graph) {
	for _, old := range j.damped {
		g.Compact().W.Set(old.Row, old.Col, old.Weight)
	}
}

// holds returns, for each speck, the weakest edge on its strongest path to a large group. Large groups get infinity.
func (j *job) holds(specks []speck, links []csr.Entry) []float64 {
	slices.SortStableFunc(links, func(a, b csr.Entry) int { return cmp.Compare(b.Weight, a.Weight) })
	sets := rows.NewForest(len(specks))
	hold, sizes, waiting := slices.Repeat([]float64{math.Inf(1)}, len(specks)), make([]float64, len(specks)), make([][]int32, len(specks))
	for own, s := range specks {
		if sizes[own] = s.size; s.nodes != nil {
			waiting[own] = []int32{int32(own)}
		}
	}
	limit := j.speckLimit()
	for _, link := range links {
		a, b := sets.Find(link.Row), sets.Find(link.Col)
		if a == b {
			continue
		}
		if len(waiting[a]) > len(waiting[b]) {
			a, b = b, a
		}
		sets.Join(a, b)
		sizes[b], waiting[b] = sizes[a]+sizes[b], append(waiting[b], waiting[a]...)
		if sizes[b] >= limit {
			for _, own := range waiting[b] {
				hold[own] = link.Weight
			}
			waiting[b] = nil
		}
	}
	return hold
}

// specksThatCount returns the specks that are clusters. They are so only if the spectrum has
// no clear gap at K without them, and has one with them.
func (j *job) specksThatCount(specks []*speck, values []float64) []*speck {
	const (
		clearWithout, clearWith = 3, 4
		// Fewer points than these are outliers, if the rest would all be one cluster.
		fewest, fewestAlone = 3, 15
	)
	k := j.K
	if len(values) <= k || gapAt(values, k) >= clearWithout {
		return nil
	}
	specks = slices.DeleteFunc(slices.Clone(specks), func(s *speck) bool { return s.size < fewest })
	slices.SortStableFunc(specks, func(a, b *speck) int { return cmp.Compare(a.value, b.value) })
	all := slices.Clone(values)
	for _, s := range specks[:min(len(specks), k+1)] {
		all = append(all, s.value)
	}
	slices.Sort(all)
	if gapAt(all, k) < clearWith {
		return nil
	}
	specks = slices.DeleteFunc(specks, func(s *speck) bool { return s.value > all[k-1] })
	if len(specks) == k-1 && slices.ContainsFunc(specks, func(s *speck) bool { return s.size < max(fewestAlone, j.speckLimit()/100) }) {
		return nil
	}
	return specks[:min(len(specks), k-1)]
}
