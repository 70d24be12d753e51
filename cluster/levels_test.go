package cluster_test

import (
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/graph"
)

// families returns 16 groups of wide rows in 2 families.
func families(seed, size int) (x *mat.Dense, family, group []int) {
	random := seeded(seed)
	data, centres := blobs(random, 30, 0, slices.Repeat([]int{size}, 16)...), filled(16, 30, random.NormFloat64)
	for i, own := range data.truth {
		family = append(family, own%2)
		for j := range 30 {
			data.points.Set(i, j, data.points.At(i, j)+1.5*centres.At(own, j)+float64(own%2*5))
		}
	}
	return data.points, family, data.truth
}

// checkNested also checks that the answer is a level.
func checkNested(t *testing.T, got *cluster.Result) {
	t.Helper()
	above, hasAnswer := make([]int, len(got.Labels)), false
	for place, level := range got.Levels {
		labels, parent := level.Labels(), map[int]int{}
		for row, label := range labels {
			if known, seen := parent[label]; seen && known != above[row] {
				t.Fatalf("cluster %d of level %d has two parents", label, place)
			}
			parent[label] = above[row]
		}
		if slices.Max(labels)+1 != level.K || place > 0 && level.K <= got.Levels[place-1].K {
			t.Errorf("level %d has k = %d and labels up to %d", place, level.K, slices.Max(labels))
		}
		above, hasAnswer = labels, hasAnswer || slices.Equal(labels, got.Labels)
	}
	if !hasAnswer {
		t.Errorf("the answer is none of the %d levels", len(got.Levels))
	}
}

func TestFamiliesAndTheirGroupsAreTwoLevels(t *testing.T) {
	for seed, o := range []cluster.Options{{}, {}, {K: 2, Levels: true}, {K: 16, Levels: true}} {
		x, family, group := families(seed, 25+150*(seed%2))
		got := spectral(t, x, o)
		checkNested(t, got)
		for _, truth := range [][]int{family, group} {
			if !slices.ContainsFunc(got.Levels, func(l cluster.Level) bool { return slices.Equal(l.Labels(), truth) }) {
				t.Errorf("seed %d: no level has the %d true clusters", seed, slices.Max(truth)+1)
			}
		}
	}
}

func TestLevelsAreNestedForAnyInput(t *testing.T) {
	for seed := range 24 {
		random := seeded(seed)
		data := blobs(random, 1+seed%6, 2+4*random.Float64(), 5+random.IntN(200), 5+random.IntN(200), 1+random.IntN(30))
		o := cluster.Options{K: seed % 3 * 2, Levels: true, Plain: seed%5 == 0}
		checkNested(t, spectral(t, data.points, o))
		w, _ := blockModel(seed, 300, 6, 3+seed%8, 0.1, 2)
		w.nodes += 2
		checkNested(t, w.cluster(t, o))
	}
}

func TestAChosenKIsTheSameOnAnyWorkers(t *testing.T) {
	wide, _, _ := families(1, 1200)
	for _, x := range []*mat.Dense{wide, generated(datasets.Blobs(30000, 2, 7, 1)).points} {
		run := func(workers int) []any {
			got := spectral(t, x, cluster.Options{Workers: workers})
			return []any{got.Labels, got.Levels, got.Eigenvalues, got.Choice}
		}
		if !reflect.DeepEqual(run(1), run(5)) {
			t.Error("the results differ")
		}
	}
}

func TestAKeptResultHoldsNoGraph(t *testing.T) {
	const n = 50000
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	got := spectral(t, generated(datasets.Moons(n, 1)).points, cluster.Options{})
	// Labels and levels take under 20 bytes a row, and the graph over 100.
	if held := heap() - before; held > 30*n {
		t.Errorf("the result holds %d bytes a row", held/n)
	}
	runtime.KeepAlive(got)
}

func TestAGivenGraphIsLeftUnchanged(t *testing.T) {
	x := withRows(generated(datasets.Moons(1500, 1)).points, outliers(2)["groups of 3"])
	g := must(graph.FromPoints(t.Context(), x, graph.Options{Weights: graph.Density}))
	before := g.CSR()
	for _, k := range []int{0, 2, 5} {
		must(cluster.SpectralGraph(t.Context(), g, cluster.Options{K: k}))
	}
	if !reflect.DeepEqual(g.CSR(), before) {
		t.Error("the graph has changed")
	}
}
