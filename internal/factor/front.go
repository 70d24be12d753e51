package factor

import (
	"slices"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/mem"
)

// sweep is a factorisation under way.
type sweep struct {
	*Factors
	a        *linear.Pencil[float64]
	diagonal []float64
	// front is the one at hand, with the pivots that its children put off. Of its values m, only the upper triangle has meaning.
	front
	m, memory dense.Matrix
	// place is the row of each position in it.
	place, places []int32
	// waiting is a stack of what fronts leave for their parents, and updates holds the triangle of each.
	waiting []front
	updates []float64
	// free is the room for the blocks to come.
	free             []float64
	inverse, factors dense.Matrix
}

// assemble adds up the pivots' rows of the matrix and the updates of the children.
func (s *sweep) assemble(f front) {
	children := s.waiting[len(s.waiting)-f.children:]
	s.waiting, s.front = s.waiting[:len(s.waiting)-f.children], f
	for _, child := range children {
		if child.pivots > 0 {
			s.positions, s.pivots = slices.Concat(child.positions[:child.pivots], s.positions), s.pivots+child.pivots
		}
	}
	size := len(s.positions)
	s.m, s.longest = s.memory.Sized(size, kernel.Padded(size)), max(s.longest, size)
	s.m.Clear()
	for row, position := range s.positions {
		s.place[position] = int32(row)
	}
	for _, position := range f.positions[:f.pivots] {
		i, out, scale := s.order[position], s.m.Row(int(s.place[position])), s.scale[position]
		out[s.place[position]] = s.diagonal[i] * scale * scale
		for e := s.a.W.Start[i]; e < s.a.W.Start[i+1]; e++ {
			if other := s.position[s.a.W.Col[e]]; other > position {
				out[s.place[other]] = -s.a.W.Weight(e) * scale * s.scale[other]
			}
		}
	}
	for _, child := range slices.Backward(children) {
		s.addUpdate(child.positions)
	}
}

// addUpdate takes the last triangle off the stack.
func (s *sweep) addUpdate(positions []int32) {
	first := len(s.updates) - len(positions)*(len(positions)+1)/2
	update := s.updates[first:]
	s.updates, s.places = s.updates[:first], s.places[:0]
	for _, position := range positions {
		s.places = append(s.places, s.place[position])
	}
	for i, row := range s.places {
		out := s.m.Row(int(row))
		for j, col := range s.places[i:] {
			out[col] += update[j]
		}
		update = update[len(positions)-i:]
	}
}

// eliminate takes the pivots a panel at a time. One that leaves its panel nearly singular would magnify
// rounding errors, so it is put off: to the parent, or without one to the end.
func (s *sweep) eliminate() {
	// Putting off many, as where an eigenvalue has thousands of copies, would fill the fronts above.
	const mostGrowth, mostPutOff = 3000, 2 * panel
	lo, end, careful := 0, s.pivots, true
	for lo < end {
		hi := min(lo+panel, end)
		inverse := s.inverse.Reshape(hi-lo, hi-lo)
		kernel.Copy(inverse, s.m.Slice(lo, hi).Columns(lo, hi))
		dense.Mirror(inverse)
		invert(inverse)
		if row, size := largestEntry(inverse); size > mostGrowth && careful && s.pivots-end < mostPutOff {
			end--
			s.exchange(lo, lo+row, end)
		} else {
			s.addBlock(inverse, lo, hi)
			lo = hi
		}
		if lo == end && s.pivots == s.m.Rows {
			end, careful = s.pivots, false
		}
	}
	s.waiting = append(s.waiting, front{positions: s.positions[end:], pivots: s.pivots - end})
	for i := end; i < s.m.Rows; i++ {
		s.updates = append(s.updates, s.m.Row(i)[i:s.m.Rows]...)
	}
}

// exchange swaps rows and columns a and b, of which a is the first, in the front from row lo on.
func (s *sweep) exchange(lo, a, b int) {
	at := func(i, j int) *float64 { return &s.m.Row(min(i, j))[max(i, j)] }
	for i := lo; i < s.m.Rows; i++ {
		if i != a && i != b {
			*at(i, a), *at(i, b) = *at(i, b), *at(i, a)
		}
	}
	*at(a, a), *at(b, b) = *at(b, b), *at(a, a)
	s.positions = slices.Clone(s.positions) // The plan and earlier blocks keep theirs.
	s.positions[a], s.positions[b] = s.positions[b], s.positions[a]
}

// addBlock makes a block of rows [lo, hi), and updates the rows after them.
func (s *sweep) addBlock(inverse dense.Matrix, lo, hi int) {
	m, entries := s.m, (hi-lo)*(s.m.Rows-lo)
	if len(s.free) < entries {
		s.free = mem.Dirty[float64](entries + s.entries/16)
	}
	b := block{kernel.Wrap(s.free[:entries], m.Rows-lo), s.positions[lo:]}
	s.blocks, s.free = append(s.blocks, b), s.free[entries:]
	kernel.Copy(b.Columns(0, b.Rows), inverse)
	// Runs of columns start at a multiple of 4, for the vector code. What that adds lies below the diagonal.
	from, q, factors := hi&^3, m.Slice(lo, hi), s.factors.Sized(panel, m.Cols).Slice(0, b.Rows)
	kernel.Set(inverse, inverse.Times(-1))
	kernel.Mul(factors.Columns(from, m.Cols), inverse, q.Columns(from, m.Cols))
	kernel.Copy(b.Columns(b.Rows, b.Cols), factors.Columns(hi, m.Rows))
	const band, sharedFrom = 12, 300
	task := m.Rows
	if m.Rows-hi >= sharedFrom {
		task = 4 * band
	}
	s.run.For(m.Rows-hi, task, func(_, first, end int) {
		for first, end = first+hi, end+hi; first < end; first += band {
			last := min(first+band, end)
			kernel.GramAdd(m.Slice(first, last).Columns(first&^3, m.Cols), q.Columns(first, last), factors.Columns(first&^3, m.Cols))
		}
	})
}
