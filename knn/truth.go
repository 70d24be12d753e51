package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/rows"
)

// exactRows measures the caller's rows in float64, as the exact search does.
type exactRows struct {
	*Points
	metric Metric
}

// point fills dst with a row, at length 1 under the cosine metric.
func (e exactRows) point(dst []float64, row int32) []float64 {
	widen(dst, e.narrow, e.wide, int(row), 1)
	if e.metric == Cosine {
		rows.Unit(dst, dst)
	}
	return dst
}

func (e exactRows) measure(distances []float64, a int32, others []int32) {
	own := e.point(make([]float64, e.columns), a)
	other := make([]float64, e.columns)
	for place, b := range others {
		distances[place] = e.metric.between(own, e.point(other, b))
	}
}

// chord returns the Euclidean distance of two results of [exactRows.point] that are a distance apart.
func (e exactRows) chord(distance float64) float64 {
	if e.metric == Cosine {
		return math.Sqrt(2 * distance)
	}
	return distance
}

// findTruth finds the exact neighbours of the sample. A float32 scan proposes them, and a bound on its
// rounding proves that it missed none. Queries without that proof get a longer list, and then brute force.
func (s *cellSearch) findTruth() {
	s.truth = make([][]found, len(s.sample))
	pending := rows.Identity(s.run, len(s.sample))
	var proposed [][]found
	for _, keep := range []int{2*s.k + 2, 16*s.k + 16} { // The longer list gets past most ties.
		queries := rows.Pick(s.run, s.sample, pending)
		scans := s.scanRows(s.space, queries, keep)
		nearest := s.rerankAll(queries, scans, keep, s.exact)
		if proposed == nil {
			proposed = nearest
		}
		var unproved []int32
		for i, query := range pending {
			s.truth[query] = nearest[i]
			if !s.isComplete(scans[i], nearest[i][s.k-1].distance) {
				unproved = append(unproved, query)
			}
		}
		pending = unproved
		if len(pending) == 0 {
			break
		}
	}
	if len(pending) > 0 {
		s.bruteForce(pending)
	}
	s.scanRecall = s.recallOf(proposed)
}

// isComplete reports whether a list must hold every row that is nearer to its query q than distance.
//
// In the space, such a row x lies within r = chord + δ of q, where δ covers the rounding of both. The scan
// measures from a centre c, and so gives it at most r² + slack·(‖q − c‖² + ‖x − c‖²).
func (s *cellSearch) isComplete(list scanned, distance float64) bool {
	r := s.rows.chord(distance) * s.rounding.scale
	r += 0x1p-22*(list.norm+r) + 2*s.rounding.shift
	offset := list.norm + list.centreNorm + r
	return distance == 0 || r*r+2*kernel.Slack(s.space.dims)*offset*offset+underflow <= list.excluded
}

// bruteForce corrects the truth of some of the sample, by measuring them against every row.
func (s *cellSearch) bruteForce(pending []int32) {
	const queriesPerTask = 16 // They share the fetch of each row.
	s.run.For(len(pending), queriesPerTask, func(_, lo, hi int) {
		queries := kernel.NewBlock[float64](hi-lo, s.rows.columns)
		for i, query := range pending[lo:hi] {
			s.rows.point(queries.Row(i), s.sample[query])
		}
		point := make([]float64, s.rows.columns)
		for ids := range slices.Chunk(s.ids, 1024) {
			s.run.Check()
			for _, id := range ids {
				s.rows.point(point, id)
				for i, query := range pending[lo:hi] {
					s.correctTruth(query, queries.Row(i), id, point)
				}
			}
		}
	})
}

// correctTruth enters a row among the true neighbours of a query, if it is nearer than the last.
func (s *cellSearch) correctTruth(query int32, own []float64, id int32, point []float64) {
	truth := s.truth[query]
	radius := s.rows.chord(truth[s.k-1].distance)
	// The vector kernel rules out most rows. The margin covers its other order of summation, and underflow.
	if kernel.Apart(own, point, 1, 1) > radius*radius*(1+tieTolerance)+0x1p-900 {
		return
	}
	if id != s.sample[query] && !holds(truth, id) {
		s.truth[query] = enter(truth, s.k, found{s.rows.metric.between(own, point), id})
	}
}
