package kernel

import (
	"math"
	"math/bits"

	"github.com/fiedler/fiedler/internal/mem"
)

// Lanes is the number of queries in a [Group].
const Lanes = 16

const (
	// farthest caps a distance, so that a key is never infinity or NaN.
	farthest = 0x1p1020
	// batch is how many candidates are measured between two updates of the bounds.
	batch = 32
)

// Group finds the k nearest candidates of [Lanes] queries at once, a query in each vector lane.
//
// A key is a distance (squared, unless the metric is Manhattan) whose last bits
// are rounded off and replaced by the candidate's id. One minimum and one maximum
// then insert a candidate with no branch, and distances that differ only by
// rounding are ties, which go to the lower id.
type Group struct {
	dims      int
	manhattan bool
	idMask    uint64
	queries   []float64 // Coordinate c of lane l is at c*Lanes+l.
	best      []float64 // The key of rank r in lane l is at r*Lanes+l.
	keys      []float64
}

// NewGroup returns a group for candidates whose ids are below ids.
func NewGroup(dims, k, ids int, manhattan bool) *Group {
	const minimumBits = 16 // Enough to absorb what a change of units does to a tie.
	values := mem.Make[float64](max((dims+k+batch)*Lanes, 512))
	return &Group{
		dims: dims, manhattan: manhattan,
		idMask:  1<<max(bits.Len(uint(ids)), minimumBits) - 1,
		queries: values[:dims*Lanes], best: values[dims*Lanes:][:k*Lanes], keys: values[(dims+k)*Lanes:],
	}
}

// SetQuery puts a point, multiplied by scale, in a lane.
func SetQuery[T Float](g *Group, lane int, point []T, scale float64) {
	for c, v := range point {
		g.queries[c*Lanes+lane] = scale * float64(v)
	}
}

// Query fills dst with the point in a lane, and returns it.
func (g *Group) Query(dst []float64, lane int) []float64 {
	for c := range dst {
		dst[c] = g.queries[c*Lanes+lane]
	}
	return dst
}

// Reset forgets all candidates. Only the first count lanes take part, and only up to the given distance.
func (g *Group) Reset(count int, distance float64) {
	for lane := range Lanes {
		g.best[lane] = distance
		if lane >= count {
			g.best[lane] = -1
		}
	}
	for filled := Lanes; filled < len(g.best); filled *= 2 {
		copy(g.best[filled:], g.best[:filled])
	}
}

func (g *Group) bounds() []float64 { return g.best[len(g.best)-Lanes:] }

// Offer lets the rows, one for each id, compete for every lane's list.
func (g *Group) Offer(rows []float64, ids []int32) {
	for lo := 0; lo < len(ids); lo += batch {
		hi := min(lo+batch, len(ids))
		if keys := g.Measure(rows[lo*g.dims:hi*g.dims], ids[lo:hi]); len(keys) > 0 && !insertVector(g.best, keys) {
			insert(g.best, keys)
		}
	}
}

// Measure returns [Lanes] keys for each of the rows (32 at most) that is within the bound of some lane.
func (g *Group) Measure(rows []float64, ids []int32) []float64 {
	kept, ok := measureVector(g, rows, ids)
	if !ok {
		kept = g.measure(rows, ids)
	}
	return g.keys[:kept*Lanes]
}

func (g *Group) measure(rows []float64, ids []int32) (kept int) {
	bounds := g.bounds()
	for r, id := range ids {
		var sums [Lanes]float64
		for c, v := range rows[r*g.dims : (r+1)*g.dims] {
			for lane, q := range (*[Lanes]float64)(g.queries[c*Lanes:]) {
				sums[lane] += g.length(q - v)
			}
		}
		within := false
		for lane, sum := range sums {
			key := g.key(sum, id)
			g.keys[kept*Lanes+lane] = key
			within = within || key <= bounds[lane]
		}
		if within {
			kept++
		}
	}
	return kept
}

func (g *Group) length(difference float64) float64 {
	if g.manhattan {
		return math.Abs(difference)
	}
	return difference * difference
}

func (g *Group) key(distance float64, id int32) float64 {
	return math.Float64frombits((min(math.Float64bits(distance), math.Float64bits(farthest))+g.idMask>>1)&^g.idMask | uint64(id))
}

func insert(best, keys []float64) {
	for i, key := range keys {
		insertOne(best, i%Lanes, key)
	}
}

func insertOne(best []float64, lane int, key float64) {
	at := len(best) - Lanes + lane
	if key >= best[at] {
		return
	}
	for ; at >= Lanes && best[at-Lanes] > key; at -= Lanes {
		best[at] = best[at-Lanes]
	}
	best[at] = key
}

// Expect counts on a candidate within the distance, without its id, and returns the lane's new bound.
func (g *Group) Expect(lane int, distance float64) float64 {
	insertOne(g.best, lane, g.Above(distance))
	return g.bounds()[lane]
}

// Reaches reports whether a box could hold a better candidate for some lane.
// The box has a lower and an upper bound for each coordinate in turn.
func (g *Group) Reaches(box []float64) bool {
	if reaches, ok := reachesVector(g, box); ok {
		return reaches
	}
	return g.reaches(box)
}

func (g *Group) reaches(box []float64) bool {
	for lane, bound := range g.bounds() {
		var sum float64
		for c := range g.dims {
			if q := g.queries[c*Lanes+lane]; q < box[2*c] {
				sum += g.length(box[2*c] - q)
			} else if q > box[2*c+1] {
				sum += g.length(q - box[2*c+1])
			}
		}
		if g.key(sum, 0) <= bound {
			return true
		}
	}
	return false
}

// Best returns a lane's candidate of the given rank, counted from 0.
func (g *Group) Best(lane, rank int) (id int32, distance float64) {
	return g.Split(g.best[rank*Lanes+lane])
}

// Split returns the two parts of a key.
func (g *Group) Split(key float64) (id int32, distance float64) {
	packed := math.Float64bits(key)
	return int32(packed & g.idMask), math.Float64frombits(packed &^ g.idMask)
}

// Above returns a bound that admits every candidate up to the distance. Its id is no candidate's.
func (g *Group) Above(distance float64) float64 {
	return g.key(distance, int32(g.idMask))
}
