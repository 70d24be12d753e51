package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/knn"
)

// inputFlags say how to read INPUT, and how to make a graph of it.
type inputFlags struct {
	tableFlags
	as, distances string
	// stated is whether the user chose the kind of input, which is then not questioned.
	stated bool
	graph  graph.Options
}

var (
	graphKinds    = []graph.Kind{graph.KNN, graph.Mutual, graph.Mean, graph.Epsilon, graph.Full}
	graphWeights  = []graph.Weights{graph.Auto, graph.Density, graph.Fuzzy, graph.Soft, graph.Local, graph.Binary, graph.Gaussian, graph.Laplacian, graph.Polynomial}
	metrics       = []knn.Metric{knn.Euclidean, knn.Manhattan, knn.Cosine}
	searchMethods = []knn.Method{"auto", "exact", "approximate", "tree", "scan", "incremental"}
)

// flagInputs lists, for each flag that reads a table or builds a graph, the kinds of input that have a use for it.
var flagInputs = []struct{ flags, kinds []string }{
	{[]string{"graph", "neighbors", "epsilon", "weights", "sigma"}, []string{asPoints, asDistances, asNeighbors}},
	{[]string{"degree", "offset", "metric", "search"}, []string{asPoints}},
	{tableFlagNames, []string{asPoints, asAffinity, asDistances, asNeighbors, asMatrix}},
	{pointFlagNames, []string{asPoints}},
	{[]string{"distances"}, []string{asNeighbors}},
}

func (f *inputFlags) register(cmd *cobra.Command) {
	f.tableFlags.register(cmd)
	flags, g := cmd.Flags(), &f.graph
	flags.StringVar(&f.as, "as", "", "read INPUT as `KIND`: "+joined(inputKinds)+" (default: by its extension)")
	flags.StringVar(&f.distances, "distances", "", "read the distances of a table of neighbours from `FILE`")
	flags.StringVar((*string)(&g.Kind), "graph", "", "`KIND` of graph: "+joined(graphKinds)+" (default: knn)")
	flags.IntVar(&g.Neighbors, "neighbors", 0, "link each point to its `M` nearest (default: automatic)")
	flags.Float64Var(&g.Epsilon, "epsilon", 0, "link points whose squared distance is below `E` (default: from the data)")
	flags.StringVar((*string)(&g.Weights), "weights", "", "`KIND` of weights: "+joined(graphWeights)+" (default: local; auto for cluster, plot and score; soft for spread; binary in the epsilon graph)")
	flags.Float64Var(&g.Sigma, "sigma", 0, "width `S` of gaussian and laplacian weights (default: from the data)")
	flags.IntVar(&g.Degree, "degree", 0, "power `P` of polynomial weights (default: 2)")
	flags.Float64Var(&g.Offset, "offset", 0, "constant `C` of polynomial weights")
	flags.StringVar((*string)(&g.Metric), "metric", "", "`NAME` of the distance: "+joined(metrics)+" (default: euclidean)")
	flags.StringVar((*string)(&g.Search), "search", "", "neighbour search `METHOD`: "+joined(searchMethods)+" (default: auto)")
	flags.IntVar(&g.Workers, "workers", 0, "use `W` cores; the result is the same (default: all)")
}

// check validates the flags, puts choices in lower case, and settles what the file at path is read as.
func (f *inputFlags) check(cmd *cobra.Command, path string) error {
	g := &f.graph
	if err := cmp.Or(f.tableFlags.check(cmd, path), oneOf(cmd, "as", &f.as, inputKinds), oneOf(cmd, "graph", &g.Kind, graphKinds), oneOf(cmd, "weights", &g.Weights, graphWeights),
		oneOf(cmd, "metric", &g.Metric, metrics), oneOf(cmd, "search", &g.Search, searchMethods),
		atLeast(cmd, 1, "neighbors", "degree"), atLeast(cmd, 0, "workers"), positive(cmd, "epsilon", "sigma")); err != nil {
		return err
	}
	if math.IsNaN(g.Offset) || math.IsInf(g.Offset, 0) {
		return fmt.Errorf("--offset must be finite, not %v", g.Offset)
	}
	f.stated = f.as != ""
	f.as = cmp.Or(f.as, kindOfFormat[f.format], asPoints)
	if f.distances != "" && f.format == formatMarket {
		return errors.New("--distances is for a table of neighbours, but a .mtx file holds its own")
	}
	return cmp.Or(checkFlagsSuit(cmd, f.as), g.Check())
}

// checkFlagsSuit refuses flags that would do nothing for a kind of input.
func checkFlagsSuit(cmd *cobra.Command, kind string) error {
	for _, group := range flagInputs {
		for _, name := range group.flags {
			if cmd.Flag(name).Changed && !slices.Contains(group.kinds, kind) {
				return fmt.Errorf("--%s is for %s, but the input is %s", name, strings.Join(group.kinds, " or "), inputNames[kind])
			}
		}
	}
	return nil
}

// registerIDs adds the flag that gives the rows of a matrix their ids back.
func registerIDs(cmd *cobra.Command) {
	cmd.Flags().String("ids", "", "write the id of each row to `FILE`")
}

func (f *inputFlags) checkIDs(cmd *cobra.Command) error {
	if cmd.Flag("ids").Changed && f.as != asEdges && f.table.IDColumn == "" {
		return fmt.Errorf("--ids is for an edge list or --id-column, but the input is %s", inputNames[f.as])
	}
	return checkTextName("ids", cmd.Flag("ids").Value.String())
}
