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
	s.findTruth()
	kept := 1.0 // The recall that a projection leaves.
	if dims := s.space.dims; dims >= 2*projectedDims && n*(dims-projectedDims) > axesCost*dims {
		projected := s.space.projected(s.run, s.draw(min(n/2, 2048), 2), s.ids, s.total, projectedDims)
		candidates := s.scanRows(projected, s.sample, 5*s.k)
		for _, keep := range []int{3 * s.k / 2, 2 * s.k, 3 * s.k, 5 * s.k} {
			recall := s.recallOf(s.rerankAll(s.sample, candidates, keep+1, s.measure))
			if recall >= 0.98 {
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

// scanned is what a float32 scan of all rows finds for one query.
type scanned struct {
	// ids are the nearest rows, and excluded is the least square that the scan gave any other.
	ids      []int32
	excluded float64
	// norm is the query's, and centreNorm the largest of any point from which the scan measured.
	norm, centreNorm float64
}

// scanRows returns the nearest rows of each query in a space, from all rows.
func (s *cellSearch) scanRows(in space, queryIDs []int32, keep int) []scanned {
	const chunk = 240
	type part struct {
		shortlists
		centreNorm float64
	}
	norm := func(point []float32) float64 { return math.Sqrt(kernel.Apart(point, point, 1, 0)) }
	queries, all := in.fetch(new([]float32), queryIDs), rows.Identity(s.run, len(queryIDs))
	parts := parallel.Map(s.run, len(s.ids), chunk*parallel.Chunks(len(s.ids), 4*chunk), func(worker, lo, hi int) part {
		w, centreNorm := s.workers(worker), 0.0
		w.reset(len(all), keep)
		for ids := range slices.Chunk(s.ids[lo:hi], chunk) {
			s.run.Check()
			c := w.scratchCell(in.fetch(&w.points, ids), ids)
			w.offer(c, queries, all)
			centreNorm = max(centreNorm, norm(c.centre))
		}
		return part{shortlists{entries: slices.Clone(w.entries), length: w.length}, centreNorm}
	})
	scans := make([]scanned, len(all))
	for query := range scans {
		scan := &scans[query]
		var merged []uint64
		for _, part := range parts {
			merged = append(merged, part.of(query)...)
			scan.centreNorm = max(scan.centreNorm, part.centreNorm)
		}
		slices.Sort(merged)
		for _, entry := range merged[:keep] {
			if entry != kernel.Vacant {
				scan.ids = append(scan.ids, int32(uint32(entry)))
			}
		}
		scan.excluded, scan.norm = squareOf(merged[keep-1]), norm(queries.Row(query))
	}
	return scans
}

// rerankAll returns the k nearest of the first keep rows of each query's scan.
func (s *cellSearch) rerankAll(queryIDs []int32, scans []scanned, keep int, measure measurer) [][]found {
	return parallel.Map(s.run, len(queryIDs), 1, func(_, query, _ int) []found {
		ids := scans[query].ids
		return new(ranker).nearest(s.k, queryIDs[query], ids[:min(keep, len(ids))], measure)
	})
}
