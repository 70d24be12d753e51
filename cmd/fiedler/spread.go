package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/diffuse"
	"github.com/fiedler/fiedler/graph"
)

type spreadFlags struct {
	diffusionFlags
	labels, scores, confidence string
}

func newSpreadCommand() *cobra.Command {
	var f spreadFlags
	cmd := &cobra.Command{
		Use:   "spread INPUT --labels PARTIAL",
		Short: "Label all points or nodes from a few",
		Long: `Spread known labels over the graph of INPUT. PARTIAL has one label a line, with an empty
line or -1 where it is unknown, or id<TAB>label. Labels are numbers or names.
Rows with no path to a known label get -1.`,
		Example: `  fiedler spread points.csv --labels few.txt -o labels.txt
  fiedler spread friends.edges --labels clubs.tsv --alpha 0.99 --scores F.npy`,
		Args: oneArgument("INPUT"),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(required(cmd, "labels", "the file of known labels"), checkLabelsName(f.output), f.check(cmd, args[0]))
		},
		RunE: runJob(f.run, &f.distances, &f.labels),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.labels, "labels", "", "read the known labels from `FILE`")
	flags.StringVar(&f.scores, "scores", "", "write the scores to `FILE`, a column for each class in sorted order: .npy, .parquet, .mtx, .tsv or CSV")
	flags.StringVar(&f.confidence, "confidence", "", "write each row's confidence, from 0 to 1, to `FILE`")
	flags.BoolVar(&f.options.Relabel, "relabel", false, "let known labels change")
	f.register(cmd, "labels", "from the graph")
	return cmd
}

func (f *spreadFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	labels, err := f.readKnown(j, in)
	if err != nil {
		return err
	}
	f.graph = f.graph.Preferring(graph.Soft)
	g, graphOptions, err := f.prepare(j, in)
	if err != nil {
		return err
	}
	j.clock.Start("spread")
	f.options.Progress = j.progress
	result, err := g.Spread(j.ctx, labels.Values, f.options)
	if err != nil {
		return in.describe(err)
	}
	report := newSpreadReport(labels, result)

	j.clock.Start("write")
	labels.Values = in.rowLabels(result.Labels)
	for i, point := range report.ChangedRows {
		report.ChangedRows[i] = in.rowOf(point)
	}
	if err := cmp.Or(writeOptionalRows(j.writer("scores"), f.scores, result.Scores, in),
		writeOptionalRows(j.writer("confidence"), f.confidence, mat.NewVecDense(in.Rows, result.Confidence), in), labels.Write(j.writer("output"), f.output)); err != nil {
		return err
	}
	report.Seconds = j.seconds(nil)
	j.summarize("spread %s in %.2f s; alpha %v", counted(report.Known, "known label"), report.Seconds["total"], report.Alpha)
	j.summarize("%d unreached, %d labelled by path, %d changed", report.Unreached, report.ByPath, report.Changed)
	report.reportHead, report.Labels, report.Warnings = j.reportHead(in), f.labels, orEmpty(j.warnings)
	report.Options = diffusionOptions{graphOptions, result.Options}
	return j.writeReport(report)
}

func (f *spreadFlags) readKnown(j *job, in *input) (*files.Labels, error) {
	labels, err := files.ReadPartialLabels(j.ctx, f.labels, files.NewRowIDs(in.fileRows(), in.ids))
	if err != nil {
		return nil, err
	}
	// An empty trial shows before the work whether the format can hold these names.
	if err := (&files.Labels{Names: labels.Names}).Write(io.Discard, f.output); err != nil {
		return nil, err
	}
	if labels.Values = in.pointLabels(labels.Values); slices.Max(labels.Values) == diffuse.Unknown {
		return nil, fmt.Errorf("%s: no known label: at least one row needs a class", f.labels)
	}
	j.warn(labels.Notes...)
	return labels, nil
}

// writeOptionalRows writes m to w, unless that is nil.
func writeOptionalRows(w io.Writer, name string, m mat.Matrix, in *input) error {
	if w == nil {
		return nil
	}
	return files.WriteRows(w, name, in.rowValues(m), in.ids)
}

type spreadReport struct {
	reportHead
	Labels string `json:"labels"`
	// Classes holds names or numbers, as the labels do.
	Classes     any                `json:"classes"`
	Known       int                `json:"known"`
	Alpha       float64            `json:"alpha"`
	Unreached   int                `json:"unreached"`
	ByPath      int                `json:"by_path"`
	Changed     int                `json:"changed"`
	ChangedRows []int              `json:"changed_rows"`
	Objective   objective          `json:"objective"`
	Residual    float64            `json:"residual"`
	Iterations  int                `json:"iterations"`
	Warnings    []string           `json:"warnings"`
	Seconds     map[string]float64 `json:"seconds"`
	Options     diffusionOptions   `json:"options"`
}

type objective struct {
	Smoothness float64 `json:"smoothness"`
	Fit        float64 `json:"fit"`
	Mu         float64 `json:"mu"`
}

func newSpreadReport(known *files.Labels, s *diffuse.Spreading) *spreadReport {
	alpha := s.Options.Alpha
	report := &spreadReport{
		Classes: s.Classes, Alpha: alpha, Unreached: s.Unreached, ByPath: s.ByPath, Changed: len(s.Changed), ChangedRows: orEmpty(s.Changed),
		Objective: objective{s.Smoothness, s.Fit, (1 - alpha) / alpha}, Residual: s.Residual, Iterations: s.Iterations,
	}
	if known.Names != nil {
		report.Classes = known.Names
	}
	for _, label := range known.Values {
		if label != diffuse.Unknown {
			report.Known++
		}
	}
	return report
}
