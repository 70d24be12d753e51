package eigs

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

// Smallest returns the k smallest eigenvalues of a, with their vectors. If some
// do not converge, it returns all k as they stand and an error that wraps [ErrNotConverged].
func Smallest(ctx context.Context, a mat.Matrix, k int, options Options) (*Result, error) {
	return pairs(ctx, a, k, options, func(*problem) {})
}

// Largest is [Smallest] for the k largest eigenvalues. They too come in ascending order.
func Largest(ctx context.Context, a mat.Matrix, k int, options Options) (*Result, error) {
	return pairs(ctx, a, k, options, (*problem).reverse)
}

// Nearest is [Smallest] for the k eigenvalues nearest to shift. It works by shift-invert, which
// drives LOBPCG if that is the Solver, and else Lanczos. Under [Auto], a shift at or
// beyond an end of the spectrum, such as 0 for a Laplacian, needs no inversion.
func Nearest(ctx context.Context, a mat.Matrix, k int, shift float64, options Options) (*Result, error) {
	if shift*0 != 0 {
		return nil, fmt.Errorf("the shift must be finite, not %v", shift)
	}
	return pairs(ctx, a, k, options, func(p *problem) {
		switch p.target = shift / p.unit; {
		case p.target <= p.lower:
		case p.target >= p.upper:
			p.reverse()
		default:
			p.interior = true
		}
		p.invert = p.interior || p.options.Solver != Auto
	})
}

func pairs(ctx context.Context, a mat.Matrix, k int, options Options, aim func(*problem)) (_ *Result, err error) {
	defer parallel.Catch(&err)
	p, err := newProblem(ctx, a, k, options)
	if err != nil {
		return nil, err
	}
	aim(p)
	found, err := p.solve()
	if err != nil {
		return nil, err
	}
	vectors, err := finish[float64](p, found)
	return &Result{p.summary, mat.NewDense(p.N, k, vectors.Data)}, err
}

// Basis is the result of [Subspace].
type Basis struct {
	Summary
	// Vectors has a float32 column for each value.
	Vectors *knn.Points
	// Next estimates the eigenvalue after the last one, from above. It is 0 where it is not known.
	Next float64
}

// Subspace is [Smallest] for callers that need the span of the vectors rather than
// each one, as clustering does. Unless Tol is set, LOBPCG then stops once the estimated
// error of each value is small beside its distance from value k+1.
func Subspace(ctx context.Context, a mat.Matrix, k int, options Options) (_ *Basis, err error) {
	defer parallel.Catch(&err)
	p, err := newProblem(ctx, a, k, options)
	if err != nil {
		return nil, err
	}
	p.spanOnly, p.extra = options.Tol == 0, min(options.Spare, p.N-k)
	k += p.extra
	p.k = k
	found, err := p.solve()
	if err != nil {
		return nil, err
	}
	vectors, unconverged := finish[float32](p, found)
	points, err := knn.NewPoints(vectors.Data, k)
	if err != nil {
		return nil, err
	}
	return &Basis{p.summary, points, p.unit * (found.next + p.offset)}, unconverged
}
