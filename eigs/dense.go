package eigs

import (
	"cmp"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// denseUpTo is the size under which a whole spectrum costs less than a few iterations.
const denseUpTo = 64

// standardForm returns B^−½·A·B^−½ of a small pencil, and B^−½.
func standardForm[T kernel.Float](run parallel.Runner, p *linear.Pencil[T]) (a dense.Matrix, inverseRoot []float64) {
	inverseRoot = linear.Fill(run, p.N, func(i int) float64 { return 1 / math.Sqrt(float64(p.MassAt(i))) })
	a = dense.New(p.N, p.N)
	if p.W == nil {
		product := kernel.NewBlock[T](p.N, p.N)
		p.Apply(product, dense.Transpose[T](dense.Identity(p.N)))
		kernel.Copy(a, product)
	}
	for i := 0; i < p.N && p.W != nil; i++ {
		row := a.Row(i)
		row[i] = float64(p.ExtraAt(i))
		for e := p.W.Start[i]; e < p.W.Start[i+1]; e++ {
			row[i] += p.W.Weight(e)
			row[p.W.Col[e]] -= p.W.Weight(e)
		}
	}
	kernel.Set(a, a.Times(1).ByRow(inverseRoot).ByColumn(inverseRoot))
	return a, inverseRoot
}

// pencilVectors turns the rows that solve a standard form into columns that solve its pencil.
func pencilVectors[T kernel.Float](vectors dense.Matrix, inverseRoot []float64) kernel.Block[T] {
	kernel.Set(vectors, vectors.Times(1).ByColumn(inverseRoot))
	return dense.Transpose[T](vectors)
}

// ranked is [dense.Eigen] in the order that arrange gives, if it is not nil. It returns fewer pairs if a has fewer.
func ranked(run parallel.Runner, a dense.Matrix, count int, arrange func(values []float64) []int32) ([]float64, dense.Matrix) {
	spectrum, order := dense.Decompose(run, a), rows.Identity(run, a.Rows)
	if arrange != nil {
		order = arrange(spectrum.Values)
	}
	order = order[:min(count, len(order))]
	return rows.Pick(run, spectrum.Values, order), spectrum.Vectors(order)
}

// byRank arranges values from the lowest rank up.
func (p *problem) byRank(rank func(value float64) float64) func(values []float64) []int32 {
	return func(values []float64) []int32 {
		order := rows.Identity(p.Run, len(values))
		slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(rank(values[i]), rank(values[j])) })
		return order
	}
}

func (p *problem) solveDense() estimate {
	p.summary.Solver, p.summary.Preconditioner, p.summary.Warnings = Dense, "", nil
	p.checkRoom(Dense)
	a, inverseRoot := standardForm(p.Run, p.Pencil)
	p.summary.Products += p.N
	known, beyond := p.known.Cols, math.Inf(1)
	if known > 0 { // Projecting out the known vectors and giving them a value beyond all others puts them last.
		beyond = 3 * p.norm
		vectors := dense.New(p.N, known)
		kernel.Set(vectors, p.known.Times(1).ByRow(linear.Inverses(p.Run, inverseRoot)))
		projector, complement := dense.Mul(vectors, dense.Transpose[float64](vectors)), dense.Identity(p.N)
		kernel.Add(complement, complement.Times(1), projector.Times(-1))
		a = dense.Project(complement, a)
		kernel.Add(a, a.Times(1), projector.Times(beyond+p.norm))
	}
	values, vectors := ranked(p.Run, a, p.k-known+1, p.byRank(func(value float64) float64 {
		if value > beyond {
			return math.Inf(1)
		}
		return p.score(value)
	}))
	found := estimate{wide: dense.New(p.N, p.k), settled: p.options.Tol == 0}
	kernel.Copy(found.wide.Columns(0, known), p.known)
	kernel.Copy(found.wide.Columns(known, p.k), pencilVectors[float64](vectors.Slice(0, p.k-known), inverseRoot))
	if p.k < p.N {
		found.next = values[p.k-known]
	}
	return found
}
