package picture

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// View is an embedding seen in the plane.
type View struct {
	X, Y []float64
	// Fit is the mean share of a row in its own cluster: near 1 if the view shows them apart.
	Fit float64
}

// NewView scales the rows of an embedding to length 1, in place, and lays them out in the plane.
//
// The first two coordinates would show three clusters and pile up the rest. So each of the k clusters
// gets a spot, and least squares finds the linear map from a row to its shares in the clusters. A row's
// own label does not place it: clusters that the embedding does not part stay mixed.
func NewView(embedding *mat.Dense, clusters []int, k int) (View, error) {
	n, d := embedding.Dims()
	sums := mat.NewDense(k, d, nil)
	for i, cluster := range clusters {
		row := embedding.RawRowView(i)
		if length := floats.Norm(row, 2); length > 0 {
			floats.Scale(1/length, row)
		}
		if cluster >= 0 {
			floats.Add(sums.RawRowView(cluster), row)
		}
	}
	var gram mat.SymDense
	gram.SymOuterK(1, embedding.T())
	for j := range d {
		gram.SetSym(j, j, gram.At(j, j)+1e-6*float64(n)) // Columns may depend on each other.
	}
	var factors mat.Cholesky
	var toShares mat.Dense
	if !factors.Factorize(&gram) || factors.SolveTo(&toShares, sums.T()) != nil {
		return View{}, errors.New("the embedding cannot be drawn")
	}
	return place(embedding, mat.DenseCopyOf(toShares.T()), clusters, arrange(sums)), nil
}

// place puts each row at the mean of the spots, weighed by the squares of its shares in the clusters.
func place(embedding, toShares *mat.Dense, clusters []int, spots []complex128) View {
	v := View{X: make([]float64, len(clusters)), Y: make([]float64, len(clusters))}
	// A well-parted cluster has one place in the embedding. A slight scatter shows that it is many points.
	random, scatter := rand.New(rand.NewPCG(1, 1)), 0.09/math.Sqrt(float64(len(spots)))
	labelled := math.SmallestNonzeroFloat64
	for i, cluster := range clusters {
		row, at, total := embedding.RawRowView(i), 0i, 1e-12
		for c, spot := range spots {
			share := max(floats.Dot(row, toShares.RawRowView(c)), 0)
			at, total = at+spot*complex(share*share, 0), total+share*share
			if c == cluster {
				v.Fit, labelled = v.Fit+min(share, 1), labelled+1
			}
		}
		x, y := real(at)/total, imag(at)/total
		// Under three spots span no plane, so the next coordinates fill in.
		if len(spots) < 3 {
			y = row[min(2, len(row)-1)]
		}
		if len(spots) < 2 {
			x = row[min(1, len(row)-1)]
		}
		v.X[i], v.Y[i] = x+scatter*random.NormFloat64(), y+scatter*random.NormFloat64()
	}
	v.Fit /= labelled
	return v
}

// arrange gives each cluster a spot, on a ring or for many in a sunflower, with like clusters side by side.
func arrange(sums *mat.Dense) []complex128 {
	const mostOnRing, passes = 16, 4
	k, _ := sums.Dims()
	spots, likeness := make([]complex128, k), mat.NewDense(k, k, nil)
	for a := range spots {
		if spots[a] = cmplx.Rect(1, 2*math.Pi*float64(a)/float64(k)); k > mostOnRing {
			spots[a] = cmplx.Rect(math.Sqrt((float64(a)+0.5)/float64(k)), 2*math.Pi*(2-math.Phi)*float64(a))
		}
		for b := range k {
			p, q := sums.RawRowView(a), sums.RawRowView(b)
			if overlap := floats.Dot(p, q); overlap > 0 {
				likeness.Set(a, b, overlap/floats.Norm(p, 2)/floats.Norm(q, 2))
			}
		}
	}
	apart := make([]float64, k*k)
	measure := func(a int) {
		for c := range spots {
			apart[a*k+c] = cmplx.Abs(spots[a] - spots[c])
			apart[c*k+a] = apart[a*k+c]
		}
	}
	for a := range spots {
		measure(a)
	}
	for step := range passes * k * k {
		a, b, gain := step/k%k, step%k, 0.0
		for c := 0; c < k && a < b; c++ {
			if c != a && c != b {
				gain += (likeness.At(a, c) - likeness.At(b, c)) * (apart[a*k+c] - apart[b*k+c])
			}
		}
		if gain > 1e-6 {
			spots[a], spots[b] = spots[b], spots[a]
			measure(a)
			measure(b)
		}
	}
	return spots
}
