package dense

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// gonumUpTo is the largest matrix that gonum solves. It applies rotations to
// columns one element at a time, which BenchmarkEigen shows to be slower from there on.
const gonumUpTo = 12

var errEigen = errors.New("a product with the matrix is not finite")

// Spectrum holds the ascending eigenvalues of a symmetric matrix.
type Spectrum struct {
	Values []float64
	// Vectors returns those of the chosen values as rows. Each costs about 1/n of all.
	Vectors func(chosen []int32) Matrix
}

// Decompose reads the upper triangle of a.
func Decompose(run parallel.Runner, a Matrix) Spectrum {
	if a.Rows <= gonumUpTo {
		return byGonum(a)
	}
	return byReduction(run, a)
}

// Eigen is [Decompose] with the vectors of the first count values.
func Eigen(run parallel.Runner, a Matrix, count int) (values []float64, vectors Matrix) {
	s := Decompose(run, a)
	return s.Values[:count], s.Vectors(rows.Identity(run, count))
}

func byGonum(a Matrix) Spectrum {
	n := a.Rows
	compact := New(n, n)
	kernel.Copy(compact, a)
	Mirror(compact)
	var eigen mat.EigenSym
	if floats.Sum(compact.Data)*0 != 0 || !eigen.Factorize(mat.NewSymDense(n, compact.Data), true) {
		parallel.Abort(errEigen)
	}
	eigen.VectorsTo(mat.NewDense(n, n, compact.Data))
	return Spectrum{eigen.Values(nil), func(chosen []int32) Matrix {
		vectors := New(len(chosen), n)
		kernel.Gather(vectors, Transpose[float64](compact), chosen)
		return vectors
	}}
}

// byReduction is Householder's reduction followed by implicit QR steps with Wilkinson's shift. It records both, and
// takes each wanted vector back through them, in panels that stay in the cache.
func byReduction(run parallel.Runner, a Matrix) Spectrum {
	n := a.Rows
	t := tridiagonalize(run, a)
	steps, order := t.diagonalize(run), make([]int, n)
	values := t.diagonal
	floats.ArgsortStable(values, order)
	floats.Scale(t.unit, values)
	return Spectrum{values, func(chosen []int32) Matrix {
		vectors := New(len(chosen), n)
		run.For(len(chosen), max(kernel.Lanes, 1<<19/(n*n)*kernel.Lanes), func(_, first, end int) {
			panel := New(n, kernel.Lanes)
			for ; first < end; first += kernel.Lanes {
				run.Check()
				own := chosen[first:min(first+kernel.Lanes, end)]
				panel.Clear()
				for lane, rank := range own {
					panel.Row(order[rank])[lane] = 1
				}
				for s := len(steps) - 1; s >= 0; s-- {
					kernel.Unrotate(panel.Data[steps[s].first*kernel.Lanes:], steps[s].rotations)
				}
				t.unreflect(panel)
				for i := range n {
					for lane, v := range panel.Row(i)[:len(own)] {
						vectors.Data[(first+lane)*n+i] = v
					}
				}
			}
		})
		return vectors
	}}
}

// qrStep rotates each row from first on with the next.
type qrStep struct {
	first     int
	rotations []kernel.Rotation
}

// diagonalize leaves the eigenvalues on the diagonal.
func (t *tridiagonal) diagonalize(run parallel.Runner) (steps []qrStep) {
	// Reducing to a tridiagonal matrix has already cost this much. Under the spacing of
	// the diagonal's values, a shift would round to one of them and the steps would never end.
	negligible := 0x1p-51 * max(floats.Norm(t.diagonal, math.Inf(1)), floats.Norm(t.off, math.Inf(1)))
	var free []kernel.Rotation
	for hi := len(t.diagonal) - 1; hi > 0; {
		lo := hi
		for lo > 0 && math.Abs(t.off[lo-1]) > negligible {
			lo--
		}
		if lo == hi {
			hi--
			continue
		}
		if len(free) < hi-lo {
			run.Check()
			free = make([]kernel.Rotation, 16*hi)
		}
		steps, free = append(steps, qrStep{lo, free[:hi-lo]}), free[hi-lo:]
		chaseBulge(t.diagonal[lo:hi+1], t.off[lo:hi], steps[len(steps)-1].rotations)
	}
	return steps
}

// chaseBulge does one QR step on an unreduced tridiagonal matrix near unit scale, and records its rotations.
func chaseBulge(diagonal, off []float64, rotations []kernel.Rotation) {
	last := len(off)
	half, e := (diagonal[last-1]-diagonal[last])/2, off[last-1]
	shift := diagonal[last] - e*(e/(half+math.Copysign(math.Hypot(half, e), half)))
	x, bulge := diagonal[0]-shift, off[0]
	for i := range off {
		length := math.Sqrt(x*x + bulge*bulge)
		if length < 1e-150 { // The squares have lost digits.
			length = math.Hypot(x, bulge)
		}
		c, s := 1.0, 0.0
		if length > 0 {
			c, s = x/length, -bulge/length
		}
		if i > 0 {
			off[i-1] = length
		}
		top, bottom, e := diagonal[i], diagonal[i+1], off[i]
		moved := s * (s*(bottom-top) - 2*c*e)
		diagonal[i], diagonal[i+1] = top+moved, bottom-moved
		off[i] = c*s*(top-bottom) + (c*c-s*s)*e
		if x = off[i]; i+1 < last {
			bulge, off[i+1] = -s*off[i+1], c*off[i+1]
		}
		rotations[i] = kernel.Rotation{Cos: c, Sin: s}
	}
}
