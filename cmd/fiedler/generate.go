package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/datasets/files"
)

type generateFlags struct {
	shape, output, truth string
	n, dimensions, k     int
	seed                 uint64
}

type generator func(n int, seed uint64) (*mat.Dense, []int, error)

func (f *generateFlags) shapes() map[string]generator {
	return map[string]generator{
		"moons":   datasets.Moons,
		"circles": datasets.Circles,
		"spirals": datasets.Spirals,
		"blobs": func(n int, seed uint64) (*mat.Dense, []int, error) {
			return datasets.Blobs(n, f.dimensions, f.k, seed)
		},
	}
}

func newGenerateCommand() *cobra.Command {
	var f generateFlags
	names := slices.Sorted(maps.Keys(f.shapes()))
	cmd := &cobra.Command{
		Use:   "generate SHAPE -n N",
		Short: "Make points whose true clusters are known",
		Long: "Make N points of a SHAPE: " + strings.Join(names, ", ") + `.
Blobs are Gaussians; the other shapes have two clusters in the plane.
The output's extension picks its format: .npy, .parquet, .tsv, or else CSV.`,
		Example: `  fiedler generate moons -n 1000000 -o moons.npy --truth moons.labels
  fiedler generate blobs -n 5000 -k 4 --dimensions 8 -o blobs.csv`,
		Args:      oneArgument("SHAPE"),
		ValidArgs: names,
		PreRunE: func(cmd *cobra.Command, args []string) error {
			f.shape = args[0]
			if err := choose("SHAPE", &f.shape, names); err != nil {
				return err
			}
			return f.check(cmd)
		},
		RunE: runJob(f.run),
	}
	flags := cmd.Flags()
	flags.IntVarP(&f.n, "points", "n", 0, "make `N` points")
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the points to `FILE`; - is standard output")
	flags.StringVar(&f.truth, "truth", "", "write the true labels to `FILE`")
	flags.IntVarP(&f.k, "clusters", "k", 10, "make `K` blobs")
	flags.IntVar(&f.dimensions, "dimensions", 3, "give blobs `D` columns")
	flags.Uint64Var(&f.seed, "seed", 0, "seed `S` of the points")
	registerReport(cmd)
	return cmd
}

func (f *generateFlags) check(cmd *cobra.Command) error {
	for _, name := range []string{"clusters", "dimensions"} {
		if f.shape != "blobs" && cmd.Flag(name).Changed {
			return fmt.Errorf("%s is for blobs; %s are always two clusters in the plane", spelling(cmd, name), f.shape)
		}
	}
	return cmp.Or(required(cmd, "points", "the number of points"),
		atLeast(cmd, 1, "points", "clusters", "dimensions"), checkLabelsName(f.truth))
}

func (f *generateFlags) run(j *job, _ []string) error {
	j.clock.Start("generate")
	points, truth, err := f.shapes()[f.shape](f.n, f.seed)
	if err != nil {
		return err
	}
	if err := files.WriteMatrix(j.writer("output"), f.output, points); err != nil {
		return err
	}
	j.summarize("%s: %s, %s, %s", f.shape, counted(f.n, "point"),
		counted(points.RawMatrix().Cols, "column"), counted(slices.Max(truth)+1, "cluster"))
	if out := j.writer("truth"); out != nil {
		if err := files.WriteLabels(out, f.truth, truth, nil); err != nil {
			return err
		}
	}
	return j.writeReport(briefReport{reportHead: j.reportHead(nil), Warnings: []string{}})
}
