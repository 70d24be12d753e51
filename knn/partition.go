package knn

import (
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// route returns the nearest centre of each row.
func (s *cellSearch) route(ids []int32) []int32 {
	const chunk = 240
	nearest, all := mem.Dirty[int32](len(ids)), rows.Identity(s.run, chunk)
	s.run.For(len(ids), chunk, func(worker, lo, hi int) {
		w := s.workers(worker)
		w.reset(hi-lo, 1)
		w.offer(s.router, s.space.fetch(&w.queries, ids[lo:hi]), all[:hi-lo])
		for query := range hi - lo {
			nearest[lo+query] = int32(uint32(w.of(query)[0]))
		}
	})
	return nearest
}

func (s *cellSearch) setCentres(centres block) {
	s.centres = centres
	s.router = newCell(kernel.Wrap(slices.Clone(centres.Data[:centres.Rows*centres.Cols]), centres.Cols), rows.Identity(s.run, centres.Rows))
}

// means returns the mean of the points of each centre that has any.
func means(points block, nearest []int32, count int) block {
	sums, sizes, used := kernel.NewBlock[float32](count, points.Cols), make([]int, count), 0
	kernel.Scatter(sums, points, nearest)
	for _, centre := range nearest {
		sizes[centre]++
	}
	for centre, size := range sizes {
		if size > 0 {
			kernel.Set(sums.Slice(used, used+1), sums.Slice(centre, centre+1).Times(1/float64(size)))
			used++
		}
	}
	return sums.Slice(0, used)
}

// partition makes the cells, by some of Lloyd's steps on a sample. Neighbouring cells get near numbers.
func (s *cellSearch) partition(count, steps int) {
	s.setCentres(s.space.fetch(new([]float32), s.draw(count, 4)))
	if steps > 0 {
		training := s.draw(24*count, 3)
		points := s.space.fetch(new([]float32), training)
		for range steps {
			s.setCentres(means(points, s.route(training), s.centres.Rows))
		}
	}
	nearest := s.route(s.ids)
	members := make([][]int32, s.centres.Rows)
	for place, centre := range nearest {
		members[centre] = append(members[centre], s.ids[place])
	}
	order := newIndex(s.run, s.centres, Options{}).ids
	order = slices.DeleteFunc(order, func(centre int32) bool { return len(members[centre]) == 0 })
	centres := kernel.NewBlock[float32](len(order), s.space.dims)
	kernel.Gather(centres, s.centres, order)
	s.setCentres(centres)
	s.home = mem.Dirty[int32](s.total)
	s.cells = parallel.Map(s.run, len(order), 1, func(worker, number, _ int) *cell {
		ids := members[order[number]]
		for _, id := range ids {
			s.home[id] = int32(number)
		}
		return newCell(s.space.fetch(&s.workers(worker).points, ids), ids)
	})
}
