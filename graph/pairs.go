package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// source is what a geometric graph is built from. Its matrices hold distances in float64.
type source struct {
	// nearest lists each node's nearest others, in order.
	nearest *csr.Matrix
	// within returns the symmetric matrix of the pairs that are closer than radius.
	within func(radius float64) (*csr.Matrix, error)
	// gap returns the shortest positive distance, or 1 if there is none.
	gap func() float64
	// kernel is set where weights come from coordinates.
	kernel weigher
	// size and node are those of [csr.Graph], except that rows may share a node.
	size []float64
	node []int32
}

func distancesOf(m *csr.Matrix, i int) []float64 { return m.Wide[m.Start[i]:m.Start[i+1]] }

// connect returns the weights of a graph of two nodes or more, and fills in the options that depend on the data.
func (g *Graph) connect(run parallel.Runner, s source) (w *csr.Matrix, err error) {
	o := &g.options
	if o.Weights.hasSigma() && o.Sigma == 0 {
		o.Sigma = s.typicalReach(0.5)
	}
	weigh := sized(s.weigher(run, *o), s.size)
	if w, err = s.pairs(run, o); err != nil {
		return nil, err
	}
	hadPairs := len(w.Col) > 0
	if err := s.apply(run, w, weigh); err != nil {
		return nil, err
	}
	if o.Kind == Mean {
		w, _ = w.Symmetrized(run)
	}
	switch w = w.OffDiagonal(run); {
	case len(w.Col) > 0 || !hadPairs:
		return w.Canonical(run, false), nil
	case o.Weights.hasSigma():
		return nil, fmt.Errorf("sigma %v is so small that every weight is zero: points are typically %.3g from their neighbours", o.Sigma, s.typicalReach(0.5))
	}
	return nil, errors.New("the kernel gives every edge a weight of zero")
}

// pairs returns the length of each edge. For [Mean], each row holds only its own choices.
func (s source) pairs(run parallel.Runner, o *Options) (*csr.Matrix, error) {
	if o.Kind.byRank() {
		chosen := *s.nearest
		chosen.Col, chosen.Wide = slices.Clone(chosen.Col), slices.Clone(chosen.Wide)
		chosen.SortRows(run)
		if o.Kind == Mean {
			return &chosen, nil
		}
		lengths, _ := merge(run, &chosen, o.Kind == Mutual)
		return lengths, nil
	}
	radius := math.Inf(1)
	if o.Kind == Epsilon {
		radius = s.radius(o)
	}
	lengths, err := s.within(radius)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the %s graph of %d points: %w", o.Kind, s.nearest.Rows, err)
	case o.Kind == Epsilon && len(lengths.Col) == 0:
		return nil, fmt.Errorf("epsilon %v leaves no edge: it bounds the squared distance, and points are typically %.3g from their neighbours", o.Epsilon, s.typicalReach(0.5))
	}
	return lengths, nil
}

// radius returns the root of epsilon, whose default it fills in if float64 can hold it.
func (s source) radius(o *Options) float64 {
	const covered, margin = 0.95, 1.01 // The margin keeps the ties of a lattice off the boundary.
	if o.Epsilon == 0 {
		radius := margin * s.typicalReach(covered)
		if radius < 1e-150 || radius > 1e150 {
			return radius
		}
		o.Epsilon = radius * radius
	}
	return math.Sqrt(o.Epsilon)
}

// typicalReach returns a quantile of the distance to the 7th neighbour, among the points where that is not a copy.
func (s source) typicalReach(quantile float64) float64 {
	const rank = 7
	reaches := make([]float64, 0, s.nearest.Rows)
	for i := range s.nearest.Rows {
		if d := reach(distancesOf(s.nearest, i), rank); d > 0 {
			reaches = append(reaches, d)
		}
	}
	// Where nearly all points are copies, the few others may well be outliers.
	if 20*len(reaches) < s.nearest.Rows {
		return s.gap()
	}
	slices.Sort(reaches)
	return reaches[int(quantile*float64(len(reaches)-1))]
}

// apply turns lengths into weights.
func (s source) apply(run parallel.Runner, w *csr.Matrix, weigh weigher) error {
	row := func(node int) int {
		if s.node == nil {
			return node
		}
		return slices.Index(s.node, int32(node))
	}
	chunk := max(4096/(len(w.Col)/w.Rows+1), 1)
	type edge struct{ from, entry int }
	for _, bad := range parallel.Map(run, w.Rows, chunk, func(_, lo, hi int) *edge {
		for i := lo; i < hi; i++ {
			values := distancesOf(w, i)
			weigh(i, w.Row(i), values)
			for r, weight := range values {
				if !isLength(weight) {
					return &edge{i, int(w.Start[i]) + r}
				}
			}
		}
		return nil
	}) {
		if bad != nil {
			i, j := row(bad.from), row(int(w.Col[bad.entry]))
			return fmt.Errorf("the edge between rows %d and %d weighs %v: a weight must be finite and not negative", min(i, j), max(i, j), w.Wide[bad.entry])
		}
	}
	return nil
}

// merge returns the symmetric matrix of the pairs that either end lists in its
// sorted row, or that both do. Two distances for one pair are averaged, and
// mismatch is the pair whose distances differ most beyond rounding.
func merge(run parallel.Runner, m *csr.Matrix, both bool) (_ *csr.Matrix, mismatch csr.Mismatch) {
	t, worst := m.Transposed(run), make([]csr.Mismatch, run.Workers())
	merged := csr.Collect(run, m.Rows, csr.Wide, func(worker, i int, out *csr.Appender) {
		p, pEnd, q, qEnd := m.Start[i], m.Start[i+1], t.Start[i], t.Start[i+1]
		for p < pEnd || q < qEnd {
			switch {
			case q == qEnd || p < pEnd && m.Col[p] < t.Col[q]:
				if !both {
					out.Append(m.Col[p], m.Weight(p))
				}
				p++
			case p == pEnd || t.Col[q] < m.Col[p]:
				if !both {
					out.Append(t.Col[q], t.Weight(q))
				}
				q++
			default:
				pair := csr.Mismatch{Row: i, Col: int(m.Col[p]), Weight: m.Weight(p), Mirror: t.Weight(q)}
				out.Append(m.Col[p], midway(pair.Weight, pair.Mirror))
				if pair.Weight != pair.Mirror {
					worst[worker] = worse(worst[worker], pair)
				}
				p, q = p+1, q+1
			}
		}
	})
	return merged, worstOf(worst)
}

func worstOf(pairs []csr.Mismatch) (worst csr.Mismatch) {
	for _, pair := range pairs {
		worst = worse(worst, pair)
	}
	return worst
}

func midway(a, b float64) float64 { return min(a, b) + math.Abs(a-b)/2 }

// worse returns the larger mismatch, or that of the lower row. It takes rounding in b for none.
func worse(a, b csr.Mismatch) csr.Mismatch {
	if b.Size() > 1e-12*max(b.Weight, b.Mirror) && (b.Size() > a.Size() || b.Size() == a.Size() && b.Row < a.Row) {
		return b
	}
	return a
}
