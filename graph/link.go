package graph

import (
	"slices"
	"sync/atomic"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

// linksDirectly reports whether [link] can build the graph.
func (o Options) linksDirectly() bool {
	return o.Kind == KNN && (o.Weights == Auto || o.Weights.adaptive() != nil)
}

// link returns the symmetric matrix with an edge from each point to each of its
// neighbours, whose distances it overwrites. A row holds the point's own
// neighbours, and then the points that chose it without being chosen.
func link(run parallel.Runner, neighbors *knn.Neighbors, exact bool, weights Weights, size []float64) *csr.Matrix {
	k := neighbors.K
	n := len(neighbors.Index) / k
	weigh := sized(weights.adaptive()(run, n, func(i int) []float64 { return neighbors.Distance[i*k : (i+1)*k] }), size)
	farthest := linear.Fill(run, n, func(i int) float64 { return neighbors.Distance[i*k+k-1] })
	lengths := mem.Make[int32](n + 1)
	buffers := parallel.PerWorker(run, func() []int32 { return make([]int32, csr.RowChunk*k+1) })
	oneWay := parallel.Map(run, n, csr.RowChunk, func(worker, lo, hi int) []int32 {
		found, count := buffers(worker), 0
		for i := lo; i < hi; i++ {
			others, distances := neighbors.Row(i)
			for r, j := range others {
				found[count] = int32(i*k + r)
				beyond := 0 // As a number, it needs no branch.
				if distances[r] >= farthest[j] || !exact {
					beyond = 1
				}
				count += beyond
			}
		}
		// At exactly the farthest distance, a point may or may not have been chosen. So may a nearer one, if the search can miss it.
		kept := 0
		for _, entry := range found[:count] {
			j, listed := int(neighbors.Index[entry]), 0
			if neighbors.Distance[entry] <= farthest[j] {
				listed = occurrences(neighbors.Index[j*k:][:k], entry/int32(k))
			}
			found[kept] = entry
			kept += 1 - listed
		}
		entries := found[:kept]
		for _, entry := range entries {
			atomic.AddInt32(&lengths[neighbors.Index[entry]+1], 1)
		}
		return slices.Clone(entries)
	})
	filled := slices.Clone(lengths[1:])
	for i := range filled {
		lengths[i+1] += int32(k)
	}
	w := csr.New(lengths, csr.Narrow)
	run.For(n, csr.RowChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			others, values := neighbors.Row(i)
			weigh(i, others, values)
			cols, weights := w.Col[w.Start[i]:][:k], w.Narrow[w.Start[i]:][:k]
			for r, j := range others {
				cols[r], weights[r] = j, float32(values[r])
			}
		}
		for _, entry := range oneWay[lo/csr.RowChunk] {
			j := neighbors.Index[entry]
			w.Set(w.Start[j]+int32(k)+atomic.AddInt32(&filled[j], -1), entry/int32(k), neighbors.Distance[entry])
		}
	})
	// The workers filled the ends of the rows in no fixed order.
	sorters := parallel.PerWorker(run, func() *csr.Sorter { return new(csr.Sorter) })
	run.For(n, csr.RowChunk, func(worker, lo, hi int) {
		sorter := sorters(worker)
		for i := lo; i < hi; i++ {
			if from, to := w.Start[i]+int32(k), w.Start[i+1]; to-from > 1 {
				sorter.Sort(w, from, to)
			}
		}
	})
	return w
}

// occurrences has no branch that depends on the values.
func occurrences(values []int32, value int32) (count int) {
	for _, v := range values {
		if v == value {
			count++
		}
	}
	return count
}
