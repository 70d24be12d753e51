package knn

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
)

// scanGroups is how many groups of queries share each tile of a scan.
const scanGroups = 12

// scan offers every point to several groups, so that each tile is fetched once for all of them.
func scan(groups []*searcher) {
	first := groups[0]
	for lo := 0; lo < len(first.ids); lo += tile {
		first.run.Check()
		hi := min(lo+tile, len(first.ids))
		points := first.points(lo, hi).Data
		for _, s := range groups {
			s.Offer(points, s.ids[lo:hi])
		}
	}
}

// sieves reports whether a [sieve] makes a scan of the index faster.
func (ix *Index) sieves() bool { return ix.dims >= 12 && ix.options.Metric != Manhattan }

// sieve gives the same result as [scan]. One float32 product bounds the squared distances of a tile from below,
// at a quarter of the cost of measuring them, and a group then measures only the points that could enter a list.
type sieve struct {
	// Both factors hold offsets from the first query, times scale.
	origin []float64
	scale  float64
	// slack is the share of the squared lengths that covers all rounding errors of the product.
	slack float64
	// A point is [x ‖x‖² 1], and a query is the column [−2·q 1 ‖q‖²−bound].
	points, queries, products block
	squares                   []float64
	offsets                   kernel.Block[float64]
	places                    []int32
}

func newSieve(dims int) *sieve {
	const queries = scanGroups * kernel.Lanes
	return &sieve{
		origin: make([]float64, dims), slack: float64(2*dims+32) * 0x1p-24,
		points: kernel.NewBlock[float32](tile, dims+2), queries: kernel.NewBlock[float32](dims+2, queries),
		products: kernel.NewBlock[float32](tile, queries), squares: make([]float64, queries),
		offsets: kernel.NewBlock[float64](tile, dims), places: make([]int32, tile*queries),
	}
}

// scan starts from the given position, as near points first make the bounds tight.
func (v *sieve) scan(groups []*searcher, from int) {
	if !v.load(groups) {
		scan(groups)
		return
	}
	first, n := groups[0], len(groups[0].ids)
	lo := from / tile * tile
	for done := 0; done < n; done += tile {
		first.run.Check()
		hi := min(lo+tile, n)
		v.offer(groups, first.points(lo, hi), first.ids[lo:hi])
		lo = hi % n
	}
}

// load takes the queries of the groups. It reports false if they are too far off to scale.
func (v *sieve) load(groups []*searcher) bool {
	first, query := groups[0], v.offsets.Row(0)
	first.Query(v.origin, 0)
	farthest := 0.0
	for place, edge := range first.box(first.root()) {
		farthest = max(farthest, math.Abs(edge-v.origin[place/2]))
	}
	for _, s := range groups {
		for lane := range s.count {
			farthest = max(farthest, floats.Distance(s.Query(query, lane), v.origin, math.Inf(1)))
		}
	}
	if !(farthest > 0x1p-400 && farthest < 0x1p480) {
		return false
	}
	v.scale = math.Ldexp(1, 40-math.Ilogb(farthest)) // No sum of squares then overflows float32.
	v.queries = v.queries.Reshape(first.dims+2, len(groups)*kernel.Lanes)
	v.queries.Clear()
	for g, s := range groups {
		for lane := range s.count {
			column := g*kernel.Lanes + lane
			floats.Sub(s.Query(query, lane), v.origin)
			floats.Scale(v.scale, query)
			for c, offset := range query {
				v.queries.Row(c)[column] = float32(-2 * offset)
			}
			v.queries.Row(first.dims)[column], v.squares[column] = 1, floats.Dot(query, query)
		}
		v.renewBounds(g, s)
	}
	return true
}

func (v *sieve) renewBounds(g int, s *searcher) {
	last := v.queries.Row(v.queries.Rows - 1)[g*kernel.Lanes:]
	for lane := range kernel.Lanes {
		if last[lane] = 1; lane < s.count {
			_, bound := s.Best(lane, s.k-1)
			last[lane] = float32((1-v.slack)*v.squares[g*kernel.Lanes+lane] - (1+v.slack)*min(bound*v.scale*v.scale, 0x1p110))
		}
	}
}

func (v *sieve) offer(groups []*searcher, points kernel.Block[float64], ids []int32) {
	const underflow = 1e-30 // More than all that float32 can lose near zero.
	dims, columns := points.Cols, v.queries.Cols
	offsets, narrow := v.offsets.Slice(0, points.Rows), v.points.Slice(0, points.Rows)
	kernel.Add(offsets, points.Times(v.scale), repeated(v.origin, points.Rows).Times(-v.scale))
	kernel.Copy(narrow.Columns(0, dims), offsets)
	for r := range narrow.Rows {
		row := narrow.Row(r)
		row[dims], row[dims+1] = float32((1-v.slack)*kernel.Apart(row[:dims], row, 1, 0)), 1
	}
	products := v.products.Reshape(points.Rows, columns)
	kernel.Mul(products, narrow, v.queries)
	var wanted [scanGroups]uint32 // A bit for each point of the tile.
	for _, place := range kernel.Below(v.places, products.Data, underflow) {
		wanted[int(place)%columns/kernel.Lanes] |= 1 << (int(place) / columns)
	}
	for g, s := range groups {
		if wanted[g] == 0 {
			continue
		}
		for lo := 0; lo < len(ids); lo++ {
			hi := lo
			for wanted[g]>>hi&1 == 1 {
				hi++
			}
			s.Offer(points.Slice(lo, hi).Data, ids[lo:hi])
			lo = hi
		}
		v.renewBounds(g, s)
	}
}
