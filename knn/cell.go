package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
)

type block = kernel.Block[float32]

// cell holds some points so that one matrix product measures many queries against them.
// They are offsets from one near their mean, which keeps the product's cancellation within float32.
type cell struct {
	ids    []int32
	centre []float32
	// columns has −2·x for each point, above ‖x‖².
	columns block
}

// newCell overwrites the points, which have a row for each id.
func newCell(points block, ids []int32) *cell { return new(cell).set(points, ids) }

func (c *cell) set(points block, ids []int32) *cell {
	c.ids, c.columns = ids, resized(&c.columns.Data, points.Cols+1, (len(ids)+7)&^7)
	c.columns.Columns(len(ids), c.columns.Cols).Clear()
	mean := resized(&c.centre, 1, points.Cols)
	kernel.Mul(mean, kernel.Wrap(slices.Repeat([]float32{1 / float32(len(ids))}, len(ids)), len(ids)), points)
	// An outlier can drag the mean far from all other points, but hardly the point that is nearest to it.
	nearest, shortest := 0, math.Inf(1)
	for place := 0; place < len(ids); place += len(ids)/16 + 1 {
		if square := kernel.Apart(points.Row(place), c.centre, 1, 1); square < shortest {
			nearest, shortest = place, square
		}
	}
	copy(c.centre, points.Row(nearest))
	kernel.Add(points, points.Times(1), repeated(c.centre, points.Rows).Times(-1))
	lengths := c.columns.Row(points.Cols)
	for place := range lengths {
		lengths[place] = math.MaxFloat32
	}
	for place := range ids {
		lengths[place] = float32(kernel.Apart(points.Row(place), points.Row(place), 1, 0))
	}
	for lo := 0; lo < len(ids); lo += 16 { // A cache line of each row at a time.
		for d := range points.Cols {
			out := c.columns.Row(d)[lo:min(lo+16, len(ids))]
			for place := range out {
				out[place] = -2 * points.Data[(lo+place)*points.Stride+d]
			}
		}
	}
	return c
}

// repeated returns a block with the same values in every row.
func repeated[T kernel.Float](row []T, rows int) kernel.Block[T] {
	return kernel.Block[T]{Data: row, Rows: rows, Cols: len(row)}
}

// shortlists keeps the nearest ids so far of several queries. Each entry is a squared distance above an id.
type shortlists struct {
	keep    int
	entries []uint64
}

const vacant = 0x7f7f0000 << 32 // Just under the largest float32.

func (s *shortlists) reset(queries, keep int) {
	s.keep, s.entries = keep, slices.Grow(s.entries[:0], queries*keep)[:queries*keep]
	for i := range s.entries {
		s.entries[i] = vacant
	}
}

func (s *shortlists) of(query int) []uint64 { return s.entries[query*s.keep:][:s.keep] }

// ids appends those that a query has found, nearest first.
func (s *shortlists) ids(dst []int32, query int) []int32 {
	for _, entry := range s.of(query) {
		if entry != vacant {
			dst = append(dst, int32(uint32(entry)))
		}
	}
	return dst
}

// prober is one worker's memory for measuring queries against cells.
type prober struct {
	shortlists
	offsets, products []float32
	places            []int32
	_                 [64]byte // Keeps each worker's on its own cache line.
}

func resized(memory *[]float32, rows, cols int) block {
	*memory = slices.Grow((*memory)[:0], rows*cols)[:rows*cols]
	return kernel.Wrap(*memory, cols)
}

// offer lets a cell's points compete for the lists of the chosen rows of queries.
func (p *prober) offer(c *cell, queries block, chosen []int32) {
	// A batch's products stay in the cache. Both sizes are multiples of the product kernel's.
	const batch, width = 24, 288
	dims := queries.Cols
	p.places = slices.Grow(p.places[:0], width)
	for part := range slices.Chunk(chosen, batch) {
		offsets := resized(&p.offsets, len(part), dims+1)
		kernel.Set(offsets.Columns(0, dims), repeated(c.centre, len(part)).Times(-1))
		kernel.Gather(offsets.Columns(0, dims), queries, part)
		var squares [batch]float32
		for r, query := range part {
			offsets.Row(r)[dims], squares[r] = 1, float32(kernel.Apart(queries.Row(int(query)), c.centre, 1, 1))
		}
		for lo := 0; lo < c.columns.Cols; lo += width {
			products := resized(&p.products, len(part), min(width, c.columns.Cols-lo))
			kernel.Mul(products, offsets, c.columns.Columns(lo, lo+products.Cols))
			for r, query := range part {
				p.insert(p.of(int(query)), products.Row(r), squares[r], c.ids[lo:])
			}
		}
	}
}

// insert takes the squared distances less the query's own square.
func (p *prober) insert(list []uint64, values []float32, square float32, ids []int32) {
	last := len(list) - 1
	// An empty list lets everything in, so the bound is renewed after a first few.
	for lo, step := 0, 32; lo < len(values); lo, step = lo+step, 4*step {
		if list[last] != vacant && lo == 0 {
			step = len(values)
		}
		part := values[lo:min(lo+step, len(values))]
		for _, place := range kernel.Below(p.places, part, math.Float32frombits(uint32(list[last]>>32))-square) {
			entry := uint64(max(int32(math.Float32bits(part[place]+square)), 0))<<32 | uint64(ids[lo+int(place)])
			at := last
			if entry >= list[at] {
				continue
			}
			for ; at > 0 && list[at-1] > entry; at-- {
				list[at] = list[at-1]
			}
			list[at] = entry
		}
	}
}
