package csr

import (
	"math/rand/v2"

	"github.com/fiedler/fiedler/internal/parallel"
)

// Rewired returns a graph of the configuration model: the edges of a symmetric matrix swap their ends at random.
// Those that meet add up, and loops are dropped.
func (m *Matrix) Rewired(run parallel.Runner, random *rand.Rand) *Matrix {
	var edges Triplets
	m.DoNonZero(func(i, j int, weight float64) {
		if i > j {
			return
		}
		if random.IntN(2) == 0 {
			i, j = j, i
		}
		edges.Row = append(edges.Row, int32(i))
		edges.Col = append(edges.Col, int32(j))
		edges.Weight = append(edges.Weight, weight)
	})
	random.Shuffle(len(edges.Col), func(a, b int) { edges.Col[a], edges.Col[b] = edges.Col[b], edges.Col[a] })
	assembly := Assembly{Rows: m.Rows, Cols: m.Rows, Mirror: 1}
	rewired, err := assembly.Assemble(run, 1, func(_, _ int) Triplets { return edges }, func() error { return nil })
	if err != nil {
		parallel.Abort(err)
	}
	return rewired.OffDiagonal(run)
}
