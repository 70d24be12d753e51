package datasets

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/james-bowman/sparse"

	"github.com/fiedler/fiedler/internal/mem"
)

const (
	meanDegree = 20
	// mixing is the share of edges whose far end is drawn from the whole graph.
	mixing = 0.15
	// tailIndex is the Pareto exponent of the degrees.
	tailIndex = 2.0
)

// BlockModel returns the adjacency matrix of a degree-corrected block model with n
// nodes in k blocks, and each node's block.
//
// Degrees have a Pareto tail and a mean of about 20 (less in very small blocks),
// and 15% of the edges ignore the blocks. No node is isolated. The matrix is
// symmetric with a zero diagonal, its entries are 1, and its rows are sorted.
func BlockModel(n, k int, seed uint64) (*sparse.CSR, []int, error) {
	if err := checkSize(n, 2, meanDegree); err != nil {
		return nil, nil, err
	}
	if err := checkClasses(n, k); err != nil {
		return nil, nil, err
	}
	labels := shuffledLabels(n, k, seed)
	from, to := drawEdges(labels, k, seed)
	return adjacency(n, from, to), labels, nil
}

// drawEdges starts some edges at each node. A far end is the start of another edge
// chosen at random, so nodes attract edges in proportion to those they start.
func drawEdges(labels []int, k int, seed uint64) (from, to []int32) {
	n := len(labels)
	started := make([]int, n)
	// Capped, or the hubs would mostly draw edges that they already have.
	const least = meanDegree / 2 * (tailIndex - 1) / tailIndex
	most := meanDegree + 2*math.Sqrt(float64(n))
	eachRow(n, seed, stageDegrees, func(random *rand.Rand, i int) {
		started[i] = int(min(least*math.Exp(random.ExpFloat64()/tailIndex), most) + random.Float64())
	})

	// The edges that start in one block are contiguous.
	first, blockStart := make([]int, n), make([]int, k+1)
	for i, block := range labels {
		first[i] = blockStart[block+1]
		blockStart[block+1] += started[i]
	}
	accumulate(blockStart)
	from, to = mem.Make[int32](blockStart[k]), mem.Make[int32](blockStart[k])
	allProcessors().For(n, rowsPerChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			first[i] += blockStart[labels[i]]
			for e := range started[i] {
				from[first[i]+e] = int32(i)
			}
		}
	})
	eachRow(n, seed, stageEdges, func(random *rand.Rand, i int) {
		block := from[blockStart[labels[i]]:blockStart[labels[i]+1]]
		for e, end := first[i], first[i]+started[i]; e < end; {
			pool := block
			if random.Float64() < mixing {
				pool = from
			}
			if to[e] = pool[random.IntN(len(pool))]; int(to[e]) != i {
				e++
			}
		}
	})
	return from, to
}

// adjacency returns the symmetric 0/1 matrix of an edge list that may repeat itself.
func adjacency(n int, from, to []int32) *sparse.CSR {
	run, start := allProcessors(), make([]int, n+1)
	for e := range from {
		start[from[e]+1]++
		start[to[e]+1]++
	}
	accumulate(start)
	ends, filled := mem.Make[int32](start[n]), make([]atomic.Int32, n)
	run.For(len(from), meanDegree*rowsPerChunk, func(_, lo, hi int) {
		for e := lo; e < hi; e++ {
			i, j := from[e], to[e]
			ends[start[i]+int(filled[i].Add(1))-1] = j
			ends[start[j]+int(filled[j].Add(1))-1] = i
		}
	})

	// Sorting also removes the order in which the workers came.
	offsets := make([]int, n+1)
	run.For(n, rowsPerChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := ends[start[i]:start[i+1]]
			slices.Sort(row)
			offsets[i+1] = len(slices.Compact(row))
		}
	})
	accumulate(offsets)
	columns, weights := mem.Make[int](offsets[n]), mem.Make[float64](offsets[n])
	run.For(n, rowsPerChunk, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			for e := range offsets[i+1] - offsets[i] {
				columns[offsets[i]+e], weights[offsets[i]+e] = int(ends[start[i]+e]), 1
			}
		}
	})
	return sparse.NewCSR(n, n, offsets, columns, weights)
}

// accumulate replaces counts by their running sums.
func accumulate(counts []int) {
	for i := 1; i < len(counts); i++ {
		counts[i] += counts[i-1]
	}
}
