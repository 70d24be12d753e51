package knn_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/knn"
)

// farGroups returns groups of spread 1 whose centres are about a separation apart in each column.
func farGroups[T float32 | float64](n, dims, groups int, separation float64) *knn.Points {
	random := rand.New(rand.NewPCG(uint64(n), uint64(dims)))
	centres := make([]float64, groups*dims)
	for i := range centres {
		centres[i] = separation * random.NormFloat64()
	}
	values := make([]T, n*dims)
	for i := range values {
		values[i] = T(centres[i%len(centres)] + random.NormFloat64())
	}
	points, _ := knn.NewPoints(values, dims)
	return points
}

// bruteRecall measures the listed neighbours of every 13th row against all rows, in float64.
func bruteRecall(points mat.Matrix, got *knn.Neighbors, metric knn.Metric) float64 {
	x := mat.DenseCopyOf(points)
	n, _ := x.Dims()
	for i := 0; metric == knn.Cosine && i < n; i++ {
		floats.Scale(1/floats.Norm(x.RawRowView(i), 2), x.RawRowView(i))
	}
	norm := 2.0
	if metric == knn.Manhattan {
		norm = 1
	}
	right, all := 0, 0
	distances := make([]float64, n)
	for i := 0; i < n; i += 13 {
		for j := range distances {
			distances[j] = floats.Distance(x.RawRowView(i), x.RawRowView(j), norm)
		}
		radius := slices.Sorted(slices.Values(distances))[got.K]
		near, _ := got.Row(i)
		for _, j := range near {
			all++
			if distances[j] <= radius*(1+1e-4) {
				right++
			}
		}
	}
	return float64(right) / float64(all)
}

func TestRecallIsTrueOnGroupsFarApart(t *testing.T) {
	const n, dims, groups = 3200, 40, 4
	for _, separation := range []float64{1e4, 1e6, 1e7, 1e8, 1e10, 1e12} {
		for _, metric := range []knn.Metric{knn.Euclidean, knn.Cosine} {
			inputs := map[string]*knn.Points{"float64": farGroups[float64](n, dims, groups, separation)}
			if separation <= 1e7 { // Further apart, each group is one point in float32.
				inputs["float32"] = farGroups[float32](n, dims, groups, separation)
			}
			for precision, points := range inputs {
				t.Run(fmt.Sprint(separation, " ", metric, " ", precision), func(t *testing.T) {
					got := nearestBy(t, points, 10, knn.Options{Method: knn.Approximate, Metric: metric})
					recall := bruteRecall(points, got, metric)
					if recall < 0.94 || got.Recall < 0.95 || math.Abs(recall-got.Recall) > 0.03 {
						t.Errorf("%s has the recall %.3f, and reports %.3f", got.Method, recall, got.Recall)
					}
				})
			}
		}
	}
}

func TestSparseScanIsExactBesideALargeColumn(t *testing.T) {
	const n, columns = 400, 60
	for _, large := range []float64{1e2, 1e4, 1e8} {
		random, entries := rand.New(rand.NewPCG(1, 2)), sparse.NewDOK(n, columns)
		for i := range n {
			entries.Set(i, i%2, large)
			for range 8 {
				entries.Set(i, 2+random.IntN(columns-2), random.NormFloat64())
			}
		}
		for _, metric := range []knn.Metric{knn.Euclidean, knn.Cosine, knn.Manhattan} {
			got := nearestBy(t, entries.ToCSR(), 5, knn.Options{Metric: metric})
			if recall := bruteRecall(entries, got, metric); recall != 1 {
				t.Errorf("%s beside %g: the recall is %.3f, and %.3f is reported", metric, large, recall, got.Recall)
			}
		}
	}
}
