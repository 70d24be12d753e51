package eigs

import (
	"cmp"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/multigrid"
	"github.com/fiedler/fiedler/internal/parallel"
)

// preconditioner turns residuals into search directions, in place, and returns the
// products that it spent on each column.
type preconditioner[T kernel.Float] func(r kernel.Block[T], at ritz) (products int)

// ritz tells a preconditioner where the iteration is.
type ritz struct {
	values []float64
	// The columns before locked need nothing, and those at hand start at first.
	locked, first int
	// excess is the factor by which the residuals still have to fall.
	excess float64
}

// byMultigrid inverts A + τ·B on one level. Without the shift τ, the rounding errors
// along the lowest eigenvectors would swamp the corrections to the highest.
func byMultigrid[T kernel.Float](p *problem, cycle *multigrid.Cycle[T], level int) preconditioner[T] {
	return func(r kernel.Block[T], at ritz) int {
		cycle.Follow(max(0.1*at.values[len(at.values)-1], 1e-15*p.norm))
		cycle.Apply(level, r)
		return 2
	}
}

// byCG takes some steps of conjugate gradients, which copes with a positive definite matrix whose rows differ in scale.
func byCG[T kernel.Float](space *linear.Space[T], pencil *linear.Pencil[T]) preconditioner[T] {
	system := &linear.System[T]{Pencil: pencil, Space: space, Precondition: linear.Jacobi(space, pencil.Diagonal(space.Run)), Tol: 0.01, Limit: 200}
	return func(r kernel.Block[T], _ ritz) int {
		right := kernel.DirtyBlock[T](r.Rows, r.Cols)
		linear.Copy(space, right, r)
		steps, _ := system.CG(r, right)
		return steps
	}
}

// widestStrip is how many columns are preconditioned at once. More would fall out of the cache.
const widestStrip = 16

// inStrips applies a preconditioner that works in precision U to the residuals of s that are not locked.
// It returns the products spent on each column.
func inStrips[T, U kernel.Float](s *lobpcg[T], buffer *kernel.Block[U], inner preconditioner[U], locked int, excess float64) (spent int) {
	width := kernel.Padded(parallel.Chunks(s.w.Cols, parallel.Chunks(s.w.Cols, widestStrip)))
	for lo := locked; lo < s.w.Cols; lo += width {
		at := ritz{s.values, locked, lo, excess}
		r := s.w.Columns(lo, min(lo+width, s.w.Cols))
		if same, ok := any(r).(kernel.Block[U]); ok && width == s.w.Cols {
			spent = inner(same, at)
			s.products += r.Cols * spent
			continue
		}
		// At length 1, a residual's squares stay in the range of float32.
		strip, scales := buffer.Sized(r.Rows, r.Cols), make([]T, r.Cols)
		for j := range scales {
			scales[j] = T(1 / max(cmp.Or(s.residuals[lo+j], 1), 1e-20))
		}
		s.space.Each(r.Rows, r.Cols, func(t *linear.Tile[T]) {
			kernel.Set(t.Scratch, t.Of(r).Times(1).ByColumn(scales))
			kernel.Copy(strip.Slice(t.Lo, t.Hi), t.Scratch)
		})
		spent = inner(strip, at)
		s.products += r.Cols * spent
		linear.Copy(s.space, r, strip)
	}
	return spent
}
