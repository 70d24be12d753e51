package knn

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

const (
	// leastRecall is what a search must reach on its sample, and aimedRecall what it plans for.
	leastRecall, aimedRecall = 0.95, 0.967
	sampleQueries            = 192
	// projectedDims is how many principal axes stand in for wider rows, where they keep the neighbours.
	projectedDims = 120
)

// cellSearch is an inverted file (Jégou, Douze and Schmid, "Product quantization for nearest neighbor search",
// 2011, without the quantisation). k-means splits the points into cells, each point probes the
// cells nearest to it, and its best candidates are measured again on the caller's rows.
type cellSearch struct {
	run     parallel.Runner
	workers func(worker int) *cellWorker
	// ids are the rows to search, of total.
	ids      []int32
	total, k int
	between  func(a, b int32) float64
	space    space
	// keep is how many candidates are measured again, and probes how many cells each point looks in.
	keep, probes int
	// truth holds the true neighbours of a sample of the rows.
	sample []int32
	truth  [][]found

	centres block
	router  *cell
	cells   []*cell
	home    []int32
}

type cellWorker struct {
	prober
	queries, points []float32
	candidates      []int32
	best            []found
	scratch         cell
}

// scratchCell is [newCell] in the worker's memory, valid until the next call.
func (w *cellWorker) scratchCell(points block, ids []int32) *cell { return w.scratch.set(points, ids) }

type found struct {
	distance float64
	id       int32
}

func searchCells[T kernel.Float](run parallel.Runner, x kernel.Block[T], k int, options Options) (*Layout, *Neighbors, error) {
	raw, err := newRawRows(run, x, options.Metric)
	if err != nil {
		return nil, nil, err
	}
	var first []int32
	if options.Distinct {
		first = rows.FirstCopies(run, x)
	}
	s := &cellSearch{run: run, ids: originals(run, first, x.Rows), total: x.Rows, between: raw.between}
	if s.k = min(k, len(s.ids)-1); s.k < 1 {
		return newLayout(run, s.ids, first, x.Rows, s.between), nil, nil
	}
	s.workers = parallel.PerWorker(run, func() *cellWorker { return new(cellWorker) })
	s.space, s.keep = raw.space(s.central()), s.k+2
	nb, err := newNeighbors(len(s.ids), s.k, Approximate)
	if err != nil {
		return nil, nil, err
	}
	s.plan()
	var order []int32
	for _, c := range s.cells {
		order = append(order, c.ids...)
	}
	l := newLayout(run, order, first, x.Rows, s.between)
	for {
		s.search(nb, l.Positions)
		got := make([][]found, len(s.sample))
		for query, id := range s.sample {
			_, distances := nb.Row(int(l.Positions[id]))
			for _, distance := range distances {
				got[query] = append(got[query], found{distance: distance})
			}
		}
		nb.Recall = s.recallOf(got)
		if nb.Recall >= leastRecall || s.probes >= len(s.cells) && s.keep >= len(s.ids) {
			return l, nb, nil
		}
		s.probes, s.keep = min(2*s.probes, len(s.cells)), min(s.keep*3/2, len(s.ids))
	}
}

// draw returns some of the rows, the same for any data of this size.
func (s *cellSearch) draw(count int, stream uint64) []int32 {
	random, n := rand.New(rand.NewPCG(stream, 0)), len(s.ids)
	drawn := make([]int32, min(count, n))
	for place := range drawn {
		lo, hi := place*n/len(drawn), (place+1)*n/len(drawn)
		drawn[place] = s.ids[lo+random.IntN(hi-lo)]
	}
	return drawn
}

// central returns a row that is no outlier.
func (s *cellSearch) central() int32 {
	drawn := s.draw(9, 0)
	spread := func(a int32) float64 {
		distances := make([]float64, len(drawn))
		for place, b := range drawn {
			distances[place] = s.between(a, b)
		}
		slices.Sort(distances)
		return distances[len(drawn)/2]
	}
	return slices.MinFunc(drawn, func(a, b int32) int { return cmp.Compare(spread(a), spread(b)) })
}

// plan chooses the space, the cells and the effort, from the true neighbours of a sample.
func (s *cellSearch) plan() {
	n := len(s.ids)
	// Small inputs are searched in full, which takes no longer than planning.
	small := float64(n)*float64(n)*float64(s.space.dims+16) < 5e8
	s.sample = s.draw(min(sampleQueries, max(n/32, 32)), 1)
	s.truth = s.rerankAll(s.scanSample(s.space, 2*s.k+2), 2*s.k+2)
	kept := 1.0 // The recall that a projection leaves.
	if !small && s.space.dims >= 2*projectedDims && n > 16*projectedDims {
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
	s.partition(max(min(int(2*math.Sqrt(float64(n))), n/min(max(s.space.dims, 64), 200)), 1))
	if s.probes = len(s.cells); small {
		return
	}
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
	parts := parallel.Map(s.run, len(s.ids), chunk*parallel.Chunks(len(s.ids), 4*chunk), func(worker, lo, hi int) []uint64 {
		w := s.workers(worker)
		w.reset(len(all), keep)
		for ids := range slices.Chunk(s.ids[lo:hi], chunk) {
			s.run.Check()
			w.offer(w.scratchCell(in.fetch(&w.points, ids), ids), queries, all)
		}
		return slices.Clone(w.entries)
	})
	candidates := make([][]int32, len(all))
	for query := range candidates {
		merged := shortlists{keep: keep}
		for _, part := range parts {
			merged.entries = append(merged.entries, part[query*keep:][:keep]...)
		}
		slices.Sort(merged.entries)
		candidates[query] = merged.ids(nil, 0)
	}
	return candidates
}

func (s *cellSearch) rerankAll(candidates [][]int32, keep int) [][]found {
	return parallel.Map(s.run, len(s.sample), 1, func(_, query, _ int) []found {
		return s.rerank(nil, s.sample[query], candidates[query][:min(keep, len(candidates[query]))])
	})
}

// rerank returns a row's k nearest other candidates by their true distances.
func (s *cellSearch) rerank(best []found, id int32, candidates []int32) []found {
	for _, other := range candidates {
		if other == id {
			continue
		}
		next := found{s.between(id, other), other}
		at := len(best)
		best = append(best, next)
		for ; at > 0 && (next.distance < best[at-1].distance || next.distance == best[at-1].distance && other < best[at-1].id); at-- {
			best[at] = best[at-1]
		}
		best[at] = next
		best = best[:min(len(best), s.k)]
	}
	return best
}

// recallOf returns the share of the found neighbours of the sample that are as near as the true ones.
func (s *cellSearch) recallOf(got [][]found) float64 {
	right := 0
	for query, truth := range s.truth {
		for _, neighbor := range got[query] {
			if neighbor.distance <= truth[len(truth)-1].distance {
				right++
			}
		}
	}
	return float64(right) / float64(s.k*len(s.truth))
}

// route returns the nearest centre of each row.
func (s *cellSearch) route(ids []int32) []int32 {
	const chunk = 240
	nearest, all := mem.Dirty[int32](len(ids)), rows.Identity(s.run, chunk)
	s.run.For(len(ids), chunk, func(worker, lo, hi int) {
		w := s.workers(worker)
		w.reset(hi-lo, 1)
		w.offer(s.router, s.space.fetch(&w.queries, ids[lo:hi]), all[:hi-lo])
		for query, entry := range w.entries {
			nearest[lo+query] = int32(uint32(entry))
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

// partition makes the cells, by a few of Lloyd's steps on a sample. Neighbouring cells get near numbers.
func (s *cellSearch) partition(count int) {
	training := s.draw(24*count, 3)
	points := s.space.fetch(new([]float32), training)
	s.setCentres(s.space.fetch(new([]float32), s.draw(count, 4)))
	for range 4 {
		s.setCentres(means(points, s.route(training), s.centres.Rows))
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

// search fills in the neighbours. The points of a cell probe much the same cells, so they go together.
func (s *cellSearch) search(nb *Neighbors, position []int32) {
	const most = 512
	type task struct {
		home int32
		ids  []int32
	}
	var tasks []task
	for number, c := range s.cells {
		for ids := range slices.Chunk(c.ids, most) {
			tasks = append(tasks, task{int32(number), ids})
		}
	}
	all := rows.Identity(s.run, most)
	visitors := parallel.PerWorker(s.run, func() [][]int32 { return make([][]int32, len(s.cells)) })
	s.run.Each(len(tasks), func(worker, number int) {
		w, t, visitors := s.workers(worker), tasks[number], visitors(worker)
		queries, everyone := s.space.fetch(&w.queries, t.ids), all[:len(t.ids)]
		nearby := s.cellsNear(w, t.home)
		if s.probes < len(s.cells) {
			centres := resized(&w.points, len(nearby), s.space.dims)
			centres.Clear()
			kernel.Gather(centres, s.centres, nearby)
			w.reset(len(t.ids), s.probes)
			w.offer(w.scratchCell(centres, nearby), queries, everyone)
			for place, entry := range w.entries {
				visitors[uint32(entry)] = append(visitors[uint32(entry)], int32(place/s.probes))
			}
		}
		w.reset(len(t.ids), s.keep)
		for _, target := range nearby { // The nearest come first, so that few later candidates enter a list.
			chosen := visitors[target]
			if s.probes >= len(s.cells) {
				chosen = everyone
			}
			s.run.Check()
			w.offer(s.cells[target], queries, chosen)
			visitors[target] = visitors[target][:0]
		}
		for query, id := range t.ids {
			if w.of(query)[s.k] == vacant { // Its cells hold too few points.
				copy(w.of(query), slices.Repeat([]uint64{vacant}, s.keep))
				for _, c := range s.cells {
					w.offer(c, queries, everyone[query:query+1])
				}
			}
			w.candidates = w.ids(w.candidates[:0], query)
			w.best = s.rerank(w.best[:0], id, w.candidates)
			s.emit(nb, int(position[id]), w.best, position)
		}
	})
}

func (s *cellSearch) emit(nb *Neighbors, at int, best []found, position []int32) {
	near, distances := nb.Row(at)
	for rank, neighbor := range best[:s.k] {
		near[rank], distances[rank] = position[neighbor.id], neighbor.distance
	}
}

// cellsNear returns those that the points of a cell choose their probes from, nearest first.
func (s *cellSearch) cellsNear(w *cellWorker, home int32) []int32 {
	w.reset(1, min(max(10*s.probes, 128), len(s.cells)))
	w.offer(s.router, s.centres.Slice(int(home), int(home)+1), []int32{0})
	return w.ids(nil, 0)
}
