package graph

import (
	"fmt"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/mem"
)

// checkRoom refuses a graph of n points with k neighbours each that cannot fit, before the search.
func (o Options) checkRoom(n, k int) error {
	// The lists take 12 bytes a neighbour. One kind of graph is linked straight from them, and the others through a table.
	perNeighbor := 12.0
	switch {
	case o.linksDirectly():
		perNeighbor = 21
	case o.Kind.byRank():
		perNeighbor = 46
	}
	entries, what := float64(n)*float64(k), fmt.Sprintf("the graph of %d points with %d neighbours each", n, k)
	if err := mem.Check(entries*perNeighbor, what); err != nil {
		return fmt.Errorf("%w: lower the number of neighbors, or use fewer rows", err)
	}
	return csr.CheckRoom(entries, what)
}
