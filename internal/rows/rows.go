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
// values need none, as distances are computed in float64.
func Scale[T kernel.Float](run parallel.Runner, x kernel.Block[T]) float64 {
	if _, narrow := any(x).(kernel.Block[float32]); narrow {
		return 1
	}
	var largest uint64
	for _, part := range parallel.Map(run, x.Rows, Chunk(x.Cols), func(_, lo, hi int) (largest uint64) {
		for i := lo; i < hi; i++ {
			for _, v := range x.Row(i) {
				largest = max(largest, math.Float64bits(float64(v))<<1>>1)
			}
		}
		return largest
	}) {
		largest = max(largest, part)
	}
	_, exponent := math.Frexp(math.Float64frombits(largest))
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
