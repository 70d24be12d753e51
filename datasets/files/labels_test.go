package files

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// labelFiles maps contents to the values, names and ids, or to part of the error.
var labelFiles = map[string]string{
	"0\n-1\n12":                          "{[0 -1 12] [] [] []}",
	"\ufeffRun 3\r\ny\r\n1.0\r\n\r\n2e0": "{[1 2] [] [] []}",
	"owl\n-1\nbig cat\nowl\n":            "{[1 -1 0 1] [big cat owl] [] []}",
	"Class\nb\na\n":                      "{[1 0] [a b] [] []}",
	"class 2\nclass 1\nclass 2\n":        "{[1 0 1] [class 1 class 2] [] []}",
	"# note\nid\tlabel\nu v\t3\n7\t-1\n": "{[3 -1] [] [u v 7] []}",
	"node,group\n5,b\n6,a\n":             "{[1 0] [a b] [5 6] []}",
	"5 1\n6 1\n":                         "{[1 1] [] [5 6] []}",
	"":                                   "no rows",
	"0\n1.5\n":                           `line 2, row 1: "1.5" is not a label`,
	"0\n-2\n":                            `line 2, row 1: "-2" is not a label`,
	"0\n1\n\nx\n":                        `line 4, row 2: "x" is a name`,
	"0,x\n0,y\n1,x\n":                    `line 1, row 0: "0,x" could be one class name`,
	"0\nNA\n":                            "line 2, row 1: the label is missing",
	"a\t0\nb\t1\n2\n":                    "line 3, row 2: the row has 1 value",
	"id\tlabel\na\t\nb\t1\n":             "line 2, row 0: the label is missing",
	"id\tlabel\na\t\nb\t\n":              "line 2, row 0: the label is missing",
	"id\tlabel\na\tx\nb\t1\n":            `line 2, row 0: "x" is a name`,
	"Title\t\nid\tlabel\na\t1\n":         "{[1] [] [a] []}",
	"a\t0\na\t1\n":                       `line 2, row 1: row 0 has the id "a" too`,
}

func TestReadLabels(t *testing.T) {
	for content, want := range labelFiles {
		labels, err := ReadLabels(t.Context(), save(t, "a.labels", content))
		if err != nil {
			wantError(t, err, want)
		} else if got := fmt.Sprint(*labels); got != want {
			t.Errorf("%q: got %s, want %s", content, got, want)
		}
	}
}

func TestWrittenLabelsReadBack(t *testing.T) {
	many := make([]int, 200_000)
	for i := range many {
		many[i] = i%1000 - 1
	}
	for _, ids := range [][]string{nil, {"a", "", "# b", "% c", "d\te", "\"f\"\n", " g"}} {
		values := many
		if ids != nil {
			values = many[:len(ids)]
		}
		var content strings.Builder
		if err := WriteLabels(&content, "", values, ids); err != nil {
			t.Fatal(err)
		}
		got, err := ReadLabels(t.Context(), save(t, "a.labels", content.String()))
		if err != nil || !slices.Equal(got.Values, values) || !slices.Equal(got.IDs, ids) {
			t.Errorf("ids %q: the labels differ (%v)", ids, err)
		}
	}
}
