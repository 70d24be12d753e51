package csr

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Contracted returns Pᵀ·m·P without its diagonal, where P maps each row of a symmetric matrix to
// one of count groups, of which none is empty. A row of a negative group is dropped.
func (m *Matrix) Contracted(run parallel.Runner, group []int32, count int) *Matrix {
	start, members := Members(group, count)
	sums := parallel.PerWorker(run, func() *Sums { return NewSums(count) })
	mixed := m.mixedGroups(group, start)
	summed := Collect(run, count, max(m.Precision(), Narrow), func(worker, own int, out *Appender) {
		if mixed != nil && !mixed[own] {
			return
		}
		sum := sums(worker)
		for _, i := range members[start[own]:start[own+1]] {
			sum.AddRow(m, i, group)
		}
		for _, other := range sum.Groups {
			if int(other) != own {
				out.Append(other, sum.Weight[other])
			}
		}
		sum.Clear()
	})
	summed.Symmetric = true
	if mixed == nil {
		return summed
	}
	lengths := mem.Make[int32](count + 1)
	for own := range count {
		lengths[own+1] = int32(len(summed.Row(own)))
		if !mixed[own] {
			lengths[own+1] = int32(len(m.Row(int(members[start[own]]))))
		}
	}
	all := New(lengths, summed.Precision())
	run.For(count, RowChunk, func(_, lo, hi int) {
		for own := lo; own < hi; own++ {
			if mixed[own] {
				all.copyEntries(all.Start[own], &summed.Sparse, summed.Start[own], summed.Start[own+1])
				continue
			}
			i, row := members[start[own]], all.Row(own)
			all.copyEntries(all.Start[own], &m.Sparse, m.Start[i], m.Start[i+1])
			for place, column := range row {
				row[place] = group[column]
			}
		}
	})
	all.Symmetric = true
	return all
}

// mixedGroups marks those that need sums. The others are one row, which only has its columns renumbered.
// It returns nil if too few are so for that to pay.
func (m *Matrix) mixedGroups(group, start []int32) []bool {
	count := len(start) - 1
	if 10*count < 9*m.Rows || m.Precision() == Unit {
		return nil
	}
	mixed := make([]bool, count)
	for i, own := range group {
		if own >= 0 && start[own+1]-start[own] == 1 {
			continue
		}
		if own >= 0 {
			mixed[own] = true
		}
		for _, j := range m.Row(i) {
			if group[j] >= 0 {
				mixed[group[j]] = true
			}
		}
	}
	return mixed
}

// Members lists the rows of group g, in ascending order, as members[start[g]:start[g+1]].
func Members(group []int32, count int) (start, members []int32) {
	start = mem.Make[int32](count + 2)
	for _, g := range group {
		if g >= 0 {
			start[g+2]++
		}
	}
	for g := range count {
		start[g+2] += start[g+1]
	}
	members = mem.Dirty[int32](int(start[count+1]))
	for i, g := range group {
		if g >= 0 {
			members[start[g+1]] = int32(i)
			start[g+1]++
		}
	}
	return start[:count+1], members
}

// Sums adds up positive weights by group: a sparse accumulator. It serves one goroutine.
type Sums struct {
	// Groups lists those that have a Weight.
	Groups []int32
	Weight []float64
	_      [64]byte // Keeps each worker's on its own cache line.
}

// NewSums returns empty sums for count groups.
func NewSums(count int) *Sums {
	return &Sums{Groups: make([]int32, 0, 64), Weight: make([]float64, count, count+8)}
}

// AddRow adds each entry of row i to the group of its column, unless that is negative.
func (s *Sums) AddRow(m *Matrix, i int32, group []int32) {
	from, to := m.Start[i], m.Start[i+1]
	if m.Wide != nil {
		addRow(s, m.Col[from:to], m.Wide[from:to], group)
	} else {
		addRow(s, m.Col[from:to], kernel.Part(m.Narrow, int(from), int(to)), group)
	}
}

// addRow takes nil weights as ones.
func addRow[T kernel.Float](s *Sums, columns []int32, weights []T, group []int32) {
	count, sums := len(s.Groups), s.Weight
	groups := slices.Grow(s.Groups, len(columns))[:count+len(columns)]
	for p, column := range columns {
		g, weight := group[column], 1.0
		if g < 0 {
			continue
		}
		if p < len(weights) {
			weight = float64(weights[p])
		}
		// Whether a group is new is as good as random, so it is counted without a branch.
		groups[count] = g
		count += int((math.Float64bits(sums[g]) - 1) >> 63)
		sums[g] += weight
	}
	s.Groups = groups[:count]
}

// Clear empties the sums.
func (s *Sums) Clear() {
	for _, g := range s.Groups {
		s.Weight[g] = 0
	}
	s.Groups = s.Groups[:0]
}
