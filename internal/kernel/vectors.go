package kernel

import "math"

// Below returns the places of the values that are under limit, in the memory of places, which needs room for all.
func Below(places []int32, values []float32, limit float32) []int32 {
	found, done := belowVector(places[:len(values)], values, limit)
	places = places[:found]
	for at := done; at < len(values); at++ {
		if values[at] < limit {
			places = append(places, int32(at))
		}
	}
	return places
}

// Slack returns the share of ‖x‖² + ‖y‖² that covers all rounding errors of ‖x‖² + ‖y‖² − 2·x·y in float32.
func Slack(dims int) float64 { return float64(2*dims+32) * 0x1p-24 }

// Apart returns the squared distance between a·aScale and b·bScale, with the same bits in either order.
func Apart[T Float](a, b []T, aScale, bScale T) float64 {
	sum, done := apartVector(a, b[:len(a)], aScale, bScale)
	for c := done; c < len(a); c++ {
		difference := float64(T(a[c]*aScale) - T(b[c]*bScale)) //nolint:unconvert // They forbid a fused multiply-add, which would favour one order.
		sum += difference * difference
	}
	return sum
}

// Decay sets each t, which is not negative, to max(exp(−t), least) in float32 precision. NaN gives least, which must be
// above 1e-27. In a length that is a multiple of 4, equal values get equal bits.
func Decay(values []float64, least float64) {
	const rounder = 0x1.8p52 // Adding it leaves the nearest integer in the last bits.
	for i := decayVector(values, least); i < len(values); i++ {
		t := 64.0
		if values[i] < t {
			t = values[i]
		}
		shifted := rounder - t*math.Log2E
		x := -t - (shifted-rounder)*math.Ln2
		xx := x * x
		series := (1 + x) + xx*((1.0/2+x*(1.0/6))+xx*((1.0/24+x*(1.0/120))+xx*(1.0/720+x*(1.0/5040))))
		values[i] = max(math.Float64frombits(math.Float64bits(series)+math.Float64bits(shifted)<<52), least)
	}
}
