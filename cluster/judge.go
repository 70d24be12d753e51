package cluster

import (
	"math"

	"github.com/fiedler/fiedler/graph"
	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
)

// evidence is what the judge knows of a partition.
type evidence struct {
	partition.Shares
	// silhouette is 0 for a graph without points, and for a shape, whose clusters need not be round.
	silhouette float64
	// support is that of the spectrum for the number of clusters, or 0 if it is not known.
	support float64
}

// merit is the one measure of a partition: Q · exp(2·silhouette + 0.3·support) · (leak + 0.01)^−b. The modularity Q
// wants the weight inside clusters of some size, the silhouette wants points near their own, and b wants clean borders.
func (e evidence) merit(b float64) float64 {
	return e.Modularity() * math.Exp(2*e.silhouette+0.3*max(e.support, 0)) * math.Pow(e.Leak+0.01, -b)
}

// score compares rungs: merit times stability. Q alone would cut any cluster to pieces. In a shape the leak holds it
// back, the more where the weights do not show the density. Elsewhere even true clusters leak much, so their number does.
func (e evidence) score(s subject, r partition.Rung) float64 {
	switch {
	case !s.Compact().Shape:
		return r.Stability * e.merit(0) * math.Pow(float64(r.K), -0.1)
	case s.Options().Weights == graph.Density:
		return r.Stability * e.merit(0.45)
	}
	return r.Stability * e.merit(0.7)
}

// judge refines candidates of one K, and returns that of the highest merit.
func (c call) judge(s subject, candidates []clustering) clustering {
	c.clock.Start("refine")
	refined := c.refine(s, candidates)
	best := refined[0]
	if len(refined) > 1 {
		g, highest := c.contrasted(s, true), math.Inf(-1)
		for _, found := range refined {
			label := func(node int32) int32 { return found.labels[node] }
			e := evidence{Shares: g.Shares(c.run, found.partition(), g.Size), silhouette: c.silhouette(s, found.k, label)}
			// The margin keeps rounding from choosing between equals.
			merit := e.merit(0.25)
			if merit > highest+1e-9 {
				best, highest = found, merit
			}
		}
	}
	best.notes = best.and(best.spectrum.doubt(best.k))
	return best
}

// refine moves single nodes of each candidate to where a block model expects them. On a shape that would only follow
// the accidents of the nearest points, and the eigenvectors know better.
func (c call) refine(s subject, candidates []clustering) []clustering {
	if s.Compact().Shape || s.Geometric() && c.Cut == RatioCut {
		return candidates
	}
	g, inner := partition.New(c.run, s.Compact()), c.run
	if len(candidates) > 1 {
		inner = inner.Serial()
	}
	return parallel.Map(c.run, len(candidates), 1, func(_, place, _ int) clustering {
		found := candidates[place]
		found.labels = g.Refine(inner, found.partition(), c.Seed).Labels
		found.notes = found.and(step("refined the borders by a block model"))
		return found
	})
}

// contrasted returns the graph on which modularity is measured, whose weights have another contrast than suits the
// eigenvectors. Density weights take their root, or every chance gap would be a border. To compare borders, sharp
// takes the cube of fuzzy weights, or the far ends of the lists would hide the thin ones.
func (c call) contrasted(s subject, sharp bool) partition.Graph {
	g, weights := s.Compact(), s.Options().Weights
	root := weights == graph.Density
	cube := weights == graph.Fuzzy && sharp
	if !s.Geometric() && !g.Shape {
		return partition.New(c.run, g).SizedByVolume() // A dangling chain has many nodes, but few edges.
	}
	if !root && !cube {
		return partition.New(c.run, g)
	}
	from, w := g.W.Rounded(c.run).Narrow, *g.W
	w.Narrow, w.Wide = mem.Dirty[float32](len(w.Col)), nil
	c.run.For(w.Rows, csr.RowChunk, func(_, lo, hi int) {
		for i := lo; i < hi && len(from) > 0; i++ {
			for p := w.Start[i]; p < w.Start[i+1]; p++ {
				// An edge between duplicates stands for many pairs, of which each changes alone.
				weight, pairs := from[p], float32(1)
				if g.Size != nil {
					pairs = float32(g.Size[i] * g.Size[w.Col[p]])
					weight /= pairs
				}
				if root {
					w.Narrow[p] = pairs * float32(math.Sqrt(float64(weight)))
				} else {
					w.Narrow[p] = pairs * weight * weight * weight
				}
			}
		}
	})
	g.W = &w
	return partition.New(c.run, g)
}
