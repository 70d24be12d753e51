package knn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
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

// rowLength returns a row's distance from the origin, squared unless the metric is Manhattan.
func (x sparseRows) rowLength(id int32) (sum float64) {
	for _, v := range x.values(int(id)) {
		sum += x.length(v)
	}
	return sum
}

// lengthAt returns the [sparseRows.rowLength] of the difference of two rows that are a distance apart.
func (x sparseRows) lengthAt(distance float64) float64 {
	if x.metric == Cosine {
		return 2 * distance
	}
	return x.length(distance / x.unit)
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

// scanTolerance is the tolerance of [postings.nearest] in a full search. It applies to the worst case
// of rounding, which is about a hundred times the usual one.
const scanTolerance = 1e-3

// A sparseSearch fills the shortlists of a batch of rows, and then picks the neighbours of each.
type sparseSearch struct {
	offer   func(worker int, queries []int32)
	nearest func(w *cellWorker, query int, id int32) []found
}

// arrangeSparse searches through the lists of each column's rows, so only shared columns cost anything. It
// skims those lists if a sample shows that this finds the neighbours for less.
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
	ids := rows.Originals(run, first, x.Rows)
	l := newLayout(run, ids, first, x.Rows, x.measure)
	if k = min(k, len(ids)-1); k < 1 {
		return l, nil, nil
	}
	nb, err := newNeighbors(len(ids), k, Scan)
	if err != nil {
		return nil, nil, err
	}
	columns, t := newPostings(run, x, ids), &trial{ids: ids, k: k, exact: x.measure}
	workers := parallel.PerWorker(run, func() *cellWorker { return &cellWorker{prober: prober{places: make([]int32, len(ids))}} })
	// search hands the nearest rows of each query to visit, which must not keep them.
	search := func(queries []int32, by sparseSearch, visit func(place int, nearest []found)) {
		const batch = 16
		run.For(len(queries), batch, func(worker, lo, hi int) {
			w := workers(worker)
			w.reset(hi-lo, k+4)
			by.offer(worker, queries[lo:hi])
			for place := lo; place < hi; place++ {
				visit(place, by.nearest(w, place-lo, queries[place]))
			}
		})
	}
	onSample := func(by sparseSearch) [][]found {
		got := make([][]found, len(t.sample))
		search(t.sample, by, func(place int, nearest []found) { got[place] = slices.Clone(nearest) })
		return got
	}
	inFull := func(tolerance float64) sparseSearch {
		return sparseSearch{
			func(worker int, queries []int32) { columns.offerAll(workers(worker), 0, queries) },
			func(w *cellWorker, query int, id int32) []found { return columns.nearest(w, k, query, id, tolerance) },
		}
	}
	chosen := inFull(scanTolerance)
	if options.Metric == Cosine && (options.Method == Auto || options.Method == Approximate) && len(ids) >= skimFrom {
		t.drawSample()
		t.truth = onSample(inFull(0))
		skimmers, most := columns.newSkimmers(run), columns.cost(t.sample)/skimCost
		for budget := leastBudget; budget < most && nb.Method != Approximate; budget += budget / 2 {
			skim := sparseSearch{
				func(worker int, queries []int32) { skimmers(worker).offer(workers(worker), queries, budget) },
				func(w *cellWorker, query int, id int32) []found { return w.rerank(k, query, id, x.measure) },
			}
			recall := t.recallOf(onSample(skim))
			if recall >= aimedRecall {
				chosen, nb.Method, nb.Recall = skim, Approximate, recall
			}
		}
	}
	search(ids, chosen, func(place int, nearest []found) { nb.setRow(ids[place], nearest, l.Positions) })
	return l, nb, nil
}
