package graph

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
)

// fuzzyNeighbors returns 0.7·√n, from 6 to 30. A wide graph averages the noise of single neighbours away. Among
// many points the clusters themselves do that, and the search is most of the time, so it falls again to 12.
func fuzzyNeighbors(n int) int {
	const fewest, most, usual, large = 6, 30, 12, 300_000
	return min(max(int(0.7*math.Sqrt(float64(n))+0.5), fewest), most, max(large/n, usual))
}

// fuzzyWeights takes the sorted distances from each of n points to its nearest. The shift by the nearest
// is that of UMAP (McInnes, Healy and Melville, 2018).
func fuzzyWeights(run parallel.Runner, n int, nearest func(i int) []float64) weigher {
	const sharpness = 1.5
	shift := linear.Fill(run, n, func(i int) float64 { return reach(nearest(i), 1) })
	rate := linear.Fill(run, n, func(i int) float64 {
		distances := nearest(i)
		// Among neighbours at one distance, the width stays above their rounding errors.
		width := max(floats.Sum(distances)/float64(len(distances))-shift[i], 1e-3*shift[i])
		if !(width > 0) {
			return 0 // All neighbours are copies.
		}
		return min(sharpness/width, math.MaxFloat64)
	})
	return func(i int, others []int32, values []float64) {
		var ends [64]float64
		for len(others) > 0 {
			count := min(len(others), len(ends)/2)
			for r, j := range others[:count] {
				ends[2*r] = rate[i] * max(values[r]-shift[i], 0)
				ends[2*r+1] = rate[j] * max(values[r]-shift[j], 0)
			}
			kernel.Decay(ends[:kernel.Padded(2*count)], leastWeight)
			for r := range count {
				values[r] = ends[2*r] + ends[2*r+1]
			}
			others, values = others[count:], values[count:]
		}
	}
}
