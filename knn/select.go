package knn

import (
	"math"
	"slices"
	"unsafe"

	"github.com/fiedler/fiedler/internal/kernel"
)

// selectAt reorders [lo, hi) so that no point before target is above one from
// target on, in one coordinate. It returns a value between the two sides, and
// the run of points with that value if it lies on both.
func (b builder[T]) selectAt(dim, lo, hi, target int) (value T, tied span) {
	for round := 0; ; round++ {
		if (hi-lo)*b.dims > 1<<16 {
			b.run.Check()
		}
		pivot := b.pivot(dim, lo, hi, target, round)
		below := b.partition(dim, lo, hi, pivot)
		if below == lo { // The pivot is the minimum, so only its copies can be set aside.
			below = b.partition(dim, lo, hi, successor(pivot))
			if below > target {
				return pivot, span{lo: lo, hi: below}
			}
		}
		switch {
		case below == target:
			return pivot, span{}
		case below < target:
			lo = below
		default:
			hi = below
		}
	}
}

func successor[T kernel.Float](v T) T {
	if narrow, ok := any(v).(float32); ok {
		return T(math.Nextafter32(narrow, float32(math.Inf(1))))
	}
	return T(math.Nextafter(float64(v), math.Inf(1)))
}

// pivot estimates the value of rank target from a scattered sample, which no regular order of the rows defeats.
func (b builder[T]) pivot(dim, lo, hi, target, round int) T {
	state := uint64(lo+round)*0x9e3779b97f4a7c15 + uint64(hi)
	draw := func() T {
		state = state*6364136223846793005 + 1442695040888963407
		return b.points.Data[(lo+int(state>>32*uint64(hi-lo)>>32))*b.dims+dim]
	}
	if hi-lo < 256 {
		x, y, z := draw(), draw(), draw()
		return max(min(x, y), min(max(x, y), z))
	}
	var buffer [255]T
	sample := buffer[:min(int(math.Sqrt(float64(hi-lo)))/2, len(buffer))]
	for i := range sample {
		sample[i] = draw()
	}
	slices.Sort(sample)
	// Leaning towards the middle leaves the target in the smaller part.
	rank := (target - lo) * len(sample) / (hi - lo)
	return sample[rank+(len(sample)-2*rank)*2/len(sample)]
}

// partition moves the points below the pivot to the front and returns where the rest start.
// It swaps every point, which is faster than a branch that fails half of the time.
func (b builder[T]) partition(dim, lo, hi int, pivot T) int {
	switch points, ids := b.points.Slice(lo, hi).Data, b.ids[lo:hi]; b.dims {
	case 2:
		return lo + partitionShort[[2]T](points, ids, dim, pivot)
	case 3:
		return lo + partitionShort[[3]T](points, ids, dim, pivot)
	}
	data, ids, dims, front := b.points.Data, b.ids, b.dims, lo
	for i := lo; i < hi; i++ {
		from, to := data[i*dims:][:dims], data[front*dims:][:dims]
		advance := 0
		if from[dim] < pivot {
			advance = 1
		}
		for c, v := range from {
			from[c], to[c] = to[c], v
		}
		ids[i], ids[front] = ids[front], ids[i]
		front += advance
	}
	return front
}

// partitionShort is [builder.partition] for points that move in registers.
func partitionShort[Point [2]T | [3]T, T kernel.Float](values []T, ids []int32, dim int, pivot T) (front int) {
	points := unsafe.Slice((*Point)(unsafe.Pointer(&values[0])), len(ids))
	for i := range points {
		advance := 0
		if points[i][dim] < pivot {
			advance = 1
		}
		points[i], points[front] = points[front], points[i]
		ids[i], ids[front] = ids[front], ids[i]
		front += advance
	}
	return front
}
