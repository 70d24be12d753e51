package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
)

// checkDensePoints refuses the inputs that a model cannot be fitted on or applied to.
func checkDensePoints(user, kind, format string) error {
	switch {
	case format == formatMarket:
		return fmt.Errorf("%s is for dense points in a table, but the input is a Matrix Market file", user)
	case kind != asPoints:
		return fmt.Errorf("%s is for dense points in a table, but the input is %s", user, inputNames[kind])
	}
	return nil
}

var standInName = regexp.MustCompile(`^column \d+$`)

// namesEachColumn reports whether every coordinate has a name of its own from a header. Those in a Parquet list share one.
func namesEachColumn(used []string, columns int) bool {
	return allDiffer(used, columns) && !slices.ContainsFunc(used, standInName.MatchString)
}

func allDiffer(names []string, count int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) == count
}

// schema is what a model remembers of the input's columns.
func (in *input) schema() (schema cluster.Schema) {
	// Coded categories need their names even without a header, to be coded alike in new rows.
	if namesEachColumn(in.Used, in.Columns) || in.table.Sources != nil && allDiffer(in.Used, in.Columns) {
		schema.Columns = in.Used
	}
	if in.Scaling != nil {
		schema.Center, schema.Scale = in.Scaling.Means, in.Scaling.Scales
	}
	return schema
}

func (j *job) loadModel(path string, workers int) (model *cluster.Model, err error) {
	file := os.Stdin
	if path != files.StandardInput {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
	}
	from, err := unpacked(file, path)
	if err == nil {
		model, err = cluster.Load(j.ctx, from, workers)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}
