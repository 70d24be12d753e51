package kernel

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Inputs are small integers, so every sum is exact and results must be equal.

func integers[T Float](random *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(random.IntN(9) - 4)
	}
	return values
}

// view returns a block inside a wider one, whose other columns must stay untouched.
func view[T Float](random *rand.Rand, rows, cols int) Block[T] {
	return Wrap(integers[T](random, rows*(cols+3)), cols+3).Columns(1, cols+1)
}

func expect[T Float](t *testing.T, name string, dst Block[T], run func(), want func(i, j int) T) {
	t.Helper()
	all := slices.Clone(dst.Data)
	for i := range dst.Rows {
		for j := range dst.Cols {
			all[i*dst.Stride+j] = want(i, j)
		}
	}
	if run(); !slices.Equal(all, dst.Data) {
		t.Fatalf("%s, %d×%d of %T: got %v, want %v", name, dst.Rows, dst.Cols, T(0), dst.Data, all)
	}
}

func total[T Float](n int, term func(int) T) (sum T) {
	for k := range n {
		sum += term(k)
	}
	return sum
}

func checkBlocks[T, U Float](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for cols := 1; cols <= 100; cols++ {
		rows, depth := 1+random.IntN(30), 1+random.IntN(9)
		dst, x, y := view[T](random, rows, cols), view[T](random, rows, cols), view[T](random, rows, cols)
		a, at, b := view[T](random, rows, depth), view[T](random, depth, rows), view[T](random, depth, cols)
		byRow, byCol := integers[T](random, rows), integers[T](random, cols)
		ab := func(i, j int) T { return total(depth, func(k int) T { return a.Row(i)[k] * b.Row(k)[j] }) }
		expect(t, "Mul", dst, func() { Mul(dst, a, b) }, ab)
		expect(t, "MulAdd", dst, func() { MulAdd(dst, a, b) }, func(i, j int) T { return 2 * ab(i, j) })
		expect(t, "GramAdd", dst, func() { GramAdd(dst, at, b) }, func(i, j int) T {
			return dst.Row(i)[j] + total(depth, func(k int) T { return at.Row(k)[i] * b.Row(k)[j] })
		})
		expect(t, "Add", dst, func() { Add(dst, x.Times(2).ByRow(byRow), y.Times(-3).ByColumn(byCol)) }, func(i, j int) T {
			return 2*byRow[i]*x.Row(i)[j] - 3*byCol[j]*y.Row(i)[j]
		})
		other := view[U](random, rows, cols)
		expect(t, "Copy", dst, func() { Copy(dst, other) }, func(i, j int) T { return T(other.Row(i)[j]) })
		sums := view[float64](random, 1, cols)
		expect(t, "Dots", sums, func() { Dots(sums.Row(0), x, y, byRow) }, func(_, j int) float64 {
			return sums.Row(0)[j] + float64(total(rows, func(i int) T { return byRow[i] * x.Row(i)[j] * y.Row(i)[j] }))
		})

		index := make([]int32, rows)
		for i := range index {
			index[i] = random.Int32N(int32(depth))
		}
		expect(t, "Gather", dst, func() { Gather(dst, b, index) }, func(i, j int) T { return dst.Row(i)[j] + b.Row(int(index[i]))[j] })
		expect(t, "Scatter", b, func() { Scatter(b, x, index) }, func(k, j int) T {
			return b.Row(k)[j] + total(rows, func(i int) T {
				if int(index[i]) != k {
					return 0
				}
				return x.Row(i)[j]
			})
		})

		w := Sparse{Start: []int32{0}}
		for range rows {
			for range random.IntN(8) {
				w.Col = append(w.Col, random.Int32N(int32(rows)))
			}
			w.Start = append(w.Start, int32(len(w.Col)))
		}
		weights := integers[float32](random, len(w.Col))
		for _, w := range []Sparse{w, {w.Start, w.Col, weights, nil}, {w.Start, w.Col, weights, Convert[float64](weights)}} {
			first := random.IntN(rows)
			part := dst.Slice(0, 1+random.IntN(rows-first))
			expect(t, "Laplace", part, func() { Laplace(part, &w, byRow, x, first) }, func(i, j int) T {
				i += first
				return byRow[i]*x.Row(i)[j] + total(int(w.Start[i+1]-w.Start[i]), func(p int) T {
					entry := w.Start[i] + int32(p)
					return T(w.Weight(entry)) * (x.Row(i)[j] - x.Row(int(w.Col[entry]))[j])
				})
			})
		}
	}
}

func TestEigenKernelsMatchTheirFormulas(t *testing.T) {
	inEachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		panel := NewBlock[float64](3, Lanes)
		Copy(panel, view[float64](random, 3, Lanes))
		expect(t, "Unrotate", panel, func() { Unrotate(panel.Data, []Rotation{{2, 3}, {5, 7}}) }, func(i, j int) float64 {
			x, y, z := panel.Row(0)[j], panel.Row(1)[j], panel.Row(2)[j]
			return []float64{2*x + 3*(5*y+7*z), 2*(5*y+7*z) - 3*x, 5*z - 7*y}[i]
		})
		for n := 1; n < 20; n++ {
			all := NewBlock[float64](5, n+3)
			Copy(all.Columns(0, n), view[float64](random, 5, n))
			row, r := all.Row(0), Reflection{all.Row(1), all.Row(2), all.Row(3), all.Row(4)}
			updated := func(j int) float64 { return row[j] - r.U[0]*r.W[j] - r.W[0]*r.U[j] }
			expect(t, "Reflection", all, func() { r.Apply(row, 0, n) }, func(i, j int) float64 {
				switch {
				case i == 0:
					return updated(j)
				case i < 4:
					return all.Row(i)[j]
				case j == 0:
					return r.Image[0] + total(n, func(j int) float64 { return updated(j) * r.Next[j] })
				}
				return r.Image[j] + updated(j)*r.Next[0]
			})
		}
	})
}

func TestShortlistKeepsTheLowestInOrder(t *testing.T) {
	inEachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for _, n := range []int{1, 7, 8, 45, 300, 301, 302, 305, 306, 2048, 5003} {
			values, ids, want := make([]float32, n), make([]int32, n), []uint64(nil)
			for i := range values {
				if values[i], ids[i] = float32(random.IntN(400)-3), int32(n-i); values[i] < 90 {
					want = append(want, uint64(math.Float32bits(max(values[i]+1, 0)))<<32|uint64(ids[i]))
				}
			}
			list, places := Shortlist(slices.Repeat([]uint64{Vacant}, 4+n%12*4)), Below(make([]int32, n), values, 90)
			if list.Offer(values, ids, places, 1); len(places) != len(want) || !slices.IsSorted(places) {
				t.Fatalf("%d values: got the places %v, want %d", n, places, len(want))
			}
			slices.Sort(want)
			for rank, entry := range want[:min(len(want), len(list))] {
				if got := list[list.Place(rank)]; got != entry {
					t.Fatalf("%d values, rank %d: got %x, want %x", n, rank, got, entry)
				}
			}
		}
	})
}

func TestDecayIsExpInFloat32Precision(t *testing.T) {
	inEachSet(t, func(t *testing.T) {
		given := []float64{math.NaN(), math.Inf(1), 1e300}
		for x := 0.0; x < 20; x += 0.013 {
			given = append(given, x)
		}
		got := slices.Clone(given)
		Decay(got, 1e-6)
		for i, x := range given {
			if want := max(math.Exp(-x), 1e-6); i == 0 && got[i] != 1e-6 || i > 0 && !(math.Abs(got[i]-want) <= 1e-8*want) {
				t.Fatalf("exp(−%v) is %v, want %v", x, got[i], want)
			}
		}
	})
}

func TestBlockKernelsMatchTheirFormulas(t *testing.T) {
	inEachSet(t, func(t *testing.T) {
		checkBlocks[float32, float64](t)
		checkBlocks[float64, float32](t)
	})
}

func TestGroupMatchesSorting(t *testing.T) {
	inEachSet(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for trial := range 200 {
			dims, k, lanes, manhattan := 1+random.IntN(9), 1+random.IntN(12), 1+random.IntN(Lanes), trial%2 == 0
			n := k + random.IntN(70)
			queries, rows := Wrap(integers[float64](random, lanes*dims), dims), Wrap(integers[float64](random, n*dims), dims)
			ids := make([]int32, n)
			for i := range ids {
				ids[i] = int32(i)
			}
			g := NewGroup(dims, k, n, manhattan)
			for lane := range lanes {
				SetQuery(g, lane, queries.Row(lane), 1)
			}
			g.Reset(lanes, math.Inf(1))
			g.Offer(rows.Data, ids)

			corner := integers[float64](random, dims)
			var box []float64
			for _, v := range corner {
				box = append(box, 2*v, 2*v+1)
			}
			reaches := false
			for lane := range lanes {
				q := queries.Row(lane)
				distance := func(id int32) float64 {
					return total(dims, func(c int) float64 { return g.length(q[c] - rows.Row(int(id))[c]) })
				}
				order := slices.Clone(ids)
				slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
				for rank, want := range order[:k] {
					if id, d := g.Best(lane, rank); id != want || d != distance(want) {
						t.Fatalf("trial %d, lane %d, rank %d: got %d at %g, want %d at %g", trial, lane, rank, id, d, want, distance(want))
					}
				}
				gap := total(dims, func(c int) float64 { return g.length(max(box[2*c]-q[c], q[c]-box[2*c+1], 0)) })
				reaches = reaches || gap <= distance(order[k-1])
			}
			if g.Reaches(box) != reaches {
				t.Fatalf("trial %d: Reaches is not %v", trial, reaches)
			}
		}
	})
}
