package eigs

import (
	"errors"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

func largestWeight(run parallel.Runner, m *csr.Matrix) (largest float64) {
	_, wide := rows.Magnitudes(run, m.Wide)
	_, narrow := rows.Magnitudes(run, m.Narrow)
	if m.Precision() == csr.Unit && len(m.Col) > 0 {
		return 1
	}
	return max(wide, narrow)
}

// toUnit returns the power of two that brings a size near 1, or 1 if it is near enough for float32 to hold its cube.
func toUnit(size float64) float64 {
	if _, exponent := math.Frexp(size); max(exponent, -exponent) > 20 {
		return math.Ldexp(1, min(-exponent, 1000))
	}
	return 1
}

// rescale brings A and B near unit scale, and decides whether float32 can hold them.
func (p *problem) rescale() {
	size := p.upper // An operator's probe.
	if p.W != nil {
		_, extra := rows.Magnitudes(p.Run, p.Extra)
		size = max(largestWeight(p.Run, p.W), extra)
	}
	p.multiply(toUnit(size))
	lightest, heaviest := rows.Magnitudes(p.Run, p.Mass)
	if p.massScale = toUnit(heaviest); p.massScale != 1 {
		p.Mass = linear.Map[float64](p.Run, p.Mass, func(b float64) float64 { return b * p.massScale })
		p.unit *= p.massScale
	}
	p.fitsFloat32 = p.W != nil && p.options.Preconditioner == nil && lightest >= 1e-22*heaviest
}

// multiply scales A.
func (p *problem) multiply(factor float64) {
	if factor == 1 {
		return
	}
	scaled, apply := *p.Pencil, p.Apply
	if p.W != nil {
		scaled.W = p.W.Scaled(p.Run, factor)
		scaled.Extra = linear.Map[float64](p.Run, p.Extra, func(v float64) float64 { return v * factor })
	} else {
		scaled.Apply = func(dst, x dense.Matrix) {
			apply(dst, x)
			p.Each(dst.Rows, dst.Cols, func(t *linear.Tile[float64]) { kernel.Set(t.Of(dst), t.Of(dst).Times(factor)) })
		}
	}
	p.Pencil, p.unit = &scaled, p.unit/factor
}

// reverse makes the largest values the lowest.
func (p *problem) reverse() {
	p.multiply(-1)
	p.lower, p.upper = -p.upper, -p.lower
}

// bound encloses the spectrum: in Gershgorin's discs, where there are entries to read.
func (p *problem) bound() error {
	if p.W == nil {
		p.lower, p.upper = withMargin(p.estimateEnds())
	} else {
		p.lower, p.upper = p.discs()
	}
	if p.norm = max(-p.lower, p.upper); p.norm == 0 {
		p.norm = 1
	}
	if math.IsInf(p.norm*p.unit, 0) || math.IsNaN(p.norm) {
		return errors.New("the eigenvalues may be too large for a float64: scale the matrix down")
	}
	return nil
}

func (p *problem) discs() (lower, upper float64) {
	if p.normalized && p.options.B == nil {
		return 0, 2 / p.unit
	}
	radius := p.W.RowSums(p.Run)
	degree := radius
	if p.hasNegativeWeight() {
		absolute := *p.W
		absolute.Wide = linear.Map[float64](p.Run, p.W.Wide, math.Abs)
		radius = absolute.RowSums(p.Run)
	}
	lower, upper = math.Inf(1), math.Inf(-1)
	for _, part := range parallel.Map(p.Run, p.N, rows.Chunk(1), func(_, lo, hi int) [2]float64 {
		lower, upper := lower, upper
		for i := lo; i < hi; i++ {
			lower = min(lower, (degree[i]-radius[i]+p.ExtraAt(i))/p.MassAt(i))
			upper = max(upper, (degree[i]+radius[i]+p.ExtraAt(i))/p.MassAt(i))
		}
		return [2]float64{lower, upper}
	}) {
		lower, upper = min(lower, part[0]), max(upper, part[1])
	}
	return lower, upper
}

func (p *problem) hasNegativeWeight() bool {
	return slices.ContainsFunc(p.W.Wide, func(w float64) bool { return w < 0 })
}
