package eigs

import "math"

// excess returns how many leading pairs are within a share of their tolerance, or
// within floor, and by what factor the worst misses that.
func (p *problem) excess(values, residuals []float64, share, floor float64) (locked int, excess float64) {
	locked = len(values)
	for j := len(values) - 1; j >= p.known.Cols; j-- {
		if ratio := residuals[j] / max(share*p.tolerance(values[j]), floor); !(ratio <= 1) {
			locked, excess = j, max(excess, ratio)
		}
	}
	return locked, excess
}

// watch notices when neither the residuals nor the values improve any more, as
// under a tolerance that rounding does not allow.
type watch struct {
	*problem
	patience, idle int
	excess, total  float64
	// noise is the fall of a value that rounding could explain.
	noise float64
}

func newWatch(p *problem, patience int) *watch {
	return &watch{problem: p, patience: patience, excess: math.Inf(1), total: math.Inf(1), noise: 1e-13 * p.norm}
}

func (w *watch) stalled(excess float64, values []float64) bool {
	total := 0.0
	for _, value := range values {
		total += w.score(value) / float64(len(values))
	}
	w.idle++
	if excess < 0.8*w.excess {
		w.excess, w.idle = excess, 0
	}
	if total < w.total-w.noise {
		w.total, w.idle = total, 0
	}
	return w.idle > w.patience
}

// spanRule is the stop of [Subspace]. It estimates the error of Ritz values from how fast they still fall.
type spanRule struct {
	k, extra    int
	noise, last float64
}

func (r *spanRule) settled(before, after []float64) bool {
	const (
		// share of its gap that a value's error may be. It bounds the squared angle to the true span.
		share = 0.01
		// leastGap, as a share of the way from the first value to value k+1, stands in where the span is not well defined.
		leastGap = 0.25
	)
	fall, needed := 0.0, r.k-r.extra
	for j := range needed {
		gap := max(after[r.k]-after[j], leastGap*(after[r.k]-after[0]))
		fall = max(fall, (before[j]-after[j]-r.noise)/max(gap, r.noise))
	}
	// What is left is the rest of a geometric series.
	rate := 0.9
	if r.last > 0 {
		rate = min(max(fall/r.last, 0.1), rate)
	}
	r.last = fall
	return fall*rate/(1-rate) <= share
}
