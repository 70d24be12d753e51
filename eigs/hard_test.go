package eigs_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/james-bowman/sparse"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/normalize"
)

// cliques is a chain of them, of 12 nodes each, whose links weigh very little.
func cliques(n int, link float64) *sparse.DOK {
	return weights(n, func(i, j int) float64 {
		switch {
		case i/12 == j/12:
			return 1
		case i-j == 12 && i%12 == 0:
			return link
		}
		return 0
	})
}

func checkNearest(t *testing.T, a *normalize.Laplacian, k int, shift float64, solver eigs.Solver) {
	t.Helper()
	result, err := eigs.Nearest(t.Context(), a, k, shift, eigs.Options{Solver: solver})
	checkPairs(t, a, spectrum(t, a), shift, k, result, err)
}

func TestLaterCopiesDisplacePairsThatConvergedFirst(t *testing.T) {
	for n := 250; n < 400; n += 13 {
		tree := edges(n, func(i, j int) bool { return j == (i-1)/3 })
		checkNearest(t, laplacian(t, tree, normalize.Symmetric), 10, 0.5, eigs.ShiftInvert)
	}
}

func TestShiftOnAManyFoldEigenvalue(t *testing.T) {
	a := laplacian(t, randomWeights(300, 1.5, 0), normalize.Symmetric)
	checkNearest(t, a, 10, 1, eigs.ShiftInvert)
}

func TestNullVectorsStayOrthogonalToThoseOfTinyValues(t *testing.T) {
	checkNearest(t, laplacian(t, cliques(120, 1e-7), normalize.Symmetric), 15, 0.5, eigs.Auto)
}

func TestShiftInvertResolvesTinyValues(t *testing.T) {
	a := laplacian(t, cliques(360, 1e-7), normalize.Unnormalized)
	checkPairs(t, a, spectrum(t, a), math.Inf(-1), 10, smallest(t, a, 10, eigs.Options{Solver: eigs.ShiftInvert}), nil)
}

func TestShiftInsideAGradedSpectrum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	a := weights(300, func(i, j int) float64 {
		if i-j == 1 || i-j == 19 {
			return math.Exp(5 * random.NormFloat64())
		}
		return 0
	}).ToCSR()
	result, err := eigs.Nearest(t.Context(), a, 10, 0.5, eigs.Options{Solver: eigs.ShiftInvert})
	checkPairs(t, a, spectrum(t, a), 0.5, 10, result, err)
}

func TestAutoSolvesASmallHardSpectrumDensely(t *testing.T) {
	a := cliques(360, 1e-5).ToCSR()
	result := smallest(t, a, 3, eigs.Options{})
	if checkPairs(t, a, spectrum(t, a), math.Inf(-1), 3, result, nil); result.Solver != eigs.Dense {
		t.Errorf("it took %s", result.Solver)
	}
}
