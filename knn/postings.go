package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

// postings lists the positions that have each column.
type postings struct {
	*csr.Matrix
	rows sparseRows
	// ids holds the row at each position, and byPosition its entries in float32.
	ids        []int32
	byPosition *csr.Matrix
	// lengths holds each position's distance from the origin, squared unless the metric is Manhattan.
	lengths []float32
	// Columns that many rows have are kept in full, for a matrix product. common is each one's row there, or −1.
	full   block
	common []int32
}

func newPostings(run parallel.Runner, x sparseRows, ids []int32) postings {
	p := postings{rows: x, ids: ids, lengths: make([]float32, len(ids)), common: slices.Repeat([]int32{-1}, x.Cols)}
	p.byPosition = csr.Collect(run, len(ids), csr.Narrow, func(_, position int, out *csr.Appender) {
		for place, v := range x.values(int(ids[position])) {
			out.Append(x.Row(int(ids[position]))[place], v)
		}
		p.lengths[position] = float32(x.rowLength(ids[position]))
	})
	p.byPosition.Cols = x.Cols
	p.Matrix = p.byPosition.Transposed(run)
	count := 0
	for column := range p.Rows {
		if x.metric != Manhattan && len(p.Row(column)) > len(ids)/12 {
			p.common[column] = int32(count)
			count++
		}
	}
	p.full = kernel.NewBlock[float32](count, len(ids))
	for column, place := range p.common {
		for e := p.Start[column]; place >= 0 && e < p.Start[column+1]; e++ {
			p.full.Row(int(place))[p.Col[e]] = p.Narrow[e]
		}
	}
	return p
}

// cost returns about the nanoseconds that [postings.offerAll] spends on one of the queries.
func (p postings) cost(queries []int32) int {
	entries := 0
	for _, id := range queries {
		for _, column := range p.rows.Row(int(id)) {
			if p.common[column] < 0 {
				entries += len(p.Row(int(column)))
			}
		}
	}
	return entries/len(queries) + len(p.ids)*(16+p.full.Rows)/32
}

// offerAll offers every row to the lists of the queries, which start at first.
func (p postings) offerAll(w *cellWorker, first int, queries []int32) {
	x, sums := p.rows, resized(&w.products, len(queries), len(p.ids))
	for r := range sums.Rows {
		copy(sums.Row(r), p.lengths)
	}
	factors := resized(&w.offsets, len(queries), max(p.full.Rows, 1))
	factors.Clear()
	for r, id := range queries {
		row := sums.Row(r)
		for place, column := range x.Row(int(id)) {
			v, others := float32(x.values(int(id))[place]), p.Row(int(column))
			theirs := p.Narrow[p.Start[column]:][:len(others)]
			switch {
			case p.common[column] >= 0:
				factors.Row(r)[p.common[column]] = -2 * v
			case x.metric == Manhattan:
				for e, other := range others {
					row[other] += float32(math.Abs(float64(v-theirs[e])) - math.Abs(float64(v)) - math.Abs(float64(theirs[e])))
				}
			default:
				for e, other := range others {
					row[other] -= 2 * v * theirs[e]
				}
			}
		}
	}
	kernel.MulAdd(sums, factors, p.full)
	for r, id := range queries {
		w.insert(w.of(first+r), sums.Row(r), float32(x.rowLength(id)), p.ids)
	}
}

// nearest returns the k nearest rows of a query of the last [postings.offerAll], valid until the next call.
// If rounding may have kept a nearer row off the shortlist, all rows that could be one are measured in float64.
// An error under tolerance, as a share of the last neighbour's length, is let pass: ties would else cost that often.
func (p postings) nearest(w *cellWorker, k, query int, id int32, tolerance float64) []found {
	x := p.rows
	nearest := w.rerank(k, query, id, x.measure)
	radius, own := x.lengthAt(nearest[k-1].distance), x.rowLength(id)
	// A row within the radius has a length of at most 2·own + 2·radius.
	slack := kernel.Slack(len(x.Row(int(id))))*(3*own+2*radius) + underflow
	excluded := squareOf(w.of(query)[w.ranks[len(w.ranks)-1]])
	if radius == 0 || slack <= tolerance*radius || radius+slack <= excluded {
		return nearest
	}
	sums := w.products[query*len(p.ids):][:len(p.ids)]
	for _, position := range kernel.Below(w.places, sums, float32(radius+2*slack-own)) {
		if !holds(nearest, p.ids[position]) && p.ids[position] != id {
			nearest = enter(nearest, k, found{x.between(id, p.ids[position]), p.ids[position]})
		}
	}
	return nearest
}
