package main

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
)

var edgeHeader = regexp.MustCompile(`^(?i:(source|src|from) (target|dst|to))$`)

// doubtPoints questions a text table that may be an edge list, whose ids would pass for coordinates.
func (j *job) doubtPoints(path string, table *files.Table, readErr error) error {
	const choice = "give --as edges or --as points"
	ext := files.Extension(path)
	spreadsheet := ext == ".csv" || ext == ".tsv"
	switch {
	case readErr != nil && (ext != ".txt" || !isRegularFile(path)): // Only a regular file can be read twice.
	case readErr != nil:
		if _, err := files.ReadEdges(j.ctx, path, files.Options{}); err == nil {
			return fmt.Errorf("%w; if this is an edge list, give --as edges", withRemedy(readErr, asPoints))
		}
	case len(table.Used) >= 2 && edgeHeader.MatchString(table.Used[0]+" "+table.Used[1]):
		return fmt.Errorf("%s: the columns %s and %s could be points or edges: %s", path, table.Used[0], table.Used[1], choice)
	case spreadsheet || table.Used == nil || len(table.Used)+len(table.LeftOut) != 2 || strings.EqualFold(table.Used[0], "x") || !allWhole(table.Points):
	case ext == ".txt":
		return fmt.Errorf("%s: two columns of integers could be points or edges: %s", path, choice)
	default:
		j.warn(path + ": two columns of integers are read as points; if they are edges, give --as edges")
	}
	return nil
}

func allWhole(m mat.Matrix) bool {
	rows, columns := m.Dims()
	for i := range rows * columns {
		if v := m.At(i/columns, i%columns); v != math.Trunc(v) {
			return false
		}
	}
	return true
}
