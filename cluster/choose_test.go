package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// lattice returns k Gaussian blobs of width 1, in rows on a square grid.
func lattice(random *rand.Rand, k, size int, spacing float64) labelled {
	side := int(math.Ceil(math.Sqrt(float64(k))))
	data := blobs(random, 2, 0, slices.Repeat([]int{size}, k)...)
	for i, blob := range data.truth {
		floats.AddScaled(data.points.RawRowView(i), spacing, []float64{float64(blob % side), float64(blob / side)})
	}
	return data
}

// directions returns unit rows near one axis for each group. Two of a group have a cosine of about alike.
func directions(random *rand.Rand, columns int, alike float64, sizes ...int) labelled {
	data := blobs(random, columns, 0, sizes...)
	for i, group := range data.truth {
		row := data.points.RawRowView(i)
		floats.Scale(math.Sqrt(1-alike)/floats.Norm(row, 2), row)
		row[group] += math.Sqrt(alike)
		floats.Scale(1/floats.Norm(row, 2), row)
	}
	return data
}

var byCosine = cluster.Options{Graph: graph.Options{Metric: knn.Cosine}}

// checkWithAndWithoutK runs on three seeds of the data.
func checkWithAndWithoutK(t *testing.T, o cluster.Options, least float64, draw func(*rand.Rand) labelled) {
	t.Helper()
	for seed := range 3 {
		data := draw(seeded(seed))
		for _, k := range []int{slices.Max(data.truth) + 1, 0} {
			o.K = k
			got := spectral(t, data.points, o)
			if ari := must(cluster.ARI(got.Labels, data.truth)); ari < least {
				t.Errorf("seed %d, k = %d: ARI %.3f with sizes %v after %q", seed, k, ari, got.Sizes, got.Steps)
			}
		}
	}
}

func TestAHeapOfIdenticalRowsIsACluster(t *testing.T) {
	for _, heap := range []int{12, 400, 5000} {
		checkWithAndWithoutK(t, cluster.Options{}, 1, func(random *rand.Rand) labelled {
			data := blobs(random, 2, 80, heap, 700)
			data.points.Slice(0, heap, 0, 2).(*mat.Dense).Zero()
			return data
		})
	}
}

func TestAFewHeapsAndNothingElseAreClusters(t *testing.T) {
	checkWithAndWithoutK(t, cluster.Options{}, 1, func(random *rand.Rand) labelled {
		data := blobs(random, 4, 0, 100, 40, 70)
		data.points.Apply(func(i, j int, _ float64) float64 { return float64(data.truth[i] * j % 3) }, data.points)
		return data
	})
}

func TestAFarGroupIsAClusterHoweverSmallItsShare(t *testing.T) {
	for _, sizes := range [][]int{{250, 9}, {6000, 6000, 50}, {20000, 12}} {
		checkWithAndWithoutK(t, cluster.Options{}, 1, func(random *rand.Rand) labelled { return blobs(random, 2, 60, sizes...) })
	}
	checkWithAndWithoutK(t, byCosine, 1, func(random *rand.Rand) labelled { return directions(random, 20, 0.8, 1500, 14) })
}

func TestAFarBlobBeatsCuttingAStrip(t *testing.T) {
	for seed := range 6 {
		random := seeded(seed)
		data := blobs(random, 2, 500, 1800, 80)
		for i := range 1800 {
			data.points.Set(i, 0, 100*random.Float64())
		}
		checkARI(t, spectral(t, data.points, cluster.Options{K: 2}).Labels, data.truth, 1)
	}
}

func TestScatteredOutliersAreNoCluster(t *testing.T) {
	for seed := range 4 {
		random := seeded(seed)
		data := lattice(random, 3, 800, 7)
		x := withRows(data.points, filled(25, 2, func() float64 { return 300 * (random.Float64() - 0.5) }))
		got := spectral(t, x, cluster.Options{})
		if checkARI(t, got.Labels[:len(data.truth)], data.truth, 0.98); got.K != 3 {
			t.Errorf("seed %d: sizes %v", seed, got.Sizes)
		}
	}
}

func TestKHasNoHiddenCap(t *testing.T) {
	for _, c := range []struct{ k, size int }{{25, 500}, {90, 32}, {400, 40}} {
		data := lattice(seeded(c.k), c.k, c.size, 7.5)
		checkARI(t, spectral(t, data.points, cluster.Options{}).Labels, data.truth, 0.95)
		if got := spectral(t, data.points, cluster.Options{MaxK: 20}); got.K > 20 || got.K < 2 {
			t.Errorf("k is %d, but at most 20 was allowed", got.K)
		}
	}
	w, truth := blockModel(1, 20000, 200, 16, 0.25, 1)
	checkARI(t, w.cluster(t, cluster.Options{}).Labels, truth, 0.99)
}

func TestTinyGroupsOfWideRows(t *testing.T) {
	checkWithAndWithoutK(t, byCosine, 1, func(random *rand.Rand) labelled { return directions(random, 24, 0.8, 5, 5, 5, 5, 5) })
}

func TestEachCliqueOfARingIsACluster(t *testing.T) {
	const count, size = 12, 5
	w, truth := cliques(slices.Repeat([]int{size}, count)...), []int(nil)
	for node := range count * size {
		truth = append(truth, node/size)
	}
	for clique := range count {
		w.link(clique*size, (clique*size+size+1)%w.nodes)
	}
	checkARI(t, w.cluster(t, cluster.Options{}).Labels, truth, 1)
}

func TestASimilarityOfAllPairs(t *testing.T) {
	for seed := range 3 {
		data := directions(seeded(seed), 150, 0.7, 70, 25, 12)
		var w mat.Dense
		w.Mul(data.points, data.points.T())
		w.Apply(func(_, _ int, cosine float64) float64 { return 1 + cosine }, &w)
		checkARI(t, onAffinity(t, &w, cluster.Options{}).Labels, data.truth, 1)
	}
}

func TestRowsOfZerosAndOnes(t *testing.T) {
	random := seeded(1)
	data := blobs(random, 240, 0, 80, 80, 80)
	for i, group := range data.truth {
		activity := 0.3 + 1.5*random.Float64()
		for j := range 240 {
			chance := 0.02
			if j%3 == group {
				chance = 0.4
			}
			data.points.Set(i, j, math.Floor(random.Float64()+activity*chance))
		}
	}
	checkARI(t, spectral(t, data.points, cluster.Options{K: 3}).Labels, data.truth, 0.93)
}

func TestChanceGapsInOneColumnAreNoBorders(t *testing.T) {
	checkWithAndWithoutK(t, cluster.Options{}, 0.999, func(random *rand.Rand) labelled { return blobs(random, 1, 9, 9000, 9000, 9000) })
}

func TestRegionsOfAPixelGraph(t *testing.T) {
	const side = 80
	random, truth, shade := seeded(1), make([]int, side*side), make([]float64, side*side)
	for i := range truth {
		x, y := float64(i%side), float64(i/side)
		switch {
		case math.Hypot(x-25, y-50) < 9:
			truth[i] = 2
		case y < 15:
			truth[i] = 1
		}
		shade[i] = float64(truth[i]) + 0.12*random.NormFloat64()
	}
	w := sparse.NewDOK(len(truth), len(truth))
	for i := range truth {
		for _, j := range []int{i - side, i - min(i%side, 1)} {
			if j >= 0 && j != i {
				weight := math.Exp(-10 * (shade[i] - shade[j]) * (shade[i] - shade[j]))
				w.Set(i, j, weight)
				w.Set(j, i, weight)
			}
		}
	}
	for _, k := range []int{3, 0} {
		checkARI(t, onAffinity(t, w.ToCSR(), cluster.Options{K: k}).Labels, truth, 0.99)
	}
}

func TestALongClusterHidesNoGapBetweenOthers(t *testing.T) {
	random := seeded(1)
	data := blobs(random, 2, 6.5, 150, 150, 150, 1200)
	for i := 450; i < len(data.truth); i++ {
		sin, cos := math.Sincos(float64(i) * 2 * math.Pi / 1200)
		data.points.SetRow(i, []float64{6 + 60*cos, 60 * sin})
	}
	checkARI(t, spectral(t, data.points, cluster.Options{}).Labels, data.truth, 0.99)
}

func TestNoiseIsOneCluster(t *testing.T) {
	random, split := seeded(1), []string(nil)
	for _, n := range []int{60, 300, 2000} {
		for _, columns := range []int{1, 2, 3, 6, 15, 150} {
			for name, draw := range []func() float64{random.NormFloat64, random.Float64} {
				x := filled(n, columns, draw)
				if columns == 6 { // Correlated columns have no clusters either.
					x.Apply(func(i, j int, v float64) float64 { return v + 0.7*x.At(i, max(j-1, 0)) }, x)
				}
				if spectral(t, x, cluster.Options{}).K > 1 {
					split = append(split, fmt.Sprint(n, columns, name))
				}
			}
		}
		for _, degree := range []int{8, 24} {
			if w, _ := blockModel(n, n, 1, degree, 0, 1); w.cluster(t, cluster.Options{}).K > 1 {
				split = append(split, fmt.Sprint("graph ", n, degree))
			}
		}
	}
	if len(split) > 1 {
		t.Errorf("noise was split: %q", split)
	}
}

func TestTheWeightsFollowTheIntrinsicDimension(t *testing.T) {
	moons, random := generated(datasets.Moons(800, 1)), seeded(1)
	var turned mat.Dense
	turned.Mul(moons.points, filled(2, 40, random.NormFloat64))
	flat, wide := spectral(t, &turned, cluster.Options{Standardize: cluster.StandardizeNever}), spectral(t, filled(800, 12, random.NormFloat64), cluster.Options{})
	checkARI(t, flat.Labels, moons.truth, 1)
	if flat.Options.Graph.Weights != graph.Density || math.Abs(flat.Dimension-2) > 0.3 {
		t.Errorf("a plane has dimension %v and %s weights", flat.Dimension, flat.Options.Graph.Weights)
	}
	if wide.Options.Graph.Weights != graph.Fuzzy || wide.Dimension < 8 || wide.Dimension > 12 {
		t.Errorf("12 dimensions were measured as %v, with %s weights", wide.Dimension, wide.Options.Graph.Weights)
	}
}
