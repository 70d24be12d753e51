package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// lloyd moves centres to the means of their points, with the bounds of Hamerly
// ("Making k-means even faster", 2010), which let most points skip all distances.
type lloyd[T kernel.Float] struct {
	weighted[T]
	run     parallel.Runner
	centres kernel.Block[float64]
	labels  []int32
	// upper bounds the distance from each point to its centre, and lower that to any other.
	upper, lower []float64
	// sums adds up each cluster's points as offsets from its first centre, so that a far origin costs no digits.
	sums, anchors kernel.Block[float64]
	mass          []float64
	members       []int
	// shift is how far each centre last moved, and safe half the way to its nearest other.
	shift, safe []float64
	ids         []int32
	groups      func(worker int) *kernel.Group
	iterations  int
}

const unassigned = -1

// newLloyd takes over the centres, and gives each point the nearest.
func newLloyd[T kernel.Float](run parallel.Runner, x weighted[T], centres kernel.Block[float64]) *lloyd[T] {
	k := centres.Rows
	l := &lloyd[T]{
		weighted: x, run: run, centres: centres,
		labels: mem.Dirty[int32](x.Rows), upper: mem.Dirty[float64](x.Rows), lower: mem.Dirty[float64](x.Rows),
		sums: kernel.NewBlock[float64](k, x.Cols), anchors: kernel.Wrap(slices.Clone(centres.Data), x.Cols),
		mass: make([]float64, k), members: make([]int, k), shift: make([]float64, k), safe: make([]float64, k),
		ids:    rows.Identity(run, k),
		groups: parallel.PerWorker(run, func() *kernel.Group { return kernel.NewGroup(x.Cols, 2, k, false) }),
	}
	l.assign(true)
	return l
}

// converge steps until next to no point moves, or few do and the centres only drift, as in data without clusters.
func (l *lloyd[T]) converge(limit int) {
	drift, settled := 1e-5*l.firstInertia(), l.Rows/20000
	for moved := l.Rows; ; {
		splitCopies := l.fillEmpty()
		gain := l.recentre()
		if splitCopies || moved <= settled || moved <= 100*settled && gain <= drift || l.iterations >= limit {
			return
		}
		l.iterations++
		moved = l.assign(false)
	}
}

// firstInertia holds only before the first step, while the upper bounds are the distances.
func (l *lloyd[T]) firstInertia() (inertia float64) {
	for i, d := range l.upper {
		inertia += l.weight(i) * d * d
	}
	return inertia
}

// tally is what the moves of some points change in the clusters.
type tally struct {
	sums    kernel.Block[float64]
	mass    []float64
	members []int
	moved   int
}

func (l *lloyd[T]) move(t *tally, i int, to int32) {
	if t.mass == nil {
		*t = tally{sums: kernel.NewBlock[float64](len(l.ids), l.Cols), mass: make([]float64, len(l.ids), len(l.ids)+8), members: make([]int, len(l.ids), len(l.ids)+8)}
	}
	add := func(cluster int32, sign int) {
		weight, row := float64(sign)*l.weight(i), l.Row(i)
		sums, anchor := t.sums.Row(int(cluster))[:len(row)], l.anchors.Row(int(cluster))[:len(row)]
		for c, v := range row {
			sums[c] += weight * (l.scale*float64(v) - anchor[c])
		}
		t.mass[cluster] += weight
		t.members[cluster] += sign
	}
	if l.labels[i] != unassigned {
		add(l.labels[i], -1)
	}
	add(to, 1)
	l.labels[i] = to
	t.moved++
}

func (l *lloyd[T]) apply(t tally) {
	if t.moved > 0 {
		floats.Add(l.sums.Data, t.sums.Data)
		floats.Add(l.mass, t.mass)
		for c, change := range t.members {
			l.members[c] += change
		}
	}
}

// search finds the two nearest centres of the group's first count lanes.
func (l *lloyd[T]) search(group *kernel.Group, count int) {
	group.Reset(count, math.Inf(1))
	group.Offer(l.centres.Data, l.ids)
}

func (l *lloyd[T]) measureCentres() {
	l.run.For(len(l.ids), kernel.Lanes, func(worker, lo, hi int) {
		group := l.groups(worker)
		for c := lo; c < hi; c++ {
			kernel.SetQuery(group, c-lo, l.centres.Row(c), 1)
		}
		l.search(group, hi-lo)
		for c := lo; c < hi; c++ {
			_, square := group.Best(c-lo, 1)
			l.safe[c] = math.Sqrt(square) / 2
		}
	})
}

// assign gives each point its nearest centre, and returns how many moved.
func (l *lloyd[T]) assign(first bool) (moved int) {
	l.measureCentres()
	farthest := slices.Max(l.shift)
	for _, t := range parallel.Map(l.run, l.Rows, max(l.Rows/16, 2048, 8*len(l.ids)), func(worker, lo, hi int) (t tally) {
		group, waiting := l.groups(worker), make([]int, 0, kernel.Lanes)
		// Rows often come in runs of one cluster, so the first pass tries the last label found.
		var guess int32
		flush := func() {
			l.run.Check()
			l.search(group, len(waiting))
			for lane, i := range waiting {
				nearest, square := group.Best(lane, 0)
				_, second := group.Best(lane, 1)
				l.upper[i], l.lower[i], guess = math.Sqrt(square), math.Sqrt(second), nearest
				if nearest != l.labels[i] {
					l.move(&t, i, nearest)
				}
			}
			waiting = waiting[:0]
		}
		for i := lo; i < hi; i++ {
			own := guess
			if first {
				l.labels[i], l.lower[i] = unassigned, 0
			} else {
				own = l.labels[i]
				l.upper[i] += l.shift[own]
				l.lower[i] -= farthest
				if l.upper[i] < l.safe[own] || l.upper[i] < l.lower[i] {
					continue
				}
			}
			l.upper[i] = math.Sqrt(l.squaredDistance(i, l.centres.Row(int(own))))
			if l.upper[i] < l.safe[own] || l.upper[i] < l.lower[i] {
				if first {
					l.move(&t, i, own)
				}
				continue
			}
			kernel.SetQuery(group, len(waiting), l.Row(i), l.scale)
			if waiting = append(waiting, i); len(waiting) == kernel.Lanes {
				flush()
			}
		}
		flush()
		return t
	}) {
		l.apply(t)
		moved += t.moved
	}
	return moved
}

// recentre returns by how much it lowers the inertia.
func (l *lloyd[T]) recentre() (gain float64) {
	old := make([]float64, l.Cols)
	for c, mass := range l.mass {
		if l.members[c] == 0 {
			continue
		}
		centre := l.centres.Row(c)
		copy(old, centre)
		floats.AddScaledTo(centre, l.anchors.Row(c), 1/mass, l.sums.Row(c))
		l.shift[c] = floats.Distance(old, centre, 2)
		gain += mass * l.shift[c] * l.shift[c]
	}
	return gain
}

// fillEmpty gives each empty cluster the point that is farthest from its centre, with that point's copies.
// A sample may have fewer different points than clusters. Then it splits copies and reports so,
// as no step can lower the inertia, and each would only empty those clusters again.
func (l *lloyd[T]) fillEmpty() (splitCopies bool) {
	for c := slices.Index(l.members, 0); c >= 0; c = slices.Index(l.members, 0) {
		l.run.Check()
		// A cluster can give only if it holds two different points.
		sample, varied := slices.Repeat([]int{unassigned}, len(l.ids)), make([]bool, len(l.ids))
		for i, own := range l.labels {
			if sample[own] == unassigned {
				sample[own] = i
			}
			varied[own] = varied[own] || !slices.Equal(l.Row(i), l.Row(sample[own]))
		}
		splitCopies = !slices.Contains(varied, true)
		giver, longest := unassigned, -1.0
		for i, own := range l.labels {
			if d := l.squaredDistance(i, l.centres.Row(int(own))); d > longest && (varied[own] || splitCopies && l.members[own] > 1) {
				giver, longest = i, d
			}
		}
		var t tally
		from := l.labels[giver]
		l.mass[c] = 0
		clear(l.sums.Row(c))
		for i, own := range l.labels {
			if i == giver || own == from && varied[from] && slices.Equal(l.Row(i), l.Row(giver)) {
				l.move(&t, i, int32(c))
				l.upper[i], l.lower[i] = math.Inf(1), 0
			}
		}
		l.apply(t)
	}
	return splitCopies
}

func (l *lloyd[T]) inertia() float64 {
	return l.run.Sum(l.Rows, rows.Chunk(l.Cols), 1, func(_, lo, hi int, sum []float64) {
		for i := lo; i < hi; i++ {
			sum[0] += l.weight(i) * l.squaredDistance(i, l.centres.Row(int(l.labels[i])))
		}
	})[0]
}
