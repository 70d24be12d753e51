package knn

import (
	"cmp"
	"errors"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

const (
	// projectedDims is how many principal axes stand in for wider rows, where they keep the neighbours.
	projectedDims = 120
	// Finding the axes takes as long as searching this many rows.
	axesCost = 5000
	// Below this recall of a full float32 scan, rounding is what loses neighbours, and more probes do not help.
	leastScanRecall = 0.9
)

// errImprecise says that the cells cannot reach their recall, because float32 does not tell the neighbours apart.
var errImprecise = errors.New("the points need more precision than float32 has")

// cellSearch is an inverted file (Jégou, Douze and Schmid, "Product quantization for nearest neighbor search",
// 2011, without the quantisation). k-means splits the points into cells, each point probes the
// cells nearest to it, and its best candidates are measured again on the caller's rows.
type cellSearch struct {
	*trial
	run     parallel.Runner
	workers func(worker int) *cellWorker
	// total counts the caller's rows.
	total   int
	measure measurer
	space   space
	// rows and rounding serve to find the truth, and scanRecall is how much of it a full float32 scan finds.
	rows       exactRows
	rounding   rounding
	scanRecall float64
	// keep is how many candidates are measured again, and probes how many cells each point looks in.
	keep, probes int

	centres block
	router  *cell
	cells   []*cell
	home    []int32
}

type cellWorker struct {
	prober
	queries, points []float32
	candidates      []int32
	ranker
	scratch cell
}

// scratchCell is [newCell] in the worker's memory, valid until the next call.
func (w *cellWorker) scratchCell(points block, ids []int32) *cell { return w.scratch.set(points, ids) }

func searchCells[T kernel.Float](run parallel.Runner, x kernel.Block[T], k int, options Options) (*Layout, *Neighbors, error) {
	raw, err := newRawRows(run, x, options.Metric)
	if err != nil {
		return nil, nil, err
	}
	var first []int32
	if options.Distinct {
		first = rows.FirstCopies(run, x)
	}
	s := &cellSearch{trial: &trial{ids: rows.Originals(run, first, x.Rows)}, run: run, total: x.Rows, measure: raw.measure}
	if s.k = min(k, len(s.ids)-1); s.k < 1 {
		return newLayout(run, s.ids, first, x.Rows, s.measure), nil, nil
	}
	s.workers = parallel.PerWorker(run, func() *cellWorker { return new(cellWorker) })
	points, err := NewPoints(x.Data, x.Cols)
	if err != nil {
		return nil, nil, err
	}
	s.rows, s.rounding = exactRows{points, options.Metric}, raw.rounding()
	s.exact = s.rows.measure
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
	l := newLayout(run, order, first, x.Rows, s.measure)
	needed, imprecise := leastRecall, s.scanRecall < leastScanRecall
	if imprecise { // Rounding hurts some rows far more than others, so the sample needs a margin.
		needed = aimedRecall
	}
	for {
		s.search(nb, l.Positions)
		nb.Recall = s.recallIn(nb, l)
		if nb.Recall >= needed {
			return l, nb, nil
		}
		if s.probes >= len(s.cells) || imprecise && nb.Recall < leastScanRecall {
			return nil, nil, errImprecise
		}
		s.probes, s.keep = min(2*s.probes, len(s.cells)), min(s.keep*3/2, len(s.ids))
	}
}

// central returns a row that is no outlier.
func (s *cellSearch) central() int32 {
	drawn := s.draw(9, 0)
	spread := func(a int32) float64 {
		distances := make([]float64, len(drawn))
		s.measure(distances, a, drawn)
		slices.Sort(distances)
		return distances[len(drawn)/2]
	}
	return slices.MinFunc(drawn, func(a, b int32) int { return cmp.Compare(spread(a), spread(b)) })
}

// search fills in the neighbours. The points of a cell probe much the same cells, so they go together.
func (s *cellSearch) search(nb *Neighbors, position []int32) {
	most := min(max(len(s.ids)/16, 96), 512)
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
			for _, query := range everyone {
				w.candidates = w.ids(w.candidates[:0], int(query))
				for _, target := range w.candidates {
					visitors[target] = append(visitors[target], query)
				}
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
			if w.of(query)[w.ranks[s.k]] == kernel.Vacant { // Its cells hold too few points.
				vacate(w.of(query))
				for _, c := range s.cells {
					w.offer(c, queries, everyone[query:query+1])
				}
			}
			nb.setRow(id, w.rerank(s.k, query, id, s.measure), position)
		}
	})
}

// cellsNear returns those that the points of a cell choose their probes from, nearest first.
func (s *cellSearch) cellsNear(w *cellWorker, home int32) []int32 {
	w.reset(1, min(max(10*s.probes, 128), len(s.cells)))
	w.offer(s.router, s.centres.Slice(int(home), int(home)+1), []int32{0})
	return w.ids(nil, 0)
}
