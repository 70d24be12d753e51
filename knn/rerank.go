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
		if other != id {
			best = enter(best, k, found{r.distances[place], other})
		}
	}
	r.best = best
	return best
}

// enter adds next to a list that is sorted by distance and id, and keeps the first k.
func enter(best []found, k int, next found) []found {
	at := len(best)
	best = append(best, next)
	for ; at > 0 && next.precedes(best[at-1]); at-- {
		best[at] = best[at-1]
	}
	best[at] = next
	return best[:min(len(best), k)]
}

func (f found) precedes(other found) bool {
	return f.distance < other.distance || f.distance == other.distance && f.id < other.id
}

func holds(list []found, id int32) bool {
	return slices.ContainsFunc(list, func(f found) bool { return f.id == id })
}

// setRow writes the neighbours of a row, by position.
func (nb *Neighbors) setRow(id int32, nearest []found, position []int32) {
	near, distances := nb.Row(int(position[id]))
	for rank, neighbor := range nearest[:nb.K] {
		near[rank], distances[rank] = position[neighbor.id], neighbor.distance
	}
}

// rerank returns the k nearest of the shortlist of a row's query, valid until the next call.
func (w *cellWorker) rerank(k, query int, id int32, measure measurer) []found {
	w.candidates = w.ids(w.candidates[:0], query)
	return w.nearest(k, id, w.candidates, measure)
}
