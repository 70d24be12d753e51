package normalize

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// Kind names a Laplacian.
type Kind string

// The Laplacians.
const (
	Symmetric    Kind = "sym"
	Unnormalized Kind = "unnormalized"
	RandomWalk   Kind = "rw"
)

// Laplacian is a gonum matrix that package eigs solves on the graph's own storage.
// It is safe for concurrent use.
type Laplacian struct {
	graph  csr.Graph
	kind   Kind
	run    parallel.Runner
	degree []float64
	// mass is the diagonal B for which this matrix has the eigenvalues of L·x = λ·B·x.
	mass []float64
	// extra is a regulariser's addition to the diagonal. The degrees include it.
	extra []float64

	// The first product fills these in: the caller's row of each node, and its factors. Nil changes nothing.
	productOnce               sync.Once
	row                       []int32
	rowFactors, columnFactors []float64
}

// New returns a Laplacian of g. Where nodes stand for several points, as in
// [graph.Distinct], the unnormalised one is scaled by their sizes.
func New(g *graph.Graph, kind Kind) (*Laplacian, error) {
	if g == nil {
		return nil, errors.New("the graph is nil")
	}
	if kinds := []Kind{Symmetric, Unnormalized, RandomWalk}; !slices.Contains(kinds, kind) {
		return nil, fmt.Errorf("unknown Laplacian %q: choose from %v", kind, kinds)
	}
	l := &Laplacian{graph: g.Compact(), kind: kind, run: parallel.New(context.Background(), g.Options().Workers)}
	l.degree = l.graph.W.RowSums(l.run)
	if node := slices.Index(l.degree, math.Inf(1)); node >= 0 {
		if l.graph.Node != nil {
			node = slices.Index(l.graph.Node, int32(node))
		}
		return nil, fmt.Errorf("the weights of row %d add up to more than a float64 holds: scale them down", node)
	}
	switch {
	case kind == Unnormalized:
		l.mass = l.graph.Size
	case slices.Contains(l.degree, 0):
		l.mass = linear.Map[float64](l.run, l.degree, func(d float64) float64 {
			if d == 0 {
				return 1
			}
			return d
		})
	default:
		l.mass = l.degree
	}
	return l, nil
}

// Compact returns the form that Fiedler's solvers work on.
func (l *Laplacian) Compact() linear.Laplacian {
	return linear.Laplacian{
		Pencil: &linear.Pencil[float64]{N: len(l.degree), W: l.graph.W, Extra: l.extra, Mass: l.mass},
		Graph:  l.graph, RandomWalk: l.kind == RandomWalk, Normalized: l.kind != Unnormalized && l.extra == nil,
	}
}

// factors returns what multiplies a node's row and its column of L.
func (l *Laplacian) factors(node int) (row, column float64) {
	switch {
	case l.mass == nil:
		return 1, 1
	case l.kind == RandomWalk:
		return 1 / l.mass[node], 1
	}
	root := 1 / math.Sqrt(l.mass[node])
	return root, root
}

// entry scales an entry of L.
func (l *Laplacian) entry(i, j int, value float64) float64 {
	if i == j && l.mass != nil {
		return value / l.mass[i]
	}
	row, _ := l.factors(i)
	_, column := l.factors(j)
	return value * max(row, column) * min(row, column) // The same order in both directions.
}

// Dims returns the number of nodes, twice.
func (l *Laplacian) Dims() (rows, columns int) { return len(l.degree), len(l.degree) }

// At returns one entry.
func (l *Laplacian) At(i, j int) float64 {
	i, j = rows.At(l.graph.Node, i), rows.At(l.graph.Node, j)
	if i == j {
		return l.entry(i, i, l.degree[i])
	}
	return l.entry(i, j, 0-l.graph.W.At(i, j))
}

// T returns the transpose.
func (l *Laplacian) T() mat.Matrix { return mat.Transpose{Matrix: l} }

// CSR returns a copy of the matrix.
func (l *Laplacian) CSR() (_ *sparse.CSR, err error) {
	defer parallel.Catch(&err)
	w := l.graph.W
	m := csr.Collect(l.run, w.Rows, csr.Wide, func(_, i int, out *csr.Appender) {
		if l.degree[i] > 0 {
			out.Append(int32(i), l.entry(i, i, l.degree[i]))
		}
		for p := w.Start[i]; p < w.Start[i+1]; p++ {
			out.Append(w.Col[p], l.entry(i, int(w.Col[p]), -w.Weight(p)))
		}
	})
	return l.graph.InRowOrder(l.run, m).Export(l.run), nil
}

// Mul returns the product of the Laplacian with x.
func (l *Laplacian) Mul(x mat.Matrix) (*mat.Dense, error) {
	n, cols := x.Dims()
	if n != len(l.degree) || cols < 1 {
		return nil, fmt.Errorf("cannot multiply a Laplacian of %d nodes by a %d×%d matrix", len(l.degree), n, cols)
	}
	given, err := knn.FromMatrix(x)
	if err != nil {
		return nil, err
	}
	narrow, wide := given.Raw()
	if narrow != nil {
		wide = kernel.Convert[float64](narrow)
	}
	l.prepareProduct()
	space, in, out := linear.NewSpace[float64](l.run), kernel.Wrap(wide, cols), kernel.DirtyBlock[float64](n, cols)
	if from := in; l.row != nil || l.columnFactors != nil {
		in = kernel.DirtyBlock[float64](n, cols)
		space.Each(n, cols, func(t *linear.Tile[float64]) {
			part := t.Of(from)
			if l.row != nil {
				part = t.Scratch
				part.Clear()
				kernel.Gather(part, from, l.row[t.Lo:t.Hi])
			}
			kernel.Set(t.Of(in), part.Times(1).ByRow(t.Factors(l.columnFactors)))
		})
	}
	space.Each(n, cols, func(t *linear.Tile[float64]) {
		kernel.Laplace(t.Scratch, &l.graph.W.Sparse, l.extra, in, t.Lo)
		kernel.Set(t.Scratch, t.Scratch.Times(1).ByRow(t.Factors(l.rowFactors)))
		for node := t.Lo; node < t.Hi; node++ {
			copy(out.Row(rows.At(l.row, node)), t.Scratch.Row(node-t.Lo))
		}
	})
	return mat.NewDense(n, cols, out.Data), nil
}

func (l *Laplacian) prepareProduct() {
	l.productOnce.Do(func() {
		n := len(l.degree)
		if l.graph.Node != nil {
			l.row = rows.Inverse(l.run, l.graph.Node, n)
		}
		if l.mass != nil {
			l.rowFactors = linear.Fill(l.run, n, func(node int) float64 { row, _ := l.factors(node); return row })
		}
		if l.kind != RandomWalk {
			l.columnFactors = l.rowFactors
		}
	})
}
