package main

import (
	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
)

const standardised = "standardised to mean 0 and standard deviation 1"

// standardizeOption leaves the choice to the library, unless the flag is given. The reader then does as it says.
func standardizeOption(cmd *cobra.Command) cluster.Standardize {
	if cmd.Flag("standardize").Changed {
		return cluster.StandardizeNever
	}
	return cluster.StandardizeAuto
}

// noteScaling tells the summary and the report of a scaling that the library chose, if any.
func (j *job) noteScaling(in *input, scaling *cluster.Scaling) {
	if scaling != nil {
		in.Scaling = (*files.Scaling)(scaling)
		j.summarize("%s, as the columns differ in their units; --standardize=false keeps them", standardised)
	}
}

// scaleAsCluster scales points as cluster does under the same options, so that they get its graph.
func (j *job) scaleAsCluster(in *input, options cluster.Options) error {
	if in.As != asPoints {
		return nil
	}
	options.Standardize = standardizeOption(j.cmd)
	points, scaling, err := cluster.Standardized(j.ctx, in.matrix, options)
	if err != nil {
		return in.describe(err)
	}
	in.matrix = points
	j.noteScaling(in, scaling)
	return nil
}
