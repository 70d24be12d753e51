package knn

import (
	"cmp"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
)

const (
	// skimFrom is the fewest rows for which a trial can pay.
	skimFrom = 10000
	// A budget counts entries. Each must save this many nanoseconds of the full search.
	leastBudget, skimCost = 1024, 14
	// One row in this many entries of the budget is measured in full.
	entriesPerCandidate = 24
)

// skimmer searches sparse rows of length 1 by the heaviest entries of each column alone, as
// search engines do with impact-ordered lists (Anh and Moffat, "Pruned query evaluation using pre-computed impacts", 2006).
type skimmer struct {
	postings
	// byWeight has the entries of each column from the heaviest down.
	byWeight *csr.Matrix
	// sums holds each position's part of its product with the query, and query the query in full. Both rest at zero.
	sums, query []float32
	touched     []int32
	terms       []term
	candidates  []int32
	values      []float32
}

// term is one of a query's entries. Its claim on the budget goes with its square.
type term struct {
	column int32
	value  float64
	// need is the length of its column for each unit of its claim.
	need float64
}

func (p postings) newSkimmers(run parallel.Runner) func(worker int) *skimmer {
	byWeight := *p.Matrix
	byWeight.Col, byWeight.Narrow = slices.Clone(p.Col), slices.Clone(p.Narrow)
	run.For(p.Rows, 64, func(_, lo, hi int) {
		var keys []uint64
		for column := lo; column < hi; column++ {
			first := p.Start[column]
			keys = keys[:0]
			for e := first; e < p.Start[column+1]; e++ {
				keys = append(keys, uint64(^(math.Float32bits(p.Narrow[e])<<1))<<32|uint64(e))
			}
			slices.Sort(keys)
			for rank, key := range keys {
				byWeight.Set(first+int32(rank), p.Col[uint32(key)], p.Weight(int32(key)))
			}
		}
	})
	return parallel.PerWorker(run, func() *skimmer {
		return &skimmer{postings: p, byWeight: &byWeight, sums: make([]float32, len(p.ids)), query: make([]float32, p.Rows), touched: make([]int32, len(p.ids)+1)}
	})
}

// offer is [postings.offerAll] that reads about budget entries for each query.
func (s *skimmer) offer(w *cellWorker, queries []int32, budget int) {
	for r, id := range queries {
		s.choose(s.accumulate(id, budget), max(budget/entriesPerCandidate, 4*len(w.ranks)), w.places)
		if len(s.candidates) < len(w.ranks) { // Too few rows share a column with it.
			s.offerAll(w, r, queries[r:r+1])
			continue
		}
		s.multiply(id)
		for place, position := range s.candidates {
			s.candidates[place] = s.ids[position]
		}
		w.insert(w.of(r), s.values, 2, s.candidates)
	}
}

// accumulate shares out the budget, from the columns that need least of it up, and returns the positions that it met.
func (s *skimmer) accumulate(id int32, budget int) []int32 {
	s.terms = s.terms[:0]
	for place, column := range s.rows.Row(int(id)) {
		v := s.rows.values(int(id))[place]
		s.terms = append(s.terms, term{column, v, float64(len(s.Row(int(column)))) / (v * v)})
	}
	slices.SortFunc(s.terms, func(a, b term) int { return cmp.Compare(a.need, b.need) })
	claims, count := 1.0, 0
	for _, t := range s.terms {
		positions, claim := s.byWeight.Row(int(t.column)), t.value*t.value
		positions = positions[:min(len(positions), int(float64(budget)*claim/max(claims, claim, 1e-30)))]
		budget, claims = budget-len(positions), claims-claim
		v, weights := float32(t.value), s.byWeight.Narrow[s.Start[t.column]:][:len(positions)]
		for e, position := range positions {
			old, isNew := s.sums[position], 0 // As a number, it needs no branch.
			if math.Float32bits(old) == 0 {
				isNew = 1
			}
			// The last bit marks a sum as met, even if it cancels.
			s.sums[position] = math.Float32frombits(math.Float32bits(old+v*weights[e]) | 1)
			s.touched[count] = position
			count += isNew
		}
	}
	return s.touched[:count]
}

// choose makes candidates of the positions with about the count highest sums, and clears all sums.
func (s *skimmer) choose(touched []int32, count int, places []int32) {
	s.values = slices.Grow(s.values[:0], len(touched))[:len(touched)]
	for place, position := range touched {
		s.values[place], s.sums[position] = -s.sums[position], 0
	}
	const levels, shift, stride = 1024, 18, 4 // Each halving of a sum has 32 levels.
	var counts [levels]int32
	one := int32(math.Float32bits(1))
	for place := 0; place < len(touched); place += stride {
		counts[min(max((one-max(int32(math.Float32bits(-s.values[place])), 0))>>shift, 0), levels-1)] += stride
	}
	limit := float32(math.Inf(1))
	for level, total := int32(0), 0; level < levels-1; level++ {
		if total += int(counts[level]); total >= count {
			limit = -math.Float32frombits(uint32(one - (level+1)<<shift))
			break
		}
	}
	s.candidates = s.candidates[:0]
	for _, place := range kernel.Below(places, s.values, limit) {
		s.candidates = append(s.candidates, touched[place])
	}
}

// multiply sets the value of each candidate to −2 times its whole product with the query.
func (s *skimmer) multiply(id int32) {
	x := s.rows
	for place, column := range x.Row(int(id)) {
		s.query[column] = float32(-2 * x.values(int(id))[place])
	}
	m := s.byPosition
	s.values = s.values[:len(s.candidates)]
	for place, other := range s.candidates { // Touching all rows first lets their cache misses overlap.
		first, last := m.Start[other], m.Start[other+1]-1
		s.values[place] = float32(m.Col[first]+m.Col[last]) + m.Narrow[first] + m.Narrow[last]
	}
	for place, other := range s.candidates {
		columns, sum := m.Row(int(other)), float32(0)
		for e, v := range m.Narrow[m.Start[other]:][:len(columns)] {
			sum += s.query[columns[e]] * v
		}
		s.values[place] = sum
	}
	for _, column := range x.Row(int(id)) {
		s.query[column] = 0
	}
}
