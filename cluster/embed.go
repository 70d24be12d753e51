package cluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/linear"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/progress"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/normalize"
)

// Embedding is a Laplacian eigenmap (Belkin and Niyogi, 2003): the solutions of L·x = λ·D·x after the constant one.
type Embedding struct {
	// Coordinates has a row for each of the caller's. Its columns are D-orthonormal,
	// with signs fixed as in [eigs.Result]. An isolated node counts as having degree 1.
	Coordinates *mat.Dense
	// Eigenvalues holds λ for each column, and Residuals its residual in L_sym.
	Eigenvalues, Residuals []float64
	// Components counts those of the graph before it was joined.
	Components int
	// Recall is as in [Result].
	Recall float64
	// Steps names what was added to the textbook algorithm.
	Steps, Warnings []string
	// Seconds holds the time of each stage.
	Seconds map[string]float64
	// Options are those of the call, with the defaults filled in.
	Options Options
}

// Embed gives each row of points new coordinates, in which neighbours lie close together.
// Unless Plain is set, it joins the graph's components, and identical rows get identical coordinates.
// Without a Tol, coordinates have about three right digits or more.
// K, MaxK, Levels, Standardize, Cut and Assign do not apply.
func Embed(ctx context.Context, points mat.Matrix, dimensions int, options Options) (_ *Embedding, err error) {
	defer parallel.Catch(&err)
	if options, err = embedOptions(dimensions, options); err != nil {
		return nil, err
	}
	clock := progress.NewClock(options.Progress)
	clock.Start("graph")
	e := new(Embedding)
	g, node, err := pointGraph(ctx, points, options.Graph, options.Plain)
	if err != nil {
		return nil, err
	}
	e.Steps = collapsed(g, node).steps
	options.Graph = g.Options()
	e.Components, e.Warnings, e.Options = g.Compact().Components, g.Warnings(), options
	if e.Recall = g.Recall(); e.Components > 1 && !options.Plain {
		if g, err = g.Join(ctx); err != nil {
			return nil, err
		}
		e.Steps = append(e.Steps, fmt.Sprintf("joined %d components", e.Components))
	}
	return e.solve(ctx, clock, g, node, dimensions)
}

// EmbedGraph is [Embed] for a given graph, which it takes as it is. If that has c components, the first
// c−1 coordinates have eigenvalue 0: each sets one component against all that first appear after it.
func EmbedGraph(ctx context.Context, g *graph.Graph, dimensions int, options Options) (_ *Embedding, err error) {
	defer parallel.Catch(&err)
	if options, err = embedOptions(dimensions, options); err != nil {
		return nil, err
	}
	if g == nil {
		return nil, errors.New("the graph is nil")
	}
	options.Graph = g.Options()
	e := &Embedding{Components: g.Compact().Components, Recall: g.Recall(), Warnings: g.Warnings(), Options: options}
	return e.solve(ctx, progress.NewClock(options.Progress), g, nil, dimensions)
}

func embedOptions(dimensions int, options Options) (Options, error) {
	if dimensions < 1 {
		return options, fmt.Errorf("dimensions must be at least 1, not %d", dimensions)
	}
	return options.resolved()
}

// solve fills in the coordinates. Row i is node[i] of the graph, or i for nil.
func (e *Embedding) solve(ctx context.Context, clock *progress.Clock, g *graph.Graph, node []int32, dimensions int) (*Embedding, error) {
	if dimensions >= g.Len() {
		return nil, fmt.Errorf("dimensions is %d, but must be less than the number of distinct points or nodes, which is %d", dimensions, g.Len())
	}
	clock.Start("eigenvectors")
	laplacian, err := normalize.New(g, normalize.Symmetric)
	if err != nil {
		return nil, err
	}
	pairs, err := eigenmapPairs(ctx, laplacian, dimensions+1, e.Options.forEigs())
	if err != nil {
		return nil, err
	}
	e.Eigenvalues, e.Residuals = pairs.Values[1:dimensions+1], pairs.Residuals[1:dimensions+1]
	e.Warnings = slices.Concat(e.Warnings, pairs.Warnings)
	compact := laplacian.Compact()
	own, other := contrasts(compact, dimensions)
	if len(own) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf(
			"the graph has %d components, so %d of the %d coordinates only tell components apart: embed each component alone to see inside it",
			compact.Graph.Components, len(own), dimensions))
	}
	x := kernel.DirtyBlock[float64](max(len(node), g.Len()), dimensions)
	parallel.New(ctx, e.Options.Workers).For(x.Rows, rows.Chunk(dimensions), func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			row := rows.At(node, i)
			inner, out := rows.At(compact.Graph.Node, row), x.Row(i)
			floats.ScaleTo(out, 1/math.Sqrt(compact.MassAt(inner)), pairs.Vectors.RawRowView(row)[1:dimensions+1])
			component := int(compact.Graph.Component[inner])
			clear(out[:len(own)])
			copy(out, other[:min(component, len(own))])
			if component < len(own) {
				out[component] = own[component]
			}
		}
	})
	e.Coordinates, e.Seconds = mat.NewDense(x.Rows, dimensions, x.Data), clock.Stop()
	return e, nil
}

// contrasts returns up to limit null vectors that are D-orthonormal and D-orthogonal to the constant.
// Vector c is own[c] on component c, other[c] on later components and 0 on earlier ones.
func contrasts(l linear.Laplacian, limit int) (own, other []float64) {
	volumes := make([]float64, l.Graph.Components)
	for i, c := range l.Graph.Component {
		volumes[c] += l.MassAt(i)
	}
	for c := range min(len(volumes)-1, limit) {
		volume, rest := volumes[c], floats.Sum(volumes[c+1:])
		own = append(own, math.Sqrt(rest/(volume+rest))/math.Sqrt(volume))
		other = append(other, -math.Sqrt(volume/(volume+rest))/math.Sqrt(rest))
	}
	return own, other
}

// eigenmapPairs returns at least k pairs. On a large graph it first tries a loose tolerance,
// and keeps the result if the gaps between the values show that each vector has three digits.
func eigenmapPairs(ctx context.Context, laplacian *normalize.Laplacian, k int, options eigs.Options) (*eigs.Result, error) {
	const large, tol = 20000, 3e-7
	g := laplacian.Compact().Graph
	if n := g.W.Rows; options.Tol == 0 && options.Solver == eigs.Auto && n >= large && g.Components < k && k < n {
		loose := options
		loose.Tol = tol
		pairs, err := eigs.Smallest(ctx, laplacian, k+1, loose)
		if err != nil {
			return nil, err
		}
		// A vector's error is at most tol/gap. Multigrid leaves a rough residual, and the error is then nearer tol²/gap.
		leastGap := tol / 1e-3
		if pairs.Preconditioner == "multigrid" {
			leastGap = tol * tol / 1e-4
		}
		rest := pairs.Values[g.Components:]
		if floats.Min(floats.SubTo(make([]float64, len(rest)-1), rest[1:], rest[:len(rest)-1])) >= leastGap {
			return pairs, nil
		}
	}
	return eigs.Smallest(ctx, laplacian, k, options)
}
