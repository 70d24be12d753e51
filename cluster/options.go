package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/progress"
)

// Cut names what a clustering keeps low.
type Cut string

// The cuts. Each divides the weight that leaves a cluster by a measure of its size.
const (
	// Ncut measures a cluster by the sum of its degrees.
	Ncut Cut = "ncut"
	// RatioCut measures a cluster by the number of its points.
	RatioCut Cut = "ratiocut"
)

// Assigner names a way from eigenvectors to labels.
type Assigner string

// The assigners.
const (
	// ByKMeans runs [KMeans] on the rows, scaled to length 1.
	ByKMeans Assigner = "kmeans"
	// ByQR picks a row for each cluster by pivoted QR. It needs no seed.
	ByQR Assigner = "qr"
	// ByDiscretizing rotates the vectors as near as it can to cluster indicators.
	ByDiscretizing Assigner = "discretize"
	// ByMixture fits a Gaussian mixture to the rows.
	ByMixture Assigner = "gmm"
)

// Standardize says when the columns of dense points get mean 0 and standard deviation 1.
type Standardize string

// The choices of [Options.Standardize].
const (
	// StandardizeAuto does so where a few columns would decide all distances, unless that weakens the clusters.
	// It never does under Plain, the cosine metric, or graph options that are in the data's own units.
	StandardizeAuto   Standardize = "auto"
	StandardizeAlways Standardize = "always"
	StandardizeNever  Standardize = "never"
)

// Progress says where a call is.
type Progress = progress.Event

// Options tune [Spectral]. The zero value of each is the default.
type Options struct {
	// K is the number of clusters. Without it, Spectral takes the level of the highest score, among
	// those of at most MaxK clusters if that is set.
	K    int `json:"k"`
	MaxK int `json:"max_k"`
	// Levels asks for the other [Result.Levels] where K is given. They cost as much as choosing K.
	Levels bool `json:"levels"`
	// Standardize defaults to [StandardizeAuto].
	Standardize Standardize `json:"standardize"`
	// Graph says how to link points. See [Options.GraphOptions] for its default weights.
	Graph graph.Options `json:"graph"`
	// Cut defaults to [Ncut].
	Cut Cut `json:"cut"`
	// Assign defaults to [ByKMeans].
	Assign Assigner `json:"assign"`
	// Plain asks for the textbook algorithm and nothing more.
	Plain bool `json:"plain"`
	// Solver defaults to [eigs.Auto].
	Solver eigs.Solver `json:"solver"`
	// Tol, if set, bounds the residual of each eigenpair. By default the solve stops once the labels are settled.
	Tol float64 `json:"tol"`
	// Seed sets all random choices.
	Seed uint64 `json:"seed"`
	// Workers defaults to GOMAXPROCS. It never changes the result.
	Workers int `json:"-"`
	// Progress, if set, is called as each stage starts and after each iteration.
	Progress func(Progress) `json:"-"`
}

func (o Options) resolved() (Options, error) {
	o.Cut, o.Assign, o.Solver = cmp.Or(o.Cut, Ncut), cmp.Or(o.Assign, ByKMeans), cmp.Or(o.Solver, eigs.Auto)
	o.Standardize = cmp.Or(o.Standardize, StandardizeAuto)
	o.Graph.Workers = o.Workers
	choices := []Standardize{StandardizeAuto, StandardizeAlways, StandardizeNever}
	if !slices.Contains(choices, o.Standardize) {
		return o, fmt.Errorf("unknown choice of standardizing %q: choose from %v", o.Standardize, choices)
	}
	if o.K < 0 || o.MaxK < 0 {
		return o, fmt.Errorf("k must be at least 1, not %d", min(o.K, o.MaxK))
	}
	if cuts := []Cut{Ncut, RatioCut}; !slices.Contains(cuts, o.Cut) {
		return o, fmt.Errorf("unknown cut %q: choose from %v", o.Cut, cuts)
	}
	if assigners := []Assigner{ByKMeans, ByQR, ByDiscretizing, ByMixture}; !slices.Contains(assigners, o.Assign) {
		return o, fmt.Errorf("unknown assigner %q: choose from %v", o.Assign, assigners)
	}
	return o, nil
}

// GraphOptions returns the options of the graph that [Spectral] builds. Its weights default
// to [graph.Auto] in a neighbour graph under Ncut, unless the algorithm is plain.
func (o Options) GraphOptions() graph.Options {
	g := o.Graph
	if o.Cut != RatioCut && !o.Plain {
		g = g.Preferring(graph.Auto)
	}
	g.Workers = o.Workers
	return g
}

func (o Options) forEigs() eigs.Options {
	return eigs.Options{Solver: o.Solver, Tol: o.Tol, Seed: o.Seed, Workers: o.Workers, Progress: o.Progress}
}
