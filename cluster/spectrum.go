package cluster

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/normalize"
)

const (
	// clearGap is the gap at K from which a first solve settles the matter. It allows for the next value's overestimate.
	clearGap = 1.7
	// noGap is the gap under which the K-th vector is no more telling than the next.
	noGap = 1.25
)

// widened returns how many vectors to look at where the gap at k is not clear.
func widened(k int) int { return k + min(k+4, 28) }

// spectrum is the low end of a Laplacian's.
type spectrum struct {
	eigs.Summary
	vectors kernel.Block[float32]
	// values has one more than the vectors, if there is another.
	values []float64
}

// gapAt returns how many times as far from the first value the one after k is as the k-th.
func gapAt(values []float64, k int) float64 {
	if len(values) <= k {
		return math.Inf(1)
	}
	// Rounding leaves a zero this far from zero.
	noise := 1e-13*values[len(values)-1] + math.SmallestNonzeroFloat64
	return (values[k] - values[0] + noise) / (math.Abs(values[k-1]-values[0]) + noise)
}

func (j *job) laplacian(g *graph.Graph) *normalize.Laplacian {
	if j.Options.Cut == RatioCut {
		return must(normalize.New(g, normalize.Unnormalized))
	}
	return must(normalize.New(g, normalize.Symmetric))
}

func (j *job) solve(l *normalize.Laplacian, count int) spectrum {
	return j.solveWith(l, count, j.Options.forEigs())
}

// solveWidely adds vectors after the k-th, for where no clear gap follows it.
func (j *job) solveWidely(l *normalize.Laplacian, k int) spectrum {
	options := j.Options.forEigs()
	options.Spare = widened(k) - k
	return j.solveWith(l, k, options)
}

func (j *job) solveWith(l *normalize.Laplacian, count int, options eigs.Options) spectrum {
	j.clock.Start("eigenvectors")
	defer j.clock.Start("assign")
	n, _ := l.Dims()
	count = min(count, n)
	if j.Options.Plain { // Those who reproduce papers want converged pairs.
		pairs := must(eigs.Smallest(j.run.Context(), l, count, options))
		return spectrum{pairs.Summary, kernel.Wrap(kernel.Convert[float32](pairs.Vectors.RawMatrix().Data), count), pairs.Values}
	}
	basis := must(eigs.Subspace(j.run.Context(), l, count, options))
	vectors, _ := basis.Vectors.Raw()
	count = len(basis.Values)
	s := spectrum{basis.Summary, kernel.Wrap(vectors, count), slices.Clone(basis.Values)}
	if count < n {
		s.values = append(s.values, max(basis.Next, s.values[count-1]))
	}
	return s
}

// first solves for K, or to choose it.
func (j *job) first(g *graph.Graph, l *normalize.Laplacian) spectrum {
	if j.K > 0 && j.Options.Plain {
		return j.solve(l, j.K+1)
	}
	if j.K > 1 && g.Geometric() && j.usesExtraVectors() {
		options := j.Options.forEigs()
		options.Gap = 0.9 * clearGap // The margin covers the values' last measurement.
		if s := j.solveWith(l, j.K, options); gapAt(s.values, j.K) >= clearGap {
			return s
		}
		return j.solveWidely(l, j.K)
	}
	if j.K > 0 {
		return j.solve(l, j.K)
	}
	s := j.solve(l, j.Options.MaxK+3)
	j.choose(g, s)
	return s
}

// record makes s the evidence for k clusters.
func (j *job) record(s spectrum, k int) {
	j.Eigenvalues, j.Residuals, j.Solver = s.Values[:min(j.K, len(s.Values))], s.Residuals[:min(j.K, len(s.Values))], string(s.Solver)
	j.Warnings = append(j.Warnings, s.Warnings...)
	j.keepVectors(s.vectors, k)
	if len(s.values) > k {
		j.Eigengap = s.values[k] - s.values[k-1]
	}
	if k > 1 && gapAt(s.values, k) < 1.01 {
		j.warn("no eigengap supports k = %d: eigenvalues %[1]d and %d are about equal, so other partitions fit as well", j.K, j.K+1)
	}
}
