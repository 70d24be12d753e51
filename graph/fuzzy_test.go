package graph_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
)

func TestFuzzyWeightsFollowTheirFormula(t *testing.T) {
	const n, k = 200, 10 // 0.7·√n
	random, x := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, 8, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, x)
	between := func(i, j int) float64 { return floats.Distance(x.RawRowView(i), x.RawRowView(j), 2) }
	nearest := make([][]float64, n)
	for i := range n {
		for j := range n {
			nearest[i] = append(nearest[i], between(i, j))
		}
		slices.Sort(nearest[i])
		nearest[i] = nearest[i][1 : k+1]
	}
	end := func(i int, d float64) float64 {
		return max(math.Exp(-1.5*(d-nearest[i][0])/(floats.Sum(nearest[i])/k-nearest[i][0])), 1e-6)
	}
	g, err := graph.FromPoints(t.Context(), x, graph.Options{Weights: graph.Auto})
	if err != nil {
		t.Fatal(err)
	}
	if o := g.Options(); o.Weights != graph.Fuzzy || o.Neighbors != k {
		t.Fatalf("the options are %+v", o)
	}
	w := g.CSR()
	for i := range n {
		for j := range i {
			want, d := 0.0, between(i, j)
			if d <= max(nearest[i][k-1], nearest[j][k-1]) {
				want = end(i, d) + end(j, d)
			}
			if math.Abs(w.At(i, j)-want) > 1e-5 || w.At(i, j) != w.At(j, i) {
				t.Fatalf("the edge from %d to %d weighs %v, want %v", i, j, w.At(i, j), want)
			}
		}
	}
}
