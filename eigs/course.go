package eigs

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/multigrid"
	"github.com/fiedler/fiedler/internal/rows"
)

// course steers LOBPCG: its start, its precision and its preconditioner, which works in precision U.
type course[U kernel.Float] struct {
	*problem
	space        *linear.Space[U]
	pencil       *linear.Pencil[U]
	levels       multigrid.Hierarchy[U]
	cycle        *multigrid.Cycle[U]
	precondition preconditioner[U]
	strip        kernel.Block[U]
	choice       *choice
	// fromCoarse says that the start came from coarse levels.
	fromCoarse bool
	// crawls says that a hasty solve has given up.
	crawls bool
}

// byLOBPCG iterates in precision U for as long as that gains anything, and then in float64.
func byLOBPCG[U kernel.Float](p *problem) estimate {
	p.summary.Solver = LOBPCG
	p.checkRoom(LOBPCG)
	c := &course[U]{problem: p, space: linear.NewSpace[U](p.Run), pencil: linear.In[U](p.Run, p.Pencil)}
	var first string
	c.choice, first = newChoice(p)
	c.use(first)
	s := c.begin()
	settled := iterate(c, s)
	if c.crawls {
		return estimate{incomplete: true}
	}
	found := estimate{values: s.values, next: s.values[p.k], settled: settled}
	found.narrow, _ = any(s.x).(kernel.Block[float32])
	found.wide, _ = any(s.x).(dense.Matrix)
	if !isNarrow[U]() || settled {
		p.spare = mem.Bytes(s.w.Data)
		return found
	}
	x, values := kernel.DirtyBlock[float64](p.N, s.x.Cols), s.values
	linear.Copy(p.Space, x, s.x)
	c.strip = s.w
	wide := newLOBPCG(p.Space, p.Pencil, x, values)
	fix(p, wide)
	settled = iterate(c, wide)
	p.spare = mem.Bytes(wide.w.Data)
	found = estimate{wide: x, values: wide.values, next: wide.values[p.k], settled: settled}
	if !p.spanOnly && !p.randomWalk && !wide.mustStep && !wide.inflated { // The last thing that it did was to measure them.
		found.residuals = wide.residuals
	}
	return found
}

func (c *course[U]) use(name string) {
	switch c.summary.Preconditioner = name; name {
	case withMultigrid:
		if c.levels == nil {
			c.levels = multigrid.New(c.Run, c.pencil)
			c.cycle = c.levels.NewCycle(c.space, 0)
		}
		c.precondition = byMultigrid(c.problem, c.cycle, 0)
	case withChebyshev:
		c.precondition = byChebyshev(c.problem, c.space, c.pencil)
	case withCG:
		c.precondition = byCG(c.space, c.pencil)
	case withCallers:
		c.precondition = any(preconditioner[float64](func(r dense.Matrix, _ ritz) int {
			c.callersPreconditioner(r, r)
			return 0
		})).(preconditioner[U])
	}
}

func (c *course[U]) begin() *lobpcg[U] {
	if c.deflated == 0 && c.start.Cols == 0 {
		if x, values := c.multilevelStart(c.blockSize()); values != nil {
			s := newLOBPCG(c.space, c.pencil, x, values)
			fix(c.problem, s)
			if c.fromCoarse = true; !c.spanOnly {
				c.perturb(s)
			}
			return s
		}
	}
	if c.start.Cols > 0 || !c.isLaplacian() || c.unit < 0 {
		return startAnew(c.problem, c.space, c.pencil, nil)
	}
	// The values of random vectors are known beforehand, which saves making them Ritz vectors.
	s := newLOBPCG(c.space, c.pencil, kernel.DirtyBlock[U](c.N, c.blockSize()), slices.Repeat([]float64{c.upper / 2}, c.blockSize()))
	s.randomize(c.options.Seed, -0.5)
	s.x, s.w = s.w, s.x
	fix(c.problem, s)
	return s
}

// startAnew starts from the caller's vectors, and from random ones where those are too few.
func startAnew[T kernel.Float](p *problem, space *linear.Space[T], pencil *linear.Pencil[T], arrange func([]float64) []int32) *lobpcg[T] {
	cols := p.blockSize()
	s := newLOBPCG(space, pencil, kernel.NewBlock[T](p.N, cols), make([]float64, cols))
	s.arrange = arrange
	fix(p, s)
	if given := min(p.start.Cols, cols-s.fixed); given > 0 {
		linear.Copy(space, s.x.Columns(s.fixed, s.fixed+given), p.start.Columns(0, given))
	}
	s.complete(p.options.Seed)
	if p.start.Cols > 0 {
		// Exact eigenvectors would pass at once, even if they are not the wanted ones.
		s.randomize(p.options.Seed+1, -0.5)
		s.addNoise(1e-3)
	}
	return s
}

// fix makes the known vectors the first columns.
func fix[T kernel.Float](p *problem, s *lobpcg[T]) {
	s.fixed = p.known.Cols
	linear.Copy(s.space, s.x.Columns(0, s.fixed), p.known)
	clear(s.values[:s.fixed])
}

// longRun is the iteration by which a filter has done with wide gaps. From then on, a closer bound on the spectrum repays its estimate.
const longRun = 10

// gapIsMissing applies [Options.Gap]. A step from coarse levels shows the gap, but one from a random start does not.
func (c *course[U]) gapIsMissing(values []float64) bool {
	return c.spanOnly && c.fromCoarse && values[c.k]-values[0] < c.options.Gap*(values[c.k-1]-values[0])
}

// iterate runs until the wanted pairs converge or the precision is spent. It
// reports whether it stopped by the rule of [Subspace].
func iterate[T, U kernel.Float](c *course[U], s *lobpcg[T]) (settled bool) {
	defer func() { c.summary.Products += s.products }()
	// The margin covers the rounding of the final check.
	share, floor, watch := 0.98, 0.0, newWatch(c.problem, 100)
	switch {
	case c.spanOnly: // A small residual proves nothing where the gaps are smaller still.
		share, floor, watch.patience = 0, 1e-14*c.norm, 20
	case isNarrow[T](): // Rounding a vector to float32 leaves a residual of about 3e-8·‖A‖.
		floor, watch.patience, watch.noise = 7e-8*c.norm, 4, 1e-6*c.norm
	case c.randomWalk: // Its residual is in another norm.
		lightest, heaviest := rows.Magnitudes(c.Run, c.Mass)
		share, floor = share*math.Sqrt(lightest/heaviest), 2e-15*c.norm
	}
	span := spanRule{k: c.k, extra: c.extra, noise: 1e-14 * c.norm}
	c.choice.age = 0
	for overtime, spent := 0, 0; ; {
		s.measure()
		locked, excess := c.excess(s.values[:c.k], s.residuals, share, floor)
		if excess <= 1 && !s.mustStep {
			return c.spanOnly
		}
		if watch.stalled(excess, s.values[:c.k]) || !c.advance(slices.Max(s.residuals[s.fixed:c.k])) {
			if overtime++; !s.mustStep || overtime > 3 {
				return false
			}
		}
		if next := c.choice.next(c.summary.Preconditioner, s.values, excess, spent); next != c.summary.Preconditioner {
			c.use(next)
		}
		if floor > 1e-8*c.norm && c.summary.Preconditioner == withChebyshev && excess < 1000 {
			watch.patience = 0              // The filter gains in every iteration, unless rounding is all that is left.
			if excess < 30 && !s.mustStep { // The first iteration in float64 will cover the rest.
				return false
			}
		}
		if c.summary.Iterations == longRun && c.smooth && c.summary.Preconditioner == withChebyshev {
			if c.crawls = c.hasty && isNarrow[T]() && excess > 3000; c.crawls {
				return false
			}
			c.lowerTop(c.estimateEnds())
		}
		before, first := slices.Clone(s.values), locked&^3
		spent = inStrips(s, &c.strip, c.precondition, first, excess)
		// A filter that has all the degree it asks for gains nothing from the last directions.
		// Nor does a span from a multilevel start, which two iterations usually settle.
		quick := c.spanOnly && c.summary.Iterations <= 2
		s.step(first, !quick && (c.summary.Preconditioner != withChebyshev || float64(spent+2) > c.highestDegree()))
		if c.gapIsMissing(s.values) {
			return true
		}
		if c.spanOnly && span.settled(before, s.values) {
			// Values this small are not resolved in float32.
			return !isNarrow[T]() || s.values[c.k] > 1e-11*c.norm
		}
	}
}
