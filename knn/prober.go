package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
)

// shortlists keeps the nearest ids so far of several queries, by their squared distances.
type shortlists struct {
	entries []uint64
	// A list takes length entries. ranks holds the place of each one that counts.
	length int
	ranks  []int
}

func (s *shortlists) reset(queries, keep int) {
	s.length, s.ranks = kernel.Padded(keep), s.ranks[:0]
	s.entries = slices.Grow(s.entries[:0], queries*s.length)[:queries*s.length]
	vacate(s.entries)
	for rank := range keep {
		s.ranks = append(s.ranks, s.of(0).Place(rank))
	}
}

func vacate(entries []uint64) {
	for i := range entries {
		entries[i] = kernel.Vacant
	}
}

func (s *shortlists) of(query int) kernel.Shortlist { return s.entries[query*s.length:][:s.length] }

// squareOf returns the squared distance in an entry. That of a vacant one is infinite.
func squareOf(entry uint64) float64 {
	if entry == kernel.Vacant {
		return math.Inf(1)
	}
	return float64(math.Float32frombits(uint32(entry >> 32)))
}

// ids appends those that a query has found, nearest first.
func (s *shortlists) ids(dst []int32, query int) []int32 {
	list := s.of(query)
	for _, place := range s.ranks {
		if list[place] != kernel.Vacant {
			dst = append(dst, int32(uint32(list[place])))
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
func (p *prober) insert(list kernel.Shortlist, values []float32, square float32, ids []int32) {
	last, step, growth := &list[p.ranks[len(p.ranks)-1]], len(values), 2
	if *last == kernel.Vacant { // It lets everything in, so the bound is renewed after a first few.
		step, growth = min(8*len(p.ranks), 32), max(12/len(p.ranks), 2)
	}
	for lo := 0; lo < len(values); lo, step = lo+step, growth*step {
		part := values[lo:min(lo+step, len(values))]
		list.Offer(part, ids[min(lo, len(ids)):], kernel.Below(p.places, part, math.Float32frombits(uint32(*last>>32))-square), square)
	}
}
