package knn

import (
	"math"
	"slices"

	"github.com/kyroy/kdtree"
	"gonum.org/v1/gonum/floats"
)

// siteTree is a balanced tree that never changes.
type siteTree struct {
	tree  *kdtree.KDTree
	sites []*site
	// scale is a power of two that brings the coordinates near 1, since the
	// library squares them, and silently loses points where that overflows.
	scale float64
	// The sites lie in the box between these corners.
	lower, upper []float64
}

const (
	// The library sorts its queue at every insert, so past this length a scan wins.
	longestSiteQueue = 512
	// The squares of smaller distances underflow, and no longer order the sites.
	smallestSiteDistance = 1e-150
)

func newSiteTree(sites []*site) *siteTree {
	largest := smallestSiteDistance * smallestSiteDistance // Keeps the scale finite.
	for _, s := range sites {
		largest = max(largest, floats.Norm(s.coordinates, math.Inf(1)))
	}
	scale := math.Ldexp(1, -math.Ilogb(largest))
	points, lower, upper := make([]kdtree.Point, len(sites)), slices.Clone(sites[0].coordinates), slices.Clone(sites[0].coordinates)
	for i, s := range sites {
		s.scale, points[i] = scale, s
		for c, v := range s.coordinates {
			lower[c], upper[c] = min(lower[c], v), max(upper[c], v)
		}
	}
	return &siteTree{kdtree.New(points), sites, scale, lower, upper}
}

// distance returns that from a point to the tree's box.
func (t *siteTree) distance(point []float64) (distance float64) {
	for c, v := range point {
		if outside := max(t.lower[c]-v, v-t.upper[c]); outside > 0 {
			distance = math.Hypot(distance, outside)
		}
	}
	return distance
}

// candidates returns sites that include the tree's k nearest points.
func (t *siteTree) candidates(point []float64, k int) []*site {
	query := &site{coordinates: point, scale: t.scale}
	for want := k; want < min(len(t.sites), longestSiteQueue); want *= 2 {
		sites, points, reach := make([]*site, 0, want), 0, 0.0
		for _, p := range t.tree.KNN(query, want) {
			s := p.(*site)
			sites, points = append(sites, s), points+len(s.ids)
			reach = max(reach, floats.Distance(point, s.coordinates, 2))
		}
		if len(sites) < want || reach > 0 && reach*t.scale < smallestSiteDistance {
			break // Squares overflowed or underflowed.
		}
		if points >= k {
			return sites
		}
	}
	return t.sites
}
