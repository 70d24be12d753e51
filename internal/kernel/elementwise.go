package kernel

// Add sets dst = x + y. It may be the block of either.
func Add[T Float](dst Block[T], x, y Term[T]) {
	addColumns(dst, x, y, addVector(dst, x, y))
}

// Set sets dst = x. It may be the block of x.
func Set[T Float](dst Block[T], x Term[T]) { Add(dst, x, x.block.Times(0)) }

func addColumns[T Float](dst Block[T], x, y Term[T], first int) {
	if first == dst.Cols {
		return
	}
	for i := range dst.Rows {
		out, xs, ys := dst.Row(i), x.block.Row(i), y.block.Row(i)
		a, b := T(x.scale)*factor(x.rows, i), T(y.scale)*factor(y.rows, i)
		for j := first; j < len(out); j++ {
			out[j] = a*factor(x.cols, j)*xs[j] + b*factor(y.cols, j)*ys[j]
		}
	}
}

// Dots adds Σᵢ weights[i]·x[i,j]·y[i,j] to sums[j]. Nil weights are ones.
func Dots[T Float](sums []float64, x, y Block[T], weights []T) {
	dotsColumns(sums, x, y, weights, dotsVector(sums, x, y, weights))
}

func dotsColumns[T Float](sums []float64, x, y Block[T], weights []T, first int) {
	for j := first; j < x.Cols; j++ {
		var sum T
		for i := range x.Rows {
			sum += factor(weights, i) * x.Data[i*x.Stride+j] * y.Data[i*y.Stride+j]
		}
		sums[j] += float64(sum)
	}
}

// Copy sets dst = src, rounding or widening as the types ask.
func Copy[T, U Float](dst Block[T], src Block[U]) {
	if dst.Stride == dst.Cols && src.Stride == src.Cols {
		dst, src = dst.Reshape(1, dst.Rows*dst.Cols), src.Reshape(1, dst.Rows*dst.Cols)
	}
	if same, ok := any(src).(Block[T]); ok {
		if dst.Cols <= 32 && dst.Cols%4 == 0 { // A call for each short row would cost more than the arithmetic.
			Set(dst, same.Times(1))
			return
		}
		for i := range dst.Rows {
			copy(dst.Row(i), same.Row(i))
		}
		return
	}
	convertColumns(dst, src, convertVector(dst, src))
}

func convertColumns[T, U Float](dst Block[T], src Block[U], first int) {
	for i := 0; i < dst.Rows && first < dst.Cols; i++ {
		out := dst.Row(i)[first:]
		for j, v := range src.Row(i)[first:] {
			out[j] = T(v)
		}
	}
}

// Convert returns a copy of values in another precision, or values itself in the same one.
func Convert[T, U Float](values []U) []T {
	if same, ok := any(values).([]T); ok || len(values) == 0 {
		return same
	}
	out := DirtyBlock[T](len(values), 1)
	Copy(out, Wrap(values, 1))
	return out.Data
}

// Gather adds row index[i] of src to row i of dst.
func Gather[T Float](dst, src Block[T], index []int32) {
	first := indexedVector(dst, src, index, false)
	for i := 0; i < len(index) && first < dst.Cols; i++ {
		addRow(dst.Row(i)[first:], src.Row(int(index[i]))[first:])
	}
}

// Scatter adds row i of src to row index[i] of dst.
func Scatter[T Float](dst, src Block[T], index []int32) {
	first := indexedVector(src, dst, index, true)
	for i := 0; i < len(index) && first < dst.Cols; i++ {
		addRow(dst.Row(int(index[i]))[first:], src.Row(i)[first:])
	}
}

func addRow[T Float](dst, src []T) {
	for j, v := range src {
		dst[j] += v
	}
}
