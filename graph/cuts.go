package graph

import (
	"fmt"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/rows"
)

// Cuts are the costs of a labelling: ½ Σ W(A, Ā) over its clusters A, with each
// term divided by 1, by the number of points in A, or by the sum of their degrees.
type Cuts struct {
	Cut      float64 `json:"cut"`
	RatioCut float64 `json:"ratiocut"`
	Ncut     float64 `json:"ncut"`
}

// Cuts returns the costs of one integer label for each node. The label −1 is no
// cluster: it adds no term of its own, and nor does a cluster without edges.
func (g *Graph) Cuts(labels []int) (Cuts, error) {
	if len(labels) != g.Len() {
		return Cuts{}, fmt.Errorf("there are %d labels, but the graph has %d nodes", len(labels), g.Len())
	}
	numbers, ofNode := map[int]int32{-1: -1}, make([]int32, len(labels))
	for row, label := range labels {
		number, known := numbers[label]
		if !known {
			number = int32(len(numbers) - 1)
			numbers[label] = number
		}
		ofNode[rows.At(g.compact.Node, row)] = number
	}
	costs := Cuts(csr.Costs(g.compact.Cuts(g.run(), ofNode, len(numbers)-1)))
	if !isLength(costs.Cut + costs.Ncut) {
		return Cuts{}, fmt.Errorf("the weights of the cut add up to %v: scale them down", costs.Cut)
	}
	return costs, nil
}
