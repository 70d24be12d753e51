package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fiedler/fiedler/knn"
)

const (
	defaultNeighbors = 10
	defaultDegree    = 2
)

// Kind says which pairs get an edge.
type Kind string

// The kinds of graph.
const (
	// KNN links two points if either is among the other's nearest.
	KNN Kind = "knn"
	// Mutual links two points if each is among the other's nearest.
	Mutual Kind = "mutual"
	// Mean is [KNN] with half the weight on an edge that only one end chose.
	Mean Kind = "mean"
	// Epsilon links two points if their squared distance is below [Options.Epsilon].
	Epsilon Kind = "epsilon"
	// Full links every pair.
	Full Kind = "full"
)

func (k Kind) byRank() bool { return k != Epsilon && k != Full }

// Weights says what an edge of length d between points x and y weighs.
type Weights string

// The weights.
const (
	// Auto, which clustering takes by default, follows the intrinsic dimension of the data. It is [Density] for
	// shapes of two or three dimensions, [Soft] for one column, and [Fuzzy] for all else.
	Auto Weights = "auto"
	// Fuzzy is the sum, over both ends, of exp(−1.5·(d−ρ)/σ), where ρ is the distance to a point's nearest
	// and ρ+σ the mean distance to its neighbours. It keeps a contrast where all distances are alike, as in wide data.
	Fuzzy Weights = "fuzzy"
	// Local is a Gaussian whose width follows the density at both ends. See [FromPoints].
	Local Weights = "local"
	// Density is max(exp(−5.5·d²/(s(x)·s(y))), 1e-6) times (median s / the larger s)⁶, where s is the root mean
	// square of the distances to a point's neighbours, and that factor stays within 1e±4. Cuts through
	// sparse regions become cheap.
	Density Weights = "density"
	// Soft is [Density] with 1 in the place of 5.5, and the factor (1.5·median s / the larger s)⁶ kept
	// between 1e-4 and 1. A diffusion reaches far on it but leaks little, so `fiedler spread` takes it by default.
	Soft Weights = "soft"
	// Binary is 1.
	Binary Weights = "binary"
	// Gaussian is exp(−d²/2σ²).
	Gaussian Weights = "gaussian"
	// Laplacian is exp(−d/σ).
	Laplacian Weights = "laplacian"
	// Polynomial is (x·y+Offset)^Degree.
	Polynomial Weights = "polynomial"
)

func (w Weights) hasSigma() bool { return w == Gaussian || w == Laplacian }

// Options say how to build a graph. The zero value is the default. An option that
// the chosen kind or weights have no use for is an error.
type Options struct {
	// Kind defaults to [KNN], or to [Epsilon] if Epsilon is set.
	Kind Kind `json:"kind,omitempty"`
	// Neighbors is how many nearest points each point links to. It defaults to 10, to 15 under [Density]
	// weights, and to between 6 and 30 under [Auto] and [Fuzzy]. It is at most the number of other points.
	Neighbors int `json:"neighbors,omitempty"`
	// Epsilon bounds the squared distance. By default 95% of points get 7 neighbours or more.
	Epsilon float64 `json:"epsilon,omitempty"`
	// Weights defaults to [Gaussian] if Sigma is set, to [Polynomial] if Degree or
	// Offset is, and otherwise to [Binary] in the ε-graph and [Local] in the rest.
	Weights Weights `json:"weights,omitempty"`
	// Sigma defaults to the median distance from a point to its 7th neighbour.
	Sigma float64 `json:"sigma,omitempty"`
	// Degree defaults to 2.
	Degree int     `json:"degree,omitempty"`
	Offset float64 `json:"offset,omitempty"`
	// Kernel weighs the edges in place of Weights. It must be symmetric and safe
	// for concurrent use, and must not keep its arguments.
	Kernel func(x, y []float64) float64 `json:"-"`
	// Metric defaults to [knn.Euclidean].
	Metric knn.Metric `json:"metric,omitempty"`
	// Search defaults to [knn.Auto]. It applies to the search for nearest neighbours.
	Search knn.Method `json:"search,omitempty"`
	// Workers defaults to GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
}

// Preferring returns o with the given weights, if it asks for a graph of nearest
// neighbours and leaves the weights open.
func (o Options) Preferring(weights Weights) Options {
	if resolved, _ := o.resolved(); o.Weights == "" && resolved.Weights == Local && resolved.Kind.byRank() {
		o.Weights = weights
	}
	return o
}

// Check reports values that are out of range or that contradict each other.
func (o Options) Check() error {
	_, err := o.resolved()
	return err
}

// resolved fills in the defaults that do not depend on the data.
func (o Options) resolved() (Options, error) {
	if o.Kind == "" && o.Epsilon != 0 {
		o.Kind = Epsilon
	}
	o.Kind = cmp.Or(o.Kind, KNN)
	switch {
	case o.Weights != "" || o.Kernel != nil:
	case o.Sigma != 0:
		o.Weights = Gaussian
	case o.Degree != 0 || o.Offset != 0:
		o.Weights = Polynomial
	case o.Kind == Epsilon:
		o.Weights = Binary
	default:
		o.Weights = Local
	}
	if o.Weights == Polynomial {
		o.Degree = cmp.Or(o.Degree, defaultDegree)
	}
	return o, cmp.Or(o.checkValues(), o.checkAgreement())
}

// usualNeighbors takes the number of points, and of their columns if that is known, or else 0.
func (o Options) usualNeighbors(n, columns int) int {
	switch {
	case o.Weights == Auto && columns == 1:
		return lineNeighbors
	case o.Weights == Density, o.Weights == Auto && columns > 0 && columns <= shapeColumns:
		return densityNeighbors
	case o.Weights == Auto, o.Weights == Fuzzy:
		return fuzzyNeighbors(n)
	}
	return defaultNeighbors
}

func (o Options) checkValues() error {
	kinds := []Kind{KNN, Mutual, Mean, Epsilon, Full}
	weights := []Weights{Auto, Fuzzy, Local, Soft, Density, Binary, Gaussian, Laplacian, Polynomial}
	switch {
	case !slices.Contains(kinds, o.Kind):
		return fmt.Errorf("unknown kind of graph %q: choose from %v", o.Kind, kinds)
	case o.Weights != "" && !slices.Contains(weights, o.Weights):
		return fmt.Errorf("unknown weights %q: choose from %v", o.Weights, weights)
	case o.Neighbors < 0:
		return fmt.Errorf("the number of neighbours must be at least 1, not %d", o.Neighbors)
	case !isLength(o.Epsilon):
		return fmt.Errorf("epsilon must be positive and finite, not %v", o.Epsilon)
	case !isLength(o.Sigma):
		return fmt.Errorf("sigma must be positive and finite, not %v", o.Sigma)
	case o.Degree < 0:
		return fmt.Errorf("the degree must be at least 1, not %d", o.Degree)
	case !isLength(math.Abs(o.Offset)):
		return fmt.Errorf("the offset must be finite, not %v", o.Offset)
	}
	return nil
}

func (o Options) checkAgreement() error {
	weights := cmp.Or(o.Weights, "a kernel function's")
	switch {
	case o.Kernel != nil && o.Weights != "":
		return fmt.Errorf("give a kernel function or %s weights, not both", o.Weights)
	case o.Epsilon != 0 && o.Kind != Epsilon:
		return fmt.Errorf("epsilon applies to the epsilon graph, not to the %s graph", o.Kind)
	case o.Neighbors != 0 && !o.Kind.byRank():
		return fmt.Errorf("a number of neighbours applies to the knn, mutual and mean graphs, not to the %s graph", o.Kind)
	case o.Sigma != 0 && !o.Weights.hasSigma():
		return fmt.Errorf("sigma applies to gaussian and laplacian weights, not to %s weights", weights)
	case (o.Degree != 0 || o.Offset != 0) && o.Weights != Polynomial:
		return fmt.Errorf("a degree and an offset apply to polynomial weights, not to %s weights", weights)
	}
	return nil
}

// withoutPoints is [Options.resolved] for input that has no coordinates.
func (o Options) withoutPoints() (Options, error) {
	o.Metric, o.Search = "", ""
	o, err := o.resolved()
	if err == nil && (o.Kernel != nil || o.Weights == Polynomial) {
		err = errors.New("polynomial weights and kernel functions need the coordinates of points, and this input has none")
	}
	return o, err
}

// isLength reports whether v is finite and not negative.
func isLength(v float64) bool { return v >= 0 && v <= math.MaxFloat64 }
