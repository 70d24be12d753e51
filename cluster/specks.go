package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/rows"
)

// speck is a group of nodes with weak edges to the rest, or none. It would take an eigenvector of its own.
type speck struct {
	nodes []int32
	size  float64
	// value is the eigenvalue that it would have: its cut over its volume, or under RatioCut its size.
	value float64
	// leaving is the share of its edges that go to other groups, and degree the mean of its rows.
	leaving, degree float64
	// far says that it stands too far apart to be an accident. An island is far by its distances.
	far, island bool
}

// speckLimit returns the size under which a group is a speck among k clusters: a tenth of their mean.
func speckLimit(s subject, k int) float64 { return 0.1 * s.rows() / float64(k) }

// groups are the islands of a graph, and the components of its strong edges.
type groups struct {
	of []int32
	// size counts the rows of each group.
	size []float64
	// The islands are the groups from this one on.
	firstIsland int
}

func (c call) strongGroups(g csr.Graph) groups {
	// strong is the share of the heaviest edge at either end from which an edge holds a group together.
	const strong = 0.02
	of, count := g.Component, g.Components
	if w := g.W; w.Precision() != csr.Unit {
		heaviest := linear.Fill(c.run, w.Rows, w.Heaviest)
		whole := minorComponents(g)
		// A node's heaviest edge always holds, as one node alone has no small eigenvalue.
		of, count = w.ComponentsBy(c.run, func(i, entry int32) bool {
			weight, own, other := w.Weight(entry), heaviest[i], heaviest[w.Col[entry]]
			return weight >= strong*own && weight >= strong*other || weight == own || weight == other ||
				whole != nil && whole[g.Component[i]]
		})
	}
	found := groups{of: of, size: make([]float64, count+len(g.Islands)), firstIsland: count}
	if len(g.Islands) > 0 {
		found.of = rows.Clone(c.run, of)
	}
	for number, island := range g.Islands {
		for _, i := range island {
			found.of[i] = int32(count + number)
		}
	}
	for i, group := range found.of {
		found.size[group] += g.SizeOf(i)
	}
	return found
}

// minorComponents marks those of under a twentieth of the nodes, beside one of more than half. Each
// is one group, or its pieces would not see that together they stand apart.
func minorComponents(g csr.Graph) []bool {
	if g.Components == 1 {
		return nil
	}
	nodes, minor := make([]int, g.Components), make([]bool, g.Components)
	for _, component := range g.Component {
		nodes[component]++
	}
	hasMajor := 2*slices.Max(nodes) > g.W.Rows
	for component, count := range nodes {
		minor[component] = hasMajor && 20*count < g.W.Rows
	}
	return minor
}

// speckSet has a speck for each of a subject's groups, with nodes only if the group is one.
type speckSet struct {
	specks []speck
	// links holds the heaviest edge from each speck to each other group, the heaviest first.
	links []csr.Entry
	limit float64
}

// only returns the set of those specks that pass a test.
func (set speckSet) only(passes func(speck) bool) speckSet {
	set.specks = slices.Clone(set.specks)
	for group, speck := range set.specks {
		if !passes(speck) {
			set.specks[group].nodes = nil
		}
	}
	return set
}

// findSpecks returns the groups under a limit on their size, and if asked all islands.
func (c call) findSpecks(s subject, limit float64, islands bool) speckSet {
	g, all := s.Compact(), s.groups()
	if floats.Min(all.size) >= limit && len(g.Islands) == 0 {
		return speckSet{}
	}
	var links []csr.Entry
	specks := make([]speck, len(all.size))
	for i, group := range all.of {
		if all.size[group] < limit || islands && int(group) >= all.firstIsland {
			specks[group].nodes = append(specks[group].nodes, int32(i))
		}
	}
	// linkTo holds the place in links of the latest edge to each group.
	linkTo := make([]int, len(specks))
	for group := range specks {
		own, first := &specks[group], len(links)
		own.size = all.size[group]
		var cut, volume, edges, crossing float64
		for _, i := range own.nodes {
			for p := g.W.Start[i]; p < g.W.Start[i+1]; p++ {
				link := csr.Entry{Row: i, Col: g.W.Col[p], Weight: g.W.Weight(p)}
				volume += link.Weight
				edges++
				other := all.of[link.Col]
				if int(other) == group {
					continue
				}
				if 4*all.size[other] > own.size { // A far smaller group is only its own fringe.
					cut += link.Weight
					crossing++
				}
				switch place := linkTo[other]; {
				case place < first || place >= len(links) || all.of[links[place].Col] != other:
					linkTo[other] = len(links)
					links = append(links, link)
				case link.Weight > links[place].Weight:
					links[place] = link
				}
			}
		}
		own.degree = linear.Quotient(volume, own.size)
		if c.Cut == RatioCut {
			volume = own.size
		}
		own.value = linear.Quotient(cut, volume)
		own.leaving = crossing / max(edges, 1)
		own.island = group >= all.firstIsland
		own.far = own.island || own.nodes != nil && standsApart(s, *own)
	}
	slices.SortStableFunc(links, func(a, b csr.Entry) int { return cmp.Compare(b.Weight, a.Weight) })
	return speckSet{specks, links, limit}
}

// standsApart reports whether a speck is no accident. Scattered outliers
// choose many of their neighbours outside, and a chance gap in a thin cluster does not cut so deep. A group
// that is smaller than a list of neighbours shows as an island instead.
func standsApart(s subject, own speck) bool {
	if !s.Geometric() {
		return own.size >= 5 && own.leaving == 0
	}
	list := min(max(cmp.Or(s.Options().Neighbors, 15), 7), 15)
	return own.size > float64(list) && own.leaving < 0.1 && own.value < 1e-6
}

// largeIslands returns those that are clusters whatever the spectrum, as they are no smaller than others may be.
func (t trimmed) largeIslands(k int) []speck {
	large := slices.IndexFunc(t.specks, func(s speck) bool { return !s.far || s.size < 3*t.limit })
	if large < 0 {
		large = len(t.specks)
	}
	return slices.Clone(t.specks[:min(large, k-1)])
}

// specksThatCount returns further specks that are among k clusters. They are the fewest with which the core
// can be split at a gap in its spectrum, or be left whole because it has no clusters.
func (c call) specksThatCount(s subject, t trimmed, lowest spectrum, k int, kept []speck) []speck {
	// A pair is no cluster. A speck must also be clearly better separated than the next cut of the core.
	const fewest, margin = 3, 4
	specks := slices.DeleteFunc(slices.Clone(t.specks[len(kept):]), func(s speck) bool { return s.size < fewest })
	if len(specks) == 0 {
		return nil
	}
	// A far group outweighs a weak gap, the more so the larger it is.
	needed := 0.0
	if specks[0].far {
		const outweighs = 30
		needed = outweighs * specks[0].size / t.rows()
	}
	hasGap := lowest.support(k) > needed
	for count := 1; count <= min(len(specks), k-1); count++ {
		last, rest := specks[count-1], k-count
		separated := last.far || margin*last.value < lowest.values[min(rest, len(lowest.values)-1)]
		if !hasGap && rest > 1 && separated && lowest.support(rest) > 0 {
			return specks[:count]
		}
		// A thin cluster has gaps by chance, which its points can disprove.
		if rest == 1 && last.far && (!hasGap || s.sketch != nil && k == 2) && !c.beatsNull(c.mainland(s, t), needed/2) {
			return specks[:count]
		}
	}
	return nil
}

// mainland returns s without its far groups. It keeps the other specks, whose holes would pass for gaps.
func (c call) mainland(s subject, t trimmed) subject {
	left := rows.Identity(c.run, s.Len())
	for _, speck := range t.specks {
		for _, i := range speck.nodes {
			if speck.far || t.node[i] == None {
				left[i] = None
			}
		}
	}
	return c.part(s, slices.DeleteFunc(left, func(i int32) bool { return i == None }))
}

// byMerit puts the far specks first, from the largest down, and then the others from the best separated down.
func byMerit(a, b speck) int {
	rank := func(s speck) float64 {
		if s.far {
			return -s.size
		}
		return s.value
	}
	return cmp.Compare(rank(a), rank(b))
}
