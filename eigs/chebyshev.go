package eigs

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// chebyshev damps the spectrum above the block with a Chebyshev polynomial. It needs only
// products, and no definiteness. It works on the residual r of a Ritz pair (θ, x), not on x,
// so float32 is enough: with C the map of the damped interval onto [−1, 1], Tₘ(C)·x =
// Tₘ(C(θ))·x + zₘ, and zₘ follows from r by the polynomials' own recurrence.
type chebyshev[T kernel.Float] struct {
	*linear.Pencil[T]
	problem     *problem
	space       *linear.Space[T]
	inverseMass []T
	work        [2]kernel.Block[T]
	// The plan holds for all strips of one iteration.
	centre, radius float64
	degree         int
}

func byChebyshev[T kernel.Float](p *problem, space *linear.Space[T], pencil *linear.Pencil[T]) preconditioner[T] {
	c := &chebyshev[T]{Pencil: pencil, problem: p, space: space, inverseMass: linear.Inverses(space.Run, pencil.Mass)}
	return c.apply
}

const (
	// mostGrowth is how much more the lowest free vector may grow than the damped ones, before it buries the rest of
	// the block. A finished vector may grow by mostNoiseGrowth, as the residuals hold only rounding errors of it.
	mostGrowth, mostNoiseGrowth = 3000, 1e5
)

// highestDegree bounds the work between two Rayleigh–Ritz steps, which correct the interval.
func (p *problem) highestDegree() float64 { return math.Ceil(min(max(40, 3*p.stepCost()), 400)) }

// plan returns the interval to damp, and the degree.
func (c *chebyshev[T]) plan(at ritz) (centre, radius float64, degree int) {
	p, edge := c.problem, at.values[len(at.values)-1]
	lowest, last, top := min(slices.Min(at.values), p.bottom), at.values[p.k-1], max(p.upper, edge)
	highestDegree := p.highestDegree()
	// An interval that starts right at the wanted values would not tell them from the rest.
	edge = max(edge, last+(top-last)/(highestDegree*highestDegree))
	if p.summary.Iterations <= 1 && p.isLaplacian() && p.unit > 0 {
		// A random start says nothing yet, but a graph of mean degree d has many values
		// under 1 − 2/√d of its mean one (Alon and Boppana).
		share := 1 - 2*math.Sqrt(float64(c.N)/float64(len(c.W.Col)+1))
		edge = min(edge, max(share, 0.2)*top/2)
	}
	centre, radius = (top+edge)/2, max((top-edge)/2, 1e-6*(top-lowest), 1e-9*p.norm)
	reach := func(growth, value float64) float64 {
		return math.Acosh(growth) / math.Acosh(max((centre-value)/radius, 1))
	}
	return centre, radius, int(math.Ceil(min(highestDegree,
		reach(mostGrowth, at.values[p.known.Cols]), reach(mostNoiseGrowth, lowest), reach(2*max(at.excess, 2), last))))
}

// height returns Tₘ(x) for x ≥ −1.
func height(m int, x float64) float64 {
	if x < 1 {
		return math.Cos(float64(m) * math.Acos(max(x, -1)))
	}
	return math.Cosh(float64(m) * math.Acosh(x))
}

func (c *chebyshev[T]) apply(r kernel.Block[T], at ritz) int {
	if at.first == at.locked {
		c.centre, c.radius, c.degree = c.plan(at)
	}
	centre, radius, degree := c.centre, c.radius, c.degree
	cols := r.Cols
	stride := cols
	if cols == 12 { // Rows are fetched at random, and one of 12 would often span two cache lines.
		stride = 16
	}
	z, before := c.work[0].Sized(c.N, stride).Columns(0, cols), c.work[1].Sized(c.N, stride).Columns(0, cols)
	c.space.Each(c.N, cols, func(t *linear.Tile[T]) {
		kernel.Set(t.Of(z), t.Of(r).Times(-1/radius).ByRow(t.Factors(c.inverseMass)))
		t.Of(before).Clear()
	})
	heights := make([]T, cols)
	for m := 1; m < degree; m++ {
		for j := range heights {
			heights[j] = T(height(m, (centre-at.values[at.first+j])/radius))
		}
		product, next := c.Product(z), before
		if m == degree-1 {
			next = r
		}
		c.space.Each(c.N, cols, func(t *linear.Tile[T]) {
			product(t.Scratch, t.Lo)
			kernel.Add(t.Scratch, t.Scratch.Times(1), t.Of(r).Times(1).ByColumn(heights))
			kernel.Add(t.Scratch, t.Scratch.Times(-2/radius).ByRow(t.Factors(c.inverseMass)), t.Of(z).Times(2*centre/radius))
			kernel.Add(t.Of(next), t.Scratch.Times(1), t.Of(before).Times(-1))
		})
		z, before = next, z
	}
	if degree < 2 {
		linear.Copy(c.space, r, z)
	}
	return max(degree-1, 0)
}
