package files

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/knn"
)

// Table is a point set and an account of the rows and columns of its file. A column
// without a header is called "column 0", "column 1" and so on.
type Table struct {
	// Points has a row for each row that was not skipped. It is nil in a batch that has none.
	Points *knn.Points
	// First is the row of the file at which a batch starts, and Rows counts its rows, skipped or not.
	First, Rows int
	// IDs holds the id of every row, skipped or not, if [Options.IDColumn] is set.
	IDs []string
	// Skipped lists the rows that gave no point, in order.
	Skipped []SkippedRow
	// Used names the columns that became coordinates. A Parquet list is one column.
	// A column of categories has an entry column=value for each of its coordinates.
	// It is nil for a .npy file that is used whole.
	Used []string
	// Sources names the column behind each entry of Used. It is nil unless some column holds categories.
	Sources []string
	// LeftOut lists the other columns, except empty ones without a name.
	LeftOut []LeftOut
	// Scaling is what was applied to the points, or nil.
	Scaling *Scaling
	// Notes are sentences about anything else that the user should know.
	Notes []string

	original original
	// oneHot is set while Points holds the codes of categories.
	oneHot *oneHot
}

// SkippedRow is a row that gave no point.
type SkippedRow struct {
	// Row counts from the first row of the file.
	Row int
	// Line is where the row starts in a text file, and 0 in other formats.
	Line int
	// Text is the row as written. For other formats it lists the values that were wanted.
	Text string
	// Err gives the place and the cause.
	Err error
}

// LeftOut is a column that did not become a coordinate.
type LeftOut struct {
	Name, Reason string
}

// String returns the name, and the reason in brackets.
func (c LeftOut) String() string { return c.Name + " (" + c.Reason + ")" }

// ErrMissing matches the error for an empty cell, a marker such as NA, a null and NaN.
var ErrMissing = errors.New("the value is missing")

// ErrNoRows matches the error for a table or an array that is empty or has only a header.
var ErrNoRows = errors.New("no rows of data")

type nanError struct{}

func (nanError) Error() string { return "the value is NaN" }
func (nanError) Unwrap() error { return ErrMissing }

var (
	errNaN      error = nanError{}
	errInfinite       = errors.New("the value is infinite")
	errNoID           = errors.New("the id is empty")
)

// ReadPoints reads the points in a text table, a NumPy array or a Parquet file, one a row.
// All values are finite, and no two ids are the same.
func ReadPoints(ctx context.Context, path string, opts Options) (*Table, error) {
	return readFile(parallel.New(ctx, opts.Workers), path, func(run parallel.Runner, in source) (*Table, error) {
		if err := opts.resolve(path, signature(in)); err != nil {
			return nil, err
		}
		return readPoints(run, in, opts)
	})
}

func readPoints(run parallel.Runner, in source, opts Options) (*Table, error) {
	read := readTable
	if opts.Format != Text {
		read = readBinary
	}
	t, err := read(run, in, opts)
	switch {
	case err != nil:
		return nil, err
	case t.Rows == 0:
		return nil, ErrNoRows
	case t.Points == nil:
		return nil, fmt.Errorf("every row is skipped; the first is %w", t.Skipped[0].Err)
	}
	if err := checkDistinct(run, t.IDs); err != nil {
		return nil, err
	}
	h := t.oneHot
	if h != nil {
		if err := h.settle(run, t); err != nil {
			return nil, err
		}
		if err := h.expand(run, t); err != nil {
			return nil, err
		}
	}
	t.noteStandIns()
	if opts.Scaling == nil && opts.Standardize {
		opts.Scaling = measureScaling(run, t.Points)
	}
	return t, t.scale(run, opts.Scaling)
}

func readBinary(run parallel.Runner, in source, opts Options) (*Table, error) {
	r, err := openBinary(in, opts)
	if err != nil {
		return nil, err
	}
	t, err := r.next(run, math.MaxInt)
	if err == nil && opts.KeepCells {
		t.original, err = r.keep(run)
	}
	return t, err
}

// A binaryReader reads the rows of a .npy or Parquet file in order.
type binaryReader interface {
	// next reads at most limit rows, and none at the end.
	next(run parallel.Runner, limit int) (*Table, error)
	// width returns the number of coordinates.
	width() int
	keep(run parallel.Runner) (original, error)
}

func openBinary(in source, opts Options) (binaryReader, error) {
	if opts.Format == Parquet {
		return openParquetPoints(in, opts)
	}
	h, err := readNPYHeader(in, in.Size())
	if err != nil {
		return nil, err
	}
	return newNPYReader(h, in, nil, opts)
}

// checkDistinct passes over empty ids, which only skipped rows have.
func checkDistinct(run parallel.Runner, ids []string) error {
	filled := ids
	if slices.Contains(ids, "") {
		filled = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id == "" })
	}
	_, repeat := indexIDs(run, filled)
	if repeat < 0 {
		return nil
	}
	id := filled[repeat]
	first := slices.Index(ids, id)
	return fmt.Errorf("rows %d and %d have the same id, %s", first, first+1+slices.Index(ids[first+1:], id), quote(id))
}

// setPoints leaves Points nil if there are no values.
func setPoints[T float](t *Table, values []T, width int) (err error) {
	if len(values) > 0 {
		t.Points, err = knn.NewPoints(values, width)
	}
	return err
}

// PointRows returns the row of each point, counted from First.
func (t *Table) PointRows() []int {
	rows, skipped := make([]int, 0, t.Rows-len(t.Skipped)), t.Skipped
	for row := range t.Rows {
		if len(skipped) > 0 && skipped[0].Row == t.First+row {
			skipped = skipped[1:]
		} else {
			rows = append(rows, row)
		}
	}
	return rows
}

// RowLabels turns a label for each point into one for each row, which is -1 if it was skipped.
func (t *Table) RowLabels(labels []int) []int {
	if len(t.Skipped) == 0 {
		return labels
	}
	all := make([]int, t.Rows)
	for _, s := range t.Skipped {
		all[s.Row-t.First] = -1
	}
	for i, row := range t.PointRows() {
		all[row] = labels[i]
	}
	return all
}
