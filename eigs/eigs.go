package eigs

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/factor"
	"github.com/fiedler/fiedler/internal/kernel"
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

// estimate is what a solver found: the known vectors and then the rest, best first, in either precision.
type estimate struct {
	narrow kernel.Block[float32]
	wide   dense.Matrix
	// values, if set, are near those of the columns.
	values []float64
	// residuals, if set, were measured in float64 on orthonormal columns as they stand.
	residuals []float64
	// next is the Ritz value after the wanted ones.
	next float64
	// settled says that the solver met a stopping rule of its own, which the residuals cannot show.
	settled bool
	// incomplete says that the pairs have not converged, or that copies of a value may be missing.
	incomplete bool
}

func (p *problem) solve() (found estimate, err error) {
	p.classify()
	if err := p.findKnown(); err != nil {
		return found, err
	}
	if p.options.Start != nil {
		if p.start, err = p.internal("Start", p.options.Start); err != nil {
			return found, err
		}
	}
	switch solver := p.options.Solver; {
	case p.known.Cols >= p.k:
		p.summary.Solver = Components
		return estimate{wide: p.known}, nil
	case p.N <= max(3*p.blockSize(), denseUpTo) || solver == Auto && p.denseIsCheaper():
		p.summary.Solver = Dense
		p.checkRoom(Dense)
		return p.solveDense(), nil
	case p.invert || solver == ShiftInvert:
		return p.byShiftInvert(p.planFactors()), nil
	case solver == Lanczos:
		p.summary.Solver = Lanczos
		return p.byLanczos(p.Pencil, p.score), nil
	case solver == Auto:
		if found, ok := p.tryLanczos(); ok {
			return found, nil
		}
	}
	if p.fitsFloat32 {
		return byLOBPCG[float32](p), nil
	}
	return byLOBPCG[float64](p), nil
}

// tryLanczos serves [Auto] for many pairs of a normalised Laplacian, where the wide blocks of LOBPCG cost more
// than they gain. It soon gives up on a hard spectrum, such as one with many tiny values.
func (p *problem) tryLanczos() (found estimate, ok bool) {
	const (
		// Multigrid stays ahead of a factorisation for longer than a filter stays ahead of plain Lanczos.
		manyPairs, manyForMultigrid = 16, 40
		// Under this many rows for each pair, the dense steps of LOBPCG are most of its time.
		rowsPerPair, restarts = 100, 40
	)
	count, limit := p.k-p.known.Cols, p.options.MaxIterations
	if count < manyPairs || p.spanOnly || !p.normalized || p.options.Preconditioner != nil || limit < 10*restarts {
		return found, false
	}
	expands, plan := p.W.Expands(), (*factor.Plan)(nil)
	if p.smooth && !expands && count >= manyForMultigrid {
		plan = p.planFactors()
	}
	p.options.MaxIterations = restarts
	switch {
	case plan != nil:
		found = p.byShiftInvert(plan)
	case expands || p.N < rowsPerPair*count:
		p.summary.Solver = Lanczos
		found = p.byLanczos(p.Pencil, p.score)
	}
	p.options.MaxIterations = limit
	return found, found.wide.Data != nil && !found.incomplete
}

// denseIsCheaper compares a whole spectrum with the small dense steps of the iterations, or with inner solves.
func (p *problem) denseIsCheaper() bool {
	limit := 8 * float64(p.blockSize())
	if p.spanOnly {
		limit /= 2
	}
	if p.interior && p.W == nil {
		limit = math.Max(limit, 500)
	}
	return float64(p.N) <= limit
}
