package eigs

import (
	"math"
	"slices"
)

// The preconditioners.
const (
	withMultigrid = "multigrid"
	withChebyshev = "chebyshev"
	withCG        = "cg"
	withCallers   = "caller's"
	withJacobi    = "jacobi"
	withFactors   = "factorization"
)

// choice decides between the Chebyshev filter and one rival by their gain for their
// work. The filter's gain follows from the Ritz values, and the rival's is measured.
// Work is counted, never timed, so the result is the same on any machine.
type choice struct {
	*problem
	rival string
	// gain is the logarithm of the factor by which an iteration with the rival lowers the residuals.
	gain, spent float64
	// excess is that of the last iteration, and age counts those since the last change.
	excess float64
	age    int
}

// newChoice also returns the preconditioner to start with.
func newChoice(p *problem) (c *choice, first string) {
	switch c = (&choice{problem: p, gain: 0.6, spent: 5}); {
	case p.options.Preconditioner != nil:
		return c, withCallers
	case p.smooth:
		if c.rival = withMultigrid; !p.W.Expands() {
			return c, withMultigrid
		}
		c.gain /= 2
	case p.W != nil && slices.Min(p.Diagonal(p.Run)) > 0:
		c.rival, c.gain, c.spent = withCG, 1, 100
	}
	return c, withChebyshev
}

// stepCost is that of the dense part of an iteration, in sparse products.
func (p *problem) stepCost() float64 {
	if p.W == nil {
		return 2
	}
	return 2 + (100+5.5*float64(p.blockSize()))/(8+float64(len(p.W.Col))/float64(p.N))
}

// next returns the preconditioner for the next iteration. The last one spent so many products on a column.
func (c *choice) next(current string, values []float64, excess float64, spent int) string {
	if c.rival == "" {
		return current
	}
	// The first iterations with either say little: the start is rough, and residuals can rise.
	if c.age++; current == c.rival && c.age > 2 {
		c.gain += (math.Log(c.excess/excess) - c.gain) / 4
		c.spent = max(float64(spent), 5)
	}
	c.excess = excess
	if c.age <= 2 {
		return current
	}
	edge, last, degree := values[len(values)-1], values[c.k-1], c.highestDegree()
	each := math.Acosh(1 + 2*max(edge-last, 0)/max(c.upper-edge, 1e-9*c.norm))
	degree = min(degree, math.Acosh(mostGrowth)/each)
	// The filter reaches about half of this bound, as the guard values overstate the gap.
	filter, rival := 0.45*each*degree/(c.stepCost()+degree), max(c.gain, 0.02)/(c.stepCost()+c.spent)
	switch {
	case current == withChebyshev && rival > 1.5*filter:
		current, c.age = c.rival, 0
	case current != withChebyshev && filter > 2.5*rival: // The rival seems to gain little while a missed vector comes in.
		current, c.age = withChebyshev, 0
	}
	return current
}
