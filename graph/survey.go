package graph

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

const (
	// shapeDimension is the intrinsic one under which wider data counts as a shape.
	shapeDimension = 2.5
	// shapeColumns is the most columns in which a few neighbours always measure the density.
	shapeColumns = 3
	// lineNeighbors outnumbers the points that a random gap in one column can shut off.
	lineNeighbors = 30
)

// survey measures the sorted lists of each node's nearest, and settles [Auto] weights.
// It takes the rows that each node stands for or nil, and the number of columns or 0.
func (g *Graph) survey(run parallel.Runner, nearest *csr.Matrix, size []float64, columns int) {
	lists := lists{Graph: csr.Graph{W: nearest, Size: size}, power: 1}
	if g.options.Metric == knn.Cosine {
		lists.power = 2
	}
	dimension, reach := lists.typical()
	if columns > 0 {
		dimension = min(dimension, float64(columns))
	}
	g.compact.Geometry = csr.Geometry{
		Dimension: dimension,
		Shape:     dimension > 0 && dimension < shapeDimension || columns > 0 && columns <= shapeColumns,
		Islands:   lists.islands(run, dimension, reach),
	}
	switch {
	case g.options.Weights != Auto:
	case columns == 1 && nearest.Rows > lineNeighbors:
		g.options.Weights = Soft
	case g.compact.Shape:
		g.options.Weights = Density
	default:
		g.options.Weights = Fuzzy
	}
}

// lists holds each node's nearest. Their distances are lengths to some power.
type lists struct {
	csr.Graph
	power float64
}

// typical returns the medians, over a sample, of the intrinsic dimension and of the distance to the last neighbour.
// The dimension is 1 / mean ln(r_last/r_j) (Levina and Bickel, 2004), and 0 where no list can show it.
func (l lists) typical() (dimension, reach float64) {
	const samples, ranks = 1024, 15
	var inverses, reaches []float64
	for i := 0; i < l.W.Rows; i += l.W.Rows/samples + 1 {
		distances := distancesOf(l.W, i)
		for len(distances) > 0 && distances[0] == 0 {
			distances = distances[1:]
		}
		if len(distances) == 0 {
			continue
		}
		reaches = append(reaches, distances[len(distances)-1])
		last, sum := min(len(distances), ranks)-1, 0.0
		for _, d := range distances[:last] {
			sum += math.Log(distances[last] / d)
		}
		inverses = append(inverses, sum/float64(max(last, 1)))
	}
	if len(reaches) == 0 {
		return 0, 0
	}
	slices.Sort(inverses)
	slices.Sort(reaches)
	// Neighbours that are all at one distance would make it infinite.
	const highest = 1000
	return min(l.power/inverses[len(inverses)/2], highest), reaches[len(reaches)/2]
}

// islands returns the groups that end within a list, at a jump in its distances that chance does not explain.
//
// Among points spread evenly in D dimensions, the ball that holds a point's m−1 nearest is under t times as wide as that
// which holds m with probability t^(D·(m−1)). A group's radius counts as at least the typical reach of a list,
// so a close knot inside a cluster is no island.
func (l lists) islands(run parallel.Runner, dimension, reach float64) (islands [][]int32) {
	if heaps := l.heaps(); heaps != nil || reach == 0 {
		return heaps
	}
	const fewestRows = 5
	// Any jump counts in many dimensions or around many rows, but a gap must also be wide.
	leastJump := math.Pow(1.25, l.power)
	// Among all lists and ranks, chance then makes an island in one data set of a hundred.
	surprise := math.Log(100 * float64(len(l.W.Col)))
	found := parallel.Map(run, l.W.Rows, 4*csr.RowChunk, func(_, lo, hi int) (found [][]int32) {
		for i := lo; i < hi; i++ {
			distances, others := distancesOf(l.W, i), l.W.Row(i)
			if len(distances) == 0 || distances[len(distances)-1] < leastJump*reach {
				continue
			}
			count, radius, end := l.SizeOf(i), reach, -1
			for r, d := range distances {
				if count >= fewestRows && d > leastJump*radius && dimension/l.power*(count-1)*math.Log(d/radius) > surprise {
					end = r
				}
				count, radius = count+l.SizeOf(int(others[r])), max(radius, d)
			}
			if end >= 0 && l.closed(i, end) {
				found = append(found, append([]int32{int32(i)}, others[:end]...))
			}
		}
		return found
	})
	taken := map[int32]bool{}
	for _, group := range slices.Concat(found...) {
		if !slices.ContainsFunc(group, func(i int32) bool { return taken[i] }) {
			islands = append(islands, group)
			for _, i := range group {
				taken[i] = true
			}
		}
	}
	return islands
}

// closed reports whether node i and its count nearest are also the nearest of each of those.
func (l lists) closed(i, count int) bool {
	group := l.W.Row(i)[:count]
	outside := func(j int32) bool { return int(j) != i && !slices.Contains(group, j) }
	return !slices.ContainsFunc(group, func(member int32) bool {
		own := l.W.Row(int(member))
		return len(own) < count || slices.ContainsFunc(own[:count], outside)
	})
}

// heaps serves data with so few distinct points that each lists all others, and no list shows a jump.
// Each point of many rows is then an island, except the largest, which stays as the mainland.
func (l lists) heaps() (islands [][]int32) {
	const fewestRows = 10
	if l.Size == nil || len(l.W.Row(0)) < l.W.Rows-1 {
		return nil
	}
	largest := slices.Index(l.Size, slices.Max(l.Size))
	for i, size := range l.Size {
		if size >= fewestRows && i != largest {
			islands = append(islands, []int32{int32(i)})
		}
	}
	return islands
}
