package files

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func npyFile(kind, fortran, shape string, values any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", kind, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if kind[0] == '>' {
		order = binary.BigEndian
	}
	content, err := binary.Append(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header), order, values)
	if err != nil {
		panic(err)
	}
	return string(content)
}

func TestNPYTypes(t *testing.T) {
	for _, c := range []struct {
		kind   string
		values any
		want   string
		narrow bool
	}{
		{"b1", []uint8{0, 1}, "0|1", true},
		{"i1", []int8{-128, 3}, "-128|3", true},
		{"u1", []uint8{255, 3}, "255|3", true},
		{"i2", []int16{-300, 3}, "-300|3", true},
		{"u2", []uint16{65535, 3}, "65535|3", true},
		{"i4", []int32{-16777217, 3}, "-1.6777217e+07|3", false},
		{"u4", []uint32{math.MaxUint32, 3}, "4.294967295e+09|3", false},
		{"i8", []int64{-5, 3}, "-5|3", false},
		{"u8", []uint64{1 << 63, 3}, "9.223372036854776e+18|3", false},
		{"f2", []uint16{0xc100, 1}, "-2.5|5.960464477539063e-08", true},
		{"f4", []float32{-2.5, 3}, "-2.5|3", true},
		{"f8", []float64{0.1, 3}, "0.1|3", false},
	} {
		for _, order := range []string{"<", ">"} {
			table := read(t, "a.NPY", npyFile(order+c.kind, "False", "(2,)", c.values), Options{})
			if narrow, _ := table.Points.Raw(); rowsOf(table) != c.want || (narrow != nil) != c.narrow {
				t.Errorf("%s: got %s, float32 %t", order+c.kind, rowsOf(table), narrow != nil)
			}
		}
	}
}

func TestNPYFortranOrder(t *testing.T) {
	for _, shape := range [][2]int{{30_001, 3}, {7, 10_001}, {2100, 37}} {
		rows, columns := shape[0], shape[1]
		values := make([]float64, rows*columns)
		for i := range values {
			values[i] = float64(i)
		}
		got := read(t, "a.npy", npyFile(">f8", "True", fmt.Sprintf("(%d, %d)", rows, columns), values), Options{}).Points
		if !mat.Equal(got, mat.NewDense(columns, rows, values).T()) {
			t.Errorf("%v: the values differ", shape)
		}
	}
}

func TestBadNPY(t *testing.T) {
	two := []float64{1, 2}
	bad := map[string]string{
		"1,2\n3,4\n5,6\n": "not a .npy file",
		npyFile("<f8", "False", "(4294967296, 4294967296)", two):             "cut off",
		npyFile("<f8", "False", "(99999999999999999999,)", two):              "cut off",
		npyFile("<f8", "False", "(0, 2)", two):                               "no rows",
		npyFile("<f8", "False", "(1, 1, 2)", two):                            "3 dimensions",
		npyFile("<c16", "False", "(1,)", two):                                `type "c16"`,
		npyFile("<f8", "True", "(2, 2)", []float64{1, math.NaN(), 3, 4}):     "row 1, column 0: the value is NaN",
		npyFile("<f2", "False", "(2, 2)", []uint16{0, 0xfc00, 0x7e00, 0x01}): "row 0, column 1: the value is infinite",
	}
	whole := npyFile("<f8", "False", "(2,)", two)
	for length := range len(whole) {
		bad[whole[:length]] = "cut off"
	}
	for content, want := range bad {
		_, err := ReadPoints(t.Context(), save(t, "a.npy", content), Options{})
		wantError(t, err, want)
	}
}

func TestWrittenMatricesReadBack(t *testing.T) {
	m := mat.NewDense(50_000, 3, nil)
	m.Apply(func(i, j int, _ float64) float64 { return math.Tan(float64(7*i+j)) / 3 }, m)
	for _, name := range []string{"a.npy", "a.csv", "a.TSV"} {
		var content strings.Builder
		if err := WriteMatrix(&content, name, m); err != nil {
			t.Fatal(err)
		}
		if !mat.Equal(read(t, name, content.String(), Options{}).Points, m) {
			t.Errorf("%s: the values differ", name)
		}
	}
}
