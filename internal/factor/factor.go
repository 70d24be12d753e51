package factor

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Factors solves systems with one matrix. It serves one goroutine.
type Factors struct {
	*Plan
	run parallel.Runner
	// scale multiplies the row and the column at each position, so that no entry is above 1.
	scale  []float64
	blocks []block
	work   dense.Matrix
}

// block eliminates the first rows of [P Q; Qᵀ R], whose positions it lists. It holds [P⁻¹ −P⁻¹·Q].
type block struct {
	dense.Matrix
	positions []int32
}

// Factorize takes a sparse matrix with the plan's pattern.
func (p *Plan) Factorize(run parallel.Runner, a *linear.Pencil[float64]) *Factors {
	f := &Factors{Plan: p, run: run}
	diagonal := a.Diagonal(run)
	f.scale = linear.Fill(run, a.N, func(position int) float64 {
		i := p.order[position]
		sum := math.Abs(diagonal[i])
		for e := a.W.Start[i]; e < a.W.Start[i+1]; e++ {
			sum += math.Abs(a.W.Weight(e))
		}
		return 1 / math.Sqrt(cmp.Or(sum, 1))
	})
	s := &sweep{
		Factors: f, a: a, diagonal: diagonal, place: make([]int32, a.N), free: mem.Dirty[float64](p.entries),
		memory: mem.Dirty[float64](p.widest * p.widest), factors: dense.New(panel, p.widest+8),
	}
	for _, front := range p.fronts {
		run.Check()
		m := s.assemble(front)
		for lo := 0; lo < front.pivots; lo += panel {
			s.eliminate(m, lo, min(lo+panel, front.pivots), front.positions)
		}
		s.waiting = append(s.waiting, front.positions[front.pivots:])
		for i := front.pivots; i < m.Rows; i++ {
			s.updates = append(s.updates, m.Row(i)[i:m.Rows]...)
		}
	}
	return f
}

// sweep is a factorisation under way. Only the upper triangle of a front has meaning.
type sweep struct {
	*Factors
	a        *linear.Pencil[float64]
	diagonal []float64
	// place is the row of each position in the front at hand, whose values are in memory.
	place, places []int32
	memory        []float64
	// waiting is a stack of borders, and updates holds the triangle that each leaves for its parent.
	waiting [][]int32
	updates []float64
	// free is the room for the blocks to come.
	free    []float64
	factors dense.Matrix
}

// assemble adds up the pivots' rows of the matrix and the updates of the children.
func (s *sweep) assemble(f front) dense.Matrix {
	size := len(f.positions)
	m := dense.Matrix{Data: s.memory, Rows: size, Cols: kernel.Padded(size), Stride: kernel.Padded(size)}
	m.Clear()
	for row, position := range f.positions {
		s.place[position] = int32(row)
	}
	for row, position := range f.positions[:f.pivots] {
		i, out, scale := s.order[position], m.Row(row), s.scale[position]
		out[row] = s.diagonal[i] * scale * scale
		for e := s.a.W.Start[i]; e < s.a.W.Start[i+1]; e++ {
			if other := s.position[s.a.W.Col[e]]; other > position {
				out[s.place[other]] = -s.a.W.Weight(e) * scale * s.scale[other]
			}
		}
	}
	for range f.children {
		border := s.waiting[len(s.waiting)-1]
		first := len(s.updates) - len(border)*(len(border)+1)/2
		update := s.updates[first:]
		s.waiting, s.updates, s.places = s.waiting[:len(s.waiting)-1], s.updates[:first], s.places[:0]
		for _, position := range border {
			s.places = append(s.places, s.place[position])
		}
		for i, row := range s.places {
			out := m.Row(int(row))
			for j, col := range s.places[i:] {
				out[col] += update[j]
			}
			update = update[len(border)-i:]
		}
	}
	return m
}

// eliminate makes a block of rows [lo, hi), and updates the rows after them.
func (s *sweep) eliminate(m dense.Matrix, lo, hi int, positions []int32) {
	b := block{kernel.Wrap(s.free[:(hi-lo)*(m.Rows-lo)], m.Rows-lo), positions[lo:]}
	s.blocks, s.free = append(s.blocks, b), s.free[len(b.Data):]
	inverse, q := b.Columns(0, b.Rows), m.Slice(lo, hi)
	kernel.Copy(inverse, q.Columns(lo, hi))
	dense.Mirror(inverse)
	invert(inverse)
	// Runs of columns start at a multiple of 4, for the vector code. What that adds lies below the diagonal.
	from := hi &^ 3
	factors := s.factors.Reshape(b.Rows, m.Cols)
	kernel.Mul(factors.Columns(from, m.Cols), inverse, q.Columns(from, m.Cols))
	kernel.Set(factors.Columns(from, m.Cols), factors.Columns(from, m.Cols).Times(-1))
	kernel.Copy(b.Columns(b.Rows, b.Cols), factors.Columns(hi, m.Rows))
	const band, sharedFrom = 12, 300
	task := m.Rows
	if m.Rows-hi >= sharedFrom {
		task = 4 * band
	}
	s.run.For(m.Rows-hi, task, func(_, first, end int) {
		for first, end = first+hi, end+hi; first < end; first += band {
			last := min(first+band, end)
			kernel.GramAdd(m.Slice(first, last).Columns(first&^3, m.Cols), q.Columns(first, last), factors.Columns(first&^3, m.Cols))
		}
	})
}

// invert is Gauss–Jordan elimination in place, with exchanges of rows.
func invert(m dense.Matrix) {
	// A pivot that is all but zero is raised to where its own error equals the rounding errors that it magnifies.
	const negligible, raised = 1e-11, 1e-8
	var exchanged [panel]int
	for c := range m.Rows {
		best := c
		for i := c + 1; i < m.Rows; i++ {
			if math.Abs(m.Row(i)[c]) > math.Abs(m.Row(best)[c]) {
				best = i
			}
		}
		own, other := m.Row(c), m.Row(best)
		for j := 0; j < len(own) && best != c; j++ {
			own[j], other[j] = other[j], own[j]
		}
		pivot := own[c]
		if math.Abs(pivot) < negligible {
			pivot = raised
		}
		exchanged[c], own[c] = best, 1
		floats.Scale(1/pivot, own)
		for i := range m.Rows {
			if row := m.Row(i); i != c && row[c] != 0 {
				factor := row[c]
				row[c] = 0
				floats.AddScaled(row, -factor, own)
			}
		}
	}
	for c, other := range slices.Backward(exchanged[:m.Rows]) {
		for i := 0; i < m.Rows && other != c; i++ {
			row := m.Row(i)
			row[c], row[other] = row[other], row[c]
		}
	}
}

// AddSolution adds the solution for each column of b to x.
func (f *Factors) AddSolution(x, b dense.Matrix) {
	n := b.Rows
	all := f.work.Sized(n+f.widest, b.Cols)
	y, scratch := all.Slice(0, n), all.Slice(n, all.Rows)
	y.Clear()
	kernel.Gather(y, b, f.order)
	kernel.Set(y, y.Times(1).ByRow(f.scale))
	pivotsOf := func(number int, b *block) dense.Matrix {
		if number%256 == 0 {
			f.run.Check()
		}
		return y.Slice(int(b.positions[0]), int(b.positions[0])+b.Rows)
	}
	for number := range f.blocks {
		b := &f.blocks[number]
		change := scratch.Slice(0, b.Cols-b.Rows)
		change.Clear()
		kernel.GramAdd(change, b.Columns(b.Rows, b.Cols), pivotsOf(number, b))
		kernel.Scatter(y, change, b.positions[b.Rows:])
	}
	for number := range slices.Backward(f.blocks) {
		b := &f.blocks[number]
		known := scratch.Slice(0, b.Cols)
		known.Clear()
		kernel.Gather(known, y, b.positions)
		kernel.Mul(pivotsOf(number, b), b.Matrix, known)
	}
	kernel.Set(y, y.Times(1).ByRow(f.scale))
	kernel.Scatter(x, y, f.order)
}
