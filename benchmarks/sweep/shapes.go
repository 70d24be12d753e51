package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// shape makes n rows with k clusters.
type shape func(random *rand.Rand, n, k int) mat.Matrix

func table(n, columns int, value func(i, c int) float64) *mat.Dense {
	m := mat.NewDense(n, columns, nil)
	m.Apply(func(i, c int, _ float64) float64 { return value(i, c) }, m)
	return m
}

func normal(random *rand.Rand, n, columns int, scale float64) *mat.Dense {
	return table(n, columns, func(_, _ int) float64 { return scale * random.NormFloat64() })
}

func uniform(columns int) shape {
	return func(random *rand.Rand, n, _ int) mat.Matrix {
		return table(n, columns, func(_, _ int) float64 { return random.Float64() })
	}
}

// around puts row i near centre i modulo k. The clusters touch in few dimensions.
func around(columns int, noise func(random *rand.Rand, cluster int) float64) shape {
	return func(random *rand.Rand, n, k int) mat.Matrix {
		centres := normal(random, k, columns, 1+12/float64(columns))
		return table(n, columns, func(i, c int) float64 { return centres.At(i%k, c) + noise(random, i%k) })
	}
}

func blobs(columns int) shape {
	return around(columns, func(random *rand.Rand, _ int) float64 { return random.NormFloat64() })
}

var (
	heavyTails = around(3, func(random *rand.Rand, _ int) float64 { return 0.3 * math.Tan(math.Pi*random.Float64()) })
	// unequalDensity makes each cluster a tenth as wide as the last.
	unequalDensity = around(3, func(random *rand.Rand, cluster int) float64 { return random.NormFloat64() * math.Pow10(-cluster) })
	// indicators are like the eigenvectors of k clusters.
	indicators shape = func(random *rand.Rand, n, k int) mat.Matrix {
		return table(n, k, func(i, c int) float64 { return float64(1-min(max(i%k-c, c-i%k), 1)) + 0.15*random.NormFloat64() })
	}
)

func sortedRows(random *rand.Rand, n, k int) mat.Matrix {
	points := blobs(3)(random, n, k)
	order := make([]int, n)
	floats.Argsort(mat.Col(nil, 0, points), order)
	return table(n, 3, func(i, c int) float64 { return points.At(order[i], c) })
}

func duplicates(random *rand.Rand, n, k int) mat.Matrix {
	points := blobs(3)(random, n, k)
	return table(n, 3, func(i, c int) float64 { return math.Round(points.At(i, c)) })
}

// unequalSize makes each cluster a third as large as the last.
func unequalSize(random *rand.Rand, n, k int) mat.Matrix {
	centres, points := normal(random, k, 3, 5), normal(random, n, 3, 1)
	for i := range n {
		floats.Add(points.RawRowView(i), centres.RawRowView(min(int(random.ExpFloat64()/math.Log(3)), k-1)))
	}
	return points
}

// islands are far apart, and have 25 points each.
func islands(random *rand.Rand, n, _ int) mat.Matrix {
	centres := normal(random, n/25, 3, 3000)
	return table(n, 3, func(i, c int) float64 { return centres.At(i%(n/25), c) + random.NormFloat64() })
}

// lattice has its clusters on a square grid, where they touch.
func lattice(random *rand.Rand, n, k int) mat.Matrix {
	side := int(math.Ceil(math.Sqrt(float64(k))))
	return table(n, 2, func(i, c int) float64 { return 7*float64([]int{i % k % side, i % k / side}[c]) + random.NormFloat64() })
}

// embedding has 256 columns of float32, near a surface of 12 dimensions.
func embedding(random *rand.Rand, n, k int) mat.Matrix {
	const columns, inner = 256, 12
	var points mat.Dense
	points.Mul(blobs(inner)(random, n, k), normal(random, inner, columns, 0.2))
	values := make([]float32, n*columns)
	for place, v := range points.RawMatrix().Data {
		values[place] = float32(v + 0.1*random.NormFloat64())
	}
	return must(knn.NewPoints(values, columns))
}

func distances(random *rand.Rand, n, k int) mat.Matrix {
	points := blobs(3)(random, n, k).(*mat.Dense)
	return table(n, n, func(i, j int) float64 { return floats.Distance(points.RawRowView(i), points.RawRowView(j), 2) })
}

// documents have 50 words each. All share the common words, and each cluster has its own rare ones.
func documents(random *rand.Rand, n, k int) mat.Matrix {
	const words, common = 30000, 30
	zipf, start, index := rand.NewZipf(random, 1.3, 1, words-1), []int{0}, []int(nil)
	var weights []float64
	for i := range n {
		own := make([]int, 50)
		for place := range own {
			if own[place] = int(zipf.Uint64()); own[place] > common {
				own[place] = (own[place] + 977*(i%k)) % words
			}
		}
		slices.Sort(own)
		for _, word := range slices.Compact(own) {
			index, weights = append(index, word), append(weights, math.Log(float64(2+min(word, common))))
		}
		start = append(start, len(index))
	}
	return sparse.NewCSR(n, words, start, index, weights)
}

// linked returns the weights of the neighbour graph of some points.
func linked(points shape) shape {
	return func(random *rand.Rand, n, k int) mat.Matrix {
		return must(graph.FromPoints(context.Background(), points(random, n, k), graph.Options{Weights: graph.Binary})).CSR()
	}
}

func social(random *rand.Rand, n, k int) mat.Matrix {
	weights, _, err := datasets.BlockModel(n, k, random.Uint64())
	return must(weights, err)
}

// hubs is a network in which a fifth of the edges end at five nodes.
func hubs(random *rand.Rand, n, k int) mat.Matrix {
	weights := sparse.NewCOO(n, n, nil, nil, nil)
	for edge := range 5 * n {
		i := edge % n
		j := random.IntN(n/k)*k + i%k
		if random.Float64() < 0.2 {
			j = random.IntN(5)
		}
		weights.Set(i, j, 1)
	}
	return must(graph.FromAffinity(context.Background(), weights, graph.Options{})).CSR()
}
