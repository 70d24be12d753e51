package eigs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/progress"
	"github.com/fiedler/fiedler/normalize"
)

// problem is one solve of A·x = λ·B·x, in the form that the solvers want whatever
// form it came in: near unit scale, in a fast order, and with the wanted end lowest.
type problem struct {
	*linear.Pencil[float64]
	*linear.Space[float64]
	options Options
	// k counts the wanted pairs and the deflated ones, which come first.
	k, deflated int
	// extra counts the last of them that [Subspace] does not wait for.
	extra int
	// known holds B-orthonormal eigenvectors that need no iteration: the deflated ones, then null vectors.
	known dense.Matrix
	// start holds the caller's first guesses.
	start dense.Matrix

	// graph is set for a Laplacian, whose null space it gives. Its Node alone may be set for any sparse matrix.
	graph csr.Graph
	// The caller's vectors are x times the root of stretch, which is ones if nil, and of massScale.
	stretch    []float64
	massScale  float64
	randomWalk bool
	// normalized says that B holds the degrees.
	normalized bool
	// The caller's values are unit·(λ + offset).
	unit, offset float64

	// The spectrum lies between lower and upper, and norm bounds the caller's, over unit.
	lower, upper, norm float64
	// bottom is a closer bound than lower, but only very likely to hold.
	bottom float64
	// smooth says that A is a Laplacian plus a small non-negative diagonal, as multigrid needs.
	smooth      bool
	fitsFloat32 bool

	// interior is set where the wanted values are those nearest to target, not the lowest.
	interior bool
	target   float64
	// invert asks for shift-invert, whatever the solver.
	invert bool
	// hasty asks a solver to give up early, as another can take over.
	hasty bool
	// spanOnly asks for the stopping rule of [Subspace].
	spanOnly bool
	summary  Summary
	// spare is the memory of a block that the solver has finished with.
	spare []byte
}

// newProblem checks the arguments, and leaves the matrix as the caller gave it.
func newProblem(ctx context.Context, a mat.Matrix, k int, options Options) (*problem, error) {
	options, err := options.resolved()
	if err != nil {
		return nil, err
	}
	p := &problem{Space: linear.NewSpace[float64](parallel.New(ctx, options.Workers)), options: options, k: k, unit: 1, massScale: 1}
	if operator, ok := a.(*Operator); ok && operator != nil {
		a = *operator
	}
	switch a := a.(type) {
	case *normalize.Laplacian:
		err = p.adoptLaplacian(a)
	case Operator:
		err = p.adoptOperator(a)
	default:
		err = p.adoptMatrix(a)
	}
	if err != nil {
		return nil, err
	}
	if k < 1 || k > p.N {
		return nil, fmt.Errorf("cannot find %d eigenpairs of a %d×%[2]d matrix: ask for 1 to %[2]d", k, p.N)
	}
	if err := p.adoptMass(options.B); err != nil {
		return nil, err
	}
	p.rescale()
	return p, p.bound()
}

func (p *problem) adoptLaplacian(laplacian *normalize.Laplacian) error {
	if laplacian == nil {
		return errors.New("the matrix is nil")
	}
	l := laplacian.Compact()
	p.Pencil, p.graph, p.randomWalk = l.Pencil, l.Graph, l.RandomWalk
	if l.Extra != nil { // A regularised Laplacian has no null space.
		p.graph.Components = 0
	}
	p.normalized = l.Normalized
	if !l.RandomWalk {
		p.stretch = l.Mass
	}
	return nil
}

func (p *problem) adoptMatrix(a mat.Matrix) error {
	m, err := csr.From(p.Run, a)
	if err != nil {
		return err
	}
	if m.Rows != m.Cols {
		return fmt.Errorf("the matrix must be square, but it is %d×%d", m.Rows, m.Cols)
	}
	m, mismatch := m.Symmetrized(p.Run)
	if mismatch.Size() > 0 && mismatch.Size() > 1e-12*largestWeight(p.Run, m) {
		return fmt.Errorf("the matrix is not symmetric: %v", mismatch)
	}
	m, node := m.Localized(p.Run)
	p.graph.Node = node
	p.Pencil = &linear.Pencil[float64]{N: m.Rows, W: m.OffDiagonal(p.Run).Scaled(p.Run, -1), Extra: m.RowSums(p.Run)}
	if slices.ContainsFunc(p.W.Wide, func(w float64) bool { return w < 0 }) {
		return nil
	}
	for i, degree := range p.W.RowSums(p.Run) {
		if math.Abs(p.Extra[i]) > 1e-15*degree {
			return nil
		}
	}
	p.Extra, p.graph = nil, csr.NewGraph(p.Run, p.W, node, nil)
	return nil
}

func (p *problem) adoptMass(b []float64) error {
	if b == nil {
		return nil
	}
	if len(b) != p.N {
		return fmt.Errorf("the diagonal B has %d entries, but the matrix has %d rows", len(b), p.N)
	}
	mass := make([]float64, p.N)
	for i, v := range b {
		node := p.nodeOf(i)
		if mass[node] = v * p.MassAt(node); !(mass[node] > 0) || math.IsInf(mass[node], 0) {
			return fmt.Errorf("entry %d of the diagonal B is %v: it must be positive and finite", i, v)
		}
	}
	p.Mass = mass
	return nil
}

func (p *problem) isLaplacian() bool { return p.graph.Components > 0 }

// blockSize adds guard vectors, without which the last pair converges only as fast as its own gap allows.
func (p *problem) blockSize() int {
	if p.spanOnly {
		return kernel.Padded(p.k + max(1, p.k/10))
	}
	return kernel.Padded(p.k + max(3, p.k/5))
}

// tolerance returns the largest residual that counts as converged.
func (p *problem) tolerance(value float64) float64 {
	if p.options.Tol > 0 {
		return p.options.Tol / math.Abs(p.unit)
	}
	size := math.Abs(value + p.offset)
	if size < 1e-13*p.norm { // This is zero, which has no digits to get right.
		return 1e-12 * p.norm
	}
	return max(min(1e-8*p.norm, 1e-4*size), 1e-14*p.norm)
}

// score is lowest for the values that are wanted most.
func (p *problem) score(value float64) float64 {
	if p.interior {
		return math.Abs(value - p.target)
	}
	return value
}

// advance counts an iteration, and reports false once there are none left.
func (p *problem) advance(residual float64) bool {
	if p.summary.Iterations >= p.options.MaxIterations {
		return false
	}
	p.summary.Iterations++
	progress.Func(p.options.Progress).Report(Progress{Stage: "eigenvectors", Iteration: p.summary.Iterations, Residual: residual * math.Abs(p.unit)})
	return true
}
