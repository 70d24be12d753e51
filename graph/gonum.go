package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gonum "gonum.org/v1/gonum/graph"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// FromGonum returns a copy of a gonum graph, and the id of each node, in ascending
// order. Edges without weights weigh 1. The rules of [FromAffinity] apply, so a
// directed graph is averaged with its reverse.
func FromGonum(ctx context.Context, source gonum.Graph, options Options) (g *Graph, ids []int64, err error) {
	defer parallel.Catch(&err)
	if csr.IsNil(source) {
		return nil, nil, errors.New("the graph is nil")
	}
	run := parallel.New(ctx, options.Workers)
	for nodes := source.Nodes(); nodes.Next(); {
		run.Check()
		ids = append(ids, nodes.Node().ID())
	}
	if len(ids) == 0 {
		return nil, nil, errors.New("the graph has no nodes")
	}
	slices.Sort(ids)
	weighted, _ := source.(gonum.Weighted)
	// A gonum graph need not be safe for concurrent use.
	w := csr.Collect(run.Serial(), len(ids), csr.Wide, func(_, i int, out *csr.Appender) {
		run.Check()
		for others := source.From(ids[i]); others.Next(); {
			id, weight := others.Node().ID(), 1.0
			j, found := slices.BinarySearch(ids, id)
			if !found {
				parallel.Abort(fmt.Errorf("node %d has an edge to %d, which is not a node", ids[i], id))
			}
			if j == i {
				continue
			}
			if weighted != nil {
				weight, _ = weighted.Weight(ids[i], id)
			}
			if !isLength(weight) {
				parallel.Abort(fmt.Errorf("the edge from node %d to node %d weighs %v: a weight must be finite and not negative", ids[i], id, weight))
			}
			out.Append(int32(j), weight)
		}
	})
	if g, err = FromAffinity(ctx, w.Canonical(run, true), options); err != nil {
		return nil, nil, err
	}
	return g, ids, nil
}
