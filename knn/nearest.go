package knn

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Neighbors lists K neighbours for each point, nearest first.
type Neighbors struct {
	K int
	// Index and Distance hold K entries for one point after another.
	Index    []int32
	Distance []float64
	// Method is the search that found them.
	Method Method
	// Recall is the share of the true neighbours that it found on a sample. It is 1 for an exact search.
	Recall float64
}

// Row returns the neighbours of point i and their distances.
func (nb *Neighbors) Row(i int) ([]int32, []float64) {
	return nb.Index[i*nb.K : (i+1)*nb.K], nb.Distance[i*nb.K : (i+1)*nb.K]
}

func newNeighbors(n, k int, method Method) (*Neighbors, error) {
	if n*k > math.MaxInt32/2 {
		return nil, fmt.Errorf("%d neighbours of %d points are more than the limit of %d in all: ask for fewer", k, n, math.MaxInt32/2)
	}
	return &Neighbors{K: k, Index: mem.Dirty[int32](n * k), Distance: mem.Dirty[float64](n * k), Method: method, Recall: 1}, nil
}

// Nearest returns the k nearest other rows of each row of points, with distances
// that are exact to rounding. Under [Options.Distinct], copies of a row share the
// list of the first, and only first copies are listed.
func Nearest(ctx context.Context, points mat.Matrix, k int, options Options) (_ *Neighbors, err error) {
	defer parallel.Catch(&err)
	if options.Method == Approximate || IsSparse(points) {
		if cmp.Or(options.Method, Auto) == Auto {
			options.Method = Exact
		}
		return nearestByLayout(ctx, points, k, options)
	}
	ix, err := NewIndex(ctx, points, options)
	if err != nil {
		return nil, err
	}
	packed, err := ix.neighbors(ctx, k)
	if err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	run.For(ix.Len(), rows.Chunk(k*ix.dims), func(_, lo, hi int) {
		point, other := ix.newPoint(), ix.newPoint()
		for p := lo; p < hi; p++ {
			near, distances := packed.Row(p)
			ix.finish(near, distances, ix.point(point, p), other)
		}
	})
	return packed.inRowOrder(run, ix.position)
}

func nearestByLayout(ctx context.Context, points mat.Matrix, k int, options Options) (*Neighbors, error) {
	l, packed, err := Arrange(ctx, points, k, options)
	if err != nil {
		return nil, err
	}
	if err := checkOthers(k, l.Len()); err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	packed.Index = rows.Pick(run, l.ids, packed.Index)
	return packed.inRowOrder(run, l.Positions)
}

func checkOthers(k, n int) error {
	if k < 1 || k >= n {
		return fmt.Errorf("cannot find %d neighbours among %d points: ask for at least 1, and fewer than the points", k, n)
	}
	return nil
}

// inRowOrder returns the list of each row's position.
func (nb *Neighbors) inRowOrder(run parallel.Runner, position []int32) (*Neighbors, error) {
	out, err := newNeighbors(len(position), nb.K, nb.Method)
	if err != nil {
		return nil, err
	}
	out.Recall = nb.Recall
	run.For(len(position), rows.Chunk(nb.K), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			near, distances := nb.Row(int(position[i]))
			copy(out.Distance[i*nb.K:], distances)
			copy(out.Index[i*nb.K:], near)
		}
	})
	return out, nil
}

// Neighbors returns the k nearest other points of each indexed point. Both are
// numbered by position, which is the order to work in when speed matters. The
// distances are those that the search compared, with their last bits rounded off.
// Under [Options.Distinct], ties go to the lower position.
func (ix *Index) Neighbors(ctx context.Context, k int) (_ *Neighbors, err error) {
	defer parallel.Catch(&err)
	if !ix.options.Distinct || ix.options.Method == Dynamic {
		return ix.neighbors(ctx, k)
	}
	// With positions for ids, turning an id into a position misses no cache.
	byPosition, t := *ix, *ix.tree
	t.ids = rows.Identity(parallel.New(ctx, ix.options.Workers), ix.Len())
	byPosition.tree, byPosition.position = &t, t.ids
	return byPosition.neighbors(ctx, k)
}

func (ix *Index) neighbors(ctx context.Context, k int) (*Neighbors, error) {
	n := ix.Len()
	if err := checkOthers(k, n); err != nil {
		return nil, err
	}
	run := parallel.New(ctx, ix.options.Workers)
	nb, err := newNeighbors(n, k, ix.method(run, n, k+1))
	if err != nil {
		return nil, err
	}
	if nb.Method == Dynamic {
		ix.searchIncremental(run, nb, true, ix.point)
		return nb, nil
	}
	// One extra candidate stands in for the point itself.
	ix.search(run, nb.Method, n, k+1, kernel.Lanes, (*searcher).points, func(s *searcher, lane, position int) {
		near, distances := nb.Row(position)
		own, rank := ix.ids[position], 0
		for r := range near {
			id, measured := s.Best(lane, rank)
			if id == own {
				rank++
				id, measured = s.Best(lane, rank)
			}
			near[r], distances[r] = ix.position[id], measured
			rank++
		}
		ix.toDistances(distances)
	})
	return nb, nil
}

func (ix *Index) method(run parallel.Runner, queries, k int) Method {
	switch {
	case ix.options.Method == Tree || ix.options.Method == Scan || ix.options.Method == Dynamic:
		return ix.options.Method
	case queries <= trialGroups*kernel.Lanes || ix.prunes(run, k): // A trial must not cost more than the search.
		return Tree
	}
	return Scan
}

// search finds k candidates for each of n queries, fetched in groups of up to lanes, and hands them to emit.
func (ix *Index) search(run parallel.Runner, method Method, n, k, lanes int, fetch func(s *searcher, lo, hi int) kernel.Block[float64], emit func(s *searcher, lane, query int)) {
	together := 1
	switch {
	case method == Scan && ix.sieves():
		together = scanGroups
	case method == Scan: // As many groups as fit a small cache.
		together = min(max(1024/ix.dims, 2), scanGroups)
	}
	sieves := parallel.PerWorker(run, func() *sieve { return newSieve(ix.dims) })
	searchers := parallel.PerWorker(run, func() (groups []*searcher) {
		for range together {
			groups = append(groups, ix.newSearcher(run, k))
		}
		return groups
	})
	run.For(n, scanGroups*kernel.Lanes, func(worker, lo, hi int) {
		for lo < hi {
			groups := searchers(worker)[:min(together, parallel.Chunks(hi-lo, lanes))]
			for i, s := range groups {
				s.load(fetch(s, lo+i*lanes, min(lo+(i+1)*lanes, hi)))
			}
			switch {
			case method != Scan:
				groups[0].descend(ix.root())
			case ix.sieves():
				sieves(worker).scan(groups)
			default:
				scan(groups)
			}
			for _, s := range groups {
				for lane := range s.count {
					emit(s, lane, lo+lane)
				}
				lo += s.count
			}
		}
	})
}

// toDistances is [Index.distance] in place, with the usual case out of the loop.
func (ix *Index) toDistances(measured []float64) {
	unit := 1 / ix.scale
	plain := ix.options.Metric == Euclidean && unit < 0x1p400
	for r, square := range measured {
		if plain {
			measured[r] = math.Sqrt(square) * unit
		} else {
			measured[r] = ix.distance(square)
		}
	}
}
