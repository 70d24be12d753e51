package cluster

import (
	"slices"
	"sync"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// trimmed is the core of a subject: each speck has been merged into the node that holds it.
type trimmed struct {
	subject
	notes
	// node is the core's node for each of the subject's, or [None] where nothing holds it. Nil means that they agree.
	node []int32
	// kept is the node of the subject that each of the core's is.
	kept []int32
	// specks are in order of merit. Only islands reach the limit on their size.
	specks []speck
	limit  float64
}

// trim returns a core of k nodes or more, without the groups that are smaller than the limit, if that can be had.
func (c call) trim(s subject, k int, limit float64) trimmed {
	c.clock.Start("specks")
	// Where most nodes are islands, there is no mainland for them to stand apart from.
	islands := 2*len(slices.Concat(s.Compact().Islands...)) < s.Len()
	t, enough := c.without(s, c.findSpecks(s, max(limit, 2), islands), k)
	if !enough {
		t, enough = c.without(s, c.findSpecks(s, 2, false), k)
	}
	if !enough {
		t = trimmed{subject: s}
	}
	return t.changed(c.raiseFaint).changed(c.removeFloor).changed(c.lighten)
}

// without merges a set of specks into their anchors, and reports whether k nodes are left.
func (c call) without(s subject, set speckSet, k int) (trimmed, bool) {
	all, specks := s.groups(), set.specks
	if !slices.ContainsFunc(specks, func(s speck) bool { return s.nodes != nil }) {
		return trimmed{subject: s}, true
	}
	anchor := anchors(s, set)
	// A node stays if its group is no speck, or if it is its own anchor.
	node, kept := make([]int32, s.Len()), make([]int32, 0, s.Len())
	for i, group := range all.of {
		if specks[group].nodes == nil || anchor[group] == int32(i) {
			node[i] = int32(len(kept))
			kept = append(kept, int32(i))
		}
	}
	if len(kept) < k {
		return trimmed{}, false
	}
	t := trimmed{node: node, kept: kept, limit: set.limit}
	followers := followersOf(s, set)
	for group, speck := range specks {
		target := anchor[group]
		if speck.nodes != nil && (target == None || all.of[target] != int32(group)) {
			whole := speck
			whole.nodes = slices.Concat(speck.nodes, followers[int32(group)])
			t.specks = append(t.specks, whole)
		}
		if speck.nodes != nil && target != None {
			target = node[target]
		}
		for _, i := range speck.nodes {
			node[i] = target
		}
	}
	slices.SortStableFunc(t.specks, byMerit)
	t.subject = c.contracted(s, node, kept)
	if len(t.specks) > 0 {
		t.notes = step("set aside %d small groups with weak edges or none", len(t.specks))
	}
	return t, true
}

// followersOf returns, by far group, the nodes of the other specks that it holds. They go with it if it is a cluster.
func followersOf(s subject, set speckSet) map[int32][]int32 {
	isFar := func(s speck) bool { return s.far && s.nodes != nil }
	if !slices.ContainsFunc(set.specks, isFar) {
		return nil
	}
	followers := map[int32][]int32{}
	for group, anchor := range anchors(s, set.only(func(s speck) bool { return !s.far })) {
		if anchor != None && isFar(set.specks[s.groups().of[anchor]]) {
			leader := s.groups().of[anchor]
			followers[leader] = append(followers[leader], set.specks[group].nodes...)
		}
	}
	return followers
}

// anchors returns, for each speck, the node that holds it, or [None]. It is where the speck's strongest path, or
// failing that its shortest bridge, enters a large group. Specks that first add up to a large group hold themselves.
func anchors(s subject, set speckSet) []int32 {
	all, specks := s.groups(), set.specks
	sets, sizes := rows.NewForest(len(specks)), slices.Clone(all.size)
	anchor := slices.Repeat([]int32{None}, len(specks))
	// waiting lists, by root, the specks of a set that nothing holds yet.
	waiting := make([][]int32, len(specks))
	for group, speck := range specks {
		if speck.nodes != nil {
			waiting[group] = []int32{int32(group)}
		}
		if group >= all.firstIsland {
			sizes[group] = 0
		}
	}
	hold := func(set, by int32) {
		if specks[all.of[by]].nodes != nil {
			by = anchor[all.of[by]]
		}
		for _, group := range waiting[set] {
			anchor[group] = by
		}
		waiting[set] = nil
	}
	join := func(from, to int32, grows bool) {
		a, b := sets.Find(all.of[from]), sets.Find(all.of[to])
		switch {
		case a == b || waiting[a] == nil && waiting[b] == nil:
		case waiting[b] == nil:
			hold(a, to)
		case waiting[a] == nil:
			hold(b, from)
		default:
			if len(waiting[a]) > len(waiting[b]) {
				a, b = b, a
			}
			sets.Join(a, b)
			sizes[b] += sizes[a]
			waiting[b] = append(waiting[b], waiting[a]...)
			if grows && sizes[b] >= set.limit {
				for _, group := range waiting[b] {
					anchor[group] = specks[group].nodes[0]
				}
				waiting[b] = nil
			}
		}
	}
	for _, link := range set.links {
		join(link.Row, link.Col, true)
	}
	for group := range specks {
		if s.bridges != nil && waiting[sets.Find(int32(group))] != nil {
			for _, bridge := range s.bridges() {
				join(bridge.From, bridge.To, false)
			}
			break
		}
	}
	return anchor
}

// contracted returns the subject in which node i has become node[i], and which has the sizes of the kept ones.
func (c call) contracted(s subject, node, kept []int32) subject {
	g := s.Compact()
	var size []float64
	if g.Size != nil {
		size = rows.Pick(c.run, g.Size, kept)
	}
	w := g.W.Contracted(c.run, node, len(kept))
	part := csr.Graph{W: w, Size: size, Component: mem.Make[int32](w.Rows), Components: 1}
	if g.Components > 1 || slices.Contains(node, None) { // Merging alone leaves a connected graph connected.
		part = csr.NewGraph(c.run, w, nil, size)
	}
	part.Dimension, part.Shape = g.Dimension, g.Shape
	inner := c.newSubject(s.WithoutPoints().With(part))
	if s.sketch != nil {
		inner.sketch = sync.OnceValue(func() kernel.Block[float32] { return rows.Gather(s.sketch(), kept) })
	}
	if s.bridges != nil {
		inner.bridges = func() []knn.Bridge {
			bridges := slices.Clone(s.bridges())
			for place, bridge := range bridges {
				bridges[place].From, bridges[place].To = node[bridge.From], node[bridge.To]
			}
			return bridges
		}
	}
	return inner
}

// part returns the subject of some nodes alone. Its components have no bridges.
func (c call) part(s subject, nodes []int32) subject {
	s.bridges = nil
	return c.contracted(s, rows.Inverse(c.run, nodes, s.Len()), nodes)
}

// expand turns a clustering of the core into one of the subject, in which the kept specks are further clusters.
func (t trimmed) expand(found clustering, kept []speck) clustering {
	found.notes = t.and(found.notes)
	if t.node == nil {
		return found
	}
	found.labels = follow(found.labels, t.node)
	found.solvedAs = follow(found.solvedAs, t.node)
	for _, speck := range kept {
		for _, i := range speck.nodes {
			found.labels[i] = int32(found.k)
		}
		found.k++
	}
	if len(kept) > 0 {
		found.notes = found.and(step("kept %d groups that stand apart as clusters", len(kept)))
	}
	return found
}

// follow returns values[i] for each i of node, or [None] where i is. Nil values are the identity.
func follow(values, node []int32) []int32 {
	if values == nil {
		return node
	}
	followed := slices.Clone(node)
	for place, i := range node {
		if i != None {
			followed[place] = values[i]
		}
	}
	return followed
}
