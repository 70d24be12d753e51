package rows

import (
	"math/rand/v2"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// At returns order[i]. A nil order is the identity.
func At(order []int32, i int) int {
	if order == nil {
		return i
	}
	return int(order[i])
}

// Pick returns values[i] for each i in order, or values itself for a nil order.
func Pick[T mem.Number](run parallel.Runner, values []T, order []int32) []T {
	if order == nil {
		return values
	}
	picked := mem.Dirty[T](len(order))
	run.For(len(order), Chunk(1), func(_, lo, hi int) {
		for p, i := range order[lo:hi] {
			picked[lo+p] = values[i]
		}
	})
	return picked
}

// Clone returns a copy of values, or nil for nil.
func Clone[T mem.Number](run parallel.Runner, values []T) []T {
	if values == nil {
		return nil
	}
	clone := mem.Dirty[T](len(values))
	run.For(len(values), 8*Chunk(1), func(_, lo, hi int) { copy(clone[lo:hi], values[lo:hi]) })
	return clone
}

// Renumber renames the labels from 0 up in order of first appearance, visiting
// them in the given order, and returns each one's new name. Negative labels stay.
func Renumber(labels, order []int32, count int) (renamed []int32) {
	renamed = slices.Repeat([]int32{-1}, count)
	visits := len(order)
	if order == nil {
		visits = len(labels)
	}
	for i, next := 0, int32(0); i < visits && int(next) < count; i++ {
		if label := labels[At(order, i)]; label >= 0 && renamed[label] < 0 {
			renamed[label] = next
			next++
		}
	}
	for i, label := range labels {
		if label >= 0 {
			labels[i] = renamed[label]
		}
	}
	return renamed
}

// Spaced returns count evenly spaced items, or all if there are no more.
func Spaced(items []int32, count int) []int32 {
	if len(items) <= count {
		return items
	}
	spaced := make([]int32, count)
	for place := range spaced {
		spaced[place] = items[place*len(items)/count]
	}
	return spaced
}

// Sample returns count numbers below n in ascending order, one at random from each of
// count equal stretches, or all if there are no more.
func Sample(n, count int, random *rand.Rand) []int32 {
	sample := make([]int32, min(count, n))
	for place := range sample {
		lo, hi := place*n/len(sample), (place+1)*n/len(sample)
		sample[place] = int32(lo + random.IntN(hi-lo))
	}
	return sample
}

// Gather returns the chosen rows of x.
func Gather[T kernel.Float](x kernel.Block[T], chosen []int32) kernel.Block[T] {
	gathered := kernel.NewBlock[T](len(chosen), x.Cols)
	kernel.Gather(gathered, x, chosen)
	return gathered
}

// Originals returns those of n rows that are their own first copy.
func Originals(run parallel.Runner, first []int32, n int) []int32 {
	ids := Identity(run, n)
	if first == nil {
		return ids
	}
	return slices.DeleteFunc(ids, func(i int32) bool { return first[i] != i })
}
