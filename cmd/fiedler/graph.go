package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/graph"
)

type graphFlags struct {
	inputFlags
	output string
}

func newGraphCommand() *cobra.Command {
	var f graphFlags
	cmd := &cobra.Command{
		Use:   "graph INPUT -o W.mtx",
		Short: "Write the affinity matrix of points or a graph",
		Long: `Write the graph of INPUT as a symmetric Matrix Market file, with rows in input order.
Duplicates and components stay as they are.`,
		Example: `  fiedler graph points.csv --graph mutual --neighbors 15 -o W.mtx
  fiedler graph friends.edges -o W.mtx --ids ids.txt`,
		Args: oneArgument("INPUT"),
		PreRunE: func(cmd *cobra.Command, args []string) error {
			if ext := files.Extension(f.output); ext != ".mtx" && ext != "" {
				return fmt.Errorf("the graph is written as Matrix Market, so %s needs the extension .mtx", f.output)
			}
			return cmp.Or(f.check(cmd, args[0]), f.checkIDs(cmd))
		},
		RunE: runJob(f.run, &f.distances),
	}
	cmd.Flags().StringVarP(&f.output, "output", "o", standardOutput, "write the matrix to `FILE`; - is standard output")
	registerIDs(cmd)
	registerReport(cmd)
	f.register(cmd)
	return cmd
}

func (f *graphFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	j.clock.Start("graph")
	g, err := j.buildGraph(in, f.graph)
	if err != nil {
		return err
	}

	j.clock.Start("write")
	if err := cmp.Or(files.WriteMatrix(j.writer("output"), ".mtx", in.rowGraph(g.CSR())), j.writeIDs(in)); err != nil {
		return err
	}
	report := graphReport{
		reportHead: j.reportHead(in), Edges: g.Edges(), Components: g.Compact().Components,
		Warnings: orEmpty(j.warnings), Seconds: j.seconds(nil),
	}
	report.Options.Graph = g.Options()
	return j.writeReport(report)
}

type graphReport struct {
	reportHead
	Edges      int                `json:"edges"`
	Components int                `json:"components"`
	Warnings   []string           `json:"warnings"`
	Seconds    map[string]float64 `json:"seconds"`
	Options    struct {
		Graph graph.Options `json:"graph"`
	} `json:"options"`
}
