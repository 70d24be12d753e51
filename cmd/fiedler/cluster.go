package main

import (
	"cmp"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
)

var (
	cuts      = []cluster.Cut{cluster.Ncut, cluster.RatioCut}
	assigners = []cluster.Assigner{cluster.ByKMeans, cluster.ByQR, cluster.ByDiscretizing, cluster.ByMixture}
)

type clusterFlags struct {
	solverFlags
	options cluster.Options
	output  string
}

func newClusterCommand() *cobra.Command {
	var f clusterFlags
	cmd := &cobra.Command{
		Use:   "cluster INPUT [-k K]",
		Short: "Split points or a graph into clusters",
		Long: `Split the points or the nodes of INPUT into K clusters. Without -k, choose K and show why.
The result is one label a line, in input order, or id<TAB>label for an edge list.
Clusters are numbered from 0, and -1 is none.`,
		Example: `  fiedler cluster points.csv -k 10 -o labels.txt --report run.json
  fiedler cluster friends.txt --as edges
  fiedler cluster points.csv -k 3 --plain --graph full --sigma 0.5`,
		Args:    oneArgument("INPUT"),
		PreRunE: f.check,
		RunE:    runJob(f.run, &f.distances),
	}
	flags, o := cmd.Flags(), &f.options
	flags.IntVarP(&o.K, "clusters", "k", 0, "find `K` clusters (default: chosen from the data)")
	flags.IntVar(&o.MaxK, "max-k", 0, "without -k, choose at most `K` clusters (default: no limit)")
	flags.StringVar((*string)(&o.Cut), "cut", string(cluster.Ncut), "`KIND` of cut to keep low: "+joined(cuts))
	flags.StringVar((*string)(&o.Assign), "assign", "", "`METHOD` from eigenvectors to labels: "+joined(assigners)+" (default: kmeans)")
	flags.BoolVar(&o.Plain, "plain", false, "run the textbook algorithm and nothing more")
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the labels to `FILE`: .txt, .csv, .tsv, .npy, .parquet or .json; - is standard output")
	flags.BoolVar(&f.table.KeepCells, "with-input", false, "write the header and rows of INPUT with a cluster column, in place of the bare labels; titles, comments and totals are dropped")
	flags.String("levels", "", "write nested clusterings to `FILE`, a column for each level from coarse to fine")
	flags.String("model", "", "write a model to `FILE`, with which predict labels new points")
	f.register(cmd)
	return cmd
}

func (f *clusterFlags) check(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(atLeast(cmd, 1, "clusters", "max-k"), f.solverFlags.check(cmd, args[0]), f.checkOutput(),
		refuseExtensions(cmd.Flag("levels").Value.String(), "--levels writes text, .npy or .parquet", ".json", ".mtx"),
		oneOf(cmd, "cut", &f.options.Cut, cuts), oneOf(cmd, "assign", &f.options.Assign, assigners)); err != nil {
		return err
	}
	if f.options.K > 0 && f.options.MaxK > 0 {
		return errors.New("--max-k bounds the choice of k, but -k leaves none: give one")
	}
	if err := checkDensePoints("--model", f.as, f.format); err != nil && cmd.Flag("model").Changed {
		return err
	}
	f.fill(&f.options)
	f.options.Levels, f.options.Standardize = cmd.Flag("levels").Changed, standardizeOption(cmd)
	f.options.Graph = f.options.GraphOptions()
	return nil
}

func (f *clusterFlags) checkOutput() error {
	switch {
	case !f.table.KeepCells:
		return checkLabelsName(f.output)
	case f.format == formatMarket || graphReaders[f.as] != nil:
		return errors.New("--with-input is for a table, but the input is a graph")
	}
	return refuseExtensions(f.output, "--with-input writes text or .parquet", ".npy", ".mtx", ".json")
}

func (f *clusterFlags) writeLabels(w io.Writer, in *input, labels []int) error {
	if f.table.KeepCells {
		return in.table.WriteWithLabels(w, f.output, "cluster", labels)
	}
	return files.WriteLabels(w, f.output, labels, in.ids)
}

// writeLevels serves --levels, if it was given.
func (j *job) writeLevels(in *input, levels []cluster.Level) error {
	out := j.writer("levels")
	if out == nil {
		return nil
	}
	var columns [][]int
	for _, level := range levels {
		columns = append(columns, in.rowLabels(level.Labels()))
	}
	return files.WriteLevels(out, j.cmd.Flag("levels").Value.String(), columns, in.ids)
}

func (f *clusterFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	g, err := j.graphUnlessPoints(in, &f.options)
	if err != nil {
		return err
	}
	var (
		result *cluster.Result
		model  *cluster.Model
	)
	f.options.Progress = j.progress
	switch {
	case j.writer("model") != nil:
		model, result, err = cluster.Fit(j.ctx, in.take(), in.schema(), f.options)
	case g == nil:
		result, err = cluster.Spectral(j.ctx, in.take(), f.options)
	default:
		result, err = cluster.SpectralGraph(j.ctx, g, f.options)
	}
	if err != nil {
		return in.describe(err)
	}
	j.noteScaling(in, result.Scaling)
	j.warn(result.Warnings...)
	if g == nil {
		j.noteRecall(result.Options.Graph, result.Recall)
	}

	j.clock.Start("write")
	if err := f.writeLabels(j.writer("output"), in, in.rowLabels(result.Labels)); err != nil {
		return err
	}
	if err := j.writeLevels(in, result.Levels); err != nil {
		return err
	}
	if model != nil {
		if err := model.Save(j.writer("model")); err != nil {
			return err
		}
	}
	seconds := j.seconds(result.Seconds)
	j.summarizeClusters(result, seconds["total"])
	return j.writeReport(newClusterReport(j.reportHead(in), result, j.warnings, seconds))
}
