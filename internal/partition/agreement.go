package partition

import (
	"math"
	"slices"
)

// ARI returns the adjusted Rand index of two labellings of the same rows, of which there are some.
func ARI[T int | int32](a, b []T) float64 {
	table := newContingency(a, b)
	// Counts of pairs stay exact in 64 bits; only their products need floats.
	together := pairsWithin(table.cells)
	onlyA, onlyB := pairsWithin(table.sizesA)-together, pairsWithin(table.sizesB)-together
	if onlyA == 0 && onlyB == 0 {
		return 1
	}
	apart := pairsWithin([]int{len(a)}) - together - onlyA - onlyB
	both, neither, x, y := float64(together), float64(apart), float64(onlyA), float64(onlyB)
	return 2 * (both*neither - x*y) / ((both+x)*(x+neither) + (both+y)*(y+neither))
}

// NMI is [ARI] for the mutual information over the mean of the two entropies.
func NMI[T int | int32](a, b []T) float64 {
	table := newContingency(a, b)
	if len(table.cells) == len(table.sizesA) && len(table.cells) == len(table.sizesB) {
		return 1 // This covers one group on each side, where both entropies are 0.
	}
	sum := labelEntropy(table.sizesA, len(a)) + labelEntropy(table.sizesB, len(a))
	return max(0, 2*(sum-labelEntropy(table.cells, len(a)))/sum)
}

// contingency holds the sizes of two labellings' groups, and of their non-empty
// overlaps. The full table would be quadratic when most groups are small.
type contingency struct {
	sizesA, sizesB, cells []int
}

func newContingency[T int | int32](a, b []T) contingency {
	groupA, sizesA := labelGroups(a)
	groupB, sizesB := labelGroups(b)

	// A counting sort by the first labelling lets one row of the table serve all.
	next := make([]int, len(sizesA))
	for g := 1; g < len(next); g++ {
		next[g] = next[g-1] + sizesA[g-1]
	}
	sorted := make([]int32, len(a))
	for i, g := range groupA {
		sorted[next[g]] = groupB[i]
		next[g]++
	}
	var cells []int
	row := make([]int, len(sizesB))
	for g, end := range next {
		members := sorted[end-sizesA[g] : end]
		for _, h := range members {
			row[h]++
		}
		for _, h := range members {
			if row[h] > 0 {
				cells, row[h] = append(cells, row[h]), 0
			}
		}
	}
	return contingency{sizesA, sizesB, cells}
}

// labelGroups numbers the distinct labels from 0, and counts the rows of each.
func labelGroups[T int | int32](labels []T) (groups []int32, sizes []int) {
	// Labels near the lowest, which is nearly always all of them, skip the map.
	// Both hold a group's number plus one.
	lowest := slices.Min(labels)
	near := make([]int32, min(uint(slices.Max(labels)-lowest), uint(len(labels)))+1)
	far := map[T]int32{}
	groups = make([]int32, len(labels))
	for i, label := range labels {
		offset := uint(label - lowest)
		isNear := offset < uint(len(near))
		var number int32
		if isNear {
			number = near[offset]
		} else {
			number = far[label]
		}
		if number == 0 {
			sizes = append(sizes, 0)
			if number = int32(len(sizes)); isNear {
				near[offset] = number
			} else {
				far[label] = number
			}
		}
		groups[i] = number - 1
		sizes[number-1]++
	}
	return groups, sizes
}

// pairsWithin counts the pairs of rows that share a group.
func pairsWithin(sizes []int) (pairs int64) {
	for _, size := range sizes {
		pairs += int64(size) * int64(size-1) / 2
	}
	return pairs
}

func labelEntropy(sizes []int, rows int) (entropy float64) {
	for _, size := range sizes {
		share := float64(size) / float64(rows)
		entropy -= share * math.Log(share)
	}
	return entropy
}
