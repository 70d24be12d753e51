package rows

// Forest holds disjoint sets of numbers, as the parent of each. It serves one goroutine.
type Forest []int32

// NewForest puts each number below n in a set of its own.
func NewForest(n int) Forest {
	f := make(Forest, n)
	for i := range f {
		f[i] = int32(i)
	}
	return f
}

// Find returns the root of a number's set.
func (f Forest) Find(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// Join merges the set of one root into that of another.
func (f Forest) Join(from, to int32) { f[from] = to }
