package eigs

import (
	"math"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// stepsPerLevel brings each coarse level near enough that the next one's error is all from interpolation.
const stepsPerLevel = 3

// denseStart is the most nodes for each vector at which a whole spectrum costs less than iterating from noise.
const denseStart = 9

// multilevelStart solves the coarsest level that has room for the block, improves the
// vectors on each finer one, and returns them on the finest, or nothing if no coarse level has room.
func (c *course[U]) multilevelStart(cols int) (x kernel.Block[U], values []float64) {
	level := len(c.levels) - 1
	for level > 0 && c.levels[level].N < 3*cols/2 {
		level--
	}
	if level <= 0 {
		return x, nil
	}
	if pencil := c.levels[level].Pencil; pencil.N <= max(denseStart*cols, denseUpTo) {
		a, inverseRoot := standardForm(c.Run, pencil)
		lowest, vectors := dense.Eigen(c.Run, a, cols)
		values, x = lowest, pencilVectors[U](vectors, inverseRoot)
	} else {
		s := newLOBPCG(c.space, pencil, kernel.NewBlock[U](pencil.N, cols), make([]float64, cols))
		s.complete(c.options.Seed)
		c.improve(s, level, 3*stepsPerLevel)
		x, values = s.x, s.values
	}
	for level--; ; level-- {
		coarse, fine := x, c.levels[level]
		x = kernel.DirtyBlock[U](fine.N, cols)
		c.space.Each(fine.N, cols, func(t *linear.Tile[U]) {
			t.Of(x).Clear()
			kernel.Gather(t.Of(x), coarse, fine.Parent[t.Lo:t.Hi])
		})
		if level == 0 {
			return x, values
		}
		c.improve(newLOBPCG(c.space, fine.Pencil, x, values), level, stepsPerLevel)
	}
}

func (c *course[U]) improve(s *lobpcg[U], level, steps int) {
	if c.spanOnly && steps == stepsPerLevel { // A span needs less, and its dense steps cost the most at large k.
		steps--
	}
	for step := range steps {
		s.measure()
		inStrips(s, &c.strip, byMultigrid(c.problem, c.cycle, level), 0, math.Inf(1))
		s.step(0, step < steps-1 && steps >= stepsPerLevel)
	}
}

// perturb adds smooth noise to the start. An eigenvector that the coarse levels missed, such
// as one that lives on a small component, then keeps the residuals high until it is found.
func (c *course[U]) perturb(s *lobpcg[U]) {
	s.randomize(c.options.Seed, 0.5)
	inStrips(s, &c.strip, c.precondition, 0, math.Inf(1))
	s.addNoise(0.02)
}
