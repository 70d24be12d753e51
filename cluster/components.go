package cluster

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// speckLimit returns the size under which a group is a speck: a tenth of the mean cluster, or 1% if K is open.
func (j *job) speckLimit() float64 {
	total := 0
	for _, size := range j.ComponentSizes {
		total += size
	}
	return 0.1 * float64(total) / float64(cmp.Or(j.K, 10))
}

// largeComponents returns those that take part in the eigenproblem. Smaller ones
// do so only if the large cannot hold K clusters.
func (j *job) largeComponents(c csr.Graph) (large []bool, count int) {
	nodes := make([]int, c.Components)
	for _, component := range c.Component {
		nodes[component]++
	}
	large = make([]bool, c.Components)
	for _, least := range []float64{max(j.speckLimit(), 2), 2, 1} {
		room := 0
		count = 0
		for component, size := range j.ComponentSizes {
			if large[component] = float64(size) >= least; large[component] {
				count, room = count+1, room+nodes[component]
			}
		}
		if room >= max(j.K, 1) {
			break
		}
	}
	return large, count
}

// byComponents labels the large components, and then the specks beside them.
func (j *job) byComponents(g *graph.Graph) []int32 {
	c := g.Compact()
	large, count := j.largeComponents(c)
	if j.K == 0 && count >= j.Options.MaxK {
		j.K, j.Choice = j.Options.MaxK, &Choice{Candidates: []Candidate{{j.Options.MaxK, 0}}, Weak: count > j.Options.MaxK}
	}
	var bridges []knn.Bridge
	if g.HasPoints() && (count < c.Components || j.K > 0 && count > j.K) {
		j.clock.Start("join")
		bridges = must(g.Bridges(j.run.Context()))
		slices.SortStableFunc(bridges, func(a, b knn.Bridge) int { return cmp.Compare(a.Distance, b.Distance) })
		j.step("joined %d components by their nearest points", c.Components)
	}
	sets, anchored := rows.NewForest(c.Components), slices.Clone(large)
	var used []knn.Bridge
	for apart := count; len(bridges) > 0; bridges = bridges[1:] {
		from, to := sets.Find(c.Component[bridges[0].From]), sets.Find(c.Component[bridges[0].To])
		if both := anchored[from] && anchored[to]; !both || j.K > 0 && apart > j.K {
			if both {
				apart--
			}
			sets.Join(from, to)
			anchored[to] = anchored[to] || anchored[from]
			used = append(used, bridges[0])
		}
	}

	var labels []int32
	if j.K > 0 && count >= j.K {
		labels = rows.Pick(j.run, j.groupComponents(g, large, count, sets), c.Component)
	} else {
		labels = j.onLargeComponents(g.WithoutPoints(), large, count)
	}
	spreadOverBridges(labels, c, used)
	return labels
}

// groupComponents returns the label of each component, where there are at least K large ones.
func (j *job) groupComponents(g *graph.Graph, large []bool, count int, sets rows.Forest) []int32 {
	j.Eigenvalues, j.Residuals, j.Solver = make([]float64, j.K), make([]float64, j.K), string(eigs.Components)
	labels := slices.Repeat([]int32{None}, len(large))
	order := slices.DeleteFunc(rows.Identity(j.run, len(large)), func(component int32) bool { return !large[component] })
	rule := "the nearest were grouped"
	if g.HasPoints() {
		for _, component := range order {
			labels[component] = sets.Find(component)
		}
		rows.Renumber(labels, nil, len(labels))
	} else {
		rule = "each, from the largest down, went to the smallest cluster so far"
		slices.SortStableFunc(order, func(a, b int32) int { return j.ComponentSizes[b] - j.ComponentSizes[a] })
		sizes := make([]float64, j.K)
		for _, component := range order {
			labels[component] = int32(floats.MinIdx(sizes))
			sizes[labels[component]] += float64(j.ComponentSizes[component])
		}
	}
	if count > j.K && j.K > 1 {
		j.step("grouped %d components", count)
		j.warn("the graph falls into %d large components, more than k = %d, so %s; raise k to keep them apart", count, j.K, rule)
	}
	return labels
}

// onLargeComponents solves the eigenproblem without the specks, and leaves them unlabelled unless they are clusters.
func (j *job) onLargeComponents(g *graph.Graph, large []bool, count int) []int32 {
	c := g.Compact()
	if count == c.Components {
		return j.partition(g, nil)
	}
	j.step("set aside %d small components", c.Components-count)
	kept, dropped := make([]int32, 0, g.Len()), []int32(nil)
	specks := make([]speck, c.Components)
	for i, component := range c.Component {
		if large[component] {
			kept = append(kept, int32(i))
		} else {
			dropped, specks[component].size = append(dropped, int32(i)), specks[component].size+c.SizeOf(i)
		}
	}
	var aside []*speck
	for component := range specks {
		if specks[component].label = None; !large[component] {
			aside = append(aside, &specks[component])
		}
	}
	j.solvedNodes = kept
	order := append(kept, dropped...)
	position := rows.Inverse(j.run, order, g.Len())
	j.priced, j.pricedOrder = csr.Graph{W: c.W.Select(j.run, order, position)}, order
	if c.Size != nil {
		j.priced.Size = rows.Pick(j.run, c.Size, order)
	}
	if j.ownsGraph { // Two copies would make the peak of the whole job.
		*c.W = csr.Matrix{}
	}
	part := j.partition(g.With(csr.NewGraph(j.run, j.priced.W.Leading(len(kept)), nil, kernel.Part(j.priced.Size, 0, len(kept)))), aside)
	labels := position
	for i, p := range position {
		if int(p) < len(kept) {
			labels[i] = part[p]
		} else {
			labels[i] = specks[c.Component[i]].label
		}
	}
	return labels
}

// spreadOverBridges gives each unlabelled component the label at the far end of its bridge.
func spreadOverBridges(labels []int32, c csr.Graph, bridges []knn.Bridge) {
	if len(bridges) == 0 {
		return
	}
	inherited, onward := slices.Repeat([]int32{None}, c.Components), make([][]int32, c.Components)
	var reached []int32
	reach := func(node, label int32) {
		if component := c.Component[node]; labels[node] == None && inherited[component] == None && label != None {
			inherited[component], reached = label, append(reached, component)
		}
	}
	for _, b := range bridges {
		for _, ends := range [][2]int32{{b.From, b.To}, {b.To, b.From}} {
			onward[c.Component[ends[0]]] = append(onward[c.Component[ends[0]]], ends[1])
			reach(ends[1], labels[ends[0]])
		}
	}
	for next := 0; next < len(reached); next++ {
		for _, node := range onward[reached[next]] {
			reach(node, inherited[reached[next]])
		}
	}
	for i, label := range labels {
		if label == None {
			labels[i] = inherited[c.Component[i]]
		}
	}
}
