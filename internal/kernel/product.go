package kernel

// Mul sets c = a·b. The result must not overlap a factor.
func Mul[T Float](c, a, b Block[T]) { product(c, strided[T]{a.Data, a.Stride, 1}, b, false) }

// MulAdd adds a·b to c.
func MulAdd[T Float](c, a, b Block[T]) { product(c, strided[T]{a.Data, a.Stride, 1}, b, true) }

// GramAdd adds aᵀ·b to c.
func GramAdd[T Float](c, a, b Block[T]) { product(c, strided[T]{a.Data, 1, a.Stride}, b, true) }

// UpperGramAdd is [GramAdd] for a symmetric result, of which it may leave out entries below the diagonal.
func UpperGramAdd[T Float](c, a, b Block[T]) {
	const band = 24
	for lo, hi := 0, 0; lo < c.Rows; lo = hi {
		if hi = lo + band; c.Rows-hi < band/2 {
			hi = c.Rows
		}
		GramAdd(c.Slice(lo, hi).Columns(lo, c.Cols), a.Columns(lo, hi), b.Columns(lo, b.Cols))
	}
}

// strided is a left factor. Its elements are read one at a time, so a transpose costs nothing.
type strided[T Float] struct {
	data             []T
	rowStep, colStep int
}

func product[T Float](c Block[T], a strided[T], b Block[T], add bool) {
	switch {
	case c.Rows == 0 || c.Cols == 0:
	case b.Rows > 0:
		productColumns(c, a, b, add, productVector(c, a, b, add))
	case !add:
		c.Clear()
	}
}

func productColumns[T Float](c Block[T], a strided[T], b Block[T], add bool, first int) {
	for i := 0; i < c.Rows && first < c.Cols; i++ {
		out := c.Row(i)
		if !add {
			clear(out[first:])
		}
		j := first
		for ; j+4 <= len(out); j += 4 { // Four independent sums hide the latency of each.
			var s0, s1, s2, s3 T
			for k := range b.Rows {
				f, row := a.data[i*a.rowStep+k*a.colStep], (*[4]T)(b.Data[k*b.Stride+j:])
				s0, s1, s2, s3 = s0+f*row[0], s1+f*row[1], s2+f*row[2], s3+f*row[3]
			}
			out[j], out[j+1], out[j+2], out[j+3] = out[j]+s0, out[j+1]+s1, out[j+2]+s2, out[j+3]+s3
		}
		for ; j < len(out); j++ {
			var sum T
			for k := range b.Rows {
				sum += a.data[i*a.rowStep+k*a.colStep] * b.Data[k*b.Stride+j]
			}
			out[j] += sum
		}
	}
}
