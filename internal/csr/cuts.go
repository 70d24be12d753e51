package csr

import (
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Cuts returns, for each of k clusters, the weight of the edges that leave it, the
// sum of its degrees and its number of points. A node's label is below k, or negative for no cluster.
func (g Graph) Cuts(run parallel.Runner, labels []int32, k int) (cut, volume, size []float64) {
	// With at least k rows in a chunk, the partial sums take memory linear in the rows.
	sums := run.Sum(g.W.Rows, max(4*RowChunk, k), 3*k, func(_, lo, hi int, sum []float64) {
		for i := lo; i < hi; i++ {
			own := labels[i]
			if own < 0 {
				continue
			}
			leaving, degree := g.W.rowCut(i, labels)
			sum[own] += leaving
			sum[k+int(own)] += degree
			sum[2*k+int(own)] += g.SizeOf(i)
		}
	})
	return sums[:k:k], sums[k : 2*k : 2*k], sums[2*k:]
}

// Leaving returns, for each row, the weight of its entries whose columns have another label.
func (m *Matrix) Leaving(run parallel.Runner, labels []int32) []float64 {
	leaving := mem.Dirty[float64](m.Rows)
	run.For(m.Rows, RowChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			leaving[i], _ = m.rowCut(i, labels)
		}
	})
	return leaving
}

func (m *Matrix) rowCut(i int, labels []int32) (leaving, degree float64) {
	from, to := int(m.Start[i]), int(m.Start[i+1])
	if m.Wide != nil {
		return rowCut(m.Col[from:to], m.Wide[from:to], labels, labels[i])
	}
	return rowCut(m.Col[from:to], kernel.Part(m.Narrow, from, to), labels, labels[i])
}

// Costs adds up the clusters' terms of the three cuts.
func Costs(cut, volume, size []float64) (costs struct{ Cut, RatioCut, Ncut float64 }) {
	for c, leaving := range cut {
		if leaving > 0 {
			costs.Cut += leaving / 2
			costs.RatioCut += leaving / size[c] / 2
			costs.Ncut += leaving / volume[c] / 2
		}
	}
	return costs
}

// rowCut takes nil weights as ones.
func rowCut[T kernel.Float](cols []int32, weights []T, labels []int32, own int32) (leaving, degree float64) {
	if weights == nil {
		count := 0
		for _, col := range cols {
			if labels[col] != own {
				count++
			}
		}
		return float64(count), float64(len(cols))
	}
	for p, col := range cols {
		if degree += float64(weights[p]); labels[col] != own {
			leaving += float64(weights[p])
		}
	}
	return leaving, degree
}
