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
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Assign turns eigenvectors, the columns of vectors, into k clusters of its rows. None is empty,
// and they are numbered from 0 in order of first appearance. It needs at least k columns:
// [ByQR] and [ByDiscretizing] read the first k, and the other assigners all.
// Of the options, Assign, Seed and Workers apply.
func Assign(ctx context.Context, vectors mat.Matrix, k int, options Options) (_ []int, err error) {
	defer parallel.Catch(&err)
	if options, err = options.resolved(); err != nil {
		return nil, err
	}
	p, err := knn.FromMatrix(vectors)
	if err != nil {
		return nil, err
	}
	n, columns := p.Dims()
	if k < 1 || k > min(n, columns) {
		return nil, fmt.Errorf("k is %d, but must be from 1 to %d for %d vectors of %d rows", k, min(n, columns), columns, n)
	}
	run, x := parallel.New(ctx, options.Workers), kernel.DirtyBlock[float32](n, columns)
	if narrow, wide := p.Raw(); narrow != nil {
		err = copyScaled(run, x, kernel.Wrap(narrow, columns))
	} else {
		err = copyScaled(run, x, kernel.Wrap(wide, columns))
	}
	if err != nil {
		return nil, err
	}
	labels := assign(run, options.Assign, x, nil, k, options.Seed)
	rows.Renumber(labels, nil, k)
	return labelsOfRows(run, labels, nil), nil
}

// copyScaled checks src, and divides it by its largest value so that float32 can hold it.
func copyScaled[T kernel.Float](run parallel.Runner, dst kernel.Block[float32], src kernel.Block[T]) error {
	_, largest := rows.Magnitudes(run, src.Data)
	largest = cmp.Or(largest, 1)
	return run.FirstError(src.Rows, rows.Chunk(src.Cols), func(_, lo, hi int) error {
		out := dst.Slice(lo, hi).Data
		for i, v := range src.Data[lo*src.Cols : hi*src.Cols] {
			out[i] = float32(float64(v) / largest)
		}
		return rows.CheckPart(src, lo, hi)
	})
}

// assign splits the rows of x, which it overwrites, into k clusters with none empty.
// It takes finite values in at least k rows and k columns. Nil weights are ones.
func assign(run parallel.Runner, method Assigner, x kernel.Block[float32], weights []float64, k int, seed uint64) []int32 {
	space, points := linear.NewSpace[float32](run), weighted[float32]{x, weights, 1}
	random := rand.New(rand.NewPCG(seed, math.MaxUint64))
	var labels []int32
	switch method {
	case ByQR:
		points.Block = x.Columns(0, k)
		labels = byQR(space, points)
	case ByDiscretizing:
		points.Block = x.Columns(0, k)
		labels = byDiscretizing(space, points, random)
	case ByMixture:
		scaleToUnit(run, x)
		labels = byMixture(run, points, k, random)
	default:
		scaleToUnit(run, x)
		return kMeans(run, x, k, KMeansOptions{Weights: weights, Seed: seed}).labels
	}
	return withNoneEmpty(run, points, labels, k)
}

func scaleToUnit(run parallel.Runner, x kernel.Block[float32]) {
	run.For(x.Rows, rows.Chunk(x.Cols), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			rows.Unit(x.Row(i), x.Row(i))
		}
	})
}

// withNoneEmpty fills empty clusters as k-means does, with the rows that fit their own worst.
func withNoneEmpty(run parallel.Runner, x weighted[float32], labels []int32, k int) []int32 {
	used := make([]bool, k)
	for _, label := range labels {
		used[label] = true
	}
	if !slices.Contains(used, false) {
		return labels
	}
	scaleToUnit(run, x.Block)
	l := newLloyd(run, x, kernel.NewBlock[float64](k, x.Cols))
	var t tally
	for i, label := range labels {
		l.move(&t, i, label)
	}
	l.apply(t)
	l.recentre()
	l.fillEmpty()
	return l.labels
}

// highest returns the place of the first largest score.
func highest[T cmp.Ordered](scores []T) int32 {
	place, best := 0, scores[0]
	for c, score := range scores {
		if score > best {
			place, best = c, score
		}
	}
	return int32(place)
}
