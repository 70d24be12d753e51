package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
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
	k := options.usualNeighbors()
	if options.Kind.byRank() {
		k = min(cmp.Or(options.Neighbors, neighbors.K), neighbors.K)
		options.Neighbors = k
	}
	sorted := *listed
	sorted.Col, sorted.Wide = slices.Clone(listed.Col), slices.Clone(listed.Wide)
	sorted.SortRows(run)
	mismatch, err := agree(run, listed, &sorted)
	if err != nil {
		return nil, err
	}
	return fromTable(run, sparseTable(listed).nearest(run, k), mismatch, options, func() table {
		pairs, _ := merge(run, &sorted, false)
		return sparseTable(pairs)
	})
}

// agree averages the distances of the pairs that both ends list. It takes the lists also with sorted rows.
func agree(run parallel.Runner, listed, sorted *csr.Matrix) (mismatch csr.Mismatch, err error) {
	worst := make([]csr.Mismatch, run.Workers())
	err = run.FirstError(listed.Rows, csr.RowChunk, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			distances := distancesOf(listed, i)
			for r, j := range listed.Row(i) {
				if own := sorted.Row(i); r > 0 && own[r] == own[r-1] {
					return fmt.Errorf("row %d lists neighbour %d twice", i, own[r])
				}
				if place := sorted.Find(int(j), int32(i)); place >= 0 && sorted.Wide[place] != distances[r] {
					worst[worker] = worse(worst[worker], csr.Mismatch{Row: i, Col: int(j), Weight: distances[r], Mirror: sorted.Wide[place]})
					distances[r] = midway(distances[r], sorted.Wide[place])
				}
			}
		}
		return nil
	})
	return worstOf(worst), err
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
	counts := func(entry int) bool { return nb.Index[entry] != -1 && int(nb.Index[entry]) != entry/nb.K }
	distance := func(entry int) float64 {
		if len(nb.Distance) == 0 {
			return 1
		}
		return nb.Distance[entry]
	}
	err := run.FirstError(n, csr.RowChunk, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			for entry := i * nb.K; entry < (i+1)*nb.K; entry++ {
				switch j := nb.Index[entry]; {
				case !counts(entry):
				case j < 0 || int(j) >= n:
					return fmt.Errorf("row %d lists neighbour %d, but rows run from 0 to %d, and -1 is none", i, j, n-1)
				case !isLength(distance(entry)):
					return fmt.Errorf("row %d lists neighbour %d at distance %v: %s", i, j, distance(entry), distanceRule)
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
			if counts(entry) {
				out.Append(nb.Index[entry], distance(entry))
			}
		}
	}), nil
}
