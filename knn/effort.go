package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// plan chooses the space, the cells and the effort, from the true neighbours of a sample.
func (s *cellSearch) plan() {
	n := len(s.ids)
	// Small inputs are searched in full, which takes no longer than planning.
	small := float64(n)*float64(n)*float64(s.space.dims+16) < 5e8
	s.drawSample()
	s.truth = s.rerankAll(s.scanSample(s.space, 2*s.k+2), 2*s.k+2)
	kept := 1.0 // The recall that a projection leaves.
	if dims := s.space.dims; dims >= 2*projectedDims && n*(dims-projectedDims) > axesCost*dims {
		projected := s.space.projected(s.run, s.draw(min(n/2, 2048), 2), s.ids, s.total, projectedDims)
		candidates := s.scanSample(projected, 5*s.k)
		for _, keep := range []int{3 * s.k / 2, 2 * s.k, 3 * s.k, 5 * s.k} {
			if recall := s.recallOf(s.rerankAll(candidates, keep+1)); recall >= 0.98 {
				s.space, s.keep, kept = projected, keep+1, recall
				break
			}
		}
	}
	// Each visit to a cell costs a pass over the query, so wide rows need large cells.
	count := max(min(int(2*math.Sqrt(float64(n))), n/min(max(s.space.dims, 64), 200)), 1)
	if small {
		s.partition(count, 0)
		s.probes = len(s.cells)
		return
	}
	s.partition(count, 4)
	// The effort follows from how far down each sample's list of cells its true neighbours lie.
	w, queries := s.workers(0), s.space.fetch(new([]float32), s.sample)
	w.reset(len(s.sample), len(s.cells))
	w.offer(s.router, queries, rows.Identity(s.run, len(s.sample)))
	var depths []int
	for query, truth := range s.truth {
		w.candidates = w.ids(w.candidates[:0], query)
		for _, neighbor := range truth {
			depths = append(depths, slices.Index(w.candidates, s.home[neighbor.id])+1)
		}
	}
	slices.Sort(depths)
	s.probes = max(depths[int(min(aimedRecall/kept, 1)*float64(len(depths)-1))], 1)
}

// scanSample returns the nearest rows of each sample in a space, from all rows.
func (s *cellSearch) scanSample(in space, keep int) [][]int32 {
	const chunk = 240
	queries, all := in.fetch(new([]float32), s.sample), rows.Identity(s.run, len(s.sample))
	parts := parallel.Map(s.run, len(s.ids), chunk*parallel.Chunks(len(s.ids), 4*chunk), func(worker, lo, hi int) shortlists {
		w := s.workers(worker)
		w.reset(len(all), keep)
		for ids := range slices.Chunk(s.ids[lo:hi], chunk) {
			s.run.Check()
			w.offer(w.scratchCell(in.fetch(&w.points, ids), ids), queries, all)
		}
		return shortlists{entries: slices.Clone(w.entries), length: w.length}
	})
	candidates := make([][]int32, len(all))
	for query := range candidates {
		var merged []uint64
		for _, part := range parts {
			merged = append(merged, part.of(query)...)
		}
		slices.Sort(merged)
		for _, entry := range merged[:keep] {
			if entry != kernel.Vacant {
				candidates[query] = append(candidates[query], int32(uint32(entry)))
			}
		}
	}
	return candidates
}

func (s *cellSearch) rerankAll(candidates [][]int32, keep int) [][]found {
	return parallel.Map(s.run, len(s.sample), 1, func(_, query, _ int) []found {
		return new(ranker).nearest(s.k, s.sample[query], candidates[query][:min(keep, len(candidates[query]))], s.measure)
	})
}
