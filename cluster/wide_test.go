package cluster_test

import (
	"math"
	"slices"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// checkOnAnyWorkers returns the result, which must have the true labels on one worker and on seven.
func checkOnAnyWorkers(t *testing.T, points mat.Matrix, truth []int, o cluster.Options) *cluster.Result {
	t.Helper()
	o.K, o.Workers = slices.Max(truth)+1, 1
	one := must(cluster.Spectral(t.Context(), points, o))
	checkARI(t, one.Labels, truth, 0.999)
	o.Workers = 7
	many := must(cluster.Spectral(t.Context(), points, o))
	if !slices.Equal(one.Labels, many.Labels) || !slices.Equal(one.Eigenvalues, many.Eigenvalues) || one.Recall != many.Recall || one.Cuts != many.Cuts {
		t.Error("the result depends on the number of workers")
	}
	return one
}

func TestSpectralOnWidePoints(t *testing.T) {
	data := blobs(seeded(1), 40, 60, 2500, 500, 500, 40)
	for i := 3500; i < len(data.truth); i++ { // The small group lies beyond the last cluster, and is no cluster itself.
		data.truth[i] = 2
	}
	got := checkOnAnyWorkers(t, data.points, data.truth, cluster.Options{})
	if got.Components != 4 || got.Recall < 0.95 || got.Recall >= 1 {
		t.Errorf("%d components at a recall of %v, want 4 from an approximate search", got.Components, got.Recall)
	}
}

func TestSpectralGroupsWideComponentsByTheirGaps(t *testing.T) {
	data := blobs(seeded(2), 200, 60, 200, 200, 0, 0, 200, 200, 25)
	for i, blob := range data.truth {
		data.truth[i] = blob / 4
	}
	if got := checkOnAnyWorkers(t, data.points, data.truth, cluster.Options{}); got.Components != 5 || got.Recall < 0.95 {
		t.Errorf("%d components at a recall of %v, want 5", got.Components, got.Recall)
	}
}

func TestSpectralOnSparseDocuments(t *testing.T) {
	const documents, topics, wordsEach = 600, 4, 300
	for _, commonShare := range []float64{0, 0.4} { // Without common words, each topic is a component.
		random, truth := seeded(3), make([]int, documents)
		x := sparse.NewDOK(documents, (topics+1)*wordsEach)
		for i := range truth {
			truth[i] = i % topics
			scale := math.Exp(3 * random.NormFloat64())
			for range 40 {
				topic, rank := truth[i], int(math.Pow(wordsEach, random.Float64()))
				if random.Float64() < commonShare {
					topic = topics
				}
				word, rarity := topic*wordsEach+rank, math.Log(1+float64(rank))
				x.Set(i, word, x.At(i, word)+scale*rarity)
			}
		}
		got := checkOnAnyWorkers(t, x.ToCSR(), truth, cluster.Options{Graph: graph.Options{Metric: knn.Cosine}})
		if got.Recall != 1 || (got.Components == topics) != (commonShare == 0) {
			t.Errorf("common share %v: %d components at a recall of %v", commonShare, got.Components, got.Recall)
		}
	}
}
