package knn

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/mem"
)

// Neighbor is a point that [Incremental.Nearest] found.
type Neighbor struct {
	ID       int
	Distance float64 // Euclidean.
}

// Incremental is an exact nearest-neighbour index that takes inserts and
// removals. For a fixed set of points, [Nearest] is many times as fast. Any number
// of goroutines may query it at once, while none changes it.
//
// It is a few balanced trees of github.com/kyroy/kdtree, each more than twice the
// size of the next, which merge as they fill (Bentley and Saxe, 1980). That
// library's own Insert grows a chain from sorted points, and its Remove walks the
// whole tree and cannot tell equal points apart, so neither is used: a removed
// point stays in its tree, unreported, until half of all are removed. Changes take
// polylogarithmic time on average. A query that has to pass hundreds of points,
// wanted or removed, takes linear time.
type Incremental struct {
	dimensions int
	trees      []*siteTree
	sites      map[string]*site // By the bytes of their coordinates.
	places     map[int]sitePlace
	vacant     int // Sites without a point.
}

// site holds all points with the same coordinates. As separate nodes they would
// tie, and a query near them would visit every one.
type site struct {
	coordinates []float64
	scale       float64 // That of its tree.
	ids         []int
}

func (s *site) Dimensions() int         { return len(s.coordinates) }
func (s *site) Dimension(i int) float64 { return s.coordinates[i] * s.scale }

// sitePlace says that an id is at site.ids[index].
type sitePlace struct {
	site  *site
	index int
}

// NewIncremental returns an empty index for points with that many coordinates.
func NewIncremental(dimensions int) *Incremental {
	return &Incremental{dimensions: dimensions, sites: map[string]*site{}, places: map[int]sitePlace{}}
}

// newIncrementalOf indexes finite rows of one length by their numbers. It keeps
// the rows, without copying them.
func newIncrementalOf(rows [][]float64) *Incremental {
	if len(rows) == 0 {
		return NewIncremental(0)
	}
	index := NewIncremental(len(rows[0]))
	var sites []*site
	for id, row := range rows {
		if s, isNew := index.place(id, row); isNew {
			sites = append(sites, s)
		}
	}
	index.merge(0, sites)
	return index
}

// Len returns the number of points.
func (x *Incremental) Len() int { return len(x.places) }

// Insert adds a copy of point, under an id that is not in use.
func (x *Incremental) Insert(id int, point []float64) error {
	if err := x.check(point); err != nil {
		return fmt.Errorf("point %d: %w", id, err)
	}
	if _, used := x.places[id]; used {
		return fmt.Errorf("point %d is already in the index", id)
	}
	s, isNew := x.place(id, slices.Clone(point))
	if !isNew {
		return nil
	}
	first, size := len(x.trees), 1
	for first > 0 && len(x.trees[first-1].sites) <= 2*size {
		first--
		size += len(x.trees[first].sites)
	}
	x.merge(first, []*site{s})
	return nil
}

// Remove takes out the point with that id.
func (x *Incremental) Remove(id int) error {
	place, found := x.places[id]
	if !found {
		return fmt.Errorf("point %d is not in the index", id)
	}
	s, last := place.site, len(place.site.ids)-1
	s.ids[place.index] = s.ids[last]
	x.places[s.ids[last]] = place
	s.ids = s.ids[:last]
	delete(x.places, id)
	if last == 0 {
		if x.vacant++; 2*x.vacant > len(x.sites) {
			x.merge(0, nil)
		}
	}
	return nil
}

// Nearest returns the k points nearest to point, or all if there are fewer, by
// distance and then by id. Which of the points that tie for the last place are
// returned depends only on the changes made so far.
func (x *Incremental) Nearest(point []float64, k int) ([]Neighbor, error) {
	if err := x.check(point); err != nil {
		return nil, fmt.Errorf("the query: %w", err)
	}
	if k < 1 {
		return nil, fmt.Errorf("the number of neighbours must be at least 1, not %d", k)
	}
	k = min(k, x.Len())
	// The library takes no bound from outside, and prunes little in a tree that lies far from the query.
	trees := slices.Clone(x.trees)
	slices.SortStableFunc(trees, func(a, b *siteTree) int { return cmp.Compare(a.distance(point), b.distance(point)) })
	found := []Neighbor{}
	for _, tree := range trees {
		if k == 0 || len(found) == k && tree.distance(point) > found[k-1].Distance*(1+1e-9) {
			break
		}
		for _, s := range tree.candidates(point, k) {
			distance := apart(point, s.coordinates)
			for _, id := range s.ids[:min(k, len(s.ids))] {
				found = append(found, Neighbor{id, distance})
			}
		}
		slices.SortFunc(found, func(a, b Neighbor) int {
			return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
		})
		found = found[:min(k, len(found))]
	}
	return slices.Clone(found), nil
}

func apart(a, b []float64) float64 {
	if distance := floats.Distance(a, b, 2); !math.IsNaN(distance) {
		return distance
	}
	return math.Inf(1) // Differences overflowed.
}

func (x *Incremental) check(point []float64) error {
	if x.dimensions < 1 {
		return fmt.Errorf("the index needs at least one dimension, not %d", x.dimensions)
	}
	if len(point) != x.dimensions {
		return fmt.Errorf("it has %d coordinates, but the index has %d", len(point), x.dimensions)
	}
	for j, v := range point {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("coordinate %d is %v", j, v)
		}
	}
	return nil
}

// place puts id at the site of point. A new site is not yet in any tree.
func (x *Incremental) place(id int, point []float64) (s *site, isNew bool) {
	s, known := x.sites[string(mem.Bytes(point))]
	if !known {
		s = &site{coordinates: point}
		x.sites[string(mem.Bytes(point))] = s
	} else if len(s.ids) == 0 {
		x.vacant--
	}
	x.places[id] = sitePlace{s, len(s.ids)}
	s.ids = append(s.ids, id)
	return s, !known
}

// merge replaces the trees from first on by one tree of sites and of their own
// occupied sites.
func (x *Incremental) merge(first int, sites []*site) {
	for _, tree := range x.trees[first:] {
		for _, s := range tree.sites {
			if len(s.ids) > 0 {
				sites = append(sites, s)
			} else {
				delete(x.sites, string(mem.Bytes(s.coordinates)))
				x.vacant--
			}
		}
	}
	x.trees = slices.Delete(x.trees, first, len(x.trees))
	if len(sites) > 0 {
		x.trees = append(x.trees, newSiteTree(sites))
	}
}
