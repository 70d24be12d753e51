package eigs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/normalize"
)

func TestClosedForms(t *testing.T) {
	const n = 150
	for _, c := range []struct {
		name    string
		weights mat.Matrix
		kind    normalize.Kind
		all     []float64
	}{
		{"path", path(n), normalize.Symmetric, series(n, func(j int) float64 { return 1 - math.Cos(math.Pi*float64(j)/(n-1)) })},
		{"cycle", cycle(n), normalize.Symmetric, series(n, func(j int) float64 { return 1 - math.Cos(2*math.Pi*float64(j)/n) })},
		{"square", lattice(14, 2), normalize.Unnormalized, latticeSpectrum(14, 2)},
		{"cube", lattice(6, 3), normalize.Unnormalized, latticeSpectrum(6, 3)},
		{"hypercube", lattice(2, 7), normalize.Unnormalized, latticeSpectrum(2, 7)},
		{"complete", edges(n, func(int, int) bool { return true }), normalize.Symmetric, append(slices.Repeat([]float64{n / (n - 1.0)}, n-1), 0)},
		{"star", edges(n, func(_, j int) bool { return j == 0 }), normalize.Symmetric, append(slices.Repeat([]float64{1}, n-2), 0, 2)},
	} {
		for _, k := range []int{1, 10} {
			t.Run(fmt.Sprint(c.name, k), func(t *testing.T) { checkSolvers(t, laplacian(t, c.weights, c.kind), c.all, k, 0, 0.31, 1) })
		}
	}
}

func TestCopiesBeyondTheLanczosBlock(t *testing.T) {
	a := laplacian(t, lattice(2, 9), normalize.Unnormalized) // 2 has 9 copies, and 4 has 36.
	checkSolvers(t, a, latticeSpectrum(2, 9), 13)
	twins := laplacian(t, edges(360, func(i, j int) bool { return i == j+1 && i%40 != 0 }), normalize.Symmetric)
	checkSolvers(t, twins, series(360, func(j int) float64 { return 1 - math.Cos(math.Pi*float64(j%40)/39) }), 20)
}

func TestManyPairs(t *testing.T) {
	a := laplacian(t, lattice(16, 3), normalize.Unnormalized)
	checkPairs(t, a, latticeSpectrum(16, 3), math.Inf(-1), 70, smallest(t, a, 70, eigs.Options{}), nil)
}

func TestCycleOfTwentyKeepsEveryCopy(t *testing.T) {
	for _, k := range []int{5, 6} {
		checkSolvers(t, laplacian(t, cycle(20), normalize.Symmetric), series(20, func(j int) float64 { return 1 - math.Cos(math.Pi*float64(j)/10) }), k)
	}
}

func TestEveryKOnSmallInputs(t *testing.T) {
	for _, n := range []int{1, 2, 3, 4, 9, 70} {
		a := laplacian(t, randomWeights(n, 3, uint64(n)), normalize.Symmetric)
		all := spectrum(t, a)
		for k := 1; k <= n; k++ {
			checkSolvers(t, a, all, k, 0)
		}
		if _, err := eigs.Smallest(t.Context(), a, n+1, eigs.Options{}); err == nil {
			t.Errorf("%d pairs of %d rows gave no error", n+1, n)
		}
	}
}

func TestRandomMatricesMatchADenseSolve(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		n, k := 100+random.IntN(100), 1+random.IntN(12)
		w := randomWeights(n, 1.5+4*random.Float64(), seed) // The sparser ones fall apart.
		general := weights(n, func(i, j int) float64 { return w.At(i, j) * random.NormFloat64() })
		for i := range n {
			general.Set(i, i, random.NormFloat64())
		}
		for name, a := range map[string]mat.Matrix{
			"sym": laplacian(t, w, normalize.Symmetric), "unnormalized": laplacian(t, w, normalize.Unnormalized),
			"csr": general.ToCSR(), "dense": mat.DenseCopyOf(general),
			"operator": eigs.Operator{N: n, Apply: func(dst, x *mat.Dense) { dst.Copy(times(t, general, x)) }},
		} {
			if name == "operator" && seed > 0 {
				continue
			}
			t.Run(fmt.Sprint(name, seed), func(t *testing.T) {
				if _, isOperator := a.(eigs.Operator); isOperator {
					checkSolvers(t, a, spectrum(t, general), k, 2.5)
				} else {
					checkSolvers(t, a, spectrum(t, a), k, 0.7)
				}
			})
		}
	}
}

func TestZeroMatrix(t *testing.T) {
	const n = 200
	for _, a := range []mat.Matrix{sparse.NewDOK(n, n).ToCSR(), laplacian(t, sparse.NewDOK(n, n), normalize.Symmetric), eigs.Operator{N: n, Apply: func(_, _ *mat.Dense) {}}} {
		checkSolvers(t, a, make([]float64, n), 5, 0, 1)
	}
}

func TestLargestOfALongDiagonal(t *testing.T) {
	all := series(10000, func(j int) float64 { return float64(j + 1) })
	a := sparse.NewDIA(len(all), len(all), all)
	byProduct := eigs.Operator{N: len(all), Apply: func(dst, x *mat.Dense) {
		for i, d := range all {
			for j, v := range x.RawRowView(i) {
				dst.RawRowView(i)[j] = d * v
			}
		}
	}}
	for _, a := range []mat.Matrix{a, byProduct} {
		result, err := eigs.Largest(t.Context(), a, 3, eigs.Options{})
		checkPairs(t, a, all, math.Inf(1), 3, result, err)
	}
}

func TestExtremeUnits(t *testing.T) {
	w := lattice(12, 2)
	for _, unit := range []float64{1e-290, 1e290} {
		scaled := weights(144, func(i, j int) float64 { return unit * w.At(i, j) })
		checkSolvers(t, laplacian(t, scaled, normalize.Symmetric), spectrum(t, laplacian(t, w, normalize.Symmetric)), 4)
		checkSolvers(t, laplacian(t, scaled, normalize.Unnormalized), series(144, func(j int) float64 { return unit * latticeSpectrum(12, 2)[j] }), 4)
	}
}

func TestShiftOnAnEigenvalueOfACrowdedSpectrum(t *testing.T) {
	// The shift is moved by far more than these values are apart.
	const n = 900
	a, all := sparse.NewDOK(n, n), series(n, func(j int) float64 { return float64(j) / n })
	for j := range 40 {
		all[j] = 0.5 + 1e-6*float64(j-20) + 1e-8*float64((j-20)*(j-20))
	}
	all[450] = 2
	for j, value := range all {
		a.Set(j, j, value)
	}
	result, err := eigs.Nearest(t.Context(), a.ToCSR(), 5, 0.5, eigs.Options{Tol: 1e-11})
	checkPairs(t, a, all, 0.5, 5, result, err)
}

func TestZeroDiagonalIsFactorised(t *testing.T) {
	const side = 24
	a := lattice(side, 2)
	all := series(side*side, func(j int) float64 {
		return 2*math.Cos(math.Pi*float64(j%side+1)/(side+1)) + 2*math.Cos(math.Pi*float64(j/side+1)/(side+1))
	})
	for _, shift := range []float64{0, 1, 2} {
		result, err := eigs.Nearest(t.Context(), a.ToCSR(), 30, shift, eigs.Options{})
		if checkPairs(t, a, all, shift, 30, result, err); result.Preconditioner != "factorization" {
			t.Errorf("shift %v took %q", shift, result.Preconditioner)
		}
	}
}

// A caller's product cannot be factorised, so it takes the inner iterations.
func TestShiftInvertOfAProduct(t *testing.T) {
	l := laplacian(t, lattice(9, 2), normalize.Unnormalized)
	a := eigs.Operator{N: 81, Apply: func(dst, x *mat.Dense) { dst.Copy(times(t, l, x)) }}
	checkSolvers(t, a, latticeSpectrum(9, 2), 3, 0.31)
}

func TestAutoTakesLanczosForManyPairs(t *testing.T) {
	const n = 1200
	for k, solver := range map[int]eigs.Solver{20: eigs.Lanczos, 45: eigs.ShiftInvert} {
		a := laplacian(t, cycle(n), normalize.Symmetric)
		result := smallest(t, a, k, eigs.Options{})
		checkPairs(t, a, series(n, func(j int) float64 { return 1 - math.Cos(2*math.Pi*float64(j)/n) }), math.Inf(-1), k, result, nil)
		if result.Solver != solver {
			t.Errorf("%d pairs took %s, want %s", k, result.Solver, solver)
		}
	}
}

func TestLanczosSteepensOnAThinEnd(t *testing.T) {
	a := laplacian(t, lattice(60, 2), normalize.Unnormalized)
	result := smallest(t, a, 8, eigs.Options{Solver: eigs.Lanczos})
	if checkPairs(t, a, latticeSpectrum(60, 2), math.Inf(-1), 8, result, nil); result.Iterations > 10 {
		t.Errorf("it took %d restarts", result.Iterations)
	}
}

func TestCallersOwnNormalizedLaplacianGetsMultigrid(t *testing.T) {
	w, random := lattice(130, 2), rand.New(rand.NewPCG(1, 1))
	w.ToCSR().DoNonZero(func(i, j int, _ float64) { w.Set(i, j, math.Exp(random.NormFloat64())) })
	l := laplacian(t, w, normalize.Symmetric)
	own, err := l.CSR()
	if err != nil {
		t.Fatal(err)
	}
	result, want := smallest(t, own, 5, eigs.Options{}), smallest(t, l, 5, eigs.Options{Solver: eigs.ShiftInvert})
	if checkPairs(t, own, append(want.Values, 2), math.Inf(-1), 5, result, nil); result.Preconditioner != "multigrid" {
		t.Errorf("it took %s", result.Preconditioner)
	}
}
