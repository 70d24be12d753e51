package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/normalize"
)

const noLaplacian = "none"

var laplacians = []string{string(normalize.Symmetric), string(normalize.Unnormalized), string(normalize.RandomWalk), noLaplacian}

type eigsFlags struct {
	solverFlags
	k, maxIterations           int
	laplacian, output, vectors string
	shift                      float64
	shifted, largest           bool
}

func newEigsCommand() *cobra.Command {
	var f eigsFlags
	cmd := &cobra.Command{
		Use:   "eigs INPUT -k K",
		Short: "Find eigenvalues of a graph's Laplacian, or of a symmetric matrix",
		Long: `Find the K smallest eigenvalues of the Laplacian of INPUT: points, or a graph.
The result is one value a line, in ascending order.`,
		Example: `  fiedler eigs mesh.mtx -k 10 --tol 1e-8 --vectors modes.npy
  fiedler eigs stiffness.mtx -k 6 --laplacian none --shift 2.5`,
		Args:    oneArgument("INPUT"),
		PreRunE: f.check,
		RunE:    runJob(f.run, &f.distances),
	}
	flags := cmd.Flags()
	flags.IntVarP(&f.k, "pairs", "k", 0, "find `K` eigenpairs")
	flags.StringVar(&f.laplacian, "laplacian", laplacians[0], "Laplacian `KIND`: "+strings.Join(laplacians, ", ")+", which takes INPUT itself")
	flags.Float64Var(&f.shift, "shift", 0, "find the eigenvalues nearest to `S`")
	flags.BoolVar(&f.largest, "largest", false, "find the largest eigenvalues")
	flags.IntVar(&f.maxIterations, "max-iterations", eigs.DefaultMaxIterations, "fail after `N` steps or restarts")
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the eigenvalues to `FILE`; - is standard output")
	flags.StringVar(&f.vectors, "vectors", "", "write the eigenvectors to `FILE`, one a column: .npy, .mtx, .tsv or CSV")
	registerIDs(cmd)
	f.register(cmd)
	return cmd
}

func (f *eigsFlags) check(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(required(cmd, "pairs", "the number of eigenpairs"), atLeast(cmd, 1, "pairs", "max-iterations"),
		f.solverFlags.check(cmd, args[0]), f.checkIDs(cmd), oneOf(cmd, "laplacian", &f.laplacian, laplacians), refuseExtensions(f.output, "eigenvalues are written as text, .npy, .mtx or .parquet", ".json")); err != nil {
		return err
	}
	switch f.shifted = cmd.Flag("shift").Changed; {
	case math.IsNaN(f.shift) || math.IsInf(f.shift, 0):
		return fmt.Errorf("--shift must be finite, not %v", f.shift)
	case f.shifted && f.largest:
		return errors.New("--shift and --largest ask for different eigenvalues: give one")
	case f.laplacian != noLaplacian || graphReaders[f.as] != nil:
		return nil
	case f.stated && f.as != asAffinity:
		return fmt.Errorf("--laplacian none takes INPUT itself as the matrix, so it cannot be read --as %s", f.as)
	}
	f.as = asMatrix
	return checkFlagsSuit(cmd, f.as)
}

func (f *eigsFlags) run(j *job, args []string) error {
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	report, a := f.newReport(j.reportHead(in)), in.matrix
	if f.laplacian != noLaplacian {
		j.clock.Start("graph")
		g, err := j.buildGraph(in, f.graph)
		if err != nil {
			return err
		}
		if a, err = normalize.New(g, normalize.Kind(f.laplacian)); err != nil {
			return in.describe(err)
		}
		report.addGraph(g)
		report.Recall = j.recall
	}

	j.clock.Start("eigenvectors")
	result, err := f.solve(j, a)
	if result != nil {
		j.warn(result.Warnings...)
	}
	if err != nil {
		return in.describe(err)
	}

	j.clock.Start("write")
	if out := j.writer("vectors"); out != nil {
		if err := files.WriteMatrix(out, f.vectors, in.rowValues(result.Vectors)); err != nil {
			return err
		}
	}
	if err := files.WriteMatrix(j.writer("output"), f.output, mat.NewVecDense(f.k, result.Values)); err != nil {
		return err
	}
	if err := j.writeIDs(in); err != nil {
		return err
	}
	report.Seconds = j.seconds(nil)

	j.summarize("%s in %.2f s by %s; %s, largest residual %.2g", counted(f.k, "eigenpair"), report.Seconds["total"],
		result.Solver, counted(result.Products, "product"), floats.Max(result.Residuals))
	report.addResult(result, j.warnings)
	return j.writeReport(report)
}

func (f *eigsFlags) solve(j *job, a mat.Matrix) (*eigs.Result, error) {
	options := eigs.Options{Solver: f.solver, Tol: f.tol, MaxIterations: f.maxIterations, Seed: f.seed, Workers: f.graph.Workers, Progress: j.progress}
	switch {
	case f.shifted:
		return eigs.Nearest(j.ctx, a, f.k, f.shift, options)
	case f.largest:
		return eigs.Largest(j.ctx, a, f.k, options)
	}
	return eigs.Smallest(j.ctx, a, f.k, options)
}

type eigsReport struct {
	reportHead
	K              int                `json:"k"`
	Eigenvalues    []float64          `json:"eigenvalues"`
	Residuals      []float64          `json:"residuals"`
	Components     *int               `json:"components"`
	Solver         eigs.Solver        `json:"solver"`
	Preconditioner string             `json:"preconditioner"`
	Iterations     int                `json:"iterations"`
	Products       int                `json:"products"`
	Warnings       []string           `json:"warnings"`
	Seconds        map[string]float64 `json:"seconds"`
	Options        eigsOptions        `json:"options"`
}

type eigsOptions struct {
	K             int            `json:"k"`
	Graph         *graph.Options `json:"graph,omitempty"`
	Laplacian     string         `json:"laplacian"`
	Shift         *float64       `json:"shift"`
	Largest       bool           `json:"largest"`
	Solver        eigs.Solver    `json:"solver"`
	Tol           float64        `json:"tol"`
	MaxIterations int            `json:"max_iterations"`
	Seed          uint64         `json:"seed"`
}

func (f *eigsFlags) newReport(head reportHead) *eigsReport {
	options := eigsOptions{
		K: f.k, Laplacian: f.laplacian, Largest: f.largest,
		Solver: f.solver, Tol: f.tol, MaxIterations: f.maxIterations, Seed: f.seed,
	}
	if f.shifted {
		options.Shift = &f.shift
	}
	return &eigsReport{reportHead: head, K: f.k, Options: options}
}

func (r *eigsReport) addGraph(g *graph.Graph) {
	r.Components = new(g.Compact().Components)
	if g.Geometric() {
		r.Options.Graph = new(g.Options())
	}
}

func (r *eigsReport) addResult(result *eigs.Result, warnings []string) {
	r.Eigenvalues, r.Residuals = result.Values, result.Residuals
	r.Solver, r.Preconditioner = result.Solver, result.Preconditioner
	r.Iterations, r.Products = result.Iterations, result.Products
	r.Warnings = orEmpty(warnings)
}
