package files

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/james-bowman/sparse"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
)

const (
	realGeneral      = marketBanner + " coordinate real general\n"
	patternSymmetric = marketBanner + " coordinate pattern symmetric\n"
)

// sameMatrix holds ways to write [0 2 0; 2 0 −15; 0 −15 1].
var sameMatrix = []string{
	realGeneral + "3 3 5\n3 3 1\n1 2 2\n2 1 2\n3 2 -15\n2 3 -15",
	marketBanner + " coordinate integer symmetric\n3 3 4\n1 2 1\n3 2 -15\n2 1 1\n3 3 1\n",
	"\ufeff%%matrixmarket MATRIX Coordinate REAL Symmetric\r\n% a\r\n\r\n 3\t3  3 \r\n2\t1\t+2.\r\n%b\r\n\r\n  3  2  -1.5D+01\r\n3.0 3e0 .1d1 % c\r\n\r\n",
	marketBanner + " array real general\r3 3\r0\r2\r0\r2\r0\r-15\r0\r-15\r1\r",
	marketBanner + " array integer symmetric\n3 3\n0\n2\n0\n0\n-15\n1\n",
	"\xff\xfe" + strings.Join(strings.Split(marketBanner+" array real symmetric\n3 3\n0\n2\n0\n0\n-15\n1\n", ""), "\x00") + "\x00",
	marketBanner + " coordinate real symmetric\n%" + strings.Repeat("x", 3*chunkBytes) + "\n3 3 3\n2 1 2\n%" + strings.Repeat("y", 2*chunkBytes) + "\n3 2 -15\n3 3 1\n",
}

var badMatrices = map[string]string{
	"":        "the file is empty",
	"1 1 1\n": "line 1: a Matrix Market file starts like",
	marketBanner + " coordinate complex general\n":                   "line 1: complex matrices are not supported",
	marketBanner + " array real general\n99999 99999\n1\n":           "line 3: the file is cut off after 1 of its 9999800001",
	marketBanner + " array real general\n1 1\n1\n2\n":                "line 4: the file has more entries than the 1",
	marketBanner + " coordinate real skew-symmetric\n1 1 1\n1 1 1\n": "line 3: the diagonal",
	realGeneral + "% c\r\n":                                          "line 2: the file is cut off before its size line",
	realGeneral + "2 2\n":                                            "line 2: the size line must give",
	realGeneral + "0 0 0\n":                                          "line 2: the matrix is 0×0",
	realGeneral + "2000000000 2000000000 1\n1 1 1\n":                 "line 2: 2000000000×2000000000 is too large",
	realGeneral + "2000000000 2000000000 999999999\n1 1 1\n":         "line 3: the file is cut off after 1 of its 999999999",
	realGeneral + "2 2 2\n1 1 1\n2 2":                                `line 4: an entry of this file is a row, a column and a value, not "2 2"; the file may be cut off`,
	realGeneral + "2 2 1\n1 1 1\n\n% c\n2 2 1\n":                     "line 6: the file has more entries",
	realGeneral + "2 2 1\n0 1 1\n":                                   "line 3: row index 0 is outside 1 to 2",
	realGeneral + "2 2 1\n1 3 1\n":                                   "line 3: column index 3 is outside 1 to 2",
	realGeneral + "2 2 1\n1.5 1 1\n":                                 "line 3: the row index must be a plain whole number",
	realGeneral + "2 2 1\n1 1 NaN\n":                                 "line 3: the value is NaN",
	realGeneral + "2 2 1\n1 1 -inf\n":                                "line 3: the value is infinite",
	realGeneral + "2 2 1\n1 1 1e999\n":                               "line 3: the value is infinite",
	realGeneral + "2 2 1\n1 1 1,5\n":                                 `line 3: "1,5" is not a number`,
	realGeneral + "2 2 2\n1 1 1e308\n1 1 1e308\n":                    "row 0, column 0 is +Inf",
	patternSymmetric + "2 3 0\n":                                     "line 2: a symmetric or skew-symmetric matrix must be square",
	patternSymmetric + "2 2 1\n2 1 5\n":                              "line 3: an entry of this file is a row and a column",
}

func TestEveryFormOfAMatrixReadsAlike(t *testing.T) {
	want := mat.NewDense(3, 3, []float64{0, 2, 0, 2, 0, -15, 0, -15, 1})
	for i, content := range sameMatrix {
		if got, err := parseString(t, content, readMarket); err != nil || !mat.Equal(got, want) {
			t.Errorf("form %d: %v, %v", i, got, err)
		}
	}
	want = mat.NewDense(3, 3, []float64{0, -1, -2, 1, 0, -3, 2, 3, 0})
	for _, content := range []string{" array real skew-symmetric\n3 3\n1\n2\n3\n", " coordinate real skew-symmetric\n3 3 3\n2 1 1\n1 3 -2\n3 2 3\n"} {
		if got, err := parseString(t, marketBanner+content, readMarket); err != nil || !mat.Equal(got, want) || got.Symmetric {
			t.Errorf("%q: %v, %v", content, got, err)
		}
	}
}

func TestBadMatricesNameCauseAndLine(t *testing.T) {
	cases := maps.Clone(badMatrices)
	many := strings.Repeat("2 1\r\n", 200000) // Some chunks end inside a CRLF.
	cases[patternSymmetric+"2 2 400001\n"+many+"3 1\n"+many] = "line 200003: row index 3"
	cases[patternSymmetric+"2 2 150000\n"+many] = "line 150003: the file has more"
	cases[patternSymmetric+"2 2 200001\n"+many] = "line 200002: the file is cut off after 200000"
	for content, want := range cases {
		if _, err := parseString(t, content, readMarket); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.90q: got %v, want %q", content, err, want)
		}
	}
}

func TestRandomEntriesMatchAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 7, 3000, 1 << 21, 12_000_000} {
		for _, symmetric := range []bool{false, true} {
			const entries = 30000
			want, text := map[[2]int]float64{}, new(strings.Builder)
			fmt.Fprintf(text, "%s coordinate real %s\n%d %[3]d %d\n", marketBanner, map[bool]string{false: "general", true: "symmetric"}[symmetric], n, entries)
			for e := range entries {
				i, j, v := n-1-random.IntN(min(n, 2000)), random.IntN(n), 1.0
				if e > entries-100 {
					v += random.Float64()
				}
				fmt.Fprintln(text, i+1, j+1, v)
				if want[[2]int{i, j}] += v; symmetric && i != j {
					want[[2]int{j, i}] += v
				}
			}
			m, err := parseString(t, text.String(), readMarket)
			if err != nil {
				t.Fatal(err)
			}
			got := map[[2]int]float64{}
			m.DoNonZero(func(i, j int, v float64) { got[[2]int{i, j}] = v })
			if checkCanonical(t, m); !maps.Equal(got, want) || m.Symmetric != symmetric {
				t.Errorf("%d rows, symmetric %v: the entries differ", n, symmetric)
			}
		}
	}
}

func checkCanonical(t *testing.T, m *csr.Matrix) {
	for i := range m.Rows {
		previous := int32(-1)
		for p, col := range m.Row(i) {
			if w := m.Weight(m.Start[i] + int32(p)); col <= previous || int(col) >= m.Cols || w*0 != 0 || m.Symmetric && m.At(int(col), i) != w {
				t.Fatalf("row %d, column %d is %v after column %d", i, col, w, previous)
			}
			previous = col
		}
	}
}

func TestWrittenMarketFilesReadBack(t *testing.T) {
	values := make([]float64, 300*200)
	for i := range values {
		values[i] = float64(i%7) / float64(i+3)
	}
	coo := func(values ...float64) mat.Matrix { return sparse.NewCOO(2, 2, []int{0, 1, 1}, []int{1, 0, 1}, values) }
	for kind, m := range map[string]mat.Matrix{
		"array real general\n300 200\n":         mat.NewDense(300, 200, values),
		"coordinate pattern symmetric\n2 2 2\n": coo(1, 1, 1),
		"coordinate real symmetric\n2 2 2\n":    coo(0.1, 0.1, 3),
		"coordinate real general\n2 2 3\n":      mat.Transpose{Matrix: coo(0.1, 0.2, 3)},
		"coordinate pattern general\n2 3 1\n":   sparse.NewCSR(2, 3, []int{0, 0, 1}, []int{2}, []float64{1}),
	} {
		var text strings.Builder
		if err := WriteMatrix(&text, "a.MTX", m); err != nil || !strings.HasPrefix(text.String(), marketBanner+" "+kind) {
			t.Fatalf("%q: wrote %.80q, %v", kind, text.String(), err)
		}
		got, err := parseString(t, text.String(), readMarket)
		if err != nil || !mat.Equal(got, m) || (got.Precision() == csr.Unit) != strings.Contains(kind, "pattern") {
			t.Errorf("%q did not read back: %v", kind, err)
		}
	}
}

func FuzzMarket(f *testing.F) {
	for _, content := range slices.Concat(sameMatrix[:6], slices.Collect(maps.Keys(badMatrices))) {
		f.Add(content)
	}
	f.Add(patternSymmetric + "30 30 9\n" + strings.Repeat("12 1\n2 30\r\n7\t7\n", 3))
	f.Fuzz(func(t *testing.T, content string) {
		m, err := parseString(t, content, readMarket)
		// Indenting keeps every line from the fast path.
		twin, twinErr := parseString(t, strings.NewReplacer("\n", "\n ", "\r", "\r ").Replace(content), readMarket)
		if err != nil {
			return
		}
		checkCanonical(t, m)
		if content[0] < 0xfe && (twinErr != nil || !slices.Equal(m.Col, twin.Col) || !slices.Equal(m.Start, twin.Start) || !slices.Equal(m.Wide, twin.Wide) || !slices.Equal(m.Narrow, twin.Narrow)) {
			t.Fatalf("indented, the file reads otherwise: %v", twinErr)
		}
	})
}
