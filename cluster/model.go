package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Schema describes the columns that a model was fitted on. The zero value means unnamed columns, taken as they are.
type Schema struct {
	// Columns, if set, names each column.
	Columns []string
	// Center and Scale, if set, say that the fitted points were (x−Center)/Scale. The model does the same to new rows.
	Center, Scale []float64
}

func (s Schema) check(columns int) error {
	if s.Columns != nil && len(s.Columns) != columns {
		return fmt.Errorf("the schema names %d columns, but the points have %d", len(s.Columns), columns)
	}
	if (s.Center != nil || s.Scale != nil) && (len(s.Center) != columns || len(s.Scale) != columns) {
		return fmt.Errorf("the schema has %d centres and %d scales, but the points have %d columns", len(s.Center), len(s.Scale), columns)
	}
	for c, scale := range s.Scale {
		if !(scale > 0) || scale*0+s.Center[c]*0 != 0 {
			return fmt.Errorf("column %d has centre %v and scale %v: they must be finite, and the scale positive", c, s.Center[c], scale)
		}
	}
	return nil
}

func (s Schema) clone() Schema {
	return Schema{slices.Clone(s.Columns), slices.Clone(s.Center), slices.Clone(s.Scale)}
}

// Model labels and embeds new points by their nearest fitted points. It is safe for concurrent use.
type Model struct {
	schema Schema
	metric knn.Metric
	k      int
	// points are the distinct fitted points. The rest have an entry or a row for each.
	points *knn.Points
	labels []int32
	// counts holds the rows that each point stands for, and reach the distance to its last voter.
	counts    []int32
	reach     []float64
	embedding kernel.Block[float32]

	index   *knn.Index
	workers int
	single  sync.Pool
}

// voters is how many fitted points decide on a new one.
const voters = 8

// Fit is [Spectral] that also returns a model. The model copies the points.
// A schema that has a scale turns [Options.Standardize] off.
func Fit(ctx context.Context, points mat.Matrix, schema Schema, options Options) (_ *Model, _ *Result, err error) {
	defer parallel.Catch(&err)
	if knn.IsSparse(points) {
		return nil, nil, errors.New("a model needs dense points, and these are sparse")
	}
	set, err := knn.FromMatrix(points)
	if err != nil {
		return nil, nil, err
	}
	_, columns := set.Dims()
	c, err := newCall(ctx, options)
	if err = cmp.Or(err, schema.check(columns)); err != nil {
		return nil, nil, err
	}
	if schema.Scale != nil {
		c.Standardize = StandardizeNever
	}
	in, err := c.fromPoints(set)
	if err != nil {
		return nil, nil, err
	}
	found := c.cluster(in)
	result := c.result(in, found)
	c.clock.Start("model")
	m := &Model{
		schema: schema.clone(), metric: result.Options.Graph.Metric, k: result.K, workers: options.Workers,
		labels: make([]int32, in.Len()), counts: make([]int32, in.Len()), embedding: c.embedding(found.clustering),
	}
	if in.scaling != nil {
		m.schema.Center, m.schema.Scale = slices.Clone(in.scaling.Means), slices.Clone(in.scaling.Scales)
		set = must(knn.FromMatrix(in.points))
	}
	for row, node := range in.node {
		m.labels[node] = int32(result.Labels[row])
		m.counts[node]++
	}
	firstRow := firstOf(in.node, in.Len())
	if narrow, wide := set.Raw(); narrow != nil {
		m.points = pickPoints(kernel.Wrap(narrow, columns), firstRow)
	} else {
		m.points = pickPoints(kernel.Wrap(wide, columns), firstRow)
	}
	m.buildIndex(ctx)
	m.measureReach(ctx, result.Options.Graph.Search == knn.Approximate)
	result.Seconds = c.clock.Stop()
	return m, result, nil
}

// measureReach approximates where the graph did, as an exact search would then take quadratic time.
func (m *Model) measureReach(ctx context.Context, approximate bool) {
	m.reach = make([]float64, len(m.labels))
	k, positions := min(voters, len(m.labels)-1), m.index.Positions()
	var neighbors *knn.Neighbors
	switch {
	case k == 0:
		return
	case approximate:
		neighbors, positions = must(knn.Nearest(ctx, m.points, k, knn.Options{Method: knn.Approximate, Metric: m.metric, Workers: m.workers})), nil
	default:
		neighbors = must(m.index.Neighbors(ctx, k))
	}
	for i := range m.reach {
		_, distances := neighbors.Row(rows.At(positions, i))
		m.reach[i] = distances[k-1]
	}
}

func pickPoints[T kernel.Float](x kernel.Block[T], order []int32) *knn.Points {
	return must(knn.NewPoints(rows.Gather(x, order).Data, x.Cols))
}

func (m *Model) buildIndex(ctx context.Context) {
	m.index = must(knn.NewIndex(ctx, m.points, knn.Options{Metric: m.metric, Workers: m.workers}))
}

// K returns the number of clusters, which is also that of the embedding's dimensions.
func (m *Model) K() int { return m.k }

// Dims returns the number of distinct fitted points, and of their columns.
func (m *Model) Dims() (points, columns int) { return m.points.Dims() }

// Schema returns a copy of the columns and their scaling.
func (m *Model) Schema() Schema { return m.schema.clone() }

// Metric returns how the model measures distance.
func (m *Model) Metric() knn.Metric { return m.metric }

// embedding returns each node's row of the eigenvectors, at length 1. A cluster without
// an eigenvector, such as a component, gets an axis of its own.
func (c call) embedding(found clustering) kernel.Block[float32] {
	embedding := kernel.NewBlock[float32](len(found.labels), found.k)
	solved := min(found.spectrum.vectors.Cols, found.solvedK)
	c.run.For(embedding.Rows, rows.Chunk(found.k), func(_, lo, hi int) {
		for node := lo; node < hi; node++ {
			row, label := embedding.Row(node), int(found.labels[node])
			if label >= solved || !rows.Unit(row[:solved], found.spectrum.vectors.Row(rows.At(found.solvedAs, node))[:solved]) {
				row[label] = 1
			}
		}
	})
	return embedding
}
