package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/picture"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/normalize"
)

// complete computes the coordinates and the eigenvalues that are to be shown and still missing. One solve gives both.
func (f *plotFlags) complete(j *job, in *input, points *picture.Points, spectrum *picture.Spectrum) error {
	const mostClusters, goodFit = 300, 0.7
	needsView, needsValues := f.show != showSpectrum && points.X == nil, f.show != showPoints && spectrum.Values == nil
	k := max(len(points.Names), 1)
	switch {
	case !needsView && !needsValues:
		return nil
	case k > mostClusters:
		return fmt.Errorf("%s has %d clusters, but an embedding or a spectrum is drawn for at most %d", f.labels, k, mostClusters)
	}
	j.clock.Start("graph")
	g, node, err := f.graphToPlot(j, in, k)
	if err != nil {
		return err
	}
	j.clock.Start("eigenvectors")
	kind := normalize.Symmetric
	if f.options.Cut == cluster.RatioCut {
		kind = normalize.Unnormalized
	}
	laplacian, err := normalize.New(g, kind)
	if err != nil {
		return in.describe(err)
	}
	network := !g.Geometric() && g.Edges() > 0
	view, values, err := f.look(j, laplacian, node, points.Clusters, k, needsView || network)
	// The plain eigenvectors of a social network sit on its dangling parts, and those of this Laplacian do not.
	if err == nil && network && k > 1 && view.Fit < goodFit {
		if laplacian, err = normalize.Regularized(g, 0); err != nil {
			return in.describe(err)
		}
		if rival, rivalValues, err := f.look(j, laplacian, node, points.Clusters, k, true); err == nil && rival.Fit > view.Fit {
			view, values = rival, rivalValues
		}
	}
	if needsView {
		points.X, points.Y, points.Bare = view.X, view.Y, true
		points.XName = "spectral embedding, laid out to show the clusters"
	}
	if needsValues {
		*spectrum = picture.Spectrum{Values: values, K: k}
	}
	return err
}

// graphToPlot returns the graph that cluster builds, and the node of each row or nil.
func (f *plotFlags) graphToPlot(j *job, in *input, k int) (g *graph.Graph, node []int32, err error) {
	if err := j.scaleAsCluster(in, f.options); err != nil {
		return nil, nil, err
	}
	if in.As != asPoints || f.options.Plain {
		if g, err = j.buildGraph(in, f.options.Graph); err != nil {
			return nil, nil, err
		}
	} else if g, node, err = graph.Distinct(j.ctx, in.take(), f.options.Graph); err != nil {
		return nil, nil, in.describe(err)
	}
	f.options.Graph = g.Options()
	if g.HasPoints() && !f.options.Plain && g.Compact().Components > k {
		g, err = g.Join(j.ctx)
	}
	return g, node, err
}

// look returns the eigenvalues to some way past k, and if asked the view of the first vectors.
func (f *plotFlags) look(j *job, laplacian *normalize.Laplacian, node []int32, clusters []int, k int, withView bool) (picture.View, []float64, error) {
	n, _ := laplacian.Dims()
	count := min(k+max(5, k/8), n)
	options := eigs.Options{Solver: f.solver, Tol: f.tol, Seed: f.seed, Workers: f.graph.Workers, Progress: j.progress}
	// The values after a gap crowd together, and take far longer than those before it. A large job does with an estimate of one.
	rough := float64(n)*float64(k)*float64(k) > 2e8
	if rough {
		count = k
	}
	if rough && laplacian.Compact().Graph.Components == k && k < n { // No solve would run, and estimate the next.
		count, options.MaxIterations = k+1, 8
	}
	basis, err := eigs.Subspace(j.ctx, laplacian, count, options)
	if errors.Is(err, eigs.ErrNotConverged) && basis != nil {
		j.warn("the eigenvalues in the picture are estimates, as some did not converge")
	} else if err != nil {
		return picture.View{}, nil, err
	}
	values := basis.Values
	if count == k && basis.Next > values[k-1] {
		values = append(values, basis.Next)
	}
	if !withView {
		return picture.View{}, values, nil
	}
	vectors, _ := basis.Vectors.Raw()
	// With nearly as many vectors as rows, any labels would look parted.
	embedding := mat.NewDense(len(clusters), min(max(k, 3, n/8), count), nil)
	for i := range clusters {
		row := embedding.RawRowView(i)
		for c := range row {
			row[c] = float64(vectors[rows.At(node, i)*count+c])
		}
		floats.Scale(extraWeight, row[min(max(k, 2), len(row)):])
	}
	view, err := picture.NewView(embedding, clusters, k)
	return view, values, err
}

// extraWeight keeps the vectors after the first k from setting the length of a row.
const extraWeight = 0.3
