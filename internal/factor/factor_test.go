package factor

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

func pencilOf(t *testing.T, run parallel.Runner, a *mat.SymDense) *linear.Pencil[float64] {
	t.Helper()
	m, err := csr.From(run, a)
	if err != nil {
		t.Fatal(err)
	}
	return &linear.Pencil[float64]{N: m.Rows, W: m.OffDiagonal(run).Scaled(run, -1), Extra: m.RowSums(run)}
}

func TestSolutionsEqualThoseOfADenseSolve(t *testing.T) {
	patterns := map[string]func(random *rand.Rand, i, j int) bool{
		"diagonal":      func(*rand.Rand, int, int) bool { return false },
		"full":          func(*rand.Rand, int, int) bool { return true },
		"lattice":       func(_ *rand.Rand, i, j int) bool { return i-j == 1 || i-j == 17 },
		"zero diagonal": func(_ *rand.Rand, i, j int) bool { return i-j == 1 || i-j == 17 },
		"random":        func(random *rand.Rand, _, _ int) bool { return random.IntN(50) == 0 },
		"hubs":          func(_ *rand.Rand, i, j int) bool { return j < 2 || i-j == 3 },
		"twins":         func(_ *rand.Rand, i, j int) bool { return i/4-j/4 <= 1 || i/4-j/4 == 9 },
		"pieces":        func(random *rand.Rand, i, j int) bool { return i%7 == j%7 && random.IntN(8) == 0 },
	}
	for name, linked := range patterns {
		for _, n := range []int{1, 2, 33, 150, 350} {
			random, run := rand.New(rand.NewPCG(uint64(n), 1)), parallel.New(t.Context(), 2)
			a, b := mat.NewSymDense(n, nil), dense.New(n, 1+n%5)
			for i := range n {
				if name != "zero diagonal" || n < 100 { // Without one, many pivots are put off.
					a.SetSym(i, i, random.NormFloat64())
				}
				for j := range i {
					if linked(random, i, j) {
						a.SetSym(i, j, random.NormFloat64())
					}
				}
			}
			linear.NewSpace[float64](run).Randomize(b, 1)
			var want mat.Dense
			if err := want.Solve(a, mat.NewDense(n, b.Cols, b.Data)); err != nil {
				t.Fatal(err)
			}
			pencil, x := pencilOf(t, run, a), dense.New(n, b.Cols)
			NewPlan(run, pencil.W, math.Inf(1)).Factorize(run, pencil).AddSolution(x, b)
			if !mat.EqualApprox(mat.NewDense(n, b.Cols, x.Data), &want, 1e-9*mat.Norm(&want, 2)) {
				t.Errorf("%s, %d rows: the solutions differ", name, n)
			}
		}
	}
}

func TestALatticeFillsInFarLessThanItsBand(t *testing.T) {
	const side = 150
	run := parallel.New(t.Context(), 1)
	w := csr.Collect(run, side*side, csr.Unit, func(_, i int, out *csr.Appender) {
		for _, j := range []int{i - side, i - 1, i + 1, i + side} {
			if j >= 0 && j < side*side && (j/side == i/side || j%side == i%side) {
				out.Append(int32(j), 1)
			}
		}
	})
	const band = side * side * side
	if entries := NewPlan(run, w, math.Inf(1)).entries; entries > band/3 {
		t.Errorf("the factors have %d entries, and the band %d", entries, band)
	}
	if NewPlan(run, w, band/20) != nil {
		t.Error("a plan past the limit was not given up")
	}
}
