package csr

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

var run = parallel.New(context.Background(), 3)

func from(t *testing.T, a mat.Matrix) *Matrix {
	t.Helper()
	m, err := From(run, a)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func checkEqual(t *testing.T, what string, m *Matrix, want mat.Matrix) {
	t.Helper()
	exported := m.Export(run)
	if !mat.Equal(m, want) || !mat.Equal(exported, want) {
		t.Fatalf("%s: got\n%v\nwant\n%v", what, mat.Formatted(m), mat.Formatted(want))
	}
	raw := exported.RawMatrix()
	for i := range m.Rows {
		if row := raw.Ind[raw.Indptr[i]:raw.Indptr[i+1]]; !slices.IsSorted(row) || len(slices.Compact(row)) != len(row) {
			t.Fatalf("%s: exported row %d is unsorted or repeats a column", what, i)
		}
	}
}

// eachRandom visits small dense matrices of every precision, some of them all zero.
func eachRandom(square bool, visit func(r *rand.Rand, a *mat.Dense)) {
	for seed := range 90 {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		height, width := 1+r.IntN(3+seed/3), 1+r.IntN(20)
		if square {
			width = height
		}
		if seed%30 == 29 {
			height, width = 150, 150 // More than one chunk of Collect.
		}
		a := mat.NewDense(height, width, nil)
		for range r.IntN(3 * height) {
			a.Set(r.IntN(height), r.IntN(width), []float64{1, float64(r.IntN(9)) / 4, r.NormFloat64()}[seed%3])
		}
		visit(r, a)
	}
}

// halves lists each entry of a twice, at half its value, with the columns of a row in random order.
func halves(r *rand.Rand, a mat.Matrix) (start, row, col []int, values []float64) {
	height, width := a.Dims()
	start = []int{0}
	for i := range height {
		for _, j := range r.Perm(2 * width) {
			if v := a.At(i, j/2); v != 0 {
				row, col, values = append(row, i), append(col, j/2), append(values, v/2)
			}
		}
		start = append(start, len(col))
	}
	return start, row, col, values
}

func TestFromReadsEveryFormat(t *testing.T) {
	eachRandom(false, func(r *rand.Rand, a *mat.Dense) {
		height, width := a.Dims()
		start, row, col, values := halves(r, a)
		before, want := slices.Clone(col), from(t, a)
		checkEqual(t, "dense", want, a)
		for name, input := range map[string]mat.Matrix{
			"CSR": sparse.NewCSR(height, width, start, col, values),
			"COO": sparse.NewCOO(height, width, row, col, values),
		} {
			if m := from(t, input); !reflect.DeepEqual(m, want) {
				t.Fatalf("%s gives %+v, want %+v", name, m, want)
			}
		}
		checkEqual(t, "CSC", from(t, sparse.NewCSC(width, height, start, col, values)), a.T())
		checkEqual(t, "implicit transpose", from(t, want.T()), a.T())
		checkEqual(t, "Transposed", want.Transposed(run), a.T())
		if !slices.Equal(col, before) {
			t.Fatal("the input changed")
		}
	})
}

func TestFromNamesWhatIsBroken(t *testing.T) {
	two := []float64{1, 1}
	for want, a := range map[string]mat.Matrix{
		"the matrix is nil":          (*sparse.CSR)(nil),
		"0×0":                        &mat.Dense{},
		"need 3 pointers":            sparse.NewCSR(2, 2, []int{0, 2}, []int{0, 1}, two),
		"start at 0":                 sparse.NewCSR(2, 2, []int{1, 1, 2}, []int{0, 1}, two),
		"row 1 spans entries 2 to 1": sparse.NewCSR(2, 2, []int{0, 2, 1}, []int{0, 1}, two),
		"row 1 spans entries 1 to 3": sparse.NewCSR(2, 2, []int{0, 1, 3}, []int{0, 1}, two),
		"row 1 has index 2":          sparse.NewCSR(2, 2, []int{0, 1, 2}, []int{0, 2}, two),
		"column 0 has index -1":      sparse.NewCSC(2, 2, []int{0, 1, 2}, []int{-1, 1}, two),
		"entry (5, 1) is outside":    sparse.NewCOO(2, 2, []int{0, 5}, []int{0, 1}, two),
		"cannot be listed":           sparse.NewCOO(2, 2, []int{0}, []int{0, 1}, two),
		"row 1, column 0 is NaN":     mat.NewDense(2, 2, []float64{0, 1, math.NaN(), 0}),
		"row 0, column 1 is +Inf":    sparse.NewCOO(2, 2, []int{0, 0}, []int{1, 1}, []float64{1e308, 1e308}),
	} {
		if _, err := From(run, a); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestCanonicalMergesAndDropsPrecision(t *testing.T) {
	for _, c := range []struct {
		mean      bool
		weight    float64
		want      []float64
		precision Precision
	}{{true, 1, []float64{1, 1}, Unit}, {false, 1, []float64{1, 2}, Narrow}, {true, 0.1, []float64{0.1, 0.1}, Wide}} {
		m := Collect(run, 2, Wide, func(_, _ int, out *Appender) {
			for _, col := range []int32{1, 0, 1} {
				out.Append(col, c.weight)
			}
		}).Canonical(run, c.mean)
		checkEqual(t, "Canonical", m, mat.NewDense(2, 2, slices.Repeat(c.want, 2)))
		if m.Precision() != c.precision {
			t.Errorf("%+v: precision %v", c, m.Precision())
		}
	}
}

func TestSymmetrizedIsTheMeanWithTheTranspose(t *testing.T) {
	eachRandom(true, func(_ *rand.Rand, a *mat.Dense) {
		var mean, difference mat.Dense
		mean.Add(a, a.T())
		mean.Scale(0.5, &mean)
		difference.Sub(a, a.T())
		m, worst := from(t, a).Symmetrized(run)
		checkEqual(t, "Symmetrized", m, &mean)
		_, serial := from(t, a).Symmetrized(run.Serial())
		if !m.Symmetric || worst != serial || worst.Size() != mat.Max(&difference) || worst.Size() != math.Abs(difference.At(worst.Row, worst.Col)) {
			t.Fatalf("mismatch %v, want one of %v", worst, mat.Max(&difference))
		}
		if m, worst = from(t, &mean).Symmetrized(run); !m.Symmetric || worst.Size() != 0 || !mat.Equal(m, &mean) {
			t.Fatalf("a symmetric matrix changed: %v", worst)
		}
	})
}

func TestOperationsMatchDenseTwins(t *testing.T) {
	eachRandom(true, func(r *rand.Rand, a *mat.Dense) {
		m := from(t, a)
		n, order, sums := m.Rows, make([]int32, m.Rows), m.RowSums(run)
		for p, i := range r.Perm(n) {
			order[p] = int32(i)
			if math.Abs(sums[i]-floats.Sum(a.RawRowView(i))) > 1e-14 {
				t.Fatalf("row %d sums to %v", i, sums[i])
			}
		}
		check := func(what string, got *Matrix, element func(i, j int, v float64) float64) {
			var want mat.Dense
			want.Apply(element, a)
			checkEqual(t, what, got, &want)
		}
		check("Select", m.Select(run, order, rows.Inverse(run, order, n)), func(i, j int, _ float64) float64 { return a.At(int(order[i]), int(order[j])) })
		check("Scaled", m.Scaled(run, 0.3), func(_, _ int, v float64) float64 { return 0.3 * v })
		check("Rounded", m.Rounded(run), func(_, _ int, v float64) float64 { return float64(float32(v)) })
		check("OffDiagonal", m.OffDiagonal(run), func(i, j int, v float64) float64 {
			if i == j {
				return 0
			}
			return v
		})
		var entries []Entry
		for range r.IntN(2 * n) {
			if i, j := r.IntN(n), r.IntN(n); a.At(i, j) == 0 {
				entries = append(entries, Entry{int32(i), int32(j), 0.125})
				a.Set(i, j, 0.125)
			}
		}
		checkEqual(t, "With", m.With(run, entries), a)
	})
}

func undirected(t *testing.T, n int, a, b []int) *Matrix {
	m, _ := from(t, sparse.NewCOO(n, n, slices.Concat(a, b), slices.Concat(b, a), slices.Repeat([]float64{1}, 2*len(a)))).Symmetrized(run)
	return m
}

func randomGraph(t *testing.T, n, edges int) *Matrix {
	r := rand.New(rand.NewPCG(uint64(n), uint64(edges)))
	a, b := make([]int, edges), make([]int, edges)
	for e := range edges {
		a[e], b[e] = r.IntN(n), r.IntN(n)
	}
	return undirected(t, n, a, b)
}

// grid returns a square mesh whose nodes are numbered as in names.
func grid(t *testing.T, side int, names []int) *Matrix {
	var a, b []int
	for i := range side * (side - 1) {
		a, b = append(a, names[i], names[i%side*side+i/side]), append(b, names[i+side], names[i%side*side+i/side+1])
	}
	return undirected(t, side*side, a, b)
}

func TestWithSpansChunks(t *testing.T) {
	m := randomGraph(t, 3*RowChunk, 9000)
	var entries []Entry
	for i := m.Rows - 1; i >= 0; i -= 5 {
		entries = append(entries, Entry{int32(i), 7, 0.5})
	}
	with := m.With(run, entries)
	for i := range m.Rows {
		want := slices.Clone(m.Row(i))
		if (m.Rows-1-i)%5 == 0 {
			want = append(want, 7)
		}
		if !slices.Equal(with.Row(i), want) {
			t.Fatalf("row %d is %v, want %v", i, with.Row(i), want)
		}
	}
}

func TestComponentsMatchAFlood(t *testing.T) {
	graphs := []*Matrix{randomGraph(t, 40000, 15000), randomGraph(t, 40000, 25000), randomGraph(t, 40000, 90000)}
	for n := 1; n < 200; n++ {
		graphs = append(graphs, randomGraph(t, n, 1+n*(n%7)/3))
	}
	for _, m := range graphs {
		want, total := slices.Repeat([]int32{-1}, m.Rows), 0
		var flood func(i int32)
		flood = func(i int32) {
			if want[i] < 0 {
				want[i] = int32(total)
				for _, j := range m.Row(int(i)) {
					flood(j)
				}
			}
		}
		for i := range want {
			if want[i] < 0 {
				flood(int32(i))
				total++
			}
		}
		for _, workers := range []int{1, 2, 7} {
			if got, count := m.Components(parallel.New(t.Context(), workers)); count != total || !slices.Equal(got, want) {
				t.Fatalf("%d rows, %d workers: %d components, want %d", m.Rows, workers, count, total)
			}
		}
	}
}

func TestLocalizedReordersOnlyAScatteredMesh(t *testing.T) {
	const side = 150
	names := rand.New(rand.NewPCG(1, 2)).Perm(side * side)
	scattered, ordered, social := grid(t, side, names), grid(t, side, slices.Sorted(slices.Values(names))), randomGraph(t, 20000, 200000)
	if scattered.Expands() || ordered.Expands() || !social.Expands() {
		t.Error("only the random graph should expand")
	}
	for _, m := range []*Matrix{ordered, social} {
		if same, position := m.Localized(run); same != m || position != nil {
			t.Error("reordered without gain")
		}
	}
	local, position := scattered.Localized(run)
	if position == nil || len(local.Col) != len(scattered.Col) || !local.Symmetric {
		t.Fatal("the scattered mesh is not reordered whole")
	}
	for i, p := range position {
		for _, j := range scattered.Row(i) {
			if q := position[j]; local.At(int(p), int(q)) != 1 || q-p > 4*side {
				t.Fatalf("edge %d–%d, now %d–%d, is lost or long", i, j, p, q)
			}
		}
	}
}
