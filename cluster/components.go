package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/partition"
	"github.com/fiedler/fiedler/internal/rows"
)

// groupComponents makes k clusters of k or more whole components.
func (c call) groupComponents(s subject, k int) clustering {
	g := s.Compact()
	found := clustering{labels: g.Component, k: k, spectrum: nullSpace(k), solvedK: k}
	switch {
	case g.Components == k:
		return found
	case k == 1:
		found.labels = make([]int32, s.Len())
		return found
	}
	grouping, rule := bySize, "each, from the largest down, went to the smallest cluster so far"
	if s.bridges != nil {
		grouping, rule = byBridges, "the nearest were grouped"
	}
	found.labels = rows.Pick(c.run, grouping(s, k), g.Component)
	found.notes = step("grouped %d components", g.Components).and(warning(
		"the graph falls into %d large components, more than k = %d, so %s; raise k to keep them apart",
		g.Components, k, rule))
	return found
}

// byBridges returns the cluster of each component under single linkage.
func byBridges(s subject, k int) []int32 {
	g := s.Compact()
	sets, apart := rows.NewForest(g.Components), g.Components
	for _, bridge := range s.bridges() {
		from, to := sets.Find(g.Component[bridge.From]), sets.Find(g.Component[bridge.To])
		if from != to && apart > k {
			sets.Join(from, to)
			apart--
		}
	}
	return partition.OfSets(sets).Labels
}

// bySize returns clusters of components whose sizes are as even as a greedy choice makes them.
func bySize(s subject, k int) []int32 {
	g := s.Compact()
	sizes := make([]float64, g.Components)
	for node, component := range g.Component {
		sizes[component] += max(g.SizeOf(node), 1)
	}
	order := []int32(rows.NewForest(len(sizes)))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(sizes[b], sizes[a]) })
	group, totals := make([]int32, len(sizes)), make([]float64, k)
	for _, component := range order {
		group[component] = int32(floats.MinIdx(totals))
		totals[group[component]] += sizes[component]
	}
	return group
}
