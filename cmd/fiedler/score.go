package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/graph"
)

type scoreFlags struct {
	inputFlags
	truth, input string
	// options are those of cluster that change its graph.
	options cluster.Options
}

func newScoreCommand() *cobra.Command {
	var f scoreFlags
	cmd := &cobra.Command{
		Use:   "score LABELS [--truth LABELS] [--input INPUT]",
		Short: "Compare labels with the true ones, or cost them on a graph",
		Long: `With --truth, print the adjusted Rand index (ari) and the normalised mutual information
(nmi) of two label files. Both are 1 where the files group the rows alike.
Rows whose true label is -1 are not scored. Files with ids are matched by id.

With --input, print the cut, ratiocut and ncut of the labels on the graph that
cluster builds from INPUT with the same flags.`,
		Example: `  fiedler score labels.txt --truth moons.labels
  fiedler score labels.txt --input friends.edges`,
		Args:    oneArgument("LABELS"),
		PreRunE: f.check,
		RunE:    runJob(f.run, &f.truth, &f.input, &f.distances),
	}
	cmd.Flags().StringVar(&f.truth, "truth", "", "read the true labels from `FILE`")
	cmd.Flags().StringVar(&f.input, "input", "", "read the points or the graph that was labelled from `INPUT`")
	cmd.Flags().StringVar((*string)(&f.options.Cut), "cut", string(cluster.Ncut), "build the graph as cluster does for this `KIND` of cut: "+joined(cuts))
	cmd.Flags().BoolVar(&f.options.Plain, "plain", false, "build the graph as cluster --plain does")
	registerReport(cmd)
	f.register(cmd)
	return cmd
}

func (f *scoreFlags) check(cmd *cobra.Command, _ []string) error {
	switch {
	case f.input != "":
		return cmp.Or(f.inputFlags.check(cmd, f.input), oneOf(cmd, "cut", &f.options.Cut, cuts))
	case f.truth == "":
		return errors.New("--truth or --input is required: the true labels, or what was labelled")
	case f.options.Plain || cmd.Flag("cut").Changed:
		return errors.New("--cut and --plain say how to build the graph of --input, which is missing")
	case f.as != "" || f.format != "":
		return errors.New("--as or --format says how to read --input, which is missing")
	}
	return checkFlagsSuit(cmd, asNothing)
}

func (f *scoreFlags) run(j *job, args []string) error {
	j.clock.Start("score")
	found, err := j.readLabels(args[0])
	if err != nil {
		return err
	}
	var agreement, costs string
	if f.truth != "" {
		agreement, err = f.agreement(j, found)
	}
	if f.input != "" && err == nil {
		costs, err = f.costs(j, found)
	}
	if err == nil {
		_, err = io.WriteString(j.writer("output"), agreement+costs)
	}
	if err != nil {
		return err
	}
	report := briefReport{j.reportHead(nil), map[string]json.Number{}, orEmpty(j.warnings)}
	for pair := range slices.Chunk(strings.Fields(agreement+costs), 2) {
		report.Scores[pair[0]] = json.Number(pair[1])
	}
	return j.writeReport(report)
}

func (f *scoreFlags) agreement(j *job, found labelFile) (string, error) {
	truth, err := j.readLabels(f.truth)
	if err != nil {
		return "", err
	}
	classes, err := j.labelsOfRows(truth, found.path, len(found.Values), found.IDs)
	if err != nil {
		return "", err
	}
	var a, b []int
	for i, class := range classes {
		if class != noLabel {
			a, b = append(a, found.Values[i]), append(b, class)
		}
	}
	if len(a) == 0 {
		return "", fmt.Errorf("no row of %s has a true label in %s", found.path, truth.path)
	}
	ari, ariErr := cluster.ARI(a, b)
	nmi, nmiErr := cluster.NMI(a, b)
	j.summarize("scored %d of %s", len(a), counted(len(classes), "row"))
	return fmt.Sprintf("ari\t%.6f\nnmi\t%.6f\n", ari, nmi), errors.Join(ariErr, nmiErr)
}

func (f *scoreFlags) costs(j *job, found labelFile) (string, error) {
	in, err := j.readInput(f.input, &f.inputFlags)
	if err != nil {
		return "", err
	}
	labels, err := j.labelsOfPoints(found, in)
	if err != nil {
		return "", err
	}
	unlabelled := 0
	for _, label := range labels {
		if label == noLabel {
			unlabelled++
		}
	}
	if unlabelled == len(labels) {
		return "", fmt.Errorf("no row of %s has a label in %s", in.Path, found.path)
	}
	g, labels, err := f.labelledGraph(j, in, labels)
	if err != nil {
		return "", err
	}
	if unlabelled > 0 {
		j.summarize("%s in no cluster", counted(unlabelled, "row"))
	}
	costs, err := g.Cuts(labels)
	return fmt.Sprintf("cut\t%v\nratiocut\t%v\nncut\t%v\n", costs.Cut, costs.RatioCut, costs.Ncut), err
}

// labelledGraph returns the graph that cluster builds, and the label of each node.
func (f *scoreFlags) labelledGraph(j *job, in *input, labels []int) (*graph.Graph, []int, error) {
	f.options.Graph, f.options.Workers = f.graph, f.graph.Workers
	if err := j.scaleAsCluster(in, f.options); err != nil {
		return nil, nil, err
	}
	options := f.options.GraphOptions()
	if in.As == asPoints && !f.options.Plain {
		g, node, err := graph.Distinct(j.ctx, in.matrix, options)
		if err != nil {
			return nil, nil, in.describe(err)
		}
		ofNode := make([]int, g.Len())
		for row, label := range labels {
			ofNode[node[row]] = label
		}
		if slices.EqualFunc(node, labels, func(i int32, label int) bool { return ofNode[i] == label }) {
			j.summarizeGraph(g)
			return g, ofNode, nil
		}
		j.warn("identical points have different labels, so each is a node of its own")
	}
	g, err := j.buildGraph(in, options)
	return g, labels, err
}
