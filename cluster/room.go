package cluster

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/knn"
)

// checkRoom refuses a K whose eigenvectors cannot fit, before any time goes into the graph.
// The graph and the solver make closer checks of their own.
func (c call) checkRoom(points mat.Matrix) error {
	const perVectorEntry = 18
	check := func(n int) error {
		if err := mem.Check(perVectorEntry*float64(n)*float64(c.K), fmt.Sprintf("finding %d clusters among %d points", c.K, n)); err != nil && c.K <= n {
			return fmt.Errorf("%w: lower k, or use fewer rows", err)
		}
		return nil
	}
	if csr.IsNil(points) {
		return nil
	}
	n, _ := points.Dims()
	if err := check(n); err == nil || c.Plain || knn.IsSparse(points) {
		return err
	}
	// Identical rows share a node, so it may fit after all.
	set, err := knn.FromMatrix(points)
	if err != nil {
		return err
	}
	index, err := knn.NewIndex(c.run.Context(), set, knn.Options{Metric: c.Graph.Metric, Distinct: true, Workers: c.Workers})
	if err != nil {
		return err
	}
	return check(index.Len())
}
