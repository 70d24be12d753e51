package knn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomPoints[T float32 | float64](seed, n, dims int, draw func(*rand.Rand) float64) *Points {
	random, values := rand.New(rand.NewPCG(uint64(seed), uint64(n*dims))), make([]T, n*dims)
	for i := range values {
		values[i] = T(draw(random))
	}
	return must(NewPoints(values, dims))
}

var normal = (*rand.Rand).NormFloat64

// lattice draws from 1 to size, which gives ties and duplicates.
func lattice(size int) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return float64(1 + r.IntN(size)) }
}

func eachSearch(visit func(Options)) {
	for _, method := range []Method{Tree, Scan, Auto, Dynamic} {
		for _, metric := range []Metric{Euclidean, Manhattan, Cosine} {
			if method != Dynamic || metric != Manhattan {
				visit(Options{Method: method, Metric: metric})
			}
		}
	}
}

func plainDistance(metric Metric, a, b []float64) float64 {
	switch metric {
	case Manhattan:
		return floats.Distance(a, b, 1)
	case Cosine:
		return 1 - floats.Dot(a, b)/floats.Norm(a, 2)/floats.Norm(b, 2)
	}
	return floats.Distance(a, b, 2)
}

// checkNeighbors compares some 20 lists with all pairs. Without queries, the points are the queries.
func checkNeighbors(t *testing.T, nb *Neighbors, points, queries *Points, o Options) {
	t.Helper()
	own := queries == nil
	if own {
		queries = points
	}
	all := mat.DenseCopyOf(points)
	for i := 0; i < queries.rows; i += queries.rows/20 + 1 {
		query, truth := mat.Row(nil, i, queries), make([]float64, points.rows)
		for j := range truth {
			truth[j] = plainDistance(o.Metric, query, all.RawRowView(j))
		}
		if own {
			truth[i] = math.Inf(1)
		}
		sorted := slices.Sorted(slices.Values(truth))
		near, distances := nb.Row(i)
		for r, j := range near {
			slack := 4e-15 * sorted[r]
			if o.Metric == Cosine {
				slack = 4e-15
			}
			if !(math.Abs(distances[r]-truth[j]) <= slack && math.Abs(distances[r]-sorted[r]) <= slack) ||
				slices.Contains(near[:r], j) || !slices.IsSorted(distances) {
				t.Fatalf("%+v, %d×%d, row %d: got %v at %v, want distances %v", o, points.rows, points.columns, i, near, distances, sorted[:nb.K])
			}
		}
	}
}

func checkSearches(t *testing.T, points, queries *Points, k int) {
	t.Helper()
	eachSearch(func(o Options) {
		checkNeighbors(t, must(Nearest(t.Context(), points, k, o)), points, nil, o)
		checkNeighbors(t, must(must(NewIndex(t.Context(), points, o)).Query(t.Context(), queries, k+1)), points, queries, o)
	})
}

func TestSearchesMatchAllPairsAtEverySmallSize(t *testing.T) {
	for n := 2; n <= 67; n++ {
		dims := 1 + n%3
		checkSearches(t, randomPoints[float64](1, n, dims, normal), randomPoints[float32](2, n/4+1, dims, normal), n-1)
		checkSearches(t, randomPoints[float32](1, n, dims, lattice(3)), randomPoints[float64](2, 1, dims, lattice(4)), 1+n/9)
	}
}

func TestSearchesMatchAllPairsInEveryDimension(t *testing.T) {
	for dims := 1; dims <= 40; dims++ {
		checkSearches(t, randomPoints[float64](1, 70, dims, normal), randomPoints[float64](2, 3, dims, normal), 1+dims%12)
		checkSearches(t, randomPoints[float32](1, 50, dims, normal), randomPoints[float32](2, 3, dims, normal), 1+dims%7)
	}
}

func TestSearchesMatchAllPairsInDeepTrees(t *testing.T) {
	for _, queries := range []int{5, 3000} {
		checkSearches(t, randomPoints[float64](1, 700, 2, normal), randomPoints[float64](2, queries, 2, normal), 4)
	}
	checkSearches(t, randomPoints[float32](1, 1500, 2, lattice(4)), randomPoints[float64](2, 200, 2, lattice(6)), 10)
}

func TestSieveGivesTheSameListsAsTheTree(t *testing.T) {
	const n, dims = 900, 35
	for name, draw := range map[string]func(*rand.Rand) float64{
		"normal": normal, "ties": lattice(2),
		"far off":     func(r *rand.Rand) float64 { return 1e6 + normal(r) },
		"tiny":        func(r *rand.Rand) float64 { return 1e-35 * normal(r) },
		"huge":        func(r *rand.Rand) float64 { return 1e35 * normal(r) },
		"every scale": func(r *rand.Rand) float64 { return math.Exp(8 * normal(r)) },
		"copies":      func(r *rand.Rand) float64 { return float64(r.IntN(400) / 399) },
	} {
		queries := randomPoints[float64](2, 250, dims, draw)
		for _, points := range []*Points{randomPoints[float32](1, n, dims, draw), randomPoints[float64](1, n, dims, draw)} {
			lists := func(method Method) [][]int32 {
				o := Options{Method: method}
				return [][]int32{must(Nearest(t.Context(), points, 5, o)).Index, must(must(NewIndex(t.Context(), points, o)).Query(t.Context(), queries, 3)).Index}
			}
			if !reflect.DeepEqual(lists(Scan), lists(Tree)) {
				t.Errorf("%s: the lists differ", name)
			}
		}
	}
}

func TestUnitsAndOriginDoNotChangeNeighbors(t *testing.T) {
	const n, dims, k = 200, 3, 6
	moved := func(unit, origin float64) *Points {
		return randomPoints[float64](1, n, dims, func(r *rand.Rand) float64 { return (lattice(9)(r) + origin) * unit })
	}
	for _, c := range [][2]float64{{1e-300, 0}, {1e300, 0}, {0.1, 0}, {1, 1e15}, {1, -1e12}, {5e-324, 0}} {
		eachSearch(func(o Options) {
			if o.Metric == Cosine && c[1] != 0 || o.Method == Dynamic && c[0] < 1e-310 {
				return
			}
			want, got := must(Nearest(t.Context(), moved(1, 0), k, o)), must(Nearest(t.Context(), moved(c[0], c[1]), k, o))
			for i, d := range want.Distance {
				slack := 1e-14
				if o.Metric != Cosine {
					d, slack = d*c[0], max(slack*c[0], 5e-324)
				}
				if !(math.Abs(got.Distance[i]-d) <= slack) {
					t.Fatalf("%+v, unit and origin %v: distance %v, want %v", o, c, got.Distance[i], d)
				}
			}
			for i := 0; i < n && o.Method != Dynamic && o.Metric != Cosine; i++ {
				a, _ := got.Row(i)
				b, _ := want.Row(i)
				if slices.Sort(a); !slices.Equal(a, slices.Sorted(slices.Values(b))) {
					t.Fatalf("%+v, unit and origin %v: row %d lists %v, want %v", o, c, i, a, b)
				}
			}
		})
	}
}

func TestDistancesPastTheRangeOfFloat64StayFinite(t *testing.T) {
	points := must(NewPoints([]float64{-1e308, -1e308, 1e308, 1e308}, 2))
	eachSearch(func(o Options) {
		if d := must(Nearest(t.Context(), points, 1, o)).Distance[0]; d != math.MaxFloat64 && o.Metric != Cosine {
			t.Errorf("%+v: distance %v", o, d)
		}
	})
}

func TestQueriesInOtherUnitsThanThePoints(t *testing.T) {
	for _, units := range [][2]float64{{1e-300, 1e300}, {1e300, 1e-300}, {1, 1e30}} {
		scaled := func(unit float64) func(*rand.Rand) float64 {
			return func(r *rand.Rand) float64 { return unit * normal(r) }
		}
		points, queries := randomPoints[float64](1, 100, 2, scaled(units[0])), randomPoints[float64](2, 20, 2, scaled(units[1]))
		eachSearch(func(o Options) {
			checkNeighbors(t, must(must(NewIndex(t.Context(), points, o)).Query(t.Context(), queries, 3)), points, queries, o)
		})
	}
}

func TestTwinsListEachOther(t *testing.T) {
	points := must(NewPoints([]float64{1, 2, 5, 1, 9, 1, 1, 2, 1, 7}, 2))
	eachSearch(func(o Options) {
		nb := must(Nearest(t.Context(), points, 2, o))
		if nb.Index[0] != 3 || nb.Index[6] != 0 || nb.Distance[0] != 0 {
			t.Errorf("%+v: %+v", o, nb)
		}
		checkNeighbors(t, nb, points, nil, o)
	})
}

func TestTiesGoToTheLowerRow(t *testing.T) {
	const n, k = 600, 40
	points := randomPoints[float64](1, n, 2, lattice(5))
	for _, method := range []Method{Tree, Scan} {
		nb := must(Nearest(t.Context(), points, k, Options{Method: method, Metric: Manhattan}))
		for i := range n {
			var keys []int
			for j := range n {
				if j != i {
					keys = append(keys, n*int(math.Abs(points.At(i, 0)-points.At(j, 0))+math.Abs(points.At(i, 1)-points.At(j, 1)))+j)
				}
			}
			slices.Sort(keys)
			if near, _ := nb.Row(i); !slices.EqualFunc(near, keys[:k], func(j int32, key int) bool { return int(j) == key%n }) {
				t.Fatalf("%s: row %d lists %v", method, i, near)
			}
		}
	}
}

func TestDistinctIndexesFirstCopies(t *testing.T) {
	points := must(NewPoints([]float64{7, 0, 7, 3, math.Copysign(0, -1), 3}, 1))
	ix := must(NewIndex(t.Context(), points, Options{Distinct: true}))
	if p := ix.Positions(); ix.Len() != 3 || p[0] != p[2] || p[1] != p[4] || p[3] != p[5] || 1<<p[0]|1<<p[1]|1<<p[3] != 7 {
		t.Errorf("%d points at %v", ix.Len(), p)
	}
	if nb := must(Nearest(t.Context(), points, 1, Options{Distinct: true})); !slices.Equal(nb.Index, []int32{3, 3, 3, 1, 3, 1}) {
		t.Errorf("neighbours %v", nb.Index)
	}
	if nb := must(ix.Query(t.Context(), mat.NewDense(1, 1, []float64{6}), 3)); !slices.Equal(nb.Index, []int32{0, 3, 1}) {
		t.Errorf("query %v", nb.Index)
	}
}

func TestNeighborsByPositionAgreeWithNearest(t *testing.T) {
	points := randomPoints[float64](1, 300, 3, normal)
	eachSearch(func(o Options) {
		ix := must(NewIndex(t.Context(), points, o))
		packed, nb := must(ix.Neighbors(t.Context(), 4)), must(Nearest(t.Context(), points, 4, o))
		for e, j := range nb.Index {
			at := int(ix.Positions()[e/4])*4 + e%4
			if packed.Index[at] != ix.Positions()[j] || math.Abs(packed.Distance[at]/nb.Distance[e]-1) > 1e-10 {
				t.Fatalf("%+v: row %d differs", o, e/4)
			}
		}
	})
}

func TestWorkersDoNotChangeResults(t *testing.T) {
	points, queries := randomPoints[float64](1, 12000, 3, lattice(30)), randomPoints[float64](2, 5000, 3, lattice(40))
	results := func(workers int) []any {
		ix := must(NewIndex(t.Context(), points, Options{Workers: workers, Distinct: true}))
		return []any{
			ix.Positions(), must(ix.Neighbors(t.Context(), 5)), must(ix.Query(t.Context(), queries, 5)),
			must(ix.Bridges(t.Context(), groupsOf(ix.Len(), func(p int) int { return p / 7 }))),
			must(Nearest(t.Context(), points, 5, Options{Workers: workers})),
		}
	}
	if want := results(1); !reflect.DeepEqual(want, results(2)) || !reflect.DeepEqual(want, results(7)) {
		t.Error("the results differ")
	}
}

func TestBadInputIsNamed(t *testing.T) {
	expect := func(want string) func(any, error) {
		return func(_ any, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("error %v, want %q", err, want)
			}
		}
	}
	ctx, good := t.Context(), randomPoints[float64](1, 100, 2, normal)
	ix := must(NewIndex(ctx, good, Options{Metric: Cosine}))
	for _, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		narrow, wide := randomPoints[float32](1, 100, 2, normal), mat.DenseCopyOf(good)
		narrow.narrow[2*41+1] = float32(v)
		wide.Set(41, 1, v)
		for _, bad := range []mat.Matrix{narrow, wide} {
			expect(fmt.Sprint("row 41, column 1 is ", v))(Nearest(ctx, bad, 3, Options{}))
			expect(fmt.Sprint("the queries: row 41, column 1 is ", v))(ix.Query(ctx, bad, 3))
		}
	}
	zero := mat.NewDense(2, 2, []float64{1, 1, 0, 0})
	expect("row 1 is a zero vector")(Nearest(ctx, zero, 1, Options{Metric: Cosine}))
	expect("row 1 is a zero vector")(ix.Query(ctx, zero, 1))
	expect("no rows")(Nearest(ctx, nil, 1, Options{}))
	expect("no rows")(ix.Query(ctx, &mat.Dense{}, 1))
	expect("3 columns")(ix.Query(ctx, mat.NewDense(1, 3, nil), 1))
	expect("0 neighbours")(ix.Query(ctx, good, 0))
	expect("101 neighbours")(ix.Query(ctx, good, 101))
	expect("0 neighbours")(Nearest(ctx, good, 0, Options{}))
	expect("100 neighbours")(Nearest(ctx, good, 100, Options{}))
	expect("unknown metric")(Nearest(ctx, good, 1, Options{Metric: "taxi"}))
	expect("unknown search")(Nearest(ctx, good, 1, Options{Method: "guess"}))
	expect("needs a group")(ix.Bridges(ctx, nil))
	expect("needs a group")(ix.Bridges(ctx, slices.Repeat([]int32{-1}, 100)))
}

// countdown is a context that ends after it has been asked a number of times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func newCountdown(checks int64) *countdown {
	c := &countdown{Context: context.Background()}
	c.left.Store(checks)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtAnyStageGivesNoResult(t *testing.T) {
	points := randomPoints[float64](1, 300, 2, normal)
	for _, method := range []Method{Tree, Scan, Dynamic} {
		ix := must(NewIndex(t.Context(), points, Options{Method: method}))
		for name, call := range map[string]func(context.Context) (any, error){
			"Nearest": func(ctx context.Context) (any, error) { return Nearest(ctx, points, 3, Options{Method: method}) },
			"Query":   func(ctx context.Context) (any, error) { return ix.Query(ctx, points, 3) },
			"Bridges": func(ctx context.Context) (any, error) {
				return ix.Bridges(ctx, groupsOf(ix.Len(), func(p int) int { return p }))
			},
		} {
			for checks, ended := int64(0), true; ended; checks += 1 + checks/3 {
				ctx := newCountdown(checks)
				result, err := call(ctx)
				ended = ctx.left.Load() < 0
				if ended != errors.Is(err, context.Canceled) || ended != reflect.ValueOf(result).IsNil() || checks == 0 && !ended {
					t.Fatalf("%s by %s, cancelled at check %d: error %v", name, method, checks, err)
				}
			}
		}
	}
}
