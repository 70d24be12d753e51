package kernel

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
