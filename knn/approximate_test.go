package knn_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/knn"
)

// embedded returns groups of points near a subspace of the given rank, or all over at full rank.
func embedded(n, dims, rank int, unit, origin float64) *mat.Dense {
	random := rand.New(rand.NewPCG(uint64(n), uint64(dims)))
	normal := func(_, _ int, _ float64) float64 { return random.NormFloat64() }
	latent, axes, points := mat.NewDense(n, rank, nil), mat.NewDense(rank, dims, nil), mat.NewDense(n, dims, nil)
	latent.Apply(func(i, j int, _ float64) float64 { return random.NormFloat64() + 4*float64(i%7>>j&1) }, latent)
	axes.Apply(normal, axes)
	points.Mul(latent, axes)
	points.Apply(func(_, _ int, v float64) float64 { return unit * (v + 0.01*random.NormFloat64() + origin) }, points)
	return points
}

func nearestBy(t *testing.T, points mat.Matrix, k int, options knn.Options) *knn.Neighbors {
	t.Helper()
	found, err := knn.Nearest(t.Context(), points, k, options)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func trueRecall(got, want *knn.Neighbors) float64 {
	right := 0
	for entry, distance := range got.Distance {
		if distance <= want.Distance[entry/got.K*got.K+got.K-1]*(1+1e-5) {
			right++
		}
	}
	return float64(right) / float64(len(got.Distance))
}

func TestApproximateSearchReachesItsRecall(t *testing.T) {
	wide := embedded(2500, 256, 8, 1, 0)
	values := make([]float32, 2500*256)
	for i, v := range wide.RawMatrix().Data {
		values[i] = float32(v)
	}
	narrow, _ := knn.NewPoints(values, 256)
	for name, c := range map[string]struct {
		points mat.Matrix
		metric knn.Metric
	}{
		"float32": {narrow, knn.Euclidean}, "cosine": {wide, knn.Cosine}, "full rank": {embedded(3500, 40, 40, 1, 0), knn.Euclidean},
		"tiny units": {embedded(6000, 6, 6, 1e-300, 0), knn.Euclidean}, "huge units, far origin": {embedded(6000, 6, 6, 1e290, 1e9), knn.Euclidean},
	} {
		got := nearestBy(t, c.points, 10, knn.Options{Method: knn.Approximate, Metric: c.metric, Workers: 1})
		if recall := trueRecall(got, nearestBy(t, c.points, 10, knn.Options{Metric: c.metric})); recall < 0.94 || got.Recall < 0.95 || math.Abs(recall-got.Recall) > 0.03 {
			t.Errorf("%s: the recall is %.3f, and %.3f is reported", name, recall, got.Recall)
		}
		if !reflect.DeepEqual(got, nearestBy(t, c.points, 10, knn.Options{Method: knn.Approximate, Metric: c.metric, Workers: 7})) {
			t.Errorf("%s: the result depends on the workers", name)
		}
	}
}

func TestArrangeApproximatesWhereThatPays(t *testing.T) {
	for name, c := range map[string]struct {
		points mat.Matrix
		want   knn.Method
	}{
		"on principal axes": {embedded(7500, 400, 6, 1, 0), knn.Approximate},
		"few true columns":  {embedded(7000, 30, 2, 1, 0), knn.Tree},
		"known by a sample": {embedded(100000, 9, 9, 1, 0), knn.Approximate},
		"many true columns": {embedded(7000, 30, 30, 1, 0), knn.Approximate},
	} {
		if n, columns := c.points.Dims(); testing.Short() && n*columns > 500_000 {
			continue
		}
		layout, got, err := knn.Arrange(t.Context(), c.points, 10, knn.Options{})
		if err != nil || got.Method != c.want {
			t.Fatalf("%s: got %v by %s, want %s", name, err, got.Method, c.want)
		}
		all, right := c.points.(*mat.Dense), 0
		const sample = 40
		for i := range sample {
			truth := make([]float64, len(layout.Positions))
			for j := range truth {
				truth[j] = floats.Distance(all.RawRowView(i), all.RawRowView(j), 2)
			}
			slices.Sort(truth)
			_, distances := got.Row(int(layout.Positions[i]))
			right += len(slices.DeleteFunc(distances, func(d float64) bool { return d > truth[10]*(1+1e-9) }))
		}
		if right < sample*10*93/100 {
			t.Errorf("%s: it found %d of %d", name, right, sample*10)
		}
	}
}

func TestManySparseRowsAreSkimmed(t *testing.T) {
	const n, words, topics = 10000, 5000, 200
	random, entries := rand.New(rand.NewPCG(1, 2)), sparse.NewDOK(n, words)
	for i := range n {
		for range 12 {
			entries.Set(i, 40+(i%topics*23+random.IntN(30))%(words-41), random.NormFloat64()+2)
			entries.Set(i, random.IntN(40), 0.3)
		}
	}
	for column := range words { // This row shares no column with any other.
		entries.Set(7, column, float64(column/(words-1)))
	}
	x := entries.ToCSR()
	got, want := nearestBy(t, x, 10, knn.Options{Method: knn.Approximate, Metric: knn.Cosine, Workers: 3}), nearestBy(t, x, 10, knn.Options{Metric: knn.Cosine})
	if recall := trueRecall(got, want); got.Method != knn.Approximate || want.Method != knn.Scan || recall < 0.95 || math.Abs(recall-got.Recall) > 0.03 {
		t.Errorf("%s has the recall %.3f against %s, and reports %.3f", got.Method, recall, want.Method, got.Recall)
	}
	if !reflect.DeepEqual(got, nearestBy(t, x, 10, knn.Options{Method: knn.Approximate, Metric: knn.Cosine, Workers: 2})) {
		t.Error("the result depends on the workers")
	}
}

func TestApproximateSearchOfFewOrRepeatedPoints(t *testing.T) {
	for _, n := range []int{2, 3, 17, 130, 900} {
		points := embedded(n, 37, 3, 1, 0)
		for i := 5; i < n; i++ {
			if i%3 > 0 {
				points.SetRow(i, points.RawRowView(i%4))
			}
		}
		points.Set(0, 0, 1e12)
		k := min(n-1, 6)
		got := nearestBy(t, points, k, knn.Options{Method: knn.Approximate})
		if recall := trueRecall(got, nearestBy(t, points, k, knn.Options{})); recall < 0.95 {
			t.Errorf("%d points: the recall is %v", n, recall)
		}
		for i := range n {
			if near, _ := got.Row(i); slices.Contains(near, int32(i)) || len(slices.Compact(slices.Sorted(slices.Values(near)))) < k {
				t.Fatalf("%d points: row %d lists %v", n, i, near)
			}
		}
	}
}

func TestApproximateSearchNamesBadRows(t *testing.T) {
	points := embedded(50, 40, 3, 1, 0)
	points.SetRow(7, make([]float64, 40))
	if _, err := knn.Nearest(t.Context(), points, 3, knn.Options{Method: knn.Approximate, Metric: knn.Cosine}); err == nil || !strings.Contains(err.Error(), "row 7 is a zero") {
		t.Errorf("got %v", err)
	}
	points.Set(9, 33, math.NaN())
	if _, err := knn.Nearest(t.Context(), points, 3, knn.Options{Method: knn.Approximate}); err == nil || !strings.Contains(err.Error(), "row 9, column 33") {
		t.Errorf("got %v", err)
	}
}

func TestSparseRowsMatchDenseOnes(t *testing.T) {
	const n, columns = 400, 300
	random, entries := rand.New(rand.NewPCG(1, 2)), sparse.NewDOK(n, columns)
	for i := range n {
		for range 1 + i%20 { // A few columns are in most rows, as common words are.
			entries.Set(i, int(math.Pow(columns, random.Float64()))-1, 1e150*random.NormFloat64())
		}
	}
	for _, metric := range []knn.Metric{knn.Cosine, knn.Euclidean, knn.Manhattan} {
		got, want := nearestBy(t, entries.ToCSR(), 5, knn.Options{Metric: metric}), nearestBy(t, mat.DenseCopyOf(entries), 5, knn.Options{Metric: metric})
		for entry, distance := range got.Distance {
			if math.Abs(distance-want.Distance[entry]) > 1e-6*want.Distance[entry/5*5+4] {
				t.Fatalf("%s: entry %d is at %v, want %v", metric, entry, distance, want.Distance[entry])
			}
		}
	}
}

func TestSampledBridgesJoinTheNearestGroups(t *testing.T) {
	points := embedded(900, 40, 2, 1, 0)
	points.Apply(func(i, _ int, v float64) float64 { return v + []float64{0, 1000, 300}[i%3] }, points)
	layout, _, err := knn.Arrange(t.Context(), points, 5, knn.Options{})
	if err != nil || layout.Index != nil {
		t.Fatalf("wide rows got an index, or the error %v", err)
	}
	group := make([]int32, 900)
	for row, position := range layout.Positions {
		group[position] = int32(row % 3)
	}
	bridges, err := layout.Bridges(t.Context(), group)
	if err != nil || len(bridges) != 2 || slices.ContainsFunc(bridges, func(b knn.Bridge) bool { return (group[b.From] == 2) == (group[b.To] == 2) }) {
		t.Errorf("got %v, %v; want two bridges to the middle group", bridges, err)
	}
}
