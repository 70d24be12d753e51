package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPartialLabelsOfFourRows(t *testing.T) {
	for text, want := range map[string]string{
		"7\n\n2\n\n":                           "7 -1 2 -1",
		"\ufeffy\r\n7\r\n\"\"\r\n2.0\r\n-1":    "7 -1 2 -1",
		"# known\n\nb\n\na\n":                  "-1 b -1 a",
		"label\nb\n\na\n\n":                    "b -1 a -1",
		"pet\nb\n\n\na\n":                      "b -1 -1 a",
		"3\tb\n\n1\ta\n3\tb\n":                 "-1 a -1 b",
		"n,y\n0,\n1,\n2,5\n3,\n":               "-1 -1 5 -1",
		"0\t\n1\t\n2\t\n3\ta\n":                "-1 -1 -1 a",
		"b\n\na\n\n\n":                         "error: 5 lines of labels, but the input has 4 rows",
		"label\nb\n\na\n":                      "error: 3 lines",
		"1\n\nb\n\n":                           `error: line 3, row 2: "b" is a name`,
		"y,\n1,\n,\n2,\n,\n":                   "1 -1 2 -1",
		"1\ta\t\n2\tb\t\n":                     "-1 a b -1",
		"label,note\nb,x\n,y\na,z\n,w\n":       "b -1 a -1",
		"1,sure\n,\n1,unsure\n0,\n":            "1 -1 1 0",
		"0\tseen\n\tseen\n1\tseen\n-1\tseen\n": "0 -1 1 -1",
		"0,a\n\n2,b\n\n":                       "a -1 b -1",
		"Doe, Jo\n\nDoe, Al\n\n":               "Doe, Jo -1 Doe, Al -1",
		"1,sure\n\n0,unsure\n\n":               "error: ids and labels, or labels and remarks",
		"0,x\n0,x\n1,x\n1,x\n":                 `error: line 1, row 0: "0,x" could be one class name, or a label and another column`,
		"label,note\nb,x\n\nb,x\na,x\n":        "b -1 b a",
		"label,id\nb,3\na,2\nb,1\na,0\n":       "error: could be one class name",
		"4\ta\n":                               `error: line 1: unknown id "4"`,
		"zed\ta\n1\tb\n":                       `error: line 1: unknown id "zed"`,
		"1\ta\n1\tb\n":                         `error: line 2: the id "1"`,
		"1\ta\tb\n":                            "error: 3 values",
	} {
		path := filepath.Join(t.TempDir(), "known.txt")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		labels, err := ReadPartialLabels(t.Context(), path, NewRowIDs(4, nil))
		if err == nil {
			err = labels.Write(&out, "")
		}
		if cause, fails := strings.CutPrefix(want, "error: "); fails != (err != nil) || fails && !strings.Contains(err.Error(), cause) ||
			!fails && strings.Join(strings.Fields(out.String()), " ") != want {
			t.Errorf("%q: got %q, %v; want %s", text, out.String(), err, want)
		}
	}
}

func TestRemarksAreNeverTakenForClassNamesInSilence(t *testing.T) {
	const text = "cat\n\ncat,unsure\ndog\n"
	_, err := ReadPartialLabels(t.Context(), save(t, "known.csv", text), NewRowIDs(4, nil))
	wantError(t, err, `line 3, row 2: "cat,unsure" could be one class name`)
	labels, err := ReadPartialLabels(t.Context(), save(t, "known.txt", text), NewRowIDs(4, nil))
	if err != nil || len(labels.Notes) != 1 {
		t.Errorf("plain text gives %v and %v, but should give a note", labels, err)
	}
	labels, err = ReadPartialLabels(t.Context(), save(t, "known.csv", "\"a,b\"\n\n\nc\n"), NewRowIDs(4, nil))
	if err != nil || labels.Names[0] != "a,b" || labels.Notes != nil {
		t.Errorf("a name in quotes gives %v and %v", labels, err)
	}
}
