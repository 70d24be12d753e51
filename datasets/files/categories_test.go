package files

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const colours = "red,big\nblue,big\nred,small\nblue,small\nred,big\nblue,big\n"

const codedColours = "0 1 1 0|1 0 1 0|0 1 0 1|1 0 0 1|0 1 1 0|1 0 1 0"

func TestWordsAsCoordinates(t *testing.T) {
	for _, c := range []struct {
		content    string
		opts       Options
		want, used string
	}{
		{"a,b\nTrue,FALSE\nfalse,tRuE\n", Options{}, "1 0|0 1", "[a b] []"},
		{"true;false\nfalse;false\n", Options{}, "1 0|0 0", "[column 0 column 1] []"},
		{"Survey\n\nn,has_id,x\nann,True,1.5\nbob,False,2\n", Options{}, "1 1.5|0 2", "[has_id x] [n (text)]"},
		{"true,false\n1,2\n", Options{}, "1 2", "[true false] []"},
		{"a,x\ntrue,1\nmaybe,2\nmaybe,3\nfalse,4\n", Options{}, "1|2|3|4", "[x] [a (text)]"},
		{"c,s\n" + colours, Options{}, codedColours, "[c=blue c=red s=big s=small] []"},
		{"Shirts,\n\nc,s\n" + colours, Options{}, codedColours, "[c=blue c=red s=big s=small] []"},
		{colours, Options{}, codedColours, "[column 0=blue column 0=red column 1=big column 1=small] []"},
		{"V1,V2\ny,n\n", Options{Columns: []string{"V2"}}, "1", "[V2=n] [V1 (not chosen)]"},
		{"q0,q1\nb,a\nb,a\n", Options{}, "1 1|1 1", "[q0=b q1=a] []"},
		{"age,c\n18 to 24,a\n25 to 30,a\n18 to 24,a\n18 to 24,a\n", Options{}, "1 0 1|0 1 1|1 0 1|1 0 1",
			"[age=18 to 24 age=25 to 30 c=a] []"},
		{"c\n" + strings.Repeat("a\n", 30) + "3\n", Options{}, strings.Repeat("0 1|", 30) + "1 0", "[c=3 c=a] []"},
		{"id,who,c\n7,ann,a\n9,bob,b\n4,cy,a\n", Options{}, "1 0|0 1|1 0",
			"[c=a c=b] [id (identifier) who (nearly all values differ)]"},
		{"c,x\nb,1\na,2\n", Options{Columns: []string{"x", "c"}}, "1 0 1|2 1 0", "[x c=a c=b] []"},
		{"c,x\nb,1\nNA,2\nz,\na,3\n", Options{Columns: []string{"c", "x"}, SkipMissing: true}, "0 1 1|1 0 3",
			"[c=a c=b x] []"},
		{"c\n\xe9\n\xe8\n", Options{Columns: []string{"c"}}, "0 1|1 0", `[c=\xe8 c=\xe9] []`},
		// The names of an earlier table.
		{"x,c\n1,b\n2,z\n", Options{Names: []string{"c=a", "c=b", "x"}}, "0 1 1|0 0 2", "[c=a c=b x] []"},
		{"c,c=a\na,7\n", Options{Names: []string{"c=a"}}, "7", "[c=a] [c (not chosen)]"},
		{"c,d\n<=5,k=v\n", Options{Names: []string{"c=<=5", "d=k=v"}}, "1 1", "[c=<=5 d=k=v] []"},
		{"c,d\na,a\n3,3\n", Options{Names: []string{"c=3", "d=a"}}, "0 1|1 0", "[c=3 d=a] []"},
		{"y,n\n", Options{Names: []string{"column 0=y", "column 1=y"}}, "1 0", "[column 0=y column 1=y] []"},
	} {
		table, err := ReadPoints(t.Context(), save(t, "a.csv", c.content), c.opts)
		if err != nil {
			t.Errorf("%q: %v", c.content, err)
			continue
		}
		got, used := rowsOf(table), fmt.Sprint(table.Used, table.LeftOut)
		if got != c.want || used != c.used {
			t.Errorf("%q: got %s as %s, want %s as %s", c.content, got, used, c.want, c.used)
		}
	}
}

func TestCategoriesSpelledTwoWaysGetANote(t *testing.T) {
	for _, other := range []string{"Rosé", "rosé.", "rose\u0301"} {
		table := read(t, "a.csv", "c\nrosé\n"+other+"\n", Options{Columns: []string{"c"}})
		if len(table.Used) != 2 || !strings.Contains(fmt.Sprint(table.Notes), "are two categories of c") {
			t.Errorf("%q: got %v and the notes %v", other, table.Used, table.Notes)
		}
	}
}

// manyValues returns a table whose column c has that many values, in as many rows.
func manyValues(n int) string {
	var text strings.Builder
	text.WriteString("c,x\n")
	for i := range n {
		text.WriteString("v" + strconv.Itoa(i) + ",1\n")
	}
	return text.String()
}

func TestWordsThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		content string
		opts    Options
		want    string
	}{
		{"a\ntrue\nfalse\noops\n", Options{}, `line 4, row 2, column 0 ("a"): "oops" is neither true nor false`},
		{"a,b\ntrue,true\n,false\n", Options{}, `line 3, row 1, column 0 ("a"): the value is missing`},
		{"x\n1\n2\noops\n", Options{Columns: []string{"x"}}, `line 4, row 2, column 0 ("x"): "oops" is not a number`},
		{"c,s\n" + colours + "red,?\n", Options{}, `line 8, row 6, column 1 ("s"): the value is missing`},
		{"red,huge\n" + colours, Options{}, "could be a header or a row; say whether there is a header"},
		{"A,B,C\nB,C,A\nC,A,B\nA,B,B\n", Options{}, "could be a header or a row"},
		{strings.Repeat("c,s\n"+colours+colours, 2), Options{}, "could be a header or a row"},
		{strings.Repeat("V1,V2\n"+colours, 2), Options{}, "line 8, row 6: the row repeats the header"},
		{"red\n" + colours, Options{}, "line 1, row 0, column 1: the row has 1 value"},
		{"V1,V2\nann,a\nbob,b\n", Options{}, `nearly all values of column 0 ("V1") differ`},
		{manyValues(mostCategories + 1), Options{Columns: []string{"c"}}, `column 0 ("c") has over 4096 values`},
		{"c,c=a\na,1\n", Options{Columns: []string{"c"}}, "stands for another column"},
		{"c,x\na,1\n", Options{Columns: []string{"c", "c=a"}}, "chosen twice"},
		{"c,x\na,1\n", Options{Names: []string{"c", "x"}}, `"a" is not a number`},
		{colours, Options{Names: []string{"c=red", "s=big"}}, `no column "c=red", as the table has no header`},
		{"a,1,2\n", Options{Names: []string{"c=a", "x"}}, "the table has no header"},
	} {
		_, err := ReadPoints(t.Context(), save(t, "a.csv", c.content), c.opts)
		wantError(t, err, c.want)
	}
}

func TestCodingThatCannotFitNamesItsColumn(t *testing.T) {
	path := save(t, "a.csv", manyValues(4000))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 << 20))
	_, err := ReadPoints(t.Context(), path, Options{Columns: []string{"x", "c"}})
	wantError(t, err, `each of the 4000 values of column 0 ("c") needs`)
}

func TestParquetWordsMatchText(t *testing.T) {
	type row struct {
		Who, Colour, Said string
		OK                bool
		Size              *string
	}
	typed := parquetOf(t, []row{
		{"ann", "red", "True", true, new("big")}, {"bob", "blue", "False", false, nil},
		{"cy", "blue", "False", true, new("small")}, {"di", "red", "True", false, new("big")},
	})
	const text = "Who,Colour,Said,OK,Size\nann,red,True,true,big\nbob,blue,False,false,\n" +
		"cy,blue,False,true,small\ndi,red,True,false,big\n"
	for want, opts := range map[string]Options{
		"1 1|0 0|0 1|1 0 [Said OK]": {},
		"1 0 1 0 1|0 1 1 1 0|1 0 0 0 1 [Size=big Size=small OK Colour=blue Colour=red]": {
			Columns: []string{"Size", "OK", "Colour"}, SkipMissing: true,
		},
		"1 0|0 0|0 0|1 0 [Colour=red Colour=green]": {Names: []string{"Colour=red", "Colour=green"}},
	} {
		for name, content := range map[string]string{"a.parquet": typed, "a.csv": text} {
			table := read(t, name, content, opts)
			if got := fmt.Sprint(rowsOf(table), " ", table.Used); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
	}
	type words struct{ Who, C string }
	table := read(t, "a.parquet", parquetOf(t, []words{{"ann", "b"}, {"bob", "a"}, {"cy", "b"}}), Options{})
	got := fmt.Sprint(rowsOf(table), table.Used, table.LeftOut)
	if got != "0 1|1 0|0 1[C=a C=b] [Who (nearly all values differ)]" {
		t.Errorf("got %s", got)
	}
	stray := save(t, "a.parquet", parquetOf(t, []words{{"a", "1"}, {"b", "2"}, {"c", "oops"}}))
	_, err := ReadPoints(t.Context(), stray, Options{Columns: []string{"C"}})
	wantError(t, err, "holds numbers as text")
}

func TestStreamedCategoriesComeInBoundedBatches(t *testing.T) {
	const values, rows = 3000, 4000
	names := make([]string, values)
	for i := range names {
		names[i] = "c=v" + strconv.Itoa(i)
	}
	content := strings.Replace(manyValues(rows), "v2000,", "NA,", 1)
	stream, err := NewStream(t.Context(), strings.NewReader(content), "a.csv", Options{Names: names, SkipMissing: true})
	if err != nil {
		t.Fatal(err)
	}
	points, notes := 0, 0
	for {
		batch, err := stream.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil || batch.Rows*values > batchValues {
			t.Fatalf("got %v, or too large a batch", err)
		}
		_, coded := batch.Points.Raw()
		for i, row := range batch.PointRows() {
			want := batch.First + row
			if want >= values {
				want = -1
			}
			if got := slices.Index(coded[i*values:][:values], 1); got != want {
				t.Fatalf("row %d has its 1 at %d", batch.First+row, got)
			}
			points++
		}
		notes += len(batch.Notes)
	}
	if points != rows-1 || notes != 1 {
		t.Errorf("got %d points and %d notes", points, notes)
	}
}

func TestNumPyBooleans(t *testing.T) {
	const header = "{'descr': '|b1', 'fortran_order': False, 'shape': (2, 2), }\n"
	content := npyMagic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + "\x01\x00\x00\x01"
	if got := rowsOf(read(t, "a.npy", content, Options{})); got != "1 0|0 1" {
		t.Errorf("got %s", got)
	}
}
