package factor

import (
	"cmp"
	"math"
	"slices"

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
	// longest is the most positions of a block.
	longest int
	work    dense.Matrix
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
	s := &sweep{Factors: f, a: a, diagonal: diagonal, place: make([]int32, a.N), free: mem.Dirty[float64](p.entries), inverse: dense.New(panel, panel)}
	s.memory = kernel.DirtyBlock[float64](p.widest+panel, p.widest+panel)
	for _, front := range p.fronts {
		run.Check()
		s.assemble(front)
		s.eliminate()
	}
	return f
}

// AddSolution adds the solution for each column of b to x.
func (f *Factors) AddSolution(x, b dense.Matrix) {
	n := b.Rows
	all := f.work.Sized(n+f.longest+panel, b.Cols)
	y, scratch := all.Slice(0, n), all.Slice(n, all.Rows)
	y.Clear()
	kernel.Gather(y, b, f.order)
	kernel.Set(y, y.Times(1).ByRow(f.scale))
	// gather returns the rows at the first count positions of a block, and after them zeros for the rest.
	gather := func(number, count int) dense.Matrix {
		if number%256 == 0 {
			f.run.Check()
		}
		b := &f.blocks[number]
		part := scratch.Slice(0, b.Cols)
		part.Clear()
		kernel.Gather(part, y, b.positions[:count])
		return part
	}
	for number := range f.blocks {
		b := &f.blocks[number]
		part := gather(number, b.Rows)
		kernel.GramAdd(part.Slice(b.Rows, b.Cols), b.Columns(b.Rows, b.Cols), part.Slice(0, b.Rows))
		kernel.Scatter(y, part.Slice(b.Rows, b.Cols), b.positions[b.Rows:])
	}
	for number := range slices.Backward(f.blocks) {
		b := &f.blocks[number]
		solved := scratch.Slice(b.Cols, b.Cols+b.Rows)
		kernel.Mul(solved, b.Matrix, gather(number, b.Cols))
		for row, position := range b.positions[:b.Rows] {
			copy(y.Row(int(position)), solved.Row(row))
		}
	}
	kernel.Set(y, y.Times(1).ByRow(f.scale))
	kernel.Scatter(x, y, f.order)
}
