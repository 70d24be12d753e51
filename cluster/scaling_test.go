package cluster_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// mixedUnits has two clusters in its small columns, beside a large one of noise. Its values are whole numbers.
func mixedUnits(seed int) labelled {
	data := blobs(seeded(seed), 3, 9, 120, 120)
	data.points.Apply(func(i, j int, v float64) float64 {
		return math.Round([]float64{30 * v, 10*v + 80*float64(data.truth[i]), 2e4 * v}[j])
	}, data.points)
	return data
}

func TestColumnsInDifferentUnitsAreScaled(t *testing.T) {
	for seed := range 3 {
		data := mixedUnits(seed)
		original := mat.DenseCopyOf(data.points)
		for _, k := range []int{2, 0} {
			got := spectral(t, data.points, cluster.Options{K: k})
			checkARI(t, got.Labels, data.truth, 1)
			mean, deviation := stat.PopMeanStdDev(mat.Col(nil, 2, data.points), nil)
			if got.Scaling == nil || math.Abs(got.Scaling.Means[2]-mean) > 1e-6 || math.Abs(got.Scaling.Scales[2]-deviation) > 1e-6 {
				t.Errorf("the scaling is %+v, want %v and %v last", got.Scaling, mean, deviation)
			}
		}
		if !mat.Equal(original, data.points) {
			t.Error("the points have changed")
		}
	}
}

func TestOptionsInTheDatasOwnUnitsTurnScalingOff(t *testing.T) {
	x := mixedUnits(1).points
	for _, o := range []cluster.Options{
		{Standardize: cluster.StandardizeNever}, {Plain: true}, {Graph: graph.Options{Sigma: 1e3}},
		{Graph: graph.Options{Epsilon: 1e8}}, byCosine,
	} {
		if o.K = 2; spectral(t, x, o).Scaling != nil {
			t.Errorf("%+v scaled the points", o)
		}
	}
	if spectral(t, x, cluster.Options{K: 2, Plain: true, Standardize: cluster.StandardizeAlways}).Scaling == nil {
		t.Error("a scaling that was asked for was left out")
	}
	_, err := cluster.Spectral(t.Context(), x, cluster.Options{Standardize: "yes"})
	checkError(t, err, `unknown choice of standardizing "yes"`)
}

func TestScalingThatWeakensTheClustersIsLeftOut(t *testing.T) {
	for seed := range 3 {
		moons, random := generated(datasets.Moons(700, uint64(seed))), seeded(seed)
		var faint mat.Dense
		faint.Augment(moons.points, filled(700, 3, func() float64 { return 0.01 * random.NormFloat64() }))
		for _, data := range []labelled{{&faint, moons.truth}, blobs(random, 8, 8, 200, 200, 200)} {
			got := spectral(t, data.points, cluster.Options{K: slices.Max(data.truth) + 1})
			if checkARI(t, got.Labels, data.truth, 0.99); got.Scaling != nil {
				t.Errorf("seed %d: the points were scaled", seed)
			}
		}
	}
}

func TestTheSameNumbersGiveTheSameLabelsInEitherPrecision(t *testing.T) {
	wide := mixedUnits(2).points
	var values []float32
	for _, v := range wide.RawMatrix().Data {
		values = append(values, float32(v))
	}
	got := must(cluster.Spectral(t.Context(), must(knn.NewPoints(values, 3)), cluster.Options{K: 5}))
	if want := spectral(t, wide, cluster.Options{K: 5}); !slices.Equal(got.Labels, want.Labels) {
		t.Errorf("sizes are %v and %v", got.Sizes, want.Sizes)
	}
}

func TestAModelRemembersTheScalingThatWasChosen(t *testing.T) {
	data, fresh := mixedUnits(1), mixedUnits(2)
	model, result := fit(t, data.points, cluster.Schema{}, cluster.Options{})
	if !slices.Equal(model.Schema().Scale, result.Scaling.Scales) {
		t.Errorf("the model has the scales %v, and the result %v", model.Schema().Scale, result.Scaling.Scales)
	}
	labels, _ := predictedLabels(t, model, fresh.points)
	checkARI(t, labels, fresh.truth, 1)
}
