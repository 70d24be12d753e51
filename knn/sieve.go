package knn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
)

// sieves reports whether a [sieve] makes a scan of the index faster.
func (ix *Index) sieves() bool { return ix.dims > treeUpTo && ix.options.Metric != Manhattan }

// sieve gives the same result as [scan]. Float32 products bound the squared distances from both
// sides, at a quarter of the cost of measuring them. The groups then measure only the points that are left.
type sieve struct {
	groups []*searcher
	// Both factors hold offsets from origin, times scale.
	origin       []float64
	narrowOrigin []float32
	scale        float64
	// A point is the row [x ‖x‖² 1], and a query the column [−2·q 1 ‖q‖²]. The squares are lowered by their slack.
	points, queries, products, margins block
	offsets                            kernel.Block[float64]
	// bounds holds a square that each query's last neighbour is within.
	bounds []float32
	passed []passed
	places []int32
}

// passed is a point that was within a query's bound at the time.
type passed struct {
	position, query int32
	square          float32
}

// underflow is more than all that a product can lose near zero.
const underflow = 1e-30

func newSieve(dims int) *sieve {
	const queries = scanGroups * kernel.Lanes
	return &sieve{
		origin: make([]float64, dims), narrowOrigin: make([]float32, dims), offsets: kernel.NewBlock[float64](tile, dims),
		points: kernel.NewBlock[float32](tile, dims+2), queries: kernel.NewBlock[float32](dims+2, queries),
		products: kernel.NewBlock[float32](tile, queries), margins: kernel.NewBlock[float32](tile, queries),
		bounds: make([]float32, queries), places: make([]int32, tile*queries),
	}
}

func (v *sieve) scan(groups []*searcher) {
	v.groups, v.passed = groups, v.passed[:0]
	sieved := v.load() && v.descend(groups[0].root())
	var left [scanGroups][]int32
	for _, p := range v.passed {
		if g := p.query / kernel.Lanes; p.square <= v.bounds[p.query] {
			left[g] = append(left[g], p.position)
		}
	}
	for g, s := range groups {
		if s.Reset(s.count, math.Inf(1)); !sieved {
			s.descend(s.root())
			continue
		}
		slices.Sort(left[g])
		s.offerEach(slices.Compact(left[g]))
	}
}

// load takes the queries of the groups. It reports false if no scale brings them and the points into float32.
func (v *sieve) load() bool {
	first, query := v.groups[0], v.offsets.Row(0)
	largest := floats.Norm(first.box(first.root()), math.Inf(1))
	for _, s := range v.groups {
		for lane := range s.count {
			largest = max(largest, floats.Norm(s.Query(query, lane), math.Inf(1)))
		}
	}
	exponent, reach := math.Ilogb(largest), 480
	if first.Query(v.origin, 0); first.narrow.Data != nil {
		reach = 80
		for c, value := range v.origin {
			v.narrowOrigin[c], v.origin[c] = float32(value), float64(float32(value))
		}
	}
	if exponent < -80 || exponent > reach {
		return false
	}
	v.scale = math.Ldexp(1, 40-exponent) // No sum of squares then overflows.
	v.queries, v.bounds = v.queries.Reshape(first.dims+2, len(v.groups)*kernel.Lanes), v.bounds[:len(v.groups)*kernel.Lanes]
	v.queries.Clear()
	for column := range v.bounds {
		s, lane := v.groups[column/kernel.Lanes], column%kernel.Lanes
		if v.bounds[column] = -1; lane >= s.count {
			continue
		}
		floats.Sub(s.Query(query, lane), v.origin)
		floats.Scale(v.scale, query)
		for c, offset := range query {
			v.queries.Row(c)[column] = float32(-2 * offset)
		}
		v.queries.Row(first.dims)[column], v.bounds[column] = 1, 0x1p120
		v.queries.Row(first.dims + 1)[column] = float32((1 - kernel.Slack(first.dims)) * floats.Dot(query, query))
	}
	return true
}

// descend takes near points first, which makes the bounds tight, and skips what no group can
// reach. It gives up where too many points pass, as among copies.
func (v *sieve) descend(n span) bool {
	middle := v.groups[len(v.groups)/2]
	if !slices.ContainsFunc(v.groups, func(s *searcher) bool { return s.Reaches(s.box(n)) }) {
		return true
	}
	if n.hi-n.lo > 4*tile && middle.hasChildren(n) {
		near, far := middle.sides(n)
		return v.descend(near) && v.descend(far)
	}
	for lo := n.lo; lo < n.hi; lo += tile {
		middle.run.Check()
		if v.sift(lo, min(lo+tile, n.hi)); len(v.passed) > len(v.bounds)*(30*middle.k+500) {
			return false
		}
	}
	return true
}

// sift notes the points [lo, hi) that may be near a query, and lowers the bounds by them.
func (v *sieve) sift(lo, hi int) {
	t, count, columns := v.groups[0].tree, hi-lo, len(v.bounds)
	dims, points, slack := t.dims, v.points.Slice(0, count), kernel.Slack(t.dims)
	if t.narrow.Data != nil {
		kernel.Add(points.Columns(0, dims), t.narrow.Slice(lo, hi).Times(v.scale), repeated(v.narrowOrigin, count).Times(-v.scale))
	} else {
		kernel.Add(v.offsets.Slice(0, count), t.wide.Slice(lo, hi).Times(v.scale), repeated(v.origin, count).Times(-v.scale))
		kernel.Copy(points.Columns(0, dims), v.offsets.Slice(0, count))
	}
	for r := range count {
		row := points.Row(r)
		row[dims], row[dims+1] = float32((1-slack)*kernel.Apart(row[:dims], row, 1, 0)), 1
	}
	products, margins := v.products.Reshape(count, columns), v.margins.Reshape(count, columns)
	kernel.Mul(products, points, v.queries)
	kernel.Add(margins, products.Times(1), repeated(v.bounds, count).Times(-1))
	squares, unit := v.queries.Row(dims+1), 1/v.scale/v.scale
	for _, place := range kernel.Below(v.places, margins.Data, underflow) {
		r, query, least := place/int32(columns), place%int32(columns), products.Data[place]
		if least > v.bounds[query] {
			continue
		}
		v.passed = append(v.passed, passed{int32(lo) + r, query, least})
		most := max(float64(least), 0) + 3*slack*float64(points.Data[int(r)*points.Stride+dims]+squares[query]) + underflow
		// A square that is a little more than the last neighbour's may still tie with it.
		v.bounds[query] = float32(min((1+slack)*v.groups[query/kernel.Lanes].Expect(int(query%kernel.Lanes), most*unit)/unit+underflow, 0x1p120))
	}
}
