package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/diffuse"
	"github.com/fiedler/fiedler/graph"
)

// diffusionFlags are those that spread and rank share.
type diffusionFlags struct {
	inputFlags
	options diffuse.Options
	output  string
}

var forms = []diffuse.Form{diffuse.Closed, diffuse.Iterative}

func (f *diffusionFlags) register(cmd *cobra.Command, results, usualAlpha string) {
	f.inputFlags.register(cmd)
	flags, o := cmd.Flags(), &f.options
	flags.Float64Var(&o.Alpha, "alpha", 0, "reach `A` of the diffusion, between 0 and 1 (default: "+usualAlpha+")")
	flags.Float64Var(&o.Mu, "mu", 0, "set alpha to 1/(1+`M`)")
	flags.StringVar((*string)(&o.Form), "form", string(diffuse.Closed), "`FORM` of the diffusion: "+joined(forms))
	flags.Float64Var(&o.Tol, "tol", 0, "solve until the relative residual is at most `T` (default: automatic)")
	flags.IntVar(&o.MaxIterations, "max-iterations", 0, "fail after `N` steps of a solve (default: automatic)")
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the "+results+" to `FILE`; - is standard output")
	registerReport(cmd)
}

func (f *diffusionFlags) check(cmd *cobra.Command, path string) error {
	o := &f.options
	switch alpha, mu := cmd.Flag("alpha").Changed, cmd.Flag("mu").Changed; {
	case alpha && mu:
		return errors.New("--alpha and --mu set the same thing: give one")
	case alpha && !(o.Alpha > 0 && o.Alpha < 1):
		return fmt.Errorf("--alpha must be above 0 and below 1, not %v", o.Alpha)
	case o.Mu > 0 && 1+o.Mu == 1:
		return fmt.Errorf("--mu %v is so small that alpha, 1/(1+mu), rounds to 1", o.Mu)
	case !(o.Tol >= 0 && o.Tol < 1):
		return fmt.Errorf("--tol must be between 0 and 1, not %v", o.Tol)
	}
	o.Workers = f.graph.Workers
	return cmp.Or(positive(cmd, "mu"), atLeast(cmd, 1, "max-iterations"), oneOf(cmd, "form", &o.Form, forms),
		f.inputFlags.check(cmd, path))
}

// diffusionOptions are the options in a report.
type diffusionOptions struct {
	Graph *graph.Options `json:"graph,omitempty"`
	diffuse.Options
}

// prepare readies the plain graph of an input. It also returns the graph's options, if it has any.
func (f *diffusionFlags) prepare(j *job, in *input) (_ *diffuse.Graph, options *graph.Options, _ error) {
	j.clock.Start("graph")
	g, err := j.buildGraph(in, f.graph)
	if err != nil {
		return nil, nil, err
	}
	if g.Geometric() {
		options = new(g.Options())
	}
	j.clock.Start("prepare")
	prepared, err := diffuse.Prepare(j.ctx, g)
	if err != nil {
		return nil, nil, in.describe(err)
	}
	return prepared, options, nil
}
