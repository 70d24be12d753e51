package knn

import "slices"

// measurer writes the distance from row a to each of the others, with the same bits from either end.
type measurer func(distances []float64, a int32, others []int32)

type found struct {
	distance float64
	id       int32
}

// ranker is one worker's memory for putting candidates in their true order.
type ranker struct {
	distances []float64
	best      []found
}

// nearest returns a row's k nearest other candidates, valid until the next call.
func (r *ranker) nearest(k int, id int32, candidates []int32, measure measurer) []found {
	r.distances = slices.Grow(r.distances[:0], len(candidates))[:len(candidates)]
	measure(r.distances, id, candidates)
	best := r.best[:0]
	for place, other := range candidates {
		if other == id {
			continue
		}
		next, at := found{r.distances[place], other}, len(best)
		best = append(best, next)
		for ; at > 0 && (next.distance < best[at-1].distance || next.distance == best[at-1].distance && other < best[at-1].id); at-- {
			best[at] = best[at-1]
		}
		best[at] = next
	}
	r.best = best
	return best[:min(len(best), k)]
}

// finish writes the neighbours of a row from the shortlist of its query, by position.
func (w *cellWorker) finish(nb *Neighbors, query int, id int32, measure measurer, position []int32) {
	w.candidates = w.ids(w.candidates[:0], query)
	near, distances := nb.Row(int(position[id]))
	for rank, neighbor := range w.nearest(nb.K, id, w.candidates, measure)[:nb.K] {
		near[rank], distances[rank] = position[neighbor.id], neighbor.distance
	}
}
