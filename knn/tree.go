package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

const leafSize = kernel.Lanes

// tree is a kd-tree in flat arrays. Every split halves a run of full leaves, so
// its shape follows from the number of points and no data can deepen it.
type tree struct {
	dims int
	// ids holds the row of each point, in leaf order.
	ids []int32
	// The points in leaf order, in their own precision: one of these is empty.
	narrow kernel.Block[float32]
	wide   kernel.Block[float64]
	// splits and boxes describe the nodes, in pre-order.
	splits []split
	boxes  []float64
}

type split struct {
	value float64
	dim   int32
	// identical marks a node whose points coincide. It has no children and its ids ascend.
	identical bool
}

// span is a node with its run of points.
type span struct{ node, lo, hi int }

func (s span) isLeaf() bool { return s.hi-s.lo <= leafSize }

func (s span) children() (left, right span) {
	leaves := parallel.Chunks(s.hi-s.lo, leafSize) / 2
	middle := s.lo + leaves*leafSize
	return span{s.node + 1, s.lo, middle}, span{s.node + 2*leaves, middle, s.hi}
}

func (t *tree) root() span { return span{0, 0, len(t.ids)} }

func (t *tree) box(s span) []float64 { return t.boxes[s.node*2*t.dims:][:2*t.dims] }

func (t *tree) hasChildren(s span) bool { return !s.isLeaf() && !t.splits[s.node].identical }

// builder sorts the points of a tree in place.
type builder[T kernel.Float] struct {
	*tree
	run    parallel.Runner
	points kernel.Block[T]
}

// newTree takes over points and their ids.
func newTree[T kernel.Float](run parallel.Runner, points kernel.Block[T], ids []int32) *tree {
	nodes := 2 * parallel.Chunks(len(ids), leafSize)
	t := &tree{dims: points.Cols, ids: ids, splits: make([]split, nodes), boxes: mem.Dirty[float64](nodes * 2 * points.Cols)}
	t.narrow, _ = any(points).(kernel.Block[float32])
	t.wide, _ = any(points).(kernel.Block[float64])
	builder[T]{t, run, points}.build(t.root(), 4*run.Workers())
	return t
}

// build makes the subtree at s, as up to the given number of tasks.
func (b builder[T]) build(s span, tasks int) {
	box := b.box(s)
	if s.isLeaf() {
		b.bound(box, s, 1)
		return
	}
	b.run.Check()
	dim, width := b.widestOfSample(box, s)
	if width == 0 {
		b.bound(box, s, 1)
		if dim, width = widest(box); width == 0 {
			b.splits[s.node].identical = true
			slices.Sort(b.ids[s.lo:s.hi])
			return
		}
	}
	left, right := s.children()
	value, tied := b.selectAt(dim, s.lo, s.hi, right.lo)
	b.splits[s.node] = split{value: float64(value), dim: int32(dim)}
	b.breakTies(box, tied, right.lo)
	if tasks > 1 && (s.hi-s.lo)*b.dims > 4096 {
		b.run.Each(2, func(_, side int) { b.build([]span{left, right}[side], tasks/2) })
	} else {
		b.build(left, 1)
		b.build(right, 1)
	}
	a, c := b.box(left), b.box(right)
	for j := 0; j < len(box); j += 2 {
		box[j], box[j+1] = min(a[j], c[j]), max(a[j+1], c[j+1])
	}
}

// breakTies divides points that tie across a split by their other coordinates.
// Otherwise copies of a point scatter over the tree, and a search visits them all.
func (b builder[T]) breakTies(scratch []float64, tied span, target int) {
	const rounds = 16 // In sparse rows, each coordinate settles only a few ties.
	for round := 0; round < rounds && !tied.isLeaf(); round++ {
		dim, width := b.widestOfSample(scratch, tied)
		if width == 0 {
			return
		}
		_, tied = b.selectAt(dim, tied.lo, tied.hi, target)
	}
}

func (b builder[T]) widestOfSample(scratch []float64, s span) (dim int, width float64) {
	const sample = 32
	b.bound(scratch, s, max((s.hi-s.lo)/sample, 2))
	return widest(scratch)
}

// bound sets box around every step-th point of s.
func (b builder[T]) bound(box []float64, s span, step int) {
	for c := range b.dims {
		// Integers that order like the floats make min and max single instructions.
		lower, upper := int64(math.MaxInt64), int64(math.MinInt64)
		for i := s.lo; i < s.hi; i += step {
			v := flipNegative(int64(math.Float64bits(float64(b.points.Data[i*b.dims+c]))))
			lower, upper = min(lower, v), max(upper, v)
		}
		box[2*c], box[2*c+1] = math.Float64frombits(uint64(flipNegative(lower))), math.Float64frombits(uint64(flipNegative(upper)))
	}
}

func flipNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func widest(box []float64) (dim int, width float64) {
	for c := 0; 2*c < len(box); c++ {
		// The margin keeps rounding, and so the data's units, from deciding between equal widths.
		if w := box[2*c+1] - box[2*c]; w > width*(1+1e-6) {
			dim, width = c, w
		}
	}
	return dim, width
}
