package knn

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// Balls lists the other points within some radius of each point, in ascending order of their numbers.
type Balls struct {
	// The entries of point i run from Start[i] up to Start[i+1].
	Start    []int32
	Index    []int32
	Distance []float64
}

// Row returns the neighbours of point i and their distances.
func (b *Balls) Row(i int) ([]int32, []float64) {
	return b.Index[b.Start[i]:b.Start[i+1]], b.Distance[b.Start[i]:b.Start[i+1]]
}

// Within returns the other rows that are closer than radius to each row of points.
// It always searches the tree, and refuses a result that memory cannot hold. Under
// [Options.Distinct], copies of a row share the list of the first, and only first copies are listed.
func Within(ctx context.Context, points mat.Matrix, radius float64, options Options) (_ *Balls, err error) {
	defer parallel.Catch(&err)
	ix, err := NewIndex(ctx, points, options)
	if err != nil {
		return nil, err
	}
	packed, err := ix.Within(ctx, radius)
	if err != nil {
		return nil, err
	}
	lengths := mem.Make[int32](len(ix.position) + 1)
	for i, p := range ix.position {
		lengths[i+1] = packed.Start[p+1] - packed.Start[p]
	}
	m, err := csr.Reserve(lengths, listing(radius))
	if err != nil {
		return nil, err
	}
	run := parallel.New(ctx, options.Workers)
	run.For(m.Rows, 256, func(_, lo, hi int) {
		var sorter csr.Sorter
		for i := lo; i < hi; i++ {
			near, distances := packed.Row(int(ix.position[i]))
			for r, p := range near {
				m.Set(m.Start[i]+int32(r), ix.ids[p], distances[r])
			}
			sorter.Sort(m, m.Start[i], m.Start[i+1])
		}
	})
	return &Balls{m.Start, m.Col, m.Wide}, nil
}

func listing(radius float64) string {
	if math.IsInf(radius, 1) {
		return "listing every pair"
	}
	return fmt.Sprintf("listing the pairs closer than %.6g", radius)
}

// Within is [Within] for the indexed points, numbered by position. Distances are exact to rounding.
func (ix *Index) Within(ctx context.Context, radius float64) (_ *Balls, err error) {
	defer parallel.Catch(&err)
	if !(radius > 0) {
		return nil, fmt.Errorf("the radius must be positive, not %v", radius)
	}
	run := parallel.New(ctx, ix.options.Workers)
	if math.IsInf(radius, 1) {
		return ix.everyPair(run)
	}
	searches := parallel.PerWorker(run, func() *ballSearch { return ix.newBallSearch(run, radius) })
	leaves, lengths := parallel.Chunks(ix.Len(), leafSize), mem.Make[int32](ix.Len()+1)
	count := func(worker, leaf int) { searches(worker).leaf(leaf, nil, lengths[1+leaf*leafSize:]) }
	// Counting a hopeless number of pairs would take quadratic time, so a sample goes first.
	const samples, samplingError = 64, 4
	if leaves > 16*samples {
		run.Each(samples, func(worker, s int) { count(worker, (2*s+1)*leaves/(2*samples)) })
		estimate := 0.0
		for _, length := range lengths {
			estimate += float64(length) * float64(leaves) / samples
		}
		if csr.CheckRoom(estimate/samplingError, "") != nil {
			return nil, csr.CheckRoom(estimate, listing(radius))
		}
	}
	eachLeaf := func(visit func(worker, leaf int)) {
		run.For(leaves, 8, func(worker, lo, hi int) {
			for leaf := lo; leaf < hi; leaf++ {
				visit(worker, leaf)
			}
		})
	}
	eachLeaf(count)
	m, err := csr.Reserve(lengths, listing(radius))
	if err != nil {
		return nil, err
	}
	eachLeaf(func(worker, leaf int) { searches(worker).leaf(leaf, m, nil) })
	return &Balls{m.Start, m.Col, m.Wide}, nil
}

func (ix *Index) everyPair(run parallel.Runner) (*Balls, error) {
	n := ix.Len()
	lengths := slices.Repeat([]int32{int32(n - 1)}, n+1)
	lengths[0] = 0
	m, err := csr.Reserve(lengths, listing(math.Inf(1)))
	if err != nil {
		return nil, err
	}
	balls, points, all := &Balls{m.Start, m.Col, m.Wide}, kernel.DirtyBlock[float64](n, ix.dims), rows.Identity(run, n)
	for p := range n {
		ix.point(points.Row(p), p)
	}
	run.For(n, 16, func(_, lo, hi int) {
		for p := lo; p < hi; p++ {
			others, distances := balls.Row(p)
			copy(others[copy(others, all[:p]):], all[p+1:])
			own := points.Row(p)
			for r, q := range others {
				distances[r] = ix.options.Metric.between(own, points.Data[int(q)*len(own):][:len(own)])
			}
		}
	})
	return balls, nil
}

// ballSearch is one worker's state for finding what is near the points of a leaf.
type ballSearch struct {
	*searcher
	ix     *Index
	radius float64
	// Keys between inner and outer are too close to the radius to go by.
	inner, outer float64
	first        int
	own          kernel.Block[float64]
	other        []float64
	positions    [tile]int32
	// next is each lane's next entry in out, or its count if out is nil.
	next [kernel.Lanes]int32
	out  *csr.Matrix
}

func (ix *Index) newBallSearch(run parallel.Runner, radius float64) *ballSearch {
	const margin = 1e-5 // Well above the rounding of a key.
	b := &ballSearch{
		searcher: ix.newSearcher(run, 1), ix: ix, radius: radius,
		own: kernel.NewBlock[float64](leafSize, ix.dims), other: ix.newPoint(),
	}
	measured := ix.measured(radius)
	b.inner, b.outer = measured*(1-margin), b.Above(measured*(1+margin))
	return b
}

// leaf writes the neighbours of a leaf's points to out, or their numbers to counts.
func (b *ballSearch) leaf(leaf int, out *csr.Matrix, counts []int32) {
	b.first, b.out, b.next = leaf*leafSize, out, [kernel.Lanes]int32{}
	b.load(b.points(b.first, min(b.first+leafSize, b.ix.Len())))
	b.Reset(b.count, b.outer)
	for lane := range b.count {
		b.ix.point(b.own.Row(lane), b.first+lane)
	}
	if out != nil {
		copy(b.next[:], out.Start[b.first:])
	}
	b.visit(b.root())
	copy(counts, b.next[:b.count])
}

func (b *ballSearch) visit(n span) {
	switch {
	case !b.Reaches(b.box(n)):
	case n.hi-n.lo > b.stopAt && b.hasChildren(n):
		left, right := n.children()
		b.visit(left)
		b.visit(right)
	default:
		for lo := n.lo; lo < n.hi; lo += tile {
			b.compare(lo, min(lo+tile, n.hi))
		}
	}
}

func (b *ballSearch) compare(lo, hi int) {
	if b.visited++; b.visited%64 == 0 {
		b.run.Check()
	}
	for p := lo; p < hi; p++ {
		b.positions[p-lo] = int32(p)
	}
	for keys := b.Measure(b.points(lo, hi).Data, b.positions[:hi-lo]); len(keys) > 0; keys = keys[kernel.Lanes:] {
		position, _ := b.Split(keys[0])
		b.ix.point(b.other, int(position))
		for lane, key := range keys[:b.count] {
			if key > b.outer || b.first+lane == int(position) {
				continue
			}
			if sure := key < b.inner; !sure || b.out != nil {
				d := b.ix.options.Metric.between(b.own.Row(lane), b.other)
				if !sure && d >= b.radius {
					continue
				}
				if b.out != nil {
					b.out.Col[b.next[lane]], b.out.Wide[b.next[lane]] = position, d
				}
			}
			b.next[lane]++
		}
	}
}
