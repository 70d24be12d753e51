package cluster

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// KMeansOptions tune [KMeans]. The zero value is the default.
type KMeansOptions struct {
	// Weights, if set, holds a positive weight for each point.
	Weights []float64
	// Restarts is how many seedings compete. It defaults to 8, or 4 if those all agree, and to 2 above 32 clusters.
	Restarts int
	// MaxIterations limits Lloyd's steps in each run. It defaults to 300.
	// A run also ends once a step moves at most one point for each full 20,000, or at
	// most 100 times as many while it lowers the inertia by less than 1e-5 of it.
	MaxIterations int
	// Seed sets all random choices.
	Seed uint64
	// Workers defaults to GOMAXPROCS. It never changes the result.
	Workers int
}

// KMeansResult is a partition with no empty cluster.
type KMeansResult struct {
	// Labels are numbered from 0 in order of first appearance.
	Labels []int
	// Centers has a row for each cluster.
	Centers *mat.Dense
	// Inertia is the weighted sum of squared distances from the points to their centres.
	Inertia float64
	// Iterations counts Lloyd's steps on all the points.
	Iterations int
}

// KMeans splits the rows of points into k clusters of least inertia, by greedy
// k-means++ and Lloyd's steps. On large inputs the restarts compete on a weighted
// sample, and only the winner runs on all the points.
func KMeans(ctx context.Context, points mat.Matrix, k int, options KMeansOptions) (_ *KMeansResult, err error) {
	defer parallel.Catch(&err)
	p, err := knn.FromMatrix(points)
	if err != nil {
		return nil, err
	}
	n, columns := p.Dims()
	if err := options.check(n); err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	narrow, wide := p.Raw()
	if narrow != nil {
		return kMeansResult(run, kernel.Wrap(narrow, columns), k, options)
	}
	return kMeansResult(run, kernel.Wrap(wide, columns), k, options)
}

func (o KMeansOptions) check(n int) error {
	if o.Restarts < 0 || o.MaxIterations < 0 {
		return fmt.Errorf("restarts (%d) and the iteration limit (%d) must not be negative", o.Restarts, o.MaxIterations)
	}
	if o.Weights != nil && len(o.Weights) != n {
		return fmt.Errorf("there are %d weights for %d points", len(o.Weights), n)
	}
	if i := slices.IndexFunc(o.Weights, func(w float64) bool { return !(w >= 1e-15 && w <= 1e15) }); i >= 0 {
		return fmt.Errorf("row %d has weight %v: weights must be between 1e-15 and 1e15", i, o.Weights[i])
	}
	return nil
}

func checkK(k, distinct int) error {
	switch {
	case k < 1:
		return fmt.Errorf("k must be at least 1, not %d", k)
	case k > distinct:
		return fmt.Errorf("k is %d, but the number of distinct points is only %d", k, distinct)
	}
	return nil
}

// countDistinct counts different rows, up to limit.
func countDistinct[T kernel.Float](x kernel.Block[T], limit int) (count int) {
	seen := map[uint64][]int{}
	for i := 0; i < x.Rows && count < limit; i++ {
		hash := rows.Hash(x.Row(i))
		if !slices.ContainsFunc(seen[hash], func(j int) bool { return slices.Equal(x.Row(i), x.Row(j)) }) {
			seen[hash] = append(seen[hash], i)
			count++
		}
	}
	return count
}

func kMeansResult[T kernel.Float](run parallel.Runner, x kernel.Block[T], k int, options KMeansOptions) (*KMeansResult, error) {
	if err := cmp.Or(rows.Check(run, x), checkK(k, countDistinct(x, k))); err != nil {
		return nil, err
	}
	l := kMeans(run, x, k, options)
	scale := l.scale
	result := &KMeansResult{Centers: mat.NewDense(k, x.Cols, nil), Inertia: l.inertia() / scale / scale, Iterations: l.iterations}
	for old, renamed := range rows.Renumber(l.labels, nil, k) {
		for c, v := range l.centres.Row(old) {
			result.Centers.Set(int(renamed), c, v/scale)
		}
	}
	result.Labels = labelsOfRows(run, l.labels, nil)
	return result, nil
}

// labelsOfRows returns the label of each row's node.
func labelsOfRows(run parallel.Runner, labels, node []int32) []int {
	out := mem.Dirty[int](max(len(node), len(labels)))
	run.For(len(out), rows.Chunk(1), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			out[i] = int(labels[rows.At(node, i)])
		}
	})
	return out
}

// kMeans takes finite points, of which k differ.
func kMeans[T kernel.Float](run parallel.Runner, x kernel.Block[T], k int, options KMeansOptions) *lloyd[T] {
	points := weighted[T]{x, options.Weights, rows.Scale(run, x)}
	restarts := 8
	if k > 32 {
		restarts = 2
	}
	restarts, limit := cmp.Or(options.Restarts, restarts), cmp.Or(options.MaxIterations, 300)
	sample := points.summary(run, k, rand.New(rand.NewPCG(options.Seed, math.MaxUint64)))
	type candidate struct {
		centres kernel.Block[float64]
		inertia float64
	}
	compete := func(first, count int) []candidate {
		return parallel.Map(run, count, 1, func(_, restart, _ int) candidate {
			l := newLloyd(run.Serial(), sample, seedCentres(run.Serial(), sample, k, rand.New(rand.NewPCG(options.Seed, uint64(first+restart)))))
			l.converge(limit)
			return candidate{l.centres, l.inertia()}
		})
	}
	// The margin keeps rounding from choosing between equals.
	beats := func(a, b candidate) bool { return a.inertia < b.inertia*(1-1e-9) }
	const quorum = 4
	candidates := compete(0, min(restarts, quorum))
	best := candidates[0]
	if options.Restarts > 0 || slices.ContainsFunc(candidates, func(c candidate) bool { return beats(c, best) || beats(best, c) }) {
		candidates = append(candidates, compete(len(candidates), restarts-len(candidates))...)
	}
	for _, c := range candidates {
		if beats(c, best) {
			best = c
		}
	}
	l := newLloyd(run, points, best.centres)
	l.converge(limit)
	return l
}
