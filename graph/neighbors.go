package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
	"github.com/fiedler/fiedler/knn"
)

// FromNeighbors is [FromPoints] for neighbours that were found elsewhere. A list
// may be in any order, and may hold the point itself, or −1 for a missing
// neighbour. Only listed pairs can become edges, and by default all do. Without
// distances, weights are binary and a list counts as nearest first.
func FromNeighbors(ctx context.Context, neighbors *knn.Neighbors, options Options) (_ *Graph, err error) {
	defer parallel.Catch(&err)
	if err := checkShape(neighbors); err != nil {
		return nil, err
	}
	measured := len(neighbors.Distance) > 0
	if !measured && options.Sigma == 0 {
		options.Weights = cmp.Or(options.Weights, Binary)
	}
	if options, err = options.withoutPoints(); err != nil {
		return nil, err
	}
	if !measured && (options.Weights != Binary || options.Kind == Epsilon) {
		return nil, fmt.Errorf("the %s graph with %s weights needs distances, and these neighbours have none", options.Kind, options.Weights)
	}
	run := parallel.New(ctx, options.Workers)
	listed, err := listedPairs(run, neighbors)
	if err != nil {
		return nil, err
	}
	k := options.usualNeighbors(listed.Rows, 0)
	if options.Kind.byRank() {
		k = min(cmp.Or(options.Neighbors, neighbors.K), neighbors.K)
		options.Neighbors = k
	}
	listed, node := listed.Localized(run) // All that follows looks up the lists of neighbours.
	sorted := *listed
	sorted.Col, sorted.Wide = slices.Clone(listed.Col), slices.Clone(listed.Wide)
	sorted.SortRows(run)
	mismatch := agree(run, listed, &sorted, node)
	g, w, err := fromTable(run, sparseTable(listed).nearest(run, k), mismatch, options, func() table {
		pairs, _ := merge(run, &sorted, false)
		return sparseTable(pairs)
	})
	if err != nil {
		return nil, err
	}
	g.store(run, w, node, nil)
	return g, nil
}

// agree averages the distances of the pairs that both ends list. It takes the lists
// also with sorted rows, and the node of each of the caller's rows.
func agree(run parallel.Runner, listed, sorted *csr.Matrix, node []int32) csr.Mismatch {
	var row []int32
	if node != nil {
		row = rows.Inverse(run, node, len(node))
	}
	return worstOf(parallel.Map(run, listed.Rows, csr.RowChunk, func(_, lo, hi int) (worst csr.Mismatch) {
		for i := lo; i < hi; i++ {
			distances := distancesOf(listed, i)
			for r, j := range listed.Row(i) {
				if place := sorted.Find(int(j), int32(i)); place >= 0 && sorted.Wide[place] != distances[r] {
					worst = worse(worst, csr.Mismatch{Row: rows.At(row, i), Col: rows.At(row, int(j)), Weight: distances[r], Mirror: sorted.Wide[place]})
					distances[r] = midway(distances[r], sorted.Wide[place])
				}
			}
		}
		return worst
	}))
}

func checkShape(nb *knn.Neighbors) error {
	switch {
	case nb == nil || len(nb.Index) == 0:
		return errors.New("there are no lists of neighbours")
	case nb.K < 1 || len(nb.Index)%nb.K != 0:
		return fmt.Errorf("%d neighbours do not make lists of %d", len(nb.Index), nb.K)
	case len(nb.Distance) != 0 && len(nb.Distance) != len(nb.Index):
		return fmt.Errorf("there are %d neighbours, but %d distances", len(nb.Index), len(nb.Distance))
	}
	return nil
}

// listedPairs checks the lists, and returns them without the point itself and the missing.
func listedPairs(run parallel.Runner, nb *knn.Neighbors) (*csr.Matrix, error) {
	n := len(nb.Index) / nb.K
	counts := func(i, entry int) bool { return nb.Index[entry] != -1 && int(nb.Index[entry]) != i }
	distance := func(entry int) float64 {
		if len(nb.Distance) == 0 {
			return 1
		}
		return nb.Distance[entry]
	}
	listedBy := parallel.PerWorker(run, func() []int32 { return mem.Make[int32](n) }) // The last row to list each, plus one.
	err := run.FirstError(n, csr.RowChunk, func(worker, lo, hi int) error {
		listedBy := listedBy(worker)
		for i := lo; i < hi; i++ {
			for entry := i * nb.K; entry < (i+1)*nb.K; entry++ {
				switch j := nb.Index[entry]; {
				case !counts(i, entry):
				case j < 0 || int(j) >= n:
					return fmt.Errorf("row %d lists neighbour %d, but rows run from 0 to %d, and -1 is none", i, j, n-1)
				case !isLength(distance(entry)):
					return fmt.Errorf("row %d lists neighbour %d at distance %v: %s", i, j, distance(entry), distanceRule)
				case listedBy[j] == int32(i+1):
					return fmt.Errorf("row %d lists neighbour %d twice", i, j)
				default:
					listedBy[j] = int32(i + 1)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return csr.Collect(run, n, csr.Wide, func(_, i int, out *csr.Appender) {
		for entry := i * nb.K; entry < (i+1)*nb.K; entry++ {
			if counts(i, entry) {
				out.Append(nb.Index[entry], distance(entry))
			}
		}
	}), nil
}
