package cluster

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/principal"
	"github.com/fiedler/fiedler/knn"
)

// subject is a graph to cluster, in its own order of nodes. The functions do their work once, when first asked.
type subject struct {
	*graph.Graph
	// groups returns those that strong edges hold together.
	groups func() groups
	// sketch returns each node's place on the principal axes of the points. It is nil without points.
	sketch func() kernel.Block[float32]
	// bridges returns the shortest links that would connect the components, in order. It is nil without points.
	bridges func() []knn.Bridge
}

func (c call) newSubject(g *graph.Graph) subject {
	return subject{Graph: g, groups: sync.OnceValue(func() groups { return c.strongGroups(g.Compact()) })}
}

// rows returns how many the nodes stand for.
func (s subject) rows() float64 {
	if s.Compact().Size == nil {
		return float64(s.Len())
	}
	return floats.Sum(s.Compact().Size)
}

// input is the subject that the caller gave.
type input struct {
	subject
	notes
	// node is that of each of the caller's rows. Nil means that the orders agree.
	node []int32
	// points are those behind the graph, after any scaling.
	points  mat.Matrix
	scaling *Scaling
}

func (c call) fromGraph(g *graph.Graph, node []int32) input {
	compact := g.Compact()
	compact.Node = nil
	if !g.Geometric() {
		compact.Shape = compact.W.IsMesh()
	}
	in := input{subject: c.newSubject(g.WithoutPoints().With(compact)), notes: notes{warnings: g.Warnings()}, node: node}
	switch {
	case !g.HasPoints():
	case compact.Components == 1: // Nothing holds on to the tree then.
		in.bridges = func() []knn.Bridge { return nil }
	default:
		in.bridges = sync.OnceValue(func() []knn.Bridge {
			c.clock.Start("join")
			bridges := must(g.Bridges(c.run.Context()))
			slices.SortStableFunc(bridges, func(a, b knn.Bridge) int { return cmp.Compare(a.Distance, b.Distance) })
			return bridges
		})
	}
	return in
}

func (c call) fromPoints(points mat.Matrix) (input, error) {
	if err := c.checkRoom(points); err != nil {
		return input{}, err
	}
	c.clock.Start("graph")
	points, scaling, err := c.standardized(points)
	if err != nil {
		return input{}, err
	}
	g, node, err := pointGraph(c.run.Context(), points, c.GraphOptions(), c.Plain)
	if err != nil {
		return input{}, err
	}
	if err := checkK(max(c.K, 1), g.Len()); err != nil {
		return input{}, err
	}
	in := c.fromGraph(g, node)
	if scaling != nil {
		in.notes = in.and(step("standardised the columns"))
	}
	in.notes = in.and(collapsed(g, node))
	if c.Plain {
		in.node = g.Compact().Node
	}
	in.points, in.scaling = points, scaling
	ofRow, count, metric := in.node, g.Len(), g.Options().Metric
	in.sketch = sync.OnceValue(func() kernel.Block[float32] { return c.sketch(points, firstOf(ofRow, count), metric) })
	return in, nil
}

// pointGraph returns the graph of some points, and unless it is plain, the node of each row.
func pointGraph(ctx context.Context, points mat.Matrix, options graph.Options, plain bool) (*graph.Graph, []int32, error) {
	if plain {
		g, err := graph.FromPoints(ctx, points, options)
		return g, nil, err
	}
	return graph.Distinct(ctx, points, options)
}

func collapsed(g *graph.Graph, node []int32) notes {
	if len(node) <= g.Len() {
		return notes{}
	}
	return step("collapsed %d duplicate rows", len(node)-g.Len())
}

// firstOf returns the first row of each of count nodes.
func firstOf(node []int32, count int) []int32 {
	first := make([]int32, count)
	for row := len(node) - 1; row >= 0; row-- {
		first[node[row]] = int32(row)
	}
	return first
}

// sketch returns the chosen points on few enough axes that a pass over them costs no more than one over their graph.
func (c call) sketch(points mat.Matrix, chosen []int32, metric knn.Metric) kernel.Block[float32] {
	const axes = 48
	if knn.IsSparse(points) {
		return principal.SparseSketch(c.run, must(csr.From(c.run, points)), chosen, axes)
	}
	_, columns := points.Dims()
	narrow, wide := must(knn.FromMatrix(points)).Raw()
	if narrow != nil {
		return principal.Sketch(c.run, kernel.Wrap(narrow, columns), chosen, axes, metric == knn.Cosine)
	}
	return principal.Sketch(c.run, kernel.Wrap(wide, columns), chosen, axes, metric == knn.Cosine)
}
