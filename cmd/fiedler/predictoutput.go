package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
)

// emptyCells returns a row of them for each row of the batch.
func emptyCells(batch *files.Table, columns int) *mat.Dense {
	return mat.NewDense(batch.Rows, columns, slices.Repeat([]float64{math.NaN()}, batch.Rows*columns))
}

func (p *predictor) writeDetails(batch *files.Table, predictions []cluster.Prediction) error {
	if p.writer("details") == nil {
		return nil
	}
	if batch.First == 0 {
		header := "label,confidence,far\n"
		if batch.IDs != nil {
			header = "id," + header
		}
		if files.Extension(p.flags.details) == ".tsv" {
			header = strings.ReplaceAll(header, ",", "\t")
		}
		if _, err := io.WriteString(p.writer("details"), header); err != nil {
			return err
		}
	}
	details := emptyCells(batch, 3)
	for _, skipped := range batch.Skipped {
		details.Set(skipped.Row-batch.First, 0, -1)
	}
	for point, row := range batch.PointRows() {
		prediction, far := predictions[point], 0.0
		if prediction.Far {
			far = 1
		}
		details.SetRow(row, []float64{float64(prediction.Label), prediction.Confidence, far})
	}
	return files.WriteRows(p.writer("details"), p.flags.details, details, batch.IDs)
}

func (p *predictor) writeEmbedding(batch *files.Table, ofPoints *mat.Dense) error {
	if p.writer("embedding") == nil {
		return nil
	}
	ofRows := ofPoints
	if len(batch.Skipped) > 0 {
		ofRows = emptyCells(batch, p.model.K())
		for point, row := range batch.PointRows() {
			ofRows.SetRow(row, ofPoints.RawRowView(point))
		}
	}
	return files.WriteRows(p.writer("embedding"), p.flags.embedding, ofRows, batch.IDs)
}

func (p *predictor) summarizeAll() {
	in, names := &p.in, p.model.Schema().Columns
	p.summarize("%s: %s, %s", in.Path, counted(in.Rows, "point"), counted(in.Columns, "column"))
	p.summarizeTable(in)
	if names != nil && !slices.EqualFunc(names, in.Used, strings.EqualFold) {
		p.summarize("the columns were taken in order as %s", listed("%s", names))
	}
	p.summarize("labelled in %.2f s; sizes %s; %d far", p.report.Seconds["total"], listed("%d", p.report.Sizes), p.report.Far)
	if p.report.Far > 0 {
		p.warn(fmt.Sprintf("%d of %s far from all fitted points: such labels are guesses, which --details marks", p.report.Far, counted(in.Rows, "row")))
	}
	if in.Rows == 0 {
		p.warn("every row was skipped")
	}
}
