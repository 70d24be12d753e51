package knn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// IsSparse reports whether [Arrange] keeps the rows of m sparse: it lists its entries, and is too wide for the tree.
func IsSparse(m mat.Matrix) bool {
	if _, lists := m.(mat.NonZeroDoer); !lists || csr.IsNil(m) {
		return false
	}
	_, columns := m.Dims()
	return columns > treeUpTo
}

// sparseRows holds sorted rows without stored zeros, near unit scale, and under the cosine metric at length 1.
type sparseRows struct {
	*csr.Matrix
	metric Metric
	unit   float64
}

func newSparseRows(run parallel.Runner, points mat.Matrix, metric Metric) (sparseRows, error) {
	m, err := csr.From(run, points)
	if err != nil {
		return sparseRows{}, err
	}
	x := sparseRows{metric: metric, unit: 1}
	x.Matrix = csr.Collect(run, m.Rows, csr.Wide, func(_, i int, out *csr.Appender) {
		for p := m.Start[i]; p < m.Start[i+1]; p++ {
			if m.Weight(p) != 0 {
				out.Append(m.Col[p], m.Weight(p))
			}
		}
	})
	if x.Cols = m.Cols; metric != Cosine {
		_, exponent := math.Frexp(floats.Norm(x.Wide, math.Inf(1)))
		x.unit = math.Ldexp(1, min(max(exponent, -1000), 1000))
		floats.Scale(1/x.unit, x.Wide)
		return x, nil
	}
	for i := range x.Rows {
		if !rows.Unit(x.values(i), x.values(i)) {
			return x, errZeroVector(i)
		}
	}
	return x, nil
}

func (x sparseRows) values(i int) []float64 { return x.Wide[x.Start[i]:x.Start[i+1]] }

func (x sparseRows) length(v float64) float64 {
	if x.metric == Manhattan {
		return math.Abs(v)
	}
	return v * v
}

func (x sparseRows) measure(distances []float64, a int32, others []int32) {
	for place, b := range others {
		distances[place] = x.between(a, b)
	}
}

func (x sparseRows) between(a, b int32) float64 {
	sum := 0.0
	for p, q, pEnd, qEnd := x.Start[a], x.Start[b], x.Start[a+1], x.Start[b+1]; p < pEnd || q < qEnd; {
		switch {
		case q == qEnd || p < pEnd && x.Col[p] < x.Col[q]:
			sum, p = sum+x.length(x.Wide[p]), p+1
		case p == pEnd || x.Col[q] < x.Col[p]:
			sum, q = sum+x.length(x.Wide[q]), q+1
		default:
			sum, p, q = sum+x.length(x.Wide[p]-x.Wide[q]), p+1, q+1
		}
	}
	switch x.metric {
	case Cosine:
		return sum / 2
	case Euclidean:
		sum = math.Sqrt(sum)
	}
	return finite(sum * x.unit)
}

// arrangeSparse searches all pairs through the lists of each column's rows, so only shared columns cost anything.
// Candidates are ranked in float32, and the best measured again in float64.
func arrangeSparse(run parallel.Runner, points mat.Matrix, k int, options Options) (*Layout, *Neighbors, error) {
	x, err := newSparseRows(run, points, options.Metric)
	if err != nil {
		return nil, nil, err
	}
	var first []int32
	if options.Distinct {
		first = rows.FirstEqual(run, x.Rows, csr.RowChunk,
			func(i int) uint64 {
				hash := rows.Hash(x.values(i))
				for _, column := range x.Row(i) {
					hash = (hash ^ uint64(column)) * 0x9e3779b97f4a7c15
					hash ^= hash >> 32
				}
				return hash
			},
			func(i, j int) bool { return slices.Equal(x.Row(i), x.Row(j)) && slices.Equal(x.values(i), x.values(j)) })
	}
	ids := originals(run, first, x.Rows)
	l := newLayout(run, ids, first, x.Rows, x.measure)
	if k = min(k, len(ids)-1); k < 1 {
		return l, nil, nil
	}
	nb, err := newNeighbors(len(ids), k, Scan)
	if err != nil {
		return nil, nil, err
	}
	columns := newPostings(run, x, ids)
	workers := parallel.PerWorker(run, func() *cellWorker { return &cellWorker{prober: prober{places: make([]int32, len(ids))}} })
	const batch = 16
	run.For(len(ids), batch, func(worker, lo, hi int) {
		w := workers(worker)
		w.reset(hi-lo, k+4)
		columns.measure(w, x, ids, lo, hi)
		for position := lo; position < hi; position++ {
			w.finish(nb, position-lo, ids[position], x.measure, l.Positions)
		}
	})
	return l, nb, nil
}

// postings lists the positions that have each column.
type postings struct {
	*csr.Matrix
	// lengths holds each position's distance from the origin, squared unless the metric is Manhattan.
	lengths []float32
	// Columns that many rows have are kept in full, for a matrix product. common is each one's row there, or −1.
	full   block
	common []int32
}

func newPostings(run parallel.Runner, x sparseRows, ids []int32) postings {
	p := postings{lengths: make([]float32, len(ids)), common: slices.Repeat([]int32{-1}, x.Cols)}
	byPosition := csr.Collect(run, len(ids), csr.Narrow, func(_, position int, out *csr.Appender) {
		for place, v := range x.values(int(ids[position])) {
			out.Append(x.Row(int(ids[position]))[place], v)
			p.lengths[position] += float32(x.length(v))
		}
	})
	byPosition.Cols = x.Cols
	p.Matrix = byPosition.Transposed(run)
	count := 0
	for column := range p.Rows {
		if x.metric != Manhattan && len(p.Row(column)) > len(ids)/12 {
			p.common[column] = int32(count)
			count++
		}
	}
	p.full = kernel.NewBlock[float32](count, len(ids))
	for column, place := range p.common {
		for e := p.Start[column]; place >= 0 && e < p.Start[column+1]; e++ {
			p.full.Row(int(place))[p.Col[e]] = p.Narrow[e]
		}
	}
	return p
}

// measure offers every position to the lists of positions [lo, hi).
func (p postings) measure(w *cellWorker, x sparseRows, ids []int32, lo, hi int) {
	sums := resized(&w.products, hi-lo, len(ids))
	for r := range sums.Rows {
		copy(sums.Row(r), p.lengths)
	}
	factors := resized(&w.offsets, hi-lo, max(p.full.Rows, 1))
	factors.Clear()
	for r := range sums.Rows {
		row := sums.Row(r)
		for place, column := range x.Row(int(ids[lo+r])) {
			v, others := float32(x.values(int(ids[lo+r]))[place]), p.Row(int(column))
			theirs := p.Narrow[p.Start[column]:][:len(others)]
			switch {
			case p.common[column] >= 0:
				factors.Row(r)[p.common[column]] = -2 * v
			case x.metric == Manhattan:
				for e, other := range others {
					row[other] += float32(math.Abs(float64(v-theirs[e])) - math.Abs(float64(v)) - math.Abs(float64(theirs[e])))
				}
			default:
				for e, other := range others {
					row[other] -= 2 * v * theirs[e]
				}
			}
		}
	}
	kernel.MulAdd(sums, factors, p.full)
	for r := range sums.Rows {
		w.insert(w.of(r), sums.Row(r), p.lengths[lo+r], ids)
	}
}
