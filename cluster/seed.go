package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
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
	var even, odd float64
	row := x.Row(i)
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
	cost := math.SmallestNonzeroFloat64
	for i, d := range rough.upper {
		cost += x.weight(i) * d * d
	}
	return x.draw(run, size, random, func(i int) float64 {
		return x.weight(i) * (rough.upper[i]*rough.upper[i]/cost + 1/(float64(k)*rough.mass[rough.labels[i]]))
	})
}

// seedCentres is greedy k-means++ (Arthur and Vassilvitskii, 2007): of several
// points drawn by squared distance, the one that lowers the inertia most becomes the next centre.
func seedCentres(run parallel.Runner, x weighted[float64], k int, random *rand.Rand) kernel.Block[float64] {
	const batch = 32
	trials := min(2+2*int(math.Log(float64(k))+0.5), kernel.Lanes)
	centres, points := kernel.NewBlock[float64](k, x.Cols), x
	x = sketch(x, random)
	nearest := slices.Repeat([]float64{math.Inf(1)}, x.Rows)
	cumulative, keys := make([]float64, x.Rows), make([]float64, 0, x.Rows*kernel.Lanes)
	group, ids := kernel.NewGroup(x.Cols, 1, x.Rows, false), rows.Identity(run, x.Rows)
	drawn := make([]int, trials)
	for c := range k {
		run.Check()
		total := 0.0
		for i, d := range nearest {
			if c == 0 {
				d = 1
			}
			total += x.weight(i) * d
			cumulative[i] = total
		}
		for t := range drawn {
			if c > 0 || t == 0 { // The first centre is not chosen greedily, or all restarts would share it.
				drawn[t] = min(sort.SearchFloat64s(cumulative, (1-random.Float64())*total), x.Rows-1)
			} else {
				drawn[t] = drawn[0]
			}
			kernel.SetQuery(group, t, x.Row(drawn[t]), 1)
		}
		keys = keys[:0]
		for lo := 0; lo < x.Rows; lo += batch { // A point that is farther from every trial than from its centre drops out.
			hi := min(lo+batch, x.Rows)
			group.Reset(trials, group.Above(floats.Max(nearest[lo:hi])))
			keys = append(keys, group.Measure(x.Slice(lo, hi).Data, ids[lo:hi])...)
		}
		best := 0
		if c > 0 {
			best = greatestGain(group, keys, trials, x, nearest)
		}
		copy(centres.Row(c), points.Row(drawn[best]))
		for place := best; place < len(keys); place += kernel.Lanes {
			i, d := group.Split(keys[place])
			nearest[i] = lesser(d, nearest[i])
		}
	}
	return centres
}

// lesser is min for values that are not negative. Their bits order the same way, without a branch.
func lesser(a, b float64) float64 {
	return math.Float64frombits(min(math.Float64bits(a), math.Float64bits(b)))
}

// greatestGain returns the trial that would lower the inertia most.
func greatestGain(group *kernel.Group, keys []float64, trials int, x weighted[float64], nearest []float64) int {
	var costs [kernel.Lanes]float64
	for ; len(keys) > 0; keys = keys[kernel.Lanes:] {
		i, _ := group.Split(keys[0])
		weight, old := x.weight(int(i)), nearest[i]
		for t, key := range keys[:trials] {
			_, d := group.Split(key)
			costs[t] += weight * lesser(d, old)
		}
	}
	return floats.MinIdx(costs[:trials])
}

// sketch returns wide points on a few random axes, which keep distances well enough to choose seeds by.
func sketch(x weighted[float64], random *rand.Rand) weighted[float64] {
	const dims = 32
	if x.Cols <= 2*dims {
		return x
	}
	axes, narrow := kernel.NewBlock[float64](x.Cols, dims), kernel.NewBlock[float64](x.Rows, dims)
	for i := range axes.Data {
		axes.Data[i] = float64(2*random.IntN(2)-1) / math.Sqrt(dims)
	}
	kernel.Mul(narrow, x.Block, axes)
	return weighted[float64]{narrow, x.weights, 1}
}
