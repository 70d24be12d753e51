package eigs

import (
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/rows"
)

// classify finds out whether multigrid suits the matrix. If so it moves the lower bound to
// zero, which makes the diagonal non-negative and spends no digits on what all values share.
func (p *problem) classify() {
	switch p.bottom = p.lower; {
	case p.W == nil:
		return
	case p.isLaplacian() && p.unit > 0:
		p.smooth = true
		return
	}
	attracts := !p.hasNegativeWeight()
	if p.smooth = attracts && p.constantsAreLow(); !p.smooth {
		// A hub makes its disc far wider than the spectrum, which would slow a Chebyshev filter.
		lowest, highest := p.estimateEnds()
		bottom, top := withMargin(lowest, highest)
		p.bottom, p.upper = max(bottom, p.lower), min(top, p.upper)
		p.smooth = attracts && p.divideByLowest(lowest)
	}
	if p.smooth {
		p.Pencil, p.offset = p.Shifted(p.Space, -p.lower), p.lower
		p.lower, p.bottom, p.upper, p.target = 0, 0, p.upper-p.offset, p.target-p.offset
		return
	}
	least, largest := rows.Magnitudes(p.Run, p.Diagonal(p.Run))
	p.fitsFloat32 = p.fitsFloat32 && least >= 1e-3*largest
}

// constantsAreLow reports whether they are nearly the lowest vectors, as multigrid needs unless there are no edges.
func (p *problem) constantsAreLow() bool {
	var extra, mass float64
	for i := range p.N {
		extra, mass = extra+p.ExtraAt(i), mass+p.MassAt(i)
	}
	return extra/mass-p.lower <= 0.05*(p.upper-p.lower) || len(p.W.Col) == 0
}

// divideByLowest changes the unknowns to x/r, for a positive r near the lowest vector, so that constants become low. It
// reports whether it found one. This turns an L_sym that the caller built back into L and D, at the cost of a few iterations.
func (p *problem) divideByLowest(lowest float64) bool {
	// The filter does as well on fewer rows. The degree damps all that is rough by e⁻¹² or more.
	const fewestRows, degree = 15000, 150
	if p.N < fewestRows || p.interior || p.options.Solver == Lanczos || p.stretch != nil || p.randomWalk || p.W.Expands() {
		return false
	}
	x := dense.Matrix{Data: slices.Repeat([]float64{1}, p.N*lanczosBlock), Rows: p.N, Cols: lanczosBlock, Stride: lanczosBlock}
	p.polynomial(degree, lowest+(p.upper-lowest)*36/(degree*degree))(x, x)
	r := linear.Fill(p.Run, p.N, func(i int) float64 { return x.Row(i)[0] / p.MassAt(i) })
	largest := slices.Max(r)
	if !(slices.Min(r) > 1e-4*largest) { // The lowest vector lives on a part.
		return false
	}
	r = linear.Map[float64](p.Run, r, func(v float64) float64 { return v / largest })
	w := p.W.Scaled(p.Run, 1)
	extra := linear.Fill(p.Run, p.N, func(i int) float64 {
		sum := p.ExtraAt(i) * r[i]
		for e := w.Start[i]; e < w.Start[i+1]; e++ {
			other := r[w.Col[e]]
			sum, w.Wide[e] = sum+w.Wide[e]*(r[i]-other), w.Wide[e]*(r[i]*other)
		}
		return r[i] * sum
	})
	p.stretch = linear.Map[float64](p.Run, r, func(v float64) float64 { return v * v })
	p.Pencil = &linear.Pencil[float64]{N: p.N, W: w, Extra: extra, Mass: linear.Fill(p.Run, p.N, func(i int) float64 { return p.MassAt(i) * p.stretch[i] })}
	p.lower, _ = p.discs()
	return true
}
