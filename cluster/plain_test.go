package cluster_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/graph"
)

var bothCuts = []cluster.Cut{cluster.Ncut, cluster.RatioCut}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

// blobs returns Gaussian blobs of width 1 along the first axis.
func blobs(random *rand.Rand, columns int, spacing float64, sizes ...int) (data labelled) {
	var values []float64
	for label, size := range sizes {
		for range size {
			values, data.truth = append(values, random.NormFloat64()+spacing*float64(label)), append(data.truth, label)
			for range columns - 1 {
				values = append(values, random.NormFloat64())
			}
		}
	}
	data.points = mat.NewDense(len(data.truth), columns, values)
	return data
}

// denseTextbook returns the k smallest eigenvalues of a graph's Laplacian, and the unit rows of their vectors.
func denseTextbook(w *mat.Dense, cut cluster.Cut, k int) ([]float64, *mat.Dense) {
	n, _ := w.Dims()
	degree, l := make([]float64, n), mat.NewSymDense(n, nil)
	for i := range n {
		degree[i] = floats.Sum(w.RawRowView(i))
		for j := range i + 1 {
			entry := -w.At(i, j)
			if i == j {
				entry = degree[i]
			}
			if cut == cluster.Ncut && entry != 0 {
				entry /= math.Sqrt(degree[i] * degree[j])
			}
			l.SetSym(i, j, entry)
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(l, true)
	eigen.VectorsTo(&vectors)
	unit := mat.DenseCopyOf(vectors.Slice(0, n, 0, k))
	for i := range n {
		floats.Scale(1/floats.Norm(unit.RawRowView(i), 2), unit.RawRowView(i))
	}
	return eigen.Values(nil)[:k], unit
}

func TestPlainIsTheDenseTextbookAlgorithm(t *testing.T) {
	x := blobs(seeded(1), 2, 3.5, 50, 40, 60).points
	x.SetRow(1, x.RawRowView(0))
	for _, o := range []graph.Options{{}, {Kind: graph.Mutual, Neighbors: 30}, {Kind: graph.Mean, Weights: graph.Binary}, {Epsilon: 4}, {Kind: graph.Full, Sigma: 1}} {
		for _, cut := range bothCuts {
			t.Run(fmt.Sprint(o.Kind, o.Epsilon, cut), func(t *testing.T) {
				values, unit := denseTextbook(must(graph.FromPoints(t.Context(), x, o)).CSR().ToDense(), cut, 3)
				got := must(cluster.Spectral(t.Context(), x, cluster.Options{K: 3, Graph: o, Cut: cut, Plain: true}))
				checkARI(t, got.Labels, must(cluster.KMeans(t.Context(), unit, 3, cluster.KMeansOptions{})).Labels, 1)
				if !floats.EqualApprox(got.Eigenvalues, values, 1e-8) || len(got.Steps) > 0 {
					t.Errorf("eigenvalues %v, want %v; steps %q", got.Eigenvalues, values, got.Steps)
				}
			})
		}
	}
}

func TestCutsAreThoseOfTheLabelsOnTheGraphOfAllRows(t *testing.T) {
	for seed := range 8 {
		x := blobs(seeded(seed), 2, 2, 60, 60, 60).points
		o := cluster.Options{K: 2 + seed, Cut: bothCuts[seed%2], Plain: seed%4 > 1}
		seen, _, err := cluster.Standardized(t.Context(), x, o)
		w := must(graph.FromPoints(t.Context(), must(seen, err), o.GraphOptions())).CSR()
		got := must(cluster.Spectral(t.Context(), x, o))
		volume, want := make([]float64, o.K), make([]float64, 3)
		w.DoNonZero(func(i, _ int, weight float64) { volume[got.Labels[i]] += weight })
		w.DoNonZero(func(i, j int, weight float64) {
			if own := got.Labels[i]; own != got.Labels[j] {
				floats.AddScaled(want, weight/2, []float64{1, 1 / float64(got.Sizes[own]), 1 / volume[own]})
			}
		})
		if !floats.EqualApprox([]float64{got.Cuts.Cut, got.Cuts.RatioCut, got.Cuts.Ncut}, want, 1e-10) {
			t.Errorf("%+v: got %v, want %v", o, got.Cuts, want)
		}
	}
}
