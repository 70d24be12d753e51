package normalize

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/linear"
)

// usualShare is the default τ as a share of the mean degree.
const usualShare = 0.3

// Regularized returns I − (D+τ)^−½·W·(D+τ)^−½. Adding τ to every degree keeps nodes of low degree and
// dangling chains from capturing the eigenvectors (Qin and Rohe, "Regularized spectral clustering", 2013).
// A τ of 0 stands for 0.3 of the mean degree.
func Regularized(g *graph.Graph, tau float64) (*Laplacian, error) {
	l, err := New(g, Symmetric)
	if err != nil {
		return nil, err
	}
	if tau == 0 {
		tau = usualShare * floats.Sum(l.degree) / float64(len(l.degree))
	}
	if !(tau > 0) || math.IsInf(tau, 0) {
		return nil, fmt.Errorf("the regulariser must be positive and finite, not %v", tau)
	}
	l.extra = linear.Fill(l.run, len(l.degree), func(int) float64 { return tau })
	l.degree = linear.Map[float64](l.run, l.degree, func(d float64) float64 { return d + tau })
	l.mass = l.degree
	return l, nil
}
