package kernel

import "github.com/fiedler/fiedler/internal/mem"

// Float is an element type of a block.
type Float interface{ float32 | float64 }

// Block is a row-major matrix, or a view of part of one. Its columns are the vectors.
type Block[T Float] struct {
	Data               []T
	Rows, Cols, Stride int
}

// NewBlock returns a block of zeros.
func NewBlock[T Float](rows, cols int) Block[T] {
	return Block[T]{mem.Make[T](rows * cols), rows, cols, cols}
}

// DirtyBlock returns a block for a caller that writes each element before it reads it.
func DirtyBlock[T Float](rows, cols int) Block[T] {
	return Block[T]{mem.Dirty[T](rows * cols), rows, cols, cols}
}

// Wrap views values as rows of the given length.
func Wrap[T Float](values []T, cols int) Block[T] {
	return Block[T]{values, len(values) / cols, cols, cols}
}

// Padded rounds a column count up to one that the vector code covers.
func Padded(cols int) int { return (cols + 3) &^ 3 }

// Row returns row i.
func (b Block[T]) Row(i int) []T { return b.Data[i*b.Stride : i*b.Stride+b.Cols] }

// Slice returns rows [lo, hi).
func (b Block[T]) Slice(lo, hi int) Block[T] {
	return Block[T]{b.Data[min(lo*b.Stride, len(b.Data)):], hi - lo, b.Cols, b.Stride}
}

// Columns returns columns [lo, hi).
func (b Block[T]) Columns(lo, hi int) Block[T] {
	return Block[T]{b.Data[min(lo, len(b.Data)):], b.Rows, hi - lo, b.Stride}
}

// Reshape returns a contiguous block of another shape in the same memory.
func (b Block[T]) Reshape(rows, cols int) Block[T] {
	return Block[T]{b.Data[:rows*cols], rows, cols, cols}
}

// Sized is [Block.Reshape] for scratch memory, which it first replaces if that is too small.
func (b *Block[T]) Sized(rows, cols int) Block[T] {
	if len(b.Data) < rows*cols {
		*b = DirtyBlock[T](rows, cols)
	}
	return b.Reshape(rows, cols)
}

// Clear sets every element to zero.
func (b Block[T]) Clear() {
	if b.Stride == b.Cols {
		clear(b.Data[:b.Rows*b.Cols])
		return
	}
	for i := range b.Rows {
		clear(b.Row(i))
	}
}

// Term is a block with factors for all of it, its rows and its columns.
type Term[T Float] struct {
	block      Block[T]
	scale      float64
	rows, cols []T
}

// Times returns the block multiplied by scale.
func (b Block[T]) Times(scale float64) Term[T] { return Term[T]{block: b, scale: scale} }

// ByRow also multiplies row i by factors[i]. Nil means ones.
func (t Term[T]) ByRow(factors []T) Term[T] { t.rows = factors; return t }

// ByColumn also multiplies column j by factors[j]. Nil means ones.
func (t Term[T]) ByColumn(factors []T) Term[T] { t.cols = factors; return t }

// Part returns factors[lo:hi], or nil for nil factors.
func Part[T any](factors []T, lo, hi int) []T {
	if factors == nil {
		return nil
	}
	return factors[lo:hi]
}

func factor[T Float](factors []T, i int) T {
	if factors == nil {
		return 1
	}
	return factors[i]
}
