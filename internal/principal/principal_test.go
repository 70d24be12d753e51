package principal

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// lowRank returns 200 rows of 30 columns that span 3 dimensions.
func lowRank() *mat.Dense {
	random := rand.New(rand.NewPCG(1, 1))
	left, right := mat.NewDense(200, 3, nil), mat.NewDense(3, 30, nil)
	for _, m := range []*mat.Dense{left, right} {
		m.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, m)
	}
	var x mat.Dense
	x.Mul(left, right)
	return &x
}

func distance(x kernel.Block[float32], i, j int) float64 {
	return math.Sqrt(kernel.Apart(x.Row(i), x.Row(j), 1, 1))
}

func TestASketchKeepsTheDistancesOfLowRankPointsInAnyUnits(t *testing.T) {
	run, x := parallel.New(t.Context(), 2), lowRank()
	for _, change := range [][2]float64{{1, 0}, {1e-300, 0}, {1e300, 0}, {1, 1e9}} {
		var moved mat.Dense
		moved.Apply(func(_, _ int, v float64) float64 { return v*change[0] + change[1] }, x)
		sketch := Sketch(run, kernel.Wrap(moved.RawMatrix().Data, 30), rows.Identity(run, 200), 8, false)
		unit := distance(sketch, 0, 1) / floats.Distance(x.RawRowView(0), x.RawRowView(1), 2)
		for i := range 199 {
			want := unit * floats.Distance(x.RawRowView(i), x.RawRowView(i+1), 2)
			if got := distance(sketch, i, i+1); !(math.Abs(got/want-1) < 1e-4) {
				t.Fatalf("%v: rows %d and %d are %v apart, want %v", change, i, i+1, got, want)
			}
		}
	}
}

func TestASparseSketchKeepsTheAnglesOfLowRankRows(t *testing.T) {
	run, x := parallel.New(t.Context(), 2), lowRank()
	m, err := csr.From(run, x)
	if err != nil {
		t.Fatal(err)
	}
	sketch := SparseSketch(run, m, rows.Identity(run, 200), 8)
	for i := range 199 {
		a, b := x.RawRowView(i), x.RawRowView(i+1)
		want := 2 - 2*floats.Dot(a, b)/floats.Norm(a, 2)/floats.Norm(b, 2)
		if got := math.Pow(distance(sketch, i, i+1), 2); !(math.Abs(got-want) < 1e-4) {
			t.Fatalf("rows %d and %d: got %v, want %v", i, i+1, got, want)
		}
	}
}

func TestABoxHasTheGivenVariances(t *testing.T) {
	run, want := parallel.New(t.Context(), 2), []float64{9, 4, 1, 0.25}
	got := Variances(run, Box(run, 12, want, rand.New(rand.NewPCG(1, 1))))
	if !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("got %v, want %v", got, want)
	}
}
