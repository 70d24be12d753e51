package eigs

import (
	"math"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// steepen makes the operator a Chebyshev polynomial of the pencil, if the Ritz values allow a much higher degree than
// it has. Where the wanted values are a thin end of the spectrum, a step then gains as much as that many
// plain ones, for one orthogonalisation (Fang and Saad, "A filtered Lanczos procedure", 2012).
func (l *lanczos) steepen(m measured) bool {
	// At this reach the lowest value grows some 30 times, and the degree is still spent in full.
	const reach, highest = 2, 61
	lowest, edge := m.values[0]-m.residuals[0], m.values[l.k]
	if l.degree == 1 {
		l.lowerTop(lowest, l.highest)
	}
	if l.degree == 0 || !(lowest < edge && edge < l.upper) {
		return false
	}
	// With an odd degree, a value above an estimated bound ranks last.
	degree := int(min(reach*math.Sqrt((l.upper-lowest)/(edge-lowest)), highest)-1) | 1
	if degree < 3*l.degree {
		return false
	}
	// Ritz values lie above the true ones, so no wanted value is damped.
	edge = lowest + (l.upper-lowest)*math.Pow(reach/float64(degree), 2)
	l.degree, l.rank = degree, func(value float64) float64 { return -value }
	l.operator = &linear.Pencil[float64]{N: l.N, Mass: l.Mass, Apply: l.polynomial(degree, edge)}
	return true
}

// lowerTop takes estimates of the ends. A polynomial gains more where its interval ends nearer the true top.
func (p *problem) lowerTop(lowest, highest float64) {
	_, top := withMargin(lowest, highest)
	p.upper = min(p.upper, top)
}

// polynomial returns the product of B·Tₘ(C) with 4 columns, where C maps the values from the top down to edge onto [−1, 1].
func (p *problem) polynomial(degree int, edge float64) func(dst, x dense.Matrix) {
	centre, radius, inverseMass := (p.upper+edge)/2, (p.upper-edge)/2, linear.Inverses(p.Run, p.Mass)
	work := [2]dense.Matrix{dense.New(p.N, lanczosBlock), dense.New(p.N, lanczosBlock)}
	return func(dst, x dense.Matrix) {
		z, before := x, x
		for m := range degree {
			product, next, factor, back := p.Product(z), work[m%2], 2/radius, -1.0
			if m == 0 {
				factor, back = 1/radius, 0
			}
			p.Each(p.N, x.Cols, func(t *linear.Tile[float64]) {
				product(t.Scratch, t.Lo)
				kernel.Add(t.Scratch, t.Scratch.Times(-factor).ByRow(t.Factors(inverseMass)), t.Of(z).Times(factor*centre))
				kernel.Add(t.Of(next), t.Scratch.Times(1), t.Of(before).Times(back))
			})
			z, before = next, z
		}
		p.summary.Products += (degree - 1) * x.Cols
		p.Each(p.N, x.Cols, func(t *linear.Tile[float64]) { kernel.Set(t.Of(dst), t.Of(z).Times(1).ByRow(t.Factors(p.Mass))) })
	}
}
