package eigs

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
)

// lanczosBlock is how many vectors advance together, and so how many copies of an eigenvalue one run can find.
const lanczosBlock = 4

// lanczos is the block Lanczos method with full reorthogonalisation and thick restarts
// (Wu and Simon, "Thick-restart Lanczos method for large symmetric eigenvalue problems", 2000).
// It judges convergence by true residuals, never by the recurrence's estimates.
type lanczos struct {
	*problem
	// operator is the problem's own pencil, a polynomial of it or its inverse. rank is lowest for the best of its values.
	operator *linear.Pencil[float64]
	rank     func(value float64) float64
	inverted bool
	// degree is that of the polynomial, or 0 where none may be taken any more.
	degree int
	// highest is the largest Ritz value of the operator so far.
	highest     float64
	inverseMass []float64
	// The first size columns of basis are B-orthonormal, and start with the known vectors.
	basis dense.Matrix
	size  int
	// The first fixed columns are finished, and take no part in the small problem.
	fixed int
	// projected is the operator on the basis, in its upper triangle.
	projected dense.Matrix
	// next is the block that joins the basis next.
	next, spare dense.Matrix
	draws       uint64
}

func (p *problem) byLanczos(operator *linear.Pencil[float64], rank func(value float64) float64) estimate {
	p.checkRoom(Lanczos)
	room, degree := min(kernel.Padded(2*p.k+40), p.N-lanczosBlock), 1
	if operator != p.Pencil { // Inversion converges in few steps, each of them dear.
		room, degree = min(room, kernel.Padded(2*p.k+20)), 0
	}
	l := &lanczos{
		problem: p, operator: operator, rank: rank, inverted: degree == 0, degree: degree, highest: math.Inf(-1), inverseMass: linear.Inverses(p.Run, p.Mass),
		basis: dense.New(p.N, room), size: p.known.Cols, fixed: p.known.Cols, projected: dense.New(room, room),
		next: dense.New(p.N, lanczosBlock), spare: dense.New(p.N, lanczosBlock),
	}
	linear.Copy(p.Space, l.basis.Columns(0, l.size), p.known)
	l.seed(p.start)
	m, converged := l.converge(p.k, 1)
	l.degree = 0 // Another polynomial would start afresh, and lose the copies found so far.
	// One run finds only as many copies as the block has vectors. Runs from
	// new vectors then look beside the converged ones, until one finds nothing better.
	complete := converged && !l.fillsBlock(m.values[p.known.Cols:p.k])
	for !complete && converged {
		// Locking drops the residuals from the recurrence, so they must be well within the tolerance.
		m, _ = l.converge(p.k, 0.1)
		before := m.values
		l.size = p.k
		l.seed(dense.Matrix{})
		m, converged = l.converge(p.k+1, 1)
		complete = converged
		for j := p.known.Cols; j < p.k; j++ {
			complete = complete && p.score(m.values[j]) >= p.score(before[j])-2*p.tolerance(before[j])
		}
	}
	// Fixed pairs keep their places, even if better ones have come since.
	for _, value := range m.values[p.known.Cols:l.fixed] {
		complete = complete && p.score(value) <= p.score(m.values[p.k])+2*p.tolerance(value)
	}
	return estimate{wide: l.basis, values: m.values, next: m.values[p.k], incomplete: !complete}
}

// fillsBlock reports whether a value other than the last is repeated so often that it may have more copies.
func (l *lanczos) fillsBlock(values []float64) bool {
	sorted := slices.Sorted(slices.Values(values))
	for j := lanczosBlock - 1; j < len(sorted); j++ {
		near := l.tolerance(sorted[j])
		if sorted[j]-sorted[j-lanczosBlock+1] <= 100*near && l.score(sorted[j-lanczosBlock+1]) < l.score(values[len(values)-1])-2*near {
			return true
		}
	}
	return false
}

// seed starts the recurrence from random vectors, or from random mixtures of the given ones.
func (l *lanczos) seed(given dense.Matrix) {
	l.draw(l.next)
	if given.Cols > 0 {
		mixture := dense.New(given.Cols, lanczosBlock)
		l.Randomize(mixture, l.options.Seed)
		l.Each(l.N, lanczosBlock, func(t *linear.Tile[float64]) {
			// Some noise stays, as the given vectors may lack a wanted one altogether.
			kernel.Set(t.Of(l.next), t.Of(l.next).Times(1e-4/math.Sqrt(float64(l.N))))
			kernel.MulAdd(t.Of(l.next), t.Of(given), mixture)
		})
	}
	l.orthonormalize(l.sweep(0, func(*linear.Tile[float64]) {}))
}

func (l *lanczos) draw(x dense.Matrix) {
	l.draws++
	l.Randomize(x, l.options.Seed+l.draws<<12)
}

// converge restarts until the first count pairs are within a share of the tolerance. It measures one more.
func (l *lanczos) converge(count int, share float64) (m measured, converged bool) {
	watch := newWatch(l.problem, 100)
	for last := math.Inf(1); ; {
		for l.size+lanczosBlock <= l.basis.Cols {
			l.extend()
		}
		l.restart()
		m = measure(l.problem, l.basis, m.values, l.k+1)
		locked, excess := l.excess(m.values[:count], m.residuals, share, 0)
		if excess <= 1 || l.inverted && watch.idle%8 == 1 && l.polish(m, count, share) {
			return m, true
		}
		hard := watch.idle > 10 || !l.inverted && math.Abs(m.values[l.known.Cols]) < 1e-5*l.norm
		if l.hasty && hard || watch.stalled(excess, m.values[:count]) || !l.advance(slices.Max(m.residuals[:count])) {
			return m, false
		}
		switch slow, huge := math.Log(excess) > 2*math.Log(last/excess), l.dominant(m.values, l.fixed, locked); {
		case l.inverted && watch.idle > 0 && huge > l.fixed:
			l.startAgain(huge)
		case slow && l.steepen(m):
			l.startAgain(l.fixed)
			excess = math.Inf(1)
		}
		last = excess
	}
}

// startAgain fixes some Ritz vectors, and starts a new recurrence from the other wanted ones.
func (l *lanczos) startAgain(fixed int) {
	rest := dense.New(l.N, l.k+1-fixed)
	linear.Copy(l.Space, rest, l.basis.Columns(fixed, l.k+1))
	l.size, l.fixed = fixed, fixed
	l.seed(rest)
}

// sweep changes the next block tile by tile. It returns its B-products with
// the basis from the given column on and, below those, with itself.
func (l *lanczos) sweep(from int, change func(t *linear.Tile[float64])) dense.Matrix {
	count := l.size - from
	pass := linear.Pass{Rows: l.N, Width: lanczosBlock, GramRows: count + lanczosBlock, GramCols: lanczosBlock}
	gram, _ := l.Reduce(pass, func(t *linear.Tile[float64]) {
		change(t)
		kernel.Set(t.Scratch, t.Of(l.next).Times(1).ByRow(t.Factors(l.Mass)))
		kernel.GramAdd(t.Gram.Slice(0, count), t.Of(l.basis).Columns(from, l.size), t.Scratch)
		kernel.GramAdd(t.Gram.Slice(count, t.Gram.Rows), t.Of(l.next), t.Scratch)
	})
	return gram
}

// extend moves the next block into the basis, and makes its product the next. Nearly all that
// the product shares with the basis is in the last two blocks. With that removed first, one full round is enough.
func (l *lanczos) extend() {
	block, first := l.next, l.size
	recent := max(first-lanczosBlock, 0)
	product := l.operator.Product(block)
	l.summary.Products += lanczosBlock
	l.size += lanczosBlock
	l.next, l.spare = l.spare, block
	removal := l.sweep(recent, func(t *linear.Tile[float64]) {
		kernel.Copy(t.Of(l.basis).Columns(first, l.size), t.Of(block))
		product(t.Scratch, t.Lo)
		kernel.Set(t.Of(l.next), t.Scratch.Times(1).ByRow(t.Factors(l.inverseMass)))
	}).Slice(0, l.size-recent)
	kernel.Set(removal, removal.Times(-1))
	gram := l.sweep(0, func(t *linear.Tile[float64]) {
		kernel.MulAdd(t.Of(l.next), t.Of(l.basis).Columns(recent, l.size), removal)
	})
	column := l.projected.Slice(0, l.size).Columns(first, l.size)
	kernel.Copy(column, gram.Slice(0, l.size))
	column = column.Slice(recent, l.size)
	kernel.Add(column, column.Times(1), removal.Times(-1))
	l.orthonormalize(gram)
}

// orthonormalize makes the next block orthonormal to the basis and in itself. It repeats
// while a round cancels much, as the errors of a round are in proportion to what it removes.
func (l *lanczos) orthonormalize(gram dense.Matrix) {
	for round := 0; ; round++ {
		overlap, own := gram.Slice(0, l.size), gram.Slice(l.size, gram.Rows)
		rest := dense.Mul(dense.Transpose[float64](overlap), overlap)
		kernel.Add(rest, own.Times(1), rest.Times(-1))
		mix, trusted := dense.Identity(lanczosBlock), true
		var lost []int
		for j := range lanczosBlock {
			if !(rest.Row(j)[j] > own.Row(j)[j]/4) {
				trusted = false
				if own.Row(j)[j] == 0 || round%4 == 3 { // The space is invariant: go on in a new direction.
					lost = append(lost, j)
				}
			}
		}
		done := false
		if trusted {
			mix, done = separate(rest)
		}
		removal := dense.Mul(overlap, mix)
		kernel.Set(removal, removal.Times(-1))
		change := func(t *linear.Tile[float64]) {
			kernel.Mul(t.Scratch, t.Of(l.next), mix)
			kernel.MulAdd(t.Scratch, t.Of(l.basis), removal)
			kernel.Copy(t.Of(l.next), t.Scratch)
		}
		if done {
			l.Each(l.N, lanczosBlock, change)
			return
		}
		for _, j := range lost {
			l.draw(l.next.Columns(j, j+1))
		}
		gram = l.sweep(0, change)
	}
}

// separate returns the columns that mix some vectors into orthonormal ones, and whether that is accurate.
// Of a vector that nearly depends on the others, it leaves the rest for another round.
func separate(gram dense.Matrix) (mix dense.Matrix, accurate bool) {
	if q, kept := dense.Orthonormalize(gram, 100); len(kept) == gram.Rows {
		return dense.Transpose[float64](q), true
	}
	q, kept := dense.Orthonormalize(gram, 1e10)
	rests := dense.Mul(gram, dense.Mul(dense.Transpose[float64](q), q))
	kernel.Add(rests, dense.Identity(gram.Rows).Times(1), rests.Times(-1))
	for row, j := range kept {
		copy(rests.Row(j), q.Row(row))
	}
	return dense.Transpose[float64](rests), false
}

// restart shrinks the basis to its best Ritz vectors, best first.
func (l *lanczos) restart() {
	fixed := l.fixed
	small := dense.New(l.size-fixed, l.size-fixed)
	kernel.Copy(small, l.projected.Slice(fixed, l.size).Columns(fixed, l.size))
	// A third of the spare room holds the runners-up, which widen the gap that the next cycle sees.
	keep := l.k + 1 + (l.basis.Cols-l.k)/3
	keep += (l.basis.Cols - keep) % lanczosBlock
	keep = min(keep, l.size)
	values, y := ranked(l.Run, small, keep-fixed, func(values []float64) []int32 {
		l.highest = max(l.highest, values[len(values)-1])
		return l.byRank(l.rank)(values)
	})
	l.Transform(l.basis.Columns(fixed, keep), l.basis.Columns(fixed, l.size), dense.Transpose[float64](y))
	l.projected.Clear()
	for j := fixed; j < keep; j++ {
		l.projected.Row(j)[j] = values[j-fixed]
	}
	l.size = keep
}
