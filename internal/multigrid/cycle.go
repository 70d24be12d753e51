package multigrid

import (
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// damping is the weight of a Jacobi sweep. At 1 it would not damp the top of a bipartite graph's spectrum.
const damping = 0.75

// overshoot scales the coarse correction, which falls short because a vector that
// is constant on aggregates has too much energy.
const overshoot = 1.2

// Cycle applies an approximate inverse of A + shift·B. It serves one goroutine.
type Cycle[T kernel.Float] struct {
	// Linear asks for a V-cycle, which is a fixed symmetric operator. A K-cycle is better, but is not.
	Linear bool
	space  *linear.Space[T]
	stages []stage[T]
	shift  float64
}

// stage is a level with what one shift and one caller need of it.
type stage[T kernel.Float] struct {
	*Level[T]
	shifted *linear.Pencil[T]
	shift   float64
	// relax is the Jacobi sweep: damping over the diagonal.
	relax []T
	// inverse solves the last level's connected nodes.
	inverse kernel.Block[T]
	nodes   []int32
	work    [5]kernel.Block[T]
}

// The uses of a stage's work blocks.
const (
	iterate = iota
	rightSide
	first
	firstImage
	second
)

// NewCycle returns a cycle for A + shift·B.
func (h Hierarchy[T]) NewCycle(space *linear.Space[T], shift float64) *Cycle[T] {
	c := &Cycle[T]{space: space, stages: make([]stage[T], len(h)), shift: shift}
	for i, level := range h {
		c.stages[i].Level = level
	}
	return c
}

// Follow moves the shift, unless it is within a factor of two, which is not worth the set-up.
func (c *Cycle[T]) Follow(shift float64) {
	if shift > 2*c.shift || 2*shift < c.shift {
		c.shift = shift
	}
}

// Apply overwrites the columns of r, which belong to the given level, with approximate solutions.
func (c *Cycle[T]) Apply(level int, r kernel.Block[T]) { c.cycle(level, r, r) }

// Precondition writes approximate solutions on the finest level to dst.
func (c *Cycle[T]) Precondition(dst, r kernel.Block[T]) { c.cycle(0, dst, r) }

func (s *stage[T]) block(use, cols int) kernel.Block[T] { return s.work[use].Sized(s.N, cols) }

func (c *Cycle[T]) stage(level int) *stage[T] {
	s := &c.stages[level]
	if s.shifted != nil && s.shift == c.shift {
		return s
	}
	s.shifted, s.shift = s.Shifted(c.space, c.shift), c.shift
	s.relax = linear.Fill(c.space.Run, s.N, func(i int) T {
		switch diagonal := s.degree[i] + float64(s.shifted.Extra[i]); {
		case diagonal <= 0:
			return 0
		case s.degree[i] == 0:
			return T(1 / diagonal)
		default:
			return T(damping / diagonal)
		}
	})
	if s.Parent == nil {
		s.invert()
	}
	return s
}

func (s *stage[T]) invert() {
	place := map[int32]int{}
	s.nodes = s.nodes[:0]
	for i, degree := range s.degree {
		if degree > 0 {
			place[int32(i)] = len(s.nodes)
			s.nodes = append(s.nodes, int32(i))
		}
	}
	a := dense.New(len(s.nodes), len(s.nodes))
	for row, i := range s.nodes {
		a.Row(row)[row] = s.degree[i] + float64(s.shifted.Extra[i])
		for p := s.W.Start[i]; p < s.W.Start[i+1]; p++ {
			a.Row(row)[place[s.W.Col[p]]] -= s.W.Weight(p)
		}
	}
	// Combinations that are orthonormal under A multiply out to its inverse, less any null space.
	q, _ := dense.Orthonormalize(a, 1e13)
	s.inverse = dense.Transpose[T](dense.Mul(dense.Transpose[float64](q), q))
}

// cycle smooths, corrects from the next level and smooths again. dst may be r.
func (c *Cycle[T]) cycle(level int, dst, r kernel.Block[T]) {
	s, cols := c.stage(level), r.Cols
	if s.Parent == nil {
		c.solveCoarsest(s, dst, r)
		return
	}
	x, coarse := s.block(iterate, cols), c.stages[level+1].block(rightSide, cols)
	product := s.shifted.Product(x)
	c.space.Each(s.N, cols, func(t *linear.Tile[T]) {
		kernel.Set(t.Of(x), t.Of(r).Times(1).ByRow(t.Factors(s.relax)))
	})
	c.space.Each(coarse.Rows, cols, func(t *linear.Tile[T]) { t.Of(coarse).Clear() })
	c.space.Reduce(linear.Pass{Rows: s.N, Width: cols, Part: s.part}, func(t *linear.Tile[T]) {
		product(t.Scratch, t.Lo)
		kernel.Add(t.Scratch, t.Of(r).Times(overshoot), t.Scratch.Times(-overshoot))
		kernel.Scatter(coarse, t.Scratch, s.Parent[t.Lo:t.Hi])
	})
	if c.visitsTwice(level + 1) {
		c.twoSteps(level+1, coarse)
	} else {
		c.cycle(level+1, coarse, coarse)
	}
	c.space.Each(s.N, cols, func(t *linear.Tile[T]) { kernel.Gather(t.Of(x), coarse, s.Parent[t.Lo:t.Hi]) })
	c.space.Each(s.N, cols, func(t *linear.Tile[T]) {
		product(t.Scratch, t.Lo)
		kernel.Add(t.Scratch, t.Of(r).Times(1), t.Scratch.Times(-1))
		kernel.Add(t.Of(dst), t.Of(x).Times(1), t.Scratch.Times(1).ByRow(t.Factors(s.relax)))
	})
}

// visitsTwice reports whether a level is small enough to visit twice as often as
// the one above it and keep the cost of a cycle linear.
func (c *Cycle[T]) visitsTwice(level int) bool {
	size := func(level int) int { return len(c.stages[level].W.Col) + 8*c.stages[level].N }
	return !c.Linear && c.stages[level].Parent != nil && 5*size(level) < 2*size(level-1)
}

func (c *Cycle[T]) solveCoarsest(s *stage[T], dst, r kernel.Block[T]) {
	given := s.block(iterate, r.Cols).Slice(0, len(s.nodes))
	solved := s.block(first, r.Cols).Slice(0, len(s.nodes))
	given.Clear()
	kernel.Gather(given, r, s.nodes)
	kernel.Mul(solved, s.inverse, given)
	c.space.Each(s.N, r.Cols, func(t *linear.Tile[T]) {
		kernel.Set(t.Of(dst), t.Of(r).Times(1).ByRow(t.Factors(s.relax)))
	})
	for row, i := range s.nodes {
		copy(dst.Row(int(i)), solved.Row(row))
	}
}

// twoSteps overwrites r with the result of two steps of conjugate gradients, each preconditioned by a cycle.
func (c *Cycle[T]) twoSteps(level int, r kernel.Block[T]) {
	s, cols := c.stage(level), r.Cols
	c1, v1, c2 := s.block(first, cols), s.block(firstImage, cols), s.block(second, cols)
	pass := linear.Pass{Rows: s.N, Width: cols, Sums: 3 * cols}

	c.cycle(level, c1, r)
	product := s.shifted.Product(c1)
	_, sums1 := c.space.Reduce(pass, func(t *linear.Tile[T]) {
		product(t.Of(v1), t.Lo)
		kernel.Dots(t.Sums, t.Of(c1), t.Of(v1), nil)
		kernel.Dots(t.Sums[cols:], t.Of(c1), t.Of(r), nil)
	})
	step1, step2 := make([]T, cols), make([]T, cols)
	for j := range step1 {
		step1[j] = T(linear.Quotient(sums1[cols+j], sums1[j]))
	}
	c.space.Each(s.N, cols, func(t *linear.Tile[T]) {
		kernel.Add(t.Of(r), t.Of(r).Times(1), t.Of(v1).Times(-1).ByColumn(step1))
	})

	c.cycle(level, c2, r)
	product = s.shifted.Product(c2)
	_, sums2 := c.space.Reduce(pass, func(t *linear.Tile[T]) {
		product(t.Scratch, t.Lo)
		kernel.Dots(t.Sums, t.Of(c2), t.Scratch, nil)
		kernel.Dots(t.Sums[cols:], t.Of(c2), t.Of(r), nil)
		kernel.Dots(t.Sums[2*cols:], t.Of(c2), t.Of(v1), nil)
	})
	for j := range step1 {
		overlap := linear.Quotient(sums2[2*cols+j], sums1[j])
		// Where the second direction repeats the first, what is left of it is rounding.
		if energy := sums2[j] - overlap*sums2[2*cols+j]; energy > 1e-4*sums2[j] {
			step2[j] = T(linear.Quotient(sums2[cols+j], energy))
			step1[j] -= T(overlap) * step2[j]
		}
	}
	c.space.Each(s.N, cols, func(t *linear.Tile[T]) {
		kernel.Add(t.Of(r), t.Of(c1).Times(1).ByColumn(step1), t.Of(c2).Times(1).ByColumn(step2))
	})
}
