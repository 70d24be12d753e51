package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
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
	j, err := newJob(ctx, options)
	if err = cmp.Or(err, schema.check(columns)); err != nil {
		return nil, nil, err
	}
	j.forModel = true
	result, err := j.clusterPoints(set)
	if err != nil {
		return nil, nil, err
	}
	j.clock.Start("model")
	m := &Model{
		schema: schema.clone(), metric: j.Options.Graph.Metric, k: j.K, workers: options.Workers,
		labels: j.labels, counts: make([]int32, len(j.labels)), embedding: j.embedding,
	}
	firstRow := make([]int32, len(j.labels))
	for row := len(j.node) - 1; row >= 0; row-- {
		firstRow[j.node[row]] = int32(row)
		m.counts[j.node[row]]++
	}
	if narrow, wide := set.Raw(); narrow != nil {
		m.points = pickPoints(kernel.Wrap(narrow, columns), firstRow)
	} else {
		m.points = pickPoints(kernel.Wrap(wide, columns), firstRow)
	}
	m.buildIndex(ctx)
	m.measureReach(ctx, j.Options.Graph.Search == knn.Approximate)
	result.Seconds = j.clock.Stop()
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
	picked := kernel.NewBlock[T](len(order), x.Cols)
	kernel.Gather(picked, x, order)
	return must(knn.NewPoints(picked.Data, x.Cols))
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

// keepVectors saves the first k eigenvectors, with rows of length 1, as the embedding of a model.
func (j *job) keepVectors(vectors kernel.Block[float32], k int) {
	if !j.forModel {
		return
	}
	j.spectral, j.embedding = min(k, vectors.Cols), kernel.NewBlock[float32](vectors.Rows, j.K)
	j.run.For(vectors.Rows, rows.Chunk(k), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			rows.Unit(j.embedding.Row(i)[:j.spectral], vectors.Row(i)[:j.spectral])
		}
	})
}

// completeEmbedding gives a row to every node. A cluster without an eigenvector, such as a component, gets
// an axis of its own, and a node that was set aside gets the mean row of its cluster.
func (j *job) completeEmbedding(labels []int32) {
	solved, means := j.embedding, kernel.NewBlock[float32](j.K, j.K)
	if solved.Rows < len(labels) {
		j.embedding = kernel.NewBlock[float32](len(labels), j.K)
	}
	for place := range solved.Rows {
		node := rows.At(j.solvedNodes, place)
		copy(j.embedding.Row(node), solved.Row(place))
		kernel.Scatter(means, solved.Slice(place, place+1), labels[node:node+1])
	}
	for label := range j.K {
		if mean := means.Row(label); label >= j.spectral || !rows.Unit(mean, mean) {
			clear(mean)
			mean[label] = 1
		}
	}
	for node, label := range labels {
		row := j.embedding.Row(node)
		if int(label) >= j.spectral || !slices.ContainsFunc(row, func(v float32) bool { return math.Abs(float64(v)) > 0 }) {
			copy(row, means.Row(int(label)))
		}
	}
}
