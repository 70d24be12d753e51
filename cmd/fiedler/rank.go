package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/diffuse"
)

const (
	usualTop = 100
	// listAllUpTo is the most nodes that a query lists in full by default.
	listAllUpTo = 1000

	priorIdentity = "identity"
	priorWeights  = "weights"
)

var (
	rankMethods = []diffuse.Method{diffuse.Manifold, diffuse.RDP, diffuse.PageRank}
	priors      = []string{priorIdentity, priorWeights}
)

type rankFlags struct {
	diffusionFlags
	queries []string
	all     bool
	prior   string
	top     int
}

func newRankCommand() *cobra.Command {
	var f rankFlags
	cmd := &cobra.Command{
		Use:   "rank INPUT (--query ID[,ID...] | --all)",
		Short: "Rank points or nodes by their closeness to a query",
		Long: `Rank the points or nodes of INPUT by diffusion from each query. The result is
query<TAB>id<TAB>score, best first. Ids are those of an edge list or --id-column, or else row numbers from 0.`,
		Example: `  fiedler rank friends.edges --query ann,bob --top 10
  fiedler rank faces.npy --as distances --all --method rdp --neighbors 4 --top 15`,
		Args:    oneArgument("INPUT"),
		PreRunE: f.check,
		RunE:    runJob(f.run, &f.distances),
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.queries, "query", nil, "rank for each of these comma-separated `IDS`")
	flags.BoolVar(&f.all, "all", false, "rank for every node")
	flags.StringVar((*string)(&f.options.Method), "method", string(diffuse.Manifold), "`NAME` of the diffusion: "+joined(rankMethods))
	flags.StringVar(&f.prior, "prior", priorIdentity, "`KIND` of matrix that rdp diffuses: "+joined(priors))
	flags.IntVar(&f.top, "top", 0, fmt.Sprintf("list the best `N` for each query; 0 is all (default: all for --query on up to %d nodes, otherwise %d)", listAllUpTo, usualTop))
	f.register(cmd, "rankings", fmt.Sprint(diffuse.DefaultAlpha))
	return cmd
}

func (f *rankFlags) check(cmd *cobra.Command, args []string) error {
	o := &f.options
	if err := cmp.Or(f.diffusionFlags.check(cmd, args[0]), checkTextName("rankings", f.output), oneOf(cmd, "method", &o.Method, rankMethods),
		oneOf(cmd, "prior", &f.prior, priors), atLeast(cmd, 0, "top")); err != nil {
		return err
	}
	switch {
	case f.all && cmd.Flag("query").Changed:
		return errors.New("--query and --all ask for different rankings: give one")
	case !f.all && len(f.queries) == 0:
		return errors.New("--query or --all is required: the nodes to rank for")
	case cmd.Flag("prior").Changed && o.Method != diffuse.RDP:
		return errors.New("--prior is for --method rdp")
	case f.prior == priorWeights && o.Form == diffuse.Closed && cmd.Flag("form").Changed:
		return errors.New("--prior weights is a series, and has no closed form")
	case f.prior == priorWeights:
		o.Method = diffuse.RDPWeights
	}
	if o.Mu == 0 {
		o.Alpha = cmp.Or(o.Alpha, diffuse.DefaultAlpha)
	} else {
		o.Alpha, o.Mu = 1/(1+o.Mu), 0
	}
	return nil
}

func (f *rankFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	ids := files.NewRowIDs(in.fileRows(), in.ids)
	queries, err := f.findQueries(in, ids)
	if err != nil {
		return fmt.Errorf("%s: --query: %w", in.Path, err)
	}
	if !j.cmd.Flag("top").Changed && (f.all || in.Rows > listAllUpTo) {
		f.top = usualTop
	}
	report := rankReport{reportHead: j.reportHead(in), Top: min(cmp.Or(f.top, in.Rows), in.Rows)}
	g, graphOptions, err := f.prepare(j, in)
	if err != nil {
		return err
	}

	j.clock.Start("rank")
	out := bufio.NewWriterSize(j.writer("output"), 1<<16)
	f.options.Progress = j.progress
	if err := g.Rank(j.ctx, queries, f.top, f.options, func(ranking diffuse.Ranking) error {
		report.Queries, report.Bound = report.Queries+1, max(report.Bound, ranking.Bound)
		return writeRanking(out, f.output, in, ids, ranking)
	}); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	report.Seconds = j.seconds(nil)
	j.summarize("%s of %d in %.2f s by %s; alpha %v, largest error bound %.2g", counted(report.Queries, "ranking"), report.Top,
		report.Seconds["total"], f.options.Method, f.options.Alpha, report.Bound)
	report.Warnings, report.Options = orEmpty(j.warnings), diffusionOptions{graphOptions, f.options}
	return j.writeReport(report)
}

// findQueries returns the points of the queries, or nil for all.
func (f *rankFlags) findQueries(in *input, ids files.RowIDs) (points []int, _ error) {
	for _, id := range f.queries {
		row, err := ids.Find(strings.TrimSpace(id))
		if err != nil {
			return nil, err
		}
		point, found := in.pointOf(row)
		if !found {
			return nil, fmt.Errorf("%q was skipped for a missing value", id)
		}
		points = append(points, point)
	}
	return points, nil
}

func writeRanking(w io.Writer, name string, in *input, ids files.RowIDs, ranking diffuse.Ranking) error {
	appendID, separator := ids.Appender(name)
	line := append(appendID(nil, in.rowOf(ranking.Query)), separator)
	query := len(line)
	for _, item := range ranking.Items {
		line = append(appendID(line[:query], in.rowOf(item.Row)), separator)
		line = append(strconv.AppendFloat(line, item.Score, 'g', -1, 64), '\n')
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

type rankReport struct {
	reportHead
	Queries  int                `json:"queries"`
	Top      int                `json:"top"`
	Bound    float64            `json:"bound"`
	Warnings []string           `json:"warnings"`
	Seconds  map[string]float64 `json:"seconds"`
	Options  diffusionOptions   `json:"options"`
}
