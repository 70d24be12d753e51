package kernel

// Rotation turns two vectors: x, y = Cos·x − Sin·y, Sin·x + Cos·y.
type Rotation struct{ Cos, Sin float64 }

// Unrotate undoes the rotation of each row of a panel with the next, from the last to the first. A row has [Lanes] values.
func Unrotate(panel []float64, rotations []Rotation) {
	if rotateVector(panel, rotations) {
		return
	}
	for i := len(rotations) - 1; i >= 0; i-- {
		r, x, y := rotations[i], panel[i*Lanes:][:Lanes], panel[(i+1)*Lanes:][:Lanes]
		for j := range x {
			x[j], y[j] = r.Cos*x[j]+r.Sin*y[j], r.Cos*y[j]-r.Sin*x[j]
		}
	}
}

// Reflection is one step of reducing a symmetric matrix A. In one pass over
// the upper triangle, it takes U·Wᵀ + W·Uᵀ off A, and then adds A·Next to Image.
type Reflection struct{ U, W, Next, Image []float64 }

// Apply does the share of row i of n. The row and the vectors must have three zeros after their n values.
func (r *Reflection) Apply(row []float64, i, n int) {
	u, w, next := r.U[i], r.W[i], r.Next[i]
	row[i] -= 2 * u * w
	dot, done := reflectVector(row[i+1:][:Padded(n-i-1)], r, i+1, i)
	for j := i + 1 + done; j < n; j++ {
		row[j] -= u*r.W[j] + w*r.U[j]
		dot += row[j] * r.Next[j]
		r.Image[j] += row[j] * next
	}
	r.Image[i] += dot + row[i]*next
}
