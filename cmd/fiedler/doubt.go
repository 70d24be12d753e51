package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
)

var edgeHeader = regexp.MustCompile(`^(?i:(source|src|from) (target|dst|to))$`)

const edgesOrPoints = "give --as edges or --as points"

// doubtPoints questions a text table that may be an edge list, whose ids would pass for coordinates.
func (j *job) doubtPoints(path string, table *files.Table, readErr error) error {
	ext := files.Extension(path)
	spreadsheet := ext == ".csv" || ext == ".tsv"
	switch {
	case readErr != nil && !isRegularFile(path): // Only a regular file can be read twice.
	case readErr != nil && ext != ".txt" && !strings.Contains(readErr.Error(), "no column holds numbers"):
	case readErr != nil:
		if _, err := files.ReadEdges(j.ctx, path, files.Options{}); err == nil {
			return fmt.Errorf("%w; if this is an edge list, give --as edges", withRemedy(readErr, asPoints))
		}
	case table.Sources != nil:
		return j.doubtCategories(path, table)
	case len(table.Used) >= 2 && edgeHeader.MatchString(table.Used[0]+" "+table.Used[1]):
		return fmt.Errorf("%s: the columns %s and %s could be points or edges: %s",
			path, table.Used[0], table.Used[1], edgesOrPoints)
	case spreadsheet || table.Used == nil || len(table.Used)+len(table.LeftOut) != 2 || strings.EqualFold(table.Used[0], "x") || !allWhole(table.Points):
	case ext == ".txt":
		return fmt.Errorf("%s: two columns of integers could be points or edges: %s", path, edgesOrPoints)
	default:
		j.warn(path + ": two columns of integers are read as points; if they are edges, give --as edges")
	}
	return nil
}

// doubtCategories questions a table of words that may be an edge list of names.
// Edges seldom repeat, while the rows of a few columns of categories must.
func (j *job) doubtCategories(path string, table *files.Table) error {
	columns := slices.Compact(slices.Clone(table.Sources))
	for _, column := range table.LeftOut {
		columns = append(columns, column.Name)
	}
	for _, source := range columns {
		i := slices.IndexFunc(columns, func(target string) bool { return edgeHeader.MatchString(source + " " + target) })
		if i >= 0 {
			return fmt.Errorf("%s: the columns %s and %s could be categories or edges: %s",
				path, source, columns[i], edgesOrPoints)
		}
	}
	// A third column may be the kind of an edge, but then the nodes outnumber the answers of a survey.
	const mostAnswers = 24
	mayBeEdges := len(columns) == 2 || len(columns) == 3 && len(table.Used) > mostAnswers
	switch {
	case !mayBeEdges:
	case len(columns) == 2 && len(table.LeftOut) > 0 || mostRowsDiffer(table.Points):
		return fmt.Errorf("%s: %d columns of names could be categories or edges: %s", path, len(columns), edgesOrPoints)
	default:
		j.warn(path + ": the names are read as categories; if they are edges, give --as edges")
	}
	return nil
}

// mostRowsDiffer judges by the first rows.
func mostRowsDiffer(m mat.Matrix) bool {
	rows, _ := m.Dims()
	rows = min(rows, 1000)
	distinct := map[string]bool{}
	for i := range rows {
		var ones []int
		for j, v := range mat.Row(nil, i, m) {
			if v != 0 {
				ones = append(ones, j)
			}
		}
		distinct[fmt.Sprint(ones)] = true
	}
	return 2*len(distinct) > rows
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
