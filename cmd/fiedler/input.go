package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/knn"
)

// The kinds of INPUT.
const (
	asPoints    = "points"
	asEdges     = "edges"
	asAffinity  = "affinity"
	asDistances = "distances"
	asNeighbors = "neighbors"
	asMETIS     = "metis"
	// These are no choices of --as: what --laplacian none reads, and what score reads without --input.
	asMatrix  = "matrix"
	asNothing = "nothing"
)

var (
	inputKinds        = []string{asPoints, asEdges, asAffinity, asDistances, asNeighbors, asMETIS}
	formatOfExtension = map[string]string{".npy": "npy", ".parquet": "parquet", ".mtx": formatMarket, ".edges": asEdges, ".graph": asMETIS}
	kindOfFormat      = map[string]string{formatMarket: asAffinity, asEdges: asEdges, asMETIS: asMETIS}
	graphReaders      = map[string]func(context.Context, string, files.Options) (*files.Graph, error){asEdges: files.ReadEdges, asMETIS: files.ReadMETIS}
	inputNames        = map[string]string{
		asPoints: "read as points", asEdges: "read as an edge list", asAffinity: "read as an affinity matrix",
		asDistances: "read as a distance matrix", asNeighbors: "read as neighbours", asMETIS: "read as a METIS graph",
		asMatrix: "taken as the matrix itself", asNothing: "missing: give --input",
	}
)

const formatMarket = "mtx"

// input is a subcommand's INPUT.
type input struct {
	inputReport
	// matrix holds the points, one a row, the weights or the distances. A table of neighbours has none.
	matrix    mat.Matrix
	neighbors *knn.Neighbors
	// ids are those of an edge list's nodes, or of all the rows of a table.
	ids    []string
	format string
	// table is what was read, without its points, and pointRows the row of each if any row was skipped.
	table     *files.Table
	pointRows []int
}

// readInput reads a subcommand's INPUT, and tells the summary what it found.
func (j *job) readInput(path string, f *inputFlags) (*input, error) {
	j.clock.Start("read")
	in := &input{inputReport: inputReport{Path: path, As: f.as, Distances: f.distances}, format: f.format}
	options := f.table
	options.Workers = f.graph.Workers
	if i := slices.Index(j.inputs, files.StandardInput); i >= 0 && slices.Contains(j.inputs[i+1:], files.StandardInput) {
		return nil, errors.New("two inputs come from standard input; name a file for one")
	}
	if read, isGraph := graphReaders[f.as]; isGraph {
		g, err := read(j.ctx, path, options)
		if err != nil {
			return nil, err
		}
		in.matrix, in.ids = g.Weights, g.IDs
		in.Rows, in.Columns = in.matrix.Dims()
		j.warn(g.Notes...)
		j.summarize("%s: %s", path, counted(in.Rows, "node"))
		return in, nil
	}
	if err := j.readMatrix(in, options, f.stated); err != nil {
		return nil, err
	}
	if f.as == asPoints {
		j.summarize("%s: %s, %s", path, counted(in.Rows, "point"), counted(in.Columns, "column"))
	} else {
		j.summarize("%s: %d×%d matrix", path, in.Rows, in.Columns)
	}
	j.summarizeTable(in)
	if f.as == asNeighbors && in.format != formatMarket {
		return in, j.listNeighbors(in, options)
	}
	return in, nil
}

func (j *job) summarizeTable(in *input) {
	// Without a header there is nothing to tell of a table that is used whole.
	if len(in.LeftOut) > 0 || in.As == asPoints && len(in.Used) > 0 && in.Used[0] != "column 0" {
		j.summarize("used: %s", listed("%s", in.Used))
	}
	if len(in.LeftOut) > 0 {
		j.summarize("left out: %s", listed("%s", in.LeftOut))
	}
	if in.Scaling != nil {
		j.summarize("%s", standardised)
	}
	if in.Skipped > 0 {
		j.summarize("skipped %s with missing values; the first is %v", counted(in.Skipped, "row"), in.table.Skipped[0].Err)
	}
}

func (j *job) readMatrix(in *input, options files.Options, stated bool) (err error) {
	if in.format == formatMarket {
		if in.matrix, err = files.ReadMatrix(j.ctx, in.Path, options); err == nil {
			in.Rows, in.Columns = in.matrix.Dims()
		}
		return err
	}
	table, err := files.ReadPoints(j.ctx, in.Path, options)
	if !stated && in.As == asPoints && in.format == "" && options.Columns == nil && options.IDColumn == "" && !options.Standardize {
		if doubt := j.doubtPoints(in.Path, table, err); doubt != nil {
			return doubt
		}
	}
	if err != nil {
		return withRemedy(err, in.As)
	}
	in.matrix, in.Used, in.ids, in.table = table.Points, table.Used, table.IDs, table
	in.Scaling, in.Skipped, table.Points = table.Scaling, len(table.Skipped), nil
	if in.Skipped > 0 {
		in.pointRows = table.PointRows()
	}
	in.Rows, in.Columns = in.matrix.Dims()
	for _, column := range table.LeftOut {
		in.LeftOut = append(in.LeftOut, column.String())
	}
	j.warn(table.Notes...)
	return nil
}

// describe puts the file in front of an error about its contents.
func (in *input) describe(err error) error {
	if (in.format == formatMarket || in.As == asMETIS) && strings.Contains(err.Error(), "row ") {
		return fmt.Errorf("%s: %w (these rows and columns count from 0, the file's from 1)", in.Path, err)
	}
	if in.Skipped > 0 && strings.Contains(err.Error(), "row ") {
		return fmt.Errorf("%s: %w (not counting the skipped rows)", in.Path, err)
	}
	if len(in.LeftOut) > 0 && in.As != asPoints {
		return fmt.Errorf("%s: %w; left out: %s", in.Path, err, listed("%s", in.LeftOut))
	}
	return fmt.Errorf("%s: %w", in.Path, err)
}

// take hands over the matrix, so that it can be freed as soon as it has been used.
func (in *input) take() (m mat.Matrix) {
	m, in.matrix = in.matrix, nil
	return m
}

// writeIDs serves --ids, if it was given.
func (j *job) writeIDs(in *input) error {
	if out := j.writer("ids"); out != nil {
		return files.WriteIDs(out, j.cmd.Flag("ids").Value.String(), in.ids)
	}
	return nil
}
