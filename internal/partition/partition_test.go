package partition

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// planted returns a graph whose node i is in block i mod k, with its dense weights.
func planted(t *testing.T, random *rand.Rand, n, k int) (Graph, *mat.Dense) {
	t.Helper()
	w := mat.NewDense(n, n, nil)
	for i := range n {
		for j := range i {
			if chance := random.Float64(); chance < 0.02 || i%k == j%k && chance < 0.6 {
				weight := 0.5 + random.Float64()
				w.Set(i, j, weight)
				w.Set(j, i, weight)
			}
		}
	}
	run := parallel.New(t.Context(), 2)
	m, err := csr.From(run, w)
	if err != nil {
		t.Fatal(err)
	}
	return New(run, csr.NewGraph(run, m, nil, nil)), w
}

func byRemainder(n, k int) Partition {
	p := Partition{make([]int32, n), k}
	for i := range n {
		p.Labels[i] = int32(i % k)
	}
	return p
}

// modularity is the definition, pair by pair.
func modularity(w *mat.Dense, labels []int32, resolution float64) (sum float64) {
	total := mat.Sum(w)
	for i, a := range labels {
		for j, b := range labels {
			if a == b {
				sum += w.At(i, j)/total - resolution*mat.Sum(w.RowView(i))*mat.Sum(w.RowView(j))/total/total
			}
		}
	}
	return sum
}

func TestSharesGiveTheModularityOnAnyContraction(t *testing.T) {
	run := parallel.New(t.Context(), 2)
	g, w := planted(t, rand.New(rand.NewPCG(1, 1)), 60, 4)
	want := modularity(w, byRemainder(60, 3).Labels, 1)
	for _, graph := range []Graph{g, g.Contract(run, byRemainder(60, 12)), g.Contract(run, byRemainder(60, 57))} {
		if got := graph.Shares(run, byRemainder(graph.Len(), 3), graph.Volume).Modularity(); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d nodes: modularity %v, want %v", graph.Len(), got, want)
		}
	}
}

func TestMovesRaiseTheModularityAndCanKeepK(t *testing.T) {
	run := parallel.New(t.Context(), 2)
	for seed := range uint64(12) {
		g, w := planted(t, rand.New(rand.NewPCG(seed, 1)), 48, 4)
		start, resolution := byRemainder(48, 5+int(seed)%3*2), 0.5+float64(seed)/6
		got := g.move(run, start, moves{resolution: resolution, sweeps: 5, keepK: true, seed: seed})
		if got.K != start.K || modularity(w, got.Labels, resolution) <= modularity(w, start.Labels, resolution) {
			t.Errorf("seed %d: labels %v", seed, got.Labels)
		}
	}
}

func TestThePlantedBlocksAreTheMostStableRungAndTheSplit(t *testing.T) {
	run := parallel.New(t.Context(), 2)
	for seed := range uint64(5) {
		g, _ := planted(t, rand.New(rand.NewPCG(seed, 2)), 150, 5)
		coarse, truth := g.Coarsen(run, seed), byRemainder(150, 5).Labels
		isTruth := func(r Rung) bool { return r.Stability == 1 && slices.Equal(r.Labels, truth) }
		split, found := coarse.Split(run, 5, seed)
		if !slices.ContainsFunc(coarse.Ladder(run, seed%2 == 0, seed), isTruth) || !found || !slices.Equal(split.Labels, truth) {
			t.Errorf("seed %d: the split is %v", seed, split.Labels)
		}
		if merged := g.MergeTo(run, byRemainder(150, 15), 5); !slices.Equal(merged.Labels, truth) {
			t.Errorf("seed %d: thirds of blocks were merged to %v", seed, merged.Labels)
		}
	}
}
