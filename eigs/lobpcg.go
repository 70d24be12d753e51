package eigs

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

// lobpcg is the state of Knyazev's method ("Toward the optimal preconditioned
// eigensolver", 2001), with the basis selection of Duersch, Shao, Yang and Gu (2018).
//
// It departs from both in storing no products. A sparse product costs less than
// updating a stored one, and cannot drift from it. The basis is made orthonormal
// only in the small matrices, which drops any column that depends on others.
type lobpcg[T kernel.Float] struct {
	*linear.Pencil[T]
	space       *linear.Space[T]
	inverseMass []T
	// x holds the Ritz vectors, p the last step's directions, and w the residuals, later preconditioned.
	x, p, w kernel.Block[T]
	// The first fixed columns of x never change, and the others stay orthogonal to them.
	fixed             int
	values, residuals []float64
	// a and b are A and B projected on [x p].
	a, b     dense.Matrix
	products int
	// arrange, if set, orders ascending Ritz values from the most wanted. Otherwise the lowest are wanted.
	arrange func(values []float64) []int32
	// dependence is how far orthonormalising may magnify rounding errors, before a column is dropped.
	dependence float64
	// inflated says that a residual was taken at a value that has since been corrected by enough to matter.
	inflated bool
	// mustStep says that x is not yet orthonormal.
	mustStep bool
}

func newLOBPCG[T kernel.Float](space *linear.Space[T], pencil *linear.Pencil[T], x kernel.Block[T], values []float64) *lobpcg[T] {
	s := &lobpcg[T]{
		Pencil: pencil, space: space, inverseMass: linear.Inverses(space.Run, pencil.Mass),
		x: x, w: kernel.DirtyBlock[T](x.Rows, x.Cols), values: values, residuals: make([]float64, x.Cols),
	}
	if s.dependence, s.mustStep = 1e8, true; isNarrow[T]() {
		s.dependence = 1e4
	}
	s.forgetDirections()
	return s
}

func (s *lobpcg[T]) forgetDirections() {
	s.p = s.p.Columns(0, 0)
	s.a, s.b = dense.New(s.x.Cols, s.x.Cols), dense.New(s.x.Cols, s.x.Cols)
}

// measure writes the residuals to w, and recomputes all that is known of x.
func (s *lobpcg[T]) measure() {
	cols := s.x.Cols
	used := slices.Clone(s.values)
	product, values := s.Product(s.x), kernel.Convert[T](used)
	gram, squares := s.space.Reduce(linear.Pass{Rows: s.N, Width: 2 * cols, GramRows: cols, GramCols: 2 * cols, Sums: cols}, func(t *linear.Tile[T]) {
		ax, bx, r := t.Scratch.Columns(0, cols), t.Scratch.Columns(cols, 2*cols), t.Of(s.w)
		product(ax, t.Lo)
		kernel.Set(bx, t.Of(s.x).Times(1).ByRow(t.Factors(s.Mass)))
		addProjections(t.Gram, t.Of(s.x), t.Scratch)
		kernel.Add(r, ax.Times(1), bx.Times(-1).ByColumn(values))
		kernel.Dots(t.Sums, r, r, t.Factors(s.inverseMass))
	})
	s.products += cols
	kernel.Copy(s.a.Slice(0, cols).Columns(0, cols), gram.Columns(0, cols))
	kernel.Copy(s.b.Slice(0, cols).Columns(0, cols), gram.Columns(cols, 2*cols))
	dense.Mirror(s.a.Slice(0, cols))
	dense.Mirror(s.b.Slice(0, cols))
	s.inflated = false
	for j := range cols {
		if length := s.b.Row(j)[j]; length > 0 {
			s.values[j], s.residuals[j] = s.a.Row(j)[j]/length, math.Sqrt(squares[j]/length)
			s.inflated = s.inflated || j >= s.fixed && math.Abs(s.values[j]-used[j]) > 0.01*s.residuals[j]
		}
	}
	if !s.mustStep && !s.orthonormal() {
		// Errors have grown through a nearly dependent basis, as where many values coincide.
		s.mustStep, s.dependence = true, max(s.dependence/100, 100)
		a, b := s.a.Slice(0, cols).Columns(0, cols), s.b.Slice(0, cols).Columns(0, cols)
		s.p, s.a, s.b = s.p.Columns(0, 0), a, b
	}
}

// addProjections adds xᵀ·[A·x B·x] to gram, or at least the upper triangle of each half.
func addProjections[T kernel.Float](gram, x, images kernel.Block[T]) {
	if x.Cols < 36 { // One wide product is faster than two narrow ones.
		kernel.GramAdd(gram, x, images)
		return
	}
	for lo := 0; lo < gram.Cols; lo += x.Cols {
		kernel.UpperGramAdd(gram.Columns(lo, lo+x.Cols), x, images.Columns(lo, lo+x.Cols))
	}
}

func (s *lobpcg[T]) orthonormal() bool {
	allowed := 1e-11
	if isNarrow[T]() {
		allowed = 1e-3
	}
	for i := range s.x.Cols {
		for j, v := range s.b.Row(i)[:i+1] {
			if j == i {
				v--
			}
			if math.Abs(v) > allowed {
				return false
			}
		}
	}
	return true
}

// project returns A and B on the basis [x p w].
func (s *lobpcg[T]) project(w kernel.Block[T]) (a, b dense.Matrix) {
	old, cols := s.a.Rows, w.Cols
	size := old + cols
	product := s.Product(w)
	gram, _ := s.space.Reduce(linear.Pass{Rows: s.N, Width: 2 * cols, GramRows: size, GramCols: 2 * cols}, func(t *linear.Tile[T]) {
		product(t.Scratch.Columns(0, cols), t.Lo)
		kernel.Set(t.Scratch.Columns(cols, 2*cols), t.Of(w).Times(1).ByRow(t.Factors(s.Mass)))
		kernel.GramAdd(t.Gram.Slice(0, s.x.Cols), t.Of(s.x), t.Scratch)
		kernel.GramAdd(t.Gram.Slice(s.x.Cols, old), t.Of(s.p), t.Scratch)
		addProjections(t.Gram.Slice(old, size), t.Of(w), t.Scratch)
	})
	s.products += cols
	extend := func(known, added dense.Matrix) dense.Matrix {
		m := dense.New(size, size)
		kernel.Copy(m.Slice(0, old).Columns(0, old), known)
		kernel.Copy(m.Columns(old, size), added)
		dense.Mirror(m)
		return m
	}
	return extend(s.a, gram.Columns(0, cols)), extend(s.b, gram.Columns(cols, 2*cols))
}

func isNarrow[T kernel.Float]() bool {
	_, narrow := any(T(0)).(float32)
	return narrow
}

// step replaces x by the best vectors in the span of x, p and the columns of w from
// first on. The columns before first are locked: they improve, but add no directions.
func (s *lobpcg[T]) step(first int, keepDirections bool) {
	cols, w := s.x.Cols, s.w.Columns(first, s.x.Cols)
	a, b := s.project(w)
	if floats.Sum(b.Data)*0 != 0 {
		parallel.Abort(errors.New("the iteration overflowed: the matrix or the preconditioner is too badly scaled"))
	}
	q, kept := dense.Orthonormalize(b, s.dependence)
	q, kept = q.Slice(s.fixed, q.Rows), kept[s.fixed:]
	free, needed, directions := min(cols-s.fixed, q.Rows), cols-s.fixed, 0
	if keepDirections {
		needed, directions = q.Rows, w.Cols
	}
	values, y := ranked(s.space.Run, dense.Project(q, a), needed, s.arrange)
	// Each row of c combines the basis into one new column of [x p].
	c := dense.New(cols+directions, a.Cols)
	for j := range s.fixed {
		c.Row(j)[j] = 1
	}
	copy(s.values[s.fixed:], values[:free])
	kernel.Mul(c.Slice(s.fixed, s.fixed+free), y.Slice(0, free), q)
	if active := max(first-s.fixed, 0); keepDirections && free < y.Rows && active < free {
		// The step is the part of a new vector outside the old x. Taking it within the
		// unused Ritz vectors makes it orthogonal to the new x at no cost.
		old := 0
		for old < len(kept) && kept[old] < cols {
			old++
		}
		unused := y.Slice(free, y.Rows)
		steps := dense.Mul(y.Slice(active, free).Columns(old, y.Cols), dense.Transpose[float64](unused.Columns(old, y.Cols)))
		dense.OrthonormalizeRows(steps)
		kernel.Mul(c.Slice(cols, cols+steps.Rows), dense.Mul(steps, unused), q)
	}
	if s.combine(w, dense.Transpose[T](c)); keepDirections {
		s.a, s.b = dense.Project(c, a), dense.Project(c, b)
	} else {
		s.forgetDirections()
	}
	s.mustStep = false
}

// combine sets [x p] = [x p w]·c.
func (s *lobpcg[T]) combine(w, c kernel.Block[T]) {
	cols, oldP := s.x.Cols, s.p
	if c.Cols > cols && s.p.Data == nil {
		s.p = kernel.DirtyBlock[T](s.N, cols)
	}
	s.p = s.p.Columns(0, c.Cols-cols)
	s.space.Each(s.N, c.Cols, func(t *linear.Tile[T]) {
		kernel.Mul(t.Scratch, t.Of(s.x), c.Slice(0, cols))
		kernel.MulAdd(t.Scratch, t.Of(oldP), c.Slice(cols, cols+oldP.Cols))
		kernel.MulAdd(t.Scratch, t.Of(w), c.Slice(cols+oldP.Cols, c.Rows))
		kernel.Copy(t.Of(s.x), t.Scratch.Columns(0, cols))
		if s.p.Cols > 0 {
			kernel.Copy(t.Of(s.p), t.Scratch.Columns(cols, c.Cols))
		}
	})
}

// randomize fills w with noise in which every eigenvector has the same share. The
// power of B is −½ for vectors and ½ for residuals.
func (s *lobpcg[T]) randomize(seed uint64, power float64) {
	s.space.Randomize(s.w, seed)
	factors := s.Mass
	if power < 0 {
		factors = s.inverseMass
	}
	factors = linear.Map[T](s.space.Run, factors, math.Sqrt)
	s.space.Each(s.N, s.w.Cols, func(t *linear.Tile[T]) {
		kernel.Set(t.Of(s.w), t.Of(s.w).Times(1).ByRow(t.Factors(factors)))
	})
}

// addNoise adds w, at the given length, to each free column of x.
func (s *lobpcg[T]) addNoise(length float64) {
	scales := make([]T, s.w.Cols)
	for j, square := range s.space.Dots(s.w, s.w, s.Mass) {
		if j >= s.fixed && square > 0 {
			scales[j] = T(length / math.Sqrt(square))
		}
	}
	s.space.Each(s.N, s.w.Cols, func(t *linear.Tile[T]) {
		kernel.Add(t.Of(s.x), t.Of(s.x).Times(1), t.Of(s.w).Times(1).ByColumn(scales))
	})
	s.mustStep = true
}

// complete turns any x, even one of zeros or repeated columns, into Ritz vectors.
func (s *lobpcg[T]) complete(seed uint64) {
	s.measure()
	s.randomize(seed, -0.5)
	s.step(0, false)
}
