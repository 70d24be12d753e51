package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/fiedler/fiedler/datasets/files"
)

func TestAllFilesShareTheirCategories(t *testing.T) {
	f := newFolder(t, map[string]string{
		"in/a.csv": "id,colour,x\na,red,1\nb,red,2\n",
		"in/b.csv": "x,colour,id\n3,blue,c\n4,green,d\n",
	})
	inputs := []string{filepath.Join(f.path, "in/a.csv"), filepath.Join(f.path, "in/b.csv")}
	l, err := findLayout(t.Context(), inputs, "id", []string{"colour", "x"})
	check(t, err)
	var values []float64
	for _, path := range inputs {
		check(t, l.read(t.Context(), path, func(table *files.Table) error {
			_, wide := table.Points.Raw()
			values = append(values, wide...)
			return nil
		}))
	}
	const want = "[colour=blue colour=green colour=red x] [0 0 1 1 0 0 1 2 1 0 0 3 0 1 0 4]"
	if got := fmt.Sprint(l.names(), values); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
