package dense

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

var run = parallel.New(context.Background(), 1)

func random(rows, cols int) Matrix {
	source, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), New(rows, cols)
	for i := range m.Data {
		m.Data[i] = source.NormFloat64()
	}
	return m
}

func gramOf(rows Matrix) Matrix { return Mul(rows, Transpose[float64](rows)) }

func TestEigenMatchesGonum(t *testing.T) {
	for _, n := range []int{2, 3, 25, 30, 67, 128} {
		graded := gramOf(random(n, n))
		for i := range graded.Data {
			graded.Data[i] *= math.Pow(0.7, float64(i/n+i%n))
		}
		for name, a := range map[string]Matrix{"full": gramOf(random(n, n)), "low rank": gramOf(random(n, 2)), "graded": graded, "identity": Identity(n), "zero": New(n, n)} {
			want, spectrum := byGonum(a).Values, byReduction(run, a)
			values, vectors := spectrum.Values, spectrum.Vectors(rows.Identity(run, n))
			tolerance := 1e-13 * max(want[n-1], 1)
			rotated := Project(vectors, a)
			for i, v := range want {
				rotated.Row(i)[i] -= v
			}
			if floats.Distance(values, want, math.Inf(1)) > tolerance || floats.Norm(rotated.Data, math.Inf(1)) > tolerance ||
				!floats.EqualApprox(gramOf(vectors).Data, Identity(n).Data, 1e-13) {
				t.Errorf("%s, n = %d: got %v, want %v", name, n, values, want)
			}
		}
	}
}

func TestOrthonormalizeSkipsDependentVectors(t *testing.T) {
	vectors := random(9, 20)
	floats.AddTo(vectors.Row(4), vectors.Row(0), vectors.Row(2))
	clear(vectors.Row(6))
	floats.Scale(1e-30, vectors.Row(7))
	q, kept := Orthonormalize(gramOf(vectors), 1e10)
	if !slices.Equal(kept, []int{0, 1, 2, 3, 5, 7, 8}) || !floats.EqualApprox(gramOf(Mul(q, vectors)).Data, Identity(7).Data, 1e-13) {
		t.Errorf("kept %v", kept)
	}
}

func TestOrthonormalizeAcrossPanels(t *testing.T) {
	vectors := random(70, 90)
	floats.AddTo(vectors.Row(24), vectors.Row(0), vectors.Row(23))
	floats.AddTo(vectors.Row(50), vectors.Row(49), vectors.Row(3))
	q, kept := Orthonormalize(gramOf(vectors), 1e10)
	if len(kept) != 68 || !floats.EqualApprox(gramOf(Mul(q, vectors)).Data, Identity(68).Data, 1e-12) {
		t.Errorf("kept %v", kept)
	}
}

func BenchmarkEigen(b *testing.B) {
	for _, n := range []int{4, 8, 12, 24, 48, 336} {
		a := gramOf(random(n, n))
		b.Run(fmt.Sprint("gonum/", n), func(b *testing.B) {
			for b.Loop() {
				byGonum(a).Vectors(rows.Identity(run, n))
			}
		})
		b.Run(fmt.Sprint("reduction/", n), func(b *testing.B) {
			for b.Loop() {
				byReduction(run, a).Vectors(rows.Identity(run, n))
			}
		})
	}
}
