package main

import (
	"errors"
	"io"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/knn"
)

// Rows that are searched together share their walks of the model's tree, so a batch is as large as these bounds allow.
const (
	batchRows   = 1 << 18
	batchValues = 1 << 22
	// textTables bounds the tables whose text a batch holds on to, through ids and skipped rows.
	textTables = 8
)

// batchSize returns the rows of a batch. One as large as the model visits each of its leaves
// once, not once for each of several batches, and takes memory of the same order as the model.
func batchSize(model *cluster.Model, embed bool) int {
	points, width := model.Dims()
	if embed {
		width += model.K()
	}
	return max(1, min(max(batchRows, points), batchValues/width))
}

// extended appends more to values. It makes room once, since growing step by step would copy a batch several times.
func extended[T any](values, more []T, room int) []T {
	if values == nil && more != nil {
		values = make([]T, 0, max(room, len(more)))
	}
	return append(values, more...)
}

// nextBatch joins the stream's next tables until they have that many rows. It returns io.EOF after the last.
// Each table must pass check.
func nextBatch(stream *files.Stream, rows int, check func(*files.Table) error) (*files.Table, error) {
	var (
		batch   *files.Table
		narrow  []float32
		wide    []float64
		columns int
	)
	for withText := 0; batch == nil || batch.Rows < rows && withText < textTables; {
		t, err := stream.Next()
		if errors.Is(err, io.EOF) && batch != nil {
			break
		} else if err != nil {
			return nil, err
		}
		if err := check(t); err != nil {
			return nil, err
		}
		if batch == nil {
			batch = &files.Table{First: t.First, Used: t.Used, LeftOut: t.LeftOut}
		}
		if batch.Rows += t.Rows; t.IDs != nil || t.Skipped != nil {
			withText++
		}
		batch.IDs, batch.Skipped, batch.Notes = append(batch.IDs, t.IDs...), append(batch.Skipped, t.Skipped...), append(batch.Notes, t.Notes...)
		if t.Points != nil {
			moreNarrow, moreWide := t.Points.Raw()
			_, columns = t.Points.Dims()
			room := min(batchValues, (rows+t.Rows)*columns)
			narrow, wide = extended(narrow, moreNarrow, room), extended(wide, moreWide, room)
		}
	}
	var err error
	if narrow != nil {
		batch.Points, err = knn.NewPoints(narrow, columns)
	} else if wide != nil {
		batch.Points, err = knn.NewPoints(wide, columns)
	}
	return batch, err
}
