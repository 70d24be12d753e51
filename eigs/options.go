package eigs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/progress"
)

// Solver names a method.
type Solver string

// The methods that can be asked for.
const (
	// Auto picks from what it measures on the matrix, and changes course if it stalls.
	Auto Solver = "auto"
	// LOBPCG is the locally optimal block preconditioned conjugate gradient method.
	LOBPCG Solver = "lobpcg"
	// Lanczos is the thick-restart block Lanczos method.
	Lanczos Solver = "lanczos"
	// ShiftInvert is Lanczos on the inverse of the shifted matrix, applied by sparse factors or inner iterations.
	ShiftInvert Solver = "shift-invert"
)

// The methods that only appear in results.
const (
	// Dense solves a matrix that is too small to iterate on.
	Dense Solver = "dense"
	// Components reads the null space of a Laplacian off its graph.
	Components Solver = "components"
)

// DefaultMaxIterations is far more than a solve needs, as one that stalls ends by itself.
const DefaultMaxIterations = 5000

// Progress says where a solve is.
type Progress = progress.Event

// Options tune a solve. The zero value is the default.
type Options struct {
	// Solver defaults to [Auto].
	Solver Solver
	// Tol bounds the residual of each pair. The package comment gives the default.
	Tol float64
	// MaxIterations limits the steps of LOBPCG, or the restarts of Lanczos. It defaults to [DefaultMaxIterations].
	MaxIterations int
	// Start, if set, holds guesses at the wanted vectors, as columns. They may be few, or dependent.
	Start mat.Matrix
	// Deflate, if set, holds eigenvectors that are already known, as columns. The result is orthogonal to them.
	Deflate mat.Matrix
	// Preconditioner, if set, writes to dst an approximation of |A − σ·B|⁻¹·r, for a σ near the wanted
	// values. It must be symmetric and positive definite, and is called like [Operator.Apply]. Lanczos ignores it.
	Preconditioner func(dst, r *mat.Dense)
	// B, if set, is the positive diagonal of A·x = λ·B·x. Vectors are then
	// B-orthonormal, and a residual is ‖B^−½·(A·x − λ·B·x)‖.
	B []float64
	// Spare is how many more vectors [Subspace] returns. It does not wait for them to settle.
	Spare int
	// Gap, if set, lets [Subspace] return rough vectors as soon as value k+1 looks less than Gap times as far
	// from the first as value k is. It serves a caller that would then ask again for more.
	Gap float64
	// Seed sets the random start.
	Seed uint64
	// Workers defaults to GOMAXPROCS. It never changes the result.
	Workers int
	// Progress, if set, is called after each iteration.
	Progress func(Progress)
}

func (o Options) resolved() (Options, error) {
	o.Solver, o.MaxIterations = cmp.Or(o.Solver, Auto), cmp.Or(o.MaxIterations, DefaultMaxIterations)
	if solvers := []Solver{Auto, LOBPCG, Lanczos, ShiftInvert}; !slices.Contains(solvers, o.Solver) {
		return o, fmt.Errorf("unknown solver %q: choose from %v", o.Solver, solvers)
	}
	if !(o.Tol >= 0) || math.IsInf(o.Tol, 0) {
		return o, fmt.Errorf("the tolerance must be finite and not negative, not %v", o.Tol)
	}
	if o.Spare < 0 {
		return o, fmt.Errorf("the number of spare vectors must not be negative, and is %d", o.Spare)
	}
	if o.MaxIterations < 0 {
		return o, fmt.Errorf("the iteration limit must be at least 1, not %d", o.MaxIterations)
	}
	return o, nil
}

// Summary is all of a result but its vectors.
type Summary struct {
	// Values ascend.
	Values []float64
	// Residuals holds ‖A·v − λ·v‖ for each pair, recomputed in float64.
	Residuals []float64
	// Converged counts the pairs that met the tolerance.
	Converged int
	// Solver is the method that finished the solve, and Preconditioner its preconditioner, if any.
	Solver         Solver
	Preconditioner string
	Iterations     int
	// Products counts the vectors multiplied by the whole matrix, preconditioning included.
	Products int
	// Warnings tells of anything that the solve changed, such as a shift.
	Warnings []string
}

// Result holds eigenpairs.
type Result struct {
	Summary
	// Vectors has an orthonormal column for each value. In each, the first entry
	// that reaches 0.3 of the root mean square is positive. Those of L_rw are D-orthonormal.
	Vectors *mat.Dense
}

// ErrNotConverged comes with a partial result.
var ErrNotConverged = errors.New("the eigensolver did not converge")
