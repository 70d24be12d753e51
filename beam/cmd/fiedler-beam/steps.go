package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/beam/internal/sidemodel"
	"github.com/fiedler/fiedler/beam/spectral"
	"github.com/fiedler/fiedler/datasets/files"
)

func init() {
	register.DoFn4x1[context.Context, shard, func(spectral.Batch), func(shard), error](&readFn{})
	register.DoFn4x1[context.Context, []byte, func(*shard) bool, func(shard), error](&admitFn{})
	register.DoFn4x1[context.Context, shard, string, func(*[]byte) bool, error](&labelFn{})
	register.DoFn2x1[context.Context, []byte, error](&saveFn{})
	register.Function3x0(releaseShards)
	register.Emitter1[shard]()
	register.Iter1[shard]()
}

// shard is an input file and, once it has been read, what it held.
type shard struct {
	Index         int
	Path          string
	Rows, BadRows int64
	FirstFault    string
}

type badRow struct {
	File  string `json:"file"`
	Row   int    `json:"row"`
	Line  int    `json:"line,omitempty"`
	Cause string `json:"cause"`
	Text  string `json:"text"`
}

// readFn emits a file's rows in batches and then its counts. Unreadable rows go straight
// to a file, so that the runner need not hold them.
type readFn struct {
	Layout layout
	Output output
}

func (f *readFn) ProcessElement(ctx context.Context, s shard, emit func(spectral.Batch), report func(shard)) error {
	err := writeWhole(ctx, f.Output.staged(f.Output.name(badRowFiles, s.Index)), func(w io.Writer) error {
		badRows := json.NewEncoder(w)
		badRows.SetEscapeHTML(false)
		return f.Layout.read(ctx, s.Path, func(table *files.Table) error {
			for _, row := range table.Skipped {
				if s.BadRows++; s.BadRows == 1 {
					s.FirstFault = fmt.Sprintf("%s: %v", s.Path, row.Err)
				}
				if err := badRows.Encode(badRow{s.Path, row.Row, row.Line, row.Err.Error(), row.Text}); err != nil {
					return err
				}
			}
			if table.Points != nil {
				batch := batchOf(table)
				s.Rows += int64(len(batch.IDs))
				emit(batch)
			}
			return nil
		})
	})
	if err == nil {
		report(s)
	}
	return err
}

func batchOf(table *files.Table) spectral.Batch {
	_, values := table.Points.Raw()
	if values == nil {
		values = mat.DenseCopyOf(table.Points).RawMatrix().Data
	}
	return spectral.Batch{IDs: goodIDs(table), Values: values}
}

// totals is what the first reading found.
type totals struct {
	Rows, BadRows int64
	BadShards     []int
	FirstFault    string
}

func (t totals) refusal() error {
	return fmt.Errorf("%d of %d rows cannot be read; --allow-bad-rows leaves them out. The first: %s", t.BadRows, t.Rows+t.BadRows, t.FirstFault)
}

// admitFn waits until every file has been read, and then passes them on to be labelled, or fails the job.
type admitFn struct {
	Output       output
	AllowBadRows bool
}

func (f *admitFn) ProcessElement(ctx context.Context, _ []byte, reports func(*shard) bool, emit func(shard)) error {
	var shards []shard
	for s := (shard{}); reports(&s); {
		shards = append(shards, s)
	}
	slices.SortFunc(shards, func(a, b shard) int { return a.Index - b.Index })
	var t totals
	for _, s := range shards {
		t.Rows, t.BadRows, t.FirstFault = t.Rows+s.Rows, t.BadRows+s.BadRows, cmp.Or(t.FirstFault, s.FirstFault)
		if s.BadRows > 0 {
			t.BadShards = append(t.BadShards, s.Index)
		}
	}
	if err := writeWhole(ctx, f.Output.staged(stagedTotals), func(w io.Writer) error { return json.NewEncoder(w).Encode(t) }); err != nil {
		return err
	}
	if t.BadRows > 0 && !f.AllowBadRows {
		return t.refusal()
	}
	for _, s := range shards {
		emit(s)
	}
	return nil
}

// releaseShards passes the files on once there is a model. A runner may go on after the fit has
// failed, and a step that then missed the model would hide the fit's error with its own.
func releaseShards(_ []byte, admitted func(*shard) bool, emit func(shard)) {
	for s := (shard{}); admitted(&s); {
		emit(s)
	}
}

// labelFn reads a file again and writes its labels in order, so that no row passes through the runner.
type labelFn struct {
	Layout layout
	Output output
	holder sidemodel.Holder
}

func (f *labelFn) ProcessElement(ctx context.Context, s shard, digest string, fetch func(*[]byte) bool) error {
	model, err := f.holder.Get(ctx, digest, fetch)
	if err != nil {
		return err
	}
	name := f.Output.name(labelFiles, s.Index)
	return writeWhole(ctx, f.Output.staged(name), func(w io.Writer) error {
		var rows, badRows int64
		err := f.Layout.read(ctx, s.Path, func(table *files.Table) error {
			if badRows += int64(len(table.Skipped)); table.Points == nil {
				return nil
			}
			predictions, err := model.Predict(ctx, table.Points)
			if err != nil {
				return fmt.Errorf("%s, counting from row %d: %w", s.Path, table.First, err)
			}
			labels := make([]int, len(predictions))
			for i, p := range predictions {
				labels[i] = p.Label
			}
			rows += int64(len(labels))
			return files.WriteLabels(w, name, labels, goodIDs(table))
		})
		if err == nil && (rows != s.Rows || badRows != s.BadRows) {
			return fmt.Errorf("%s changed while the job ran", s.Path)
		}
		return err
	})
}

type saveFn struct{ Path string }

func (f *saveFn) ProcessElement(ctx context.Context, model []byte) error {
	return writeFile(ctx, f.Path, model)
}
