// Package rows checks, measures and compares the rows of a point set.
package rows

import (
	"fmt"
	"math"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Chunk returns how many rows of the given length make a worthwhile task.
func Chunk(columns int) int { return max(32768/max(columns, 1), 16) }

// Check returns an error that names the first value that is not finite.
func Check[T kernel.Float](run parallel.Runner, x kernel.Block[T]) error {
	return run.FirstError(x.Rows, Chunk(x.Cols), func(_, lo, hi int) error { return CheckPart(x, lo, hi) })
}

// CheckPart is [Check] on rows [lo, hi).
func CheckPart[T kernel.Float](x kernel.Block[T], lo, hi int) error {
	if x.Stride == x.Cols { // Times zero, finite values are all alike.
		if values := x.Data[lo*x.Cols : hi*x.Cols]; kernel.Apart(values, values, 0, 0) == 0 {
			return nil
		}
	}
	for i := lo; i < hi; i++ {
		for j, v := range x.Row(i) {
			if v*0 != 0 {
				return fmt.Errorf("row %d, column %d is %v: values must be finite", i, j, v)
			}
		}
	}
	return nil
}

// Scale returns a power of two that brings the largest value near 2⁴⁵⁰. Squared
// differences then neither overflow nor vanish, whatever the units. Float32
// values need none, as distances are computed in float64. The block must be contiguous.
func Scale[T kernel.Float](run parallel.Runner, x kernel.Block[T]) float64 {
	if _, narrow := any(x).(kernel.Block[float32]); narrow {
		return 1
	}
	_, largest := Magnitudes(run, x.Data[:x.Rows*x.Cols])
	_, exponent := math.Frexp(largest)
	return math.Ldexp(1, min(450-exponent, 1000))
}

// Unit writes src scaled to length 1, and reports false, writing zeros, if it has no length.
func Unit[T, U kernel.Float](dst []T, src []U) bool {
	var sum float64
	for _, v := range src {
		sum += float64(v) * float64(v)
	}
	scale := 1.0
	if sum < 0x1p-900 || sum > 0x1p900 { // The squares have left the range of float64.
		scale = 0x1p600
		if sum > 1 {
			scale = 0x1p-600
		}
		sum = 0
		for _, v := range src {
			sum += (float64(v) * scale) * (float64(v) * scale)
		}
	}
	if sum == 0 {
		clear(dst)
		return false
	}
	inverse := 1 / math.Sqrt(sum)
	for j, v := range src {
		dst[j] = T(float64(v) * scale * inverse)
	}
	return true
}

// Magnitudes returns the least and the largest magnitude of the values that are not zero.
func Magnitudes[T kernel.Float](run parallel.Runner, values []T) (least, largest float64) {
	// Magnitudes order like their bits, whose extremes need no branch. Subtracting 1 puts zero last.
	low, high := uint64(math.MaxUint64), uint64(0)
	for _, part := range parallel.Map(run, len(values), Chunk(1), func(_, lo, hi int) [2]uint64 {
		low, high := low, high
		for _, v := range values[lo:hi] {
			bits := math.Float64bits(math.Abs(float64(v)))
			low, high = min(low, bits-1), max(high, bits)
		}
		return [2]uint64{low, high}
	}) {
		low, high = min(low, part[0]), max(high, part[1])
	}
	return math.Float64frombits(low + 1), math.Float64frombits(high)
}
