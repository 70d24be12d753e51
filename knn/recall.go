package knn

import "math/rand/v2"

// leastRecall is what an approximate search must reach on its sample, and aimedRecall what it plans for.
const leastRecall, aimedRecall = 0.95, 0.967

// tieTolerance is the share by which rounding in float64 may part two equal distances.
const tieTolerance = 1e-9

// trial holds the true k neighbours of a sample of the rows to search.
type trial struct {
	ids, sample []int32
	k           int
	truth       [][]found
	// exact measures in float64, whatever the search does.
	exact measurer
}

// draw returns some of the rows, the same for any data of this size.
func (t *trial) draw(count int, stream uint64) []int32 {
	random, n := rand.New(rand.NewPCG(stream, 0)), len(t.ids)
	drawn := make([]int32, min(count, n))
	for place := range drawn {
		lo, hi := place*n/len(drawn), (place+1)*n/len(drawn)
		drawn[place] = t.ids[lo+random.IntN(hi-lo)]
	}
	return drawn
}

func (t *trial) drawSample() { t.sample = t.draw(min(max(len(t.ids)/32, 32), 192), 1) }

// recallOf returns the share of the found neighbours of the sample that are as near as the true ones.
func (t *trial) recallOf(got [][]found) float64 {
	right := 0
	var distance [1]float64
	for query, truth := range t.truth {
		for _, neighbor := range got[query] {
			if holds(truth, neighbor.id) {
				right++
				continue
			}
			t.exact(distance[:], t.sample[query], []int32{neighbor.id})
			if distance[0] <= truth[len(truth)-1].distance*(1+tieTolerance) {
				right++
			}
		}
	}
	return float64(right) / float64(t.k*len(t.truth))
}

// recallIn is [trial.recallOf] for a finished search.
func (t *trial) recallIn(nb *Neighbors, l *Layout) float64 {
	got := make([][]found, len(t.sample))
	for query, id := range t.sample {
		near, _ := nb.Row(int(l.Positions[id]))
		for _, position := range near {
			got[query] = append(got[query], found{id: l.ids[position]})
		}
	}
	return t.recallOf(got)
}
