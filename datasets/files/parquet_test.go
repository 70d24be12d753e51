package files

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

type measurement struct {
	Name string
	X    *float64
	Y    int32
	Day  int32 `parquet:",date"`
}

type embedded struct {
	Year   int64
	Vector []float32 `parquet:",list"`
}

func parquetOf[T any](t testing.TB, rows []T) string {
	var out strings.Builder
	if err := parquet.Write(&out, rows); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestParquetColumns(t *testing.T) {
	content := parquetOf(t, []measurement{{"=a", new(1.5), -2, 365}, {"b", nil, 3, 0}})
	_, err := ReadPoints(t.Context(), save(t, "a.parquet", content), Options{})
	wantError(t, err, `row 1, column 1 ("X"): the value is missing`)
	table := read(t, "a.parquet", content, Options{SkipMissing: true, IDColumn: "name", KeepCells: true})
	if got := fmt.Sprint(summary(table), table.LeftOut); got != "[1.5 -2] [=a b] [1@0][Name (ids) Day (not numbers)]" {
		t.Errorf("got %s", got)
	}
	var text, typed strings.Builder
	if err := table.WriteWithLabels(&text, "a.csv", "Label", []int{0, -1}); err != nil || text.String() != "Name,X,Y,Day,Label\n'=a,1.5,-2,1971-01-01,0\nb,,3,1970-01-01,-1\n" {
		t.Errorf("got %q, %v", text.String(), err)
	}
	if err := table.WriteWithLabels(&typed, "a.parquet", "Label", []int{0, -1}); err != nil {
		t.Fatal(err)
	}
	if got := summary(read(t, "b.parquet", typed.String(), Options{Columns: []string{"2", "Label"}, IDColumn: "Day"})); got != "[-2 0 3 -1] [1971-01-01 1970-01-01] []" {
		t.Errorf("got %s", got)
	}
}

func TestParquetEmbeddings(t *testing.T) {
	rows := []embedded{{2001, nil}, {2002, []float32{1, 2}}, {2003, []float32{3, 4}}}
	table := read(t, "a.parquet", parquetOf(t, rows), Options{SkipMissing: true})
	if narrow, _ := table.Points.Raw(); fmt.Sprint(narrow, table.Used, table.Skipped[0].Row) != "[1 2 3 4] [Vector] 0" {
		t.Errorf("got %v from %+v", narrow, table)
	}
	_, err := ReadPoints(t.Context(), save(t, "a.parquet", parquetOf(t, append(rows, embedded{2004, []float32{5}}))), Options{SkipMissing: true})
	wantError(t, err, `row 3, column 1 ("Vector"): the list has 1 value, but the first has 2`)
}

func TestSnappyPageThatClaimsTooMuch(t *testing.T) {
	var out strings.Builder
	if err := parquet.Write(&out, []struct{ X int64 }{{0x4847464544434241}}, parquet.Compression(&parquet.Snappy)); err != nil {
		t.Fatal(err)
	}
	// Snappy writes the length, 8, and then a literal of those bytes.
	content := strings.Replace(out.String(), "\x08\x1cABC", "\xfe\xff\xff\xff\x07", 1)
	_, err := ReadPoints(t.Context(), save(t, "a.parquet", content), Options{})
	wantError(t, err, "a page claims more")
}

func TestParquetThatClaimsTooMuch(t *testing.T) {
	content := parquetOf(t, []embedded{{1, []float32{1}}})
	f, err := openParquet(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, checkPages(f.in, &f.Metadata().RowGroups[0].Columns[0].MetaData, 1<<40), "fewer rows than it promises")
	// The first page header gets an unpacked size of 2³¹−1 in place of its one byte.
	_, err = ReadPoints(t.Context(), save(t, "a.parquet", content[:7]+"\xfe\xff\xff\xff\x0f"+content[8:]), Options{})
	wantError(t, err, "a page claims more")
	_, err = ReadPoints(t.Context(), save(t, "a.parquet", content[:len(content)/2]), Options{})
	wantError(t, err, "damaged or cut off")
}

func TestParquetAcrossPagesAndGroups(t *testing.T) {
	type row struct {
		Name   string  `parquet:",dict"`
		Coded  float64 `parquet:",dict"`
		Price  int64   `parquet:",decimal(3:18)"`
		Gappy  *float32
		Vector []float64 `parquet:",list"`
	}
	const length = 100 // So many values need several tiles.
	rows, want := make([]row, 6000), []float64{}
	for i := range rows {
		r := row{fmt.Sprint("r", i), float64(i%7) + 0.5, int64(3000 - i), nil, make([]float64, length)}
		for j := range r.Vector {
			r.Vector[j] = float64(i*length + j)
		}
		if i%1000 != 999 {
			r.Gappy = new(float32(i))
			want = append(append(want, r.Coded, float64(r.Price)/1000, float64(i)), r.Vector...)
		}
		rows[i] = r
	}
	var content, back strings.Builder
	must(t, parquet.Write(&content, rows, parquet.PageBufferSize(5000), parquet.MaxRowsPerRowGroup(2500)))
	opts := Options{Columns: []string{"Coded", "Price", "Gappy", "Vector"}, IDColumn: "Name", SkipMissing: true, KeepCells: true}
	table := read(t, "a.parquet", content.String(), opts)
	must(t, table.WriteWithLabels(&back, "b.parquet", "label", make([]int, len(rows))))
	for _, table := range []*Table{table, read(t, "b.parquet", back.String(), opts)} {
		if _, got := table.Points.Raw(); !slices.Equal(got, want) || len(table.Skipped) != 6 || table.IDs[5999] != "r5999" {
			t.Errorf("the values differ, or %d rows are skipped", len(table.Skipped))
		}
	}
}

func TestDecimalsRoundAsBigRatDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		raw, scale := make([]byte, 1+random.IntN(11)), random.Int32N(32)
		for i := range raw {
			raw[i] = []byte{0, 0xff, byte(random.Uint32())}[random.IntN(3)]
		}
		v := parquet.FixedLenByteArrayValue(raw)
		if want, _ := decimalValue(v, scale).Float64(); decimalNumber(v, scale) != want {
			t.Fatalf("%x at scale %d: got %v, want %v", raw, scale, decimalNumber(v, scale), want)
		}
	}
}
