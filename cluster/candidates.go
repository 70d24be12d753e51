package cluster

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fiedler/fiedler/internal/kernel"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/partition"
	"github.com/fiedler/fiedler/internal/principal"
	"github.com/fiedler/fiedler/internal/rows"
)

// smallGraph is the most nodes on which a second look is cheap enough to take where a gap has already decided.
const smallGraph = 20_000

// candidates returns partitions into k clusters for the judge. The first is that of the eigenvectors.
func (c call) candidates(s subject, lowest spectrum, k int) []clustering {
	if k <= s.Compact().Components {
		return []clustering{c.groupComponents(s, k)}
	}
	shape := s.Compact().Shape
	if lowest.gap(k) >= clearGap && (shape || s.Len() > smallGraph) {
		found := c.byVectors(s.Graph, lowest, k)
		if shape || !lopsided(s, found) {
			return []clustering{found}
		}
	}
	basis := c.solveWidely(s, k)
	all := []clustering{c.byVectors(s.Graph, basis, k)}
	// Rivals earn nothing on shapes. On other points, a caller who chose the cut or the assigner gets what they chose.
	if shape || s.Geometric() && (c.Cut != Ncut || c.Assign != ByKMeans) {
		return all
	}
	// Among very many points the nearest are near enough to need no help from the means.
	const jointUpTo = 50_000
	if s.sketch != nil && s.Len() <= jointUpTo {
		all = append(all, c.byVectorsAndPoints(s, basis, k))
	}
	return append(all, c.byModularity(s, basis, k)...)
}

// lopsided reports whether a cluster has under a tenth of its share of the nodes or of
// the edges. Dangling chains can have many nodes between them, but they have few edges.
func lopsided(s subject, found clustering) bool {
	w, nodes, ends := s.Compact().W, make([]int, found.k), make([]int, found.k)
	for i, label := range found.labels {
		nodes[label]++
		ends[label] += len(w.Row(i))
	}
	return 10*found.k*slices.Min(nodes) < w.Rows || 10*found.k*slices.Min(ends) < len(w.Col)
}

// byVectorsAndPoints runs k-means on the unit rows of the eigenvectors, beside the points at a variance of 1. The graph
// knows only each point's nearest, and where those are noisy, as in text, the means of the clusters know more.
func (c call) byVectorsAndPoints(s subject, basis spectrum, k int) clustering {
	vectors, points := c.embed(basis, k, s.Compact().Shape), s.sketch()
	scaleToUnit(c.run, vectors)
	sample := rows.Gather(points, rows.Sample(points.Rows, 2048, c.random(1)))
	spread := math.Sqrt(floats.Sum(principal.Variances(c.run, sample)))
	joint := kernel.DirtyBlock[float32](points.Rows, vectors.Cols+points.Cols)
	kernel.Copy(joint.Columns(0, vectors.Cols), vectors)
	kernel.Set(joint.Columns(vectors.Cols, joint.Cols), points.Times(1/max(spread, 1e-12)))
	labels := c.coreMeans(s.Graph, joint, k)
	told := step("ran k-means on the eigenvectors and the points together")
	return clustering{notes: told, labels: labels, k: k, spectrum: basis, solvedK: k}
}

// byModularity returns partitions by multilevel moves, if they find k clusters. They are reported with the spectrum.
func (c call) byModularity(s subject, basis spectrum, k int) []clustering {
	const tries = 2
	coarse := c.contrasted(s, true).Coarsen(c.run, c.Seed)
	return slices.Concat(parallel.Map(c.run, tries, 1, func(_, try, _ int) []clustering {
		p, found := coarse.Split(c.run.Serial(), k, c.Seed+uint64(try)<<32)
		if !found {
			return nil
		}
		labels := coarse.Groups.Then(c.run.Serial(), p).Labels
		return []clustering{{notes: byMoves, labels: labels, k: k, spectrum: basis, solvedK: k}}
	})...)
}

var byMoves = step("took the partition of multilevel moves")

func (found clustering) partition() partition.Partition {
	return partition.Partition{Labels: found.labels, K: found.k}
}
