package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// seedCentres is greedy k-means++ (Arthur and Vassilvitskii, 2007): of several
// points drawn by squared distance, the one that lowers the inertia most becomes the next centre.
func seedCentres(run parallel.Runner, x weighted[float64], k int, random *rand.Rand) kernel.Block[float64] {
	centres, trials := kernel.NewBlock[float64](k, x.Cols), 2+2*int(math.Log(float64(k))+0.5)
	s := &seeding{weighted: sketch(x, random), nearest: slices.Repeat([]float64{1}, x.Rows), cumulative: make([]float64, x.Rows)}
	first := s.draw(1, random)[0] // It is not chosen greedily, or all restarts would share it.
	copy(centres.Row(0), x.Row(first))
	s.start(first, trials)
	for c := 1; c < k; c++ {
		run.Check()
		copy(centres.Row(c), x.Row(s.takeBest(s.draw(trials, random))))
	}
	return centres
}

// seeding compares trials by one float32 product, which bounds their squared distances
// from below. Only the points that the winner may gain are measured exactly.
type seeding struct {
	weighted[float64]
	// nearest is each point's squared distance to a centre.
	nearest, cumulative []float64
	// A point is the column [x 1 ‖x‖²−nearest], and a trial the row [−2·x ‖x‖² 1]. The origin is the first centre.
	columns, trials, products kernel.Block[float32]
	// squares holds ‖x‖², less all that rounding could add. unit takes a square from the points' scale to the product's.
	squares []float64
	unit    float64
	places  []int32
}

// draw returns points chosen in proportion to their weighted squared distances.
func (s *seeding) draw(count int, random *rand.Rand) []int {
	total := 0.0
	for i, d := range s.nearest {
		total += s.weight(i) * d
		s.cumulative[i] = total
	}
	drawn := make([]int, count)
	for t := range drawn {
		drawn[t] = min(sort.SearchFloat64s(s.cumulative, (1-random.Float64())*total), s.Rows-1)
	}
	return drawn
}

func (s *seeding) start(first, trials int) {
	dims, origin, width := s.Cols, s.Row(first), kernel.Padded(s.Rows)
	for i := range s.nearest {
		s.nearest[i] = kernel.Apart(s.Row(i), origin, 1, 1)
	}
	scale := math.Ldexp(1, 40-max(math.Ilogb(slices.Max(s.nearest))/2, -400)) // No sum of squares then overflows float32.
	s.unit, s.squares, s.places = scale*scale, make([]float64, s.Rows), make([]int32, s.Rows)
	s.columns, s.trials = kernel.NewBlock[float32](dims+2, width), kernel.NewBlock[float32](trials, dims+2)
	s.products = kernel.DirtyBlock[float32](trials, width)
	for i, square := range s.nearest {
		for c, v := range s.Row(i) {
			s.columns.Data[c*width+i] = float32((v - origin[c]) * scale)
		}
		s.columns.Row(dims)[i], s.squares[i] = 1, (1-kernel.Slack(dims))*square*s.unit
		s.setNearest(i, square)
	}
}

func (s *seeding) setNearest(i int, square float64) {
	s.nearest[i], s.columns.Row(s.Cols + 1)[i] = square, float32(s.squares[i]-square*s.unit)
}

// takeBest makes a centre of the drawn point that lowers the inertia most, and returns it.
func (s *seeding) takeBest(drawn []int) int {
	for t, i := range drawn {
		row := s.trials.Row(t)
		for c := range s.Cols {
			row[c] = -2 * s.columns.Row(c)[i]
		}
		row[s.Cols], row[s.Cols+1] = float32(s.squares[i]), 1
	}
	kernel.Mul(s.products, s.trials, s.columns)
	gained := func(t int) []int32 { return kernel.Below(s.places, s.products.Row(t)[:s.Rows], 0) }
	changes := make([]float64, len(drawn))
	for t := range changes {
		sum, row := 0.0, s.products.Row(t)
		for _, i := range gained(t) {
			sum += s.weight(int(i)) * float64(row[i])
		}
		changes[t] = sum
	}
	best := floats.MinIdx(changes)
	for _, i := range append(gained(best), int32(drawn[best])) {
		s.setNearest(int(i), min(kernel.Apart(s.Row(int(i)), s.Row(drawn[best]), 1, 1), s.nearest[i]))
	}
	return drawn[best]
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
