package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
)

type embedFlags struct {
	solverFlags
	options    cluster.Options
	dimensions int
	output     string
}

func newEmbedCommand() *cobra.Command {
	var f embedFlags
	cmd := &cobra.Command{
		Use:   "embed INPUT --dimensions D",
		Short: "Give points or nodes a few coordinates: the Laplacian eigenmap",
		Long: `Write D coordinates for each point or node of INPUT, in input order: the solutions of
L x = λ D x after the constant one. In text, each row starts with its id, if it has one.`,
		Example: "  fiedler embed digits.csv --dimensions 2 -o map.csv",
		Args:    oneArgument("INPUT"),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(required(cmd, "dimensions", "the number of coordinates"), atLeast(cmd, 1, "dimensions"),
				f.check(cmd, args[0]), f.checkIDs(cmd))
		},
		RunE: runJob(f.run, &f.distances),
	}
	flags := cmd.Flags()
	flags.IntVar(&f.dimensions, "dimensions", 0, "find `D` coordinates")
	flags.BoolVar(&f.options.Plain, "plain", false, "run the textbook algorithm and nothing more")
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the coordinates to `FILE`: .npy, .parquet, .mtx, .tsv or CSV; - is standard output")
	registerIDs(cmd)
	f.register(cmd)
	return cmd
}

func (f *embedFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	embedding, err := f.embed(j, in)
	if err != nil {
		return err
	}

	j.clock.Start("write")
	if err := cmp.Or(files.WriteRows(j.writer("output"), f.output, in.rowValues(embedding.Coordinates), in.ids), j.writeIDs(in)); err != nil {
		return err
	}
	seconds := j.seconds(embedding.Seconds)
	j.summarize("%s in %.2f s; eigenvalues %s", counted(f.dimensions, "dimension"), seconds["total"], listed("%.3g", embedding.Eigenvalues))
	o := embedding.Options
	return j.writeReport(embedReport{
		reportHead: j.reportHead(in), K: f.dimensions, Eigenvalues: embedding.Eigenvalues, Residuals: embedding.Residuals,
		Components: embedding.Components, Steps: orEmpty(embedding.Steps), Warnings: orEmpty(j.warnings), Seconds: seconds,
		Options: embedOptions{f.dimensions, o.Graph, o.Plain, o.Solver, o.Tol, o.Seed},
	})
}

func (f *embedFlags) embed(j *job, in *input) (embedding *cluster.Embedding, err error) {
	f.fill(&f.options)
	f.options.Progress = j.progress
	g, err := j.graphUnlessPoints(in, &f.options)
	switch {
	case err != nil:
		return nil, err
	case g == nil:
		embedding, err = cluster.Embed(j.ctx, in.take(), f.dimensions, f.options)
	default:
		embedding, err = cluster.EmbedGraph(j.ctx, g, f.dimensions, f.options)
	}
	if err != nil {
		return nil, in.describe(err)
	}
	j.warn(embedding.Warnings...)
	if g == nil {
		j.noteRecall(embedding.Options.Graph, embedding.Recall)
	}
	return embedding, nil
}

type embedReport struct {
	reportHead
	K           int                `json:"k"`
	Eigenvalues []float64          `json:"eigenvalues"`
	Residuals   []float64          `json:"residuals"`
	Components  int                `json:"components"`
	Steps       []string           `json:"steps"`
	Warnings    []string           `json:"warnings"`
	Seconds     map[string]float64 `json:"seconds"`
	Options     embedOptions       `json:"options"`
}

type embedOptions struct {
	Dimensions int           `json:"dimensions"`
	Graph      graph.Options `json:"graph"`
	Plain      bool          `json:"plain"`
	Solver     eigs.Solver   `json:"solver"`
	Tol        float64       `json:"tol"`
	Seed       uint64        `json:"seed"`
}
