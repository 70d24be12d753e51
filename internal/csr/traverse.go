package csr

import (
	"sync/atomic"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Components returns the component of each row of a symmetric matrix, numbered
// in order of first appearance, and their number.
//
// It is a concurrent union-find that always links to the lower root, so the
// result is the same in any order. As in Afforest (Sutton, Ben-Nun and Barak,
// 2018), a few edges of each row first find a giant component, whose rows are then skipped.
func (m *Matrix) Components(run parallel.Runner) (component []int32, count int) {
	return m.ComponentsBy(run, nil)
}

// ComponentsBy is [Matrix.Components] over the entries that hold, which both directions of an edge must agree on.
func (m *Matrix) ComponentsBy(run parallel.Runner, holds func(row, entry int32) bool) (component []int32, count int) {
	const firstEdges = 3
	parent := rows.Identity(run, m.Rows)
	find := func(i int32) int32 {
		for {
			up := atomic.LoadInt32(&parent[i])
			top := atomic.LoadInt32(&parent[up])
			if top == up {
				return up
			}
			atomic.StoreInt32(&parent[i], top)
			i = top
		}
	}
	link := func(i, own, from, to int32) {
		for entry := from; entry < to; entry++ {
			other := m.Col[entry]
			if holds != nil && atomic.LoadInt32(&parent[other]) != own && !holds(i, entry) {
				continue
			}
			for atomic.LoadInt32(&parent[other]) != own {
				if own, other = find(own), find(other); own == other {
					break
				}
				if atomic.CompareAndSwapInt32(&parent[max(own, other)], max(own, other), min(own, other)) {
					own = min(own, other)
					break
				}
			}
		}
	}
	component = mem.Dirty[int32](m.Rows)
	each := func(visit func(i int32, row []int32)) {
		run.For(m.Rows, 4*RowChunk, func(_, lo, hi int) {
			for i := lo; i < hi; i++ {
				visit(int32(i), m.Row(i))
			}
		})
	}
	findRoots := func(i int32, _ []int32) { component[i] = find(i) }
	each(func(i int32, row []int32) { link(i, i, m.Start[i], m.Start[i]+int32(min(firstEdges, len(row)))) })
	each(findRoots)
	giant := component[m.Rows/2]
	each(func(i int32, row []int32) {
		if own := component[i]; own != giant {
			for p, other := range row {
				if component[other] != own {
					link(i, find(own), m.Start[i]+int32(p), m.Start[i]+int32(p)+1)
				}
			}
		}
	})
	each(findRoots)
	for i, root := range component {
		if int(root) == i {
			parent[i] = int32(count)
			count++
		}
	}
	each(func(i int32, _ []int32) { component[i] = parent[component[i]] })
	return component, count
}

// Expands reports whether small balls in the graph have most of their edges
// leading out, as in a social graph. Such a graph has no order with locality and
// does not coarsen. In a mesh or a neighbour graph most edges stay inside.
func (m *Matrix) Expands() bool {
	const balls, leavingShare = 8, 0.7
	size := min(m.Rows/16, 1000)
	if size < 32 {
		return false
	}
	var leaving, all int
	inside := make([]bool, m.Rows)
	for b := range balls {
		ball := m.grow(append(make([]int32, 0, size), int32((2*b+1)*m.Rows/(2*balls))), 0, inside, size)
		for _, i := range ball {
			row := m.Row(int(i))
			all += len(row)
			for _, j := range row {
				if !inside[j] {
					leaving++
				}
			}
		}
		for _, i := range ball {
			inside[i] = false
		}
	}
	return float64(leaving) > leavingShare*float64(all)
}

// grow continues a breadth-first search from queue[next], until the queue has limit rows.
func (m *Matrix) grow(queue []int32, next int, seen []bool, limit int) []int32 {
	seen[queue[next]] = true
	for ; next < len(queue) && len(queue) < limit; next++ {
		for _, j := range m.Row(int(queue[next])) {
			if !seen[j] && len(queue) < limit {
				seen[j] = true
				queue = append(queue, j)
			}
		}
	}
	return queue
}

// Localized returns a square matrix in an order that keeps neighbours close,
// and the position of each row. It returns m and nil where that would gain little.
func (m *Matrix) Localized(run parallel.Runner) (*Matrix, []int32) {
	const samples = 512
	var far, all int
	for i := 0; i < m.Rows; i += m.Rows/samples + 1 {
		for _, j := range m.Row(i) {
			all++
			if max(int(j)-i, i-int(j)) > max(m.Rows/32, RowChunk) {
				far++
			}
		}
	}
	if 4*far <= all || m.Expands() {
		return m, nil
	}
	order, seen := mem.Dirty[int32](m.Rows)[:0], make([]bool, m.Rows)
	for i := range m.Rows {
		if !seen[i] {
			run.Check()
			order = m.grow(append(order, int32(i)), len(order), seen, m.Rows)
		}
	}
	position := rows.Inverse(run, order, m.Rows)
	return m.Select(run, order, position), position
}

// IsMesh reports whether balls in the graph grow as in under 2.5 dimensions, as those of a mesh, a road map
// or the neighbours of points in the plane do. That dimension is log₂ of the growth from half of the radius.
func (m *Matrix) IsMesh() bool {
	const balls, shortest, growth = 9, 4, 5.6
	size, slow := min(m.Rows/2, 1000), 0
	seen := make([]bool, m.Rows)
	for b := range balls {
		ball := []int32{int32((2*b + 1) * m.Rows / (2 * balls))}
		seen[ball[0]] = true
		// ends[r] counts the nodes within r steps.
		ends := []int{1}
		for next := 0; next < len(ball) && len(ball) < size; ends = append(ends, len(ball)) {
			for last := len(ball); next < last; next++ {
				for _, j := range m.Row(int(ball[next])) {
					if !seen[j] {
						seen[j] = true
						ball = append(ball, j)
					}
				}
			}
		}
		radius := len(ends) - 1
		if radius >= shortest && len(ball) >= size/4 && float64(len(ball)) < growth*float64(ends[(radius+1)/2]) {
			slow++
		}
		for _, i := range ball {
			seen[i] = false
		}
	}
	return 2*slow > balls
}

// Around returns the count rows that are fewest steps from one. Where its component ends, it goes on from the next row.
func (m *Matrix) Around(row int32, count int) (ball []int32) {
	seen := make([]bool, m.Rows)
	for ; len(ball) < min(count, m.Rows); row = (row + 1) % int32(m.Rows) {
		if !seen[row] {
			ball = m.grow(append(ball, row), len(ball), seen, count)
		}
	}
	return ball
}
