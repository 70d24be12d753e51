package cluster

import (
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// weighted is a set of points whose coordinates count as multiplied by scale.
type weighted[T kernel.Float] struct {
	kernel.Block[T]
	// weights are ones if nil.
	weights []float64
	scale   float64
}

func (x weighted[T]) weight(i int) float64 {
	if x.weights == nil {
		return 1
	}
	return x.weights[i]
}

// squaredDistance returns that from point i to a centre.
func (x weighted[T]) squaredDistance(i int, centre []float64) float64 {
	row := x.Row(i)
	if wide, ok := any(&row).(*[]float64); ok && len(row) >= 12 {
		return kernel.Apart(*wide, centre, x.scale, 1)
	}
	var even, odd float64
	centre = centre[:len(row)]
	for c := 1; c < len(row); c += 2 {
		a, b := x.scale*float64(row[c-1])-centre[c-1], x.scale*float64(row[c])-centre[c]
		even, odd = even+a*a, odd+b*b
	}
	if last := len(row) - 1; last%2 == 0 {
		a := x.scale*float64(row[last]) - centre[last]
		even += a * a
	}
	return even + odd
}

func (x weighted[T]) copyTo(dst []float64, i int) {
	for c, v := range x.Row(i) {
		dst[c] = x.scale * float64(v)
	}
}

// draw returns size points, each chosen in proportion to its chance and weighted to make up for that.
func (x weighted[T]) draw(run parallel.Runner, size int, random *rand.Rand, chance func(i int) float64) weighted[float64] {
	const chunk = 1 << 14
	totals := parallel.Map(run, x.Rows, chunk, func(_, lo, hi int) (total float64) {
		for i := lo; i < hi; i++ {
			total += chance(i)
		}
		return total
	})
	ends := floats.CumSum(make([]float64, len(totals)), totals)
	// One point comes from each of size equal stretches of the total.
	stretch, marks := ends[len(ends)-1]/float64(size), make([]float64, size)
	for m := range marks {
		marks[m] = (float64(m) + random.Float64()) * stretch
	}
	sample := weighted[float64]{kernel.NewBlock[float64](size, x.Cols), make([]float64, size), 1}
	run.For(x.Rows, chunk, func(_, lo, hi int) {
		sum := 0.0
		if lo > 0 {
			sum = ends[lo/chunk-1]
		}
		m, end := sort.SearchFloat64s(marks, sum), sort.SearchFloat64s(marks, ends[lo/chunk])
		if hi == x.Rows {
			end = size
		}
		for i := lo; m < end; i++ {
			own := chance(i)
			for sum += own; m < end && (marks[m] < sum || i == hi-1); m++ {
				x.copyTo(sample.Row(m), i)
				sample.weights[m] = x.weight(i) * stretch / own
			}
		}
	})
	return sample
}

// summary returns few points with nearly the same inertia for any k centres. It samples
// by sensitivity (Bachem, Lucic and Krause, "Practical coreset constructions", 2017),
// which favours points far from a rough clustering, so that small clusters are not missed.
func (x weighted[T]) summary(run parallel.Runner, k int, random *rand.Rand) weighted[float64] {
	size := 2000 + 40*k
	if x.Rows <= 2*size {
		all := weighted[float64]{kernel.NewBlock[float64](x.Rows, x.Cols), x.weights, 1}
		for i := range x.Rows {
			x.copyTo(all.Row(i), i)
		}
		return all
	}
	rough := newLloyd(run, x, seedCentres(run, x.draw(run, size/2, random, x.weight), k, random))
	cost := rough.firstInertia() + math.SmallestNonzeroFloat64
	return x.draw(run, size, random, func(i int) float64 {
		return x.weight(i) * (rough.upper[i]*rough.upper[i]/cost + 1/(float64(k)*rough.mass[rough.labels[i]]))
	})
}
