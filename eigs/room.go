package eigs

import (
	"fmt"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// checkRoom aborts if the blocks of the solver cannot fit.
func (p *problem) checkRoom(solver Solver) {
	if err := mem.Check(p.bytesOf(solver), fmt.Sprintf("finding %d eigenvectors of %d rows", p.k, p.N)); err != nil {
		parallel.Abort(fmt.Errorf("%w: lower k, or use fewer rows", err))
	}
}

// bytesOf takes its factors from measurements, and errs on the low side.
func (p *problem) bytesOf(solver Solver) float64 {
	n, k, block := float64(p.N), float64(p.k), float64(p.blockSize())
	result := 8 * n * k
	if p.spanOnly {
		result /= 2
	}
	switch {
	case solver == Components && p.graph.Components < p.k: // A solver follows, and checks for itself.
		return 8 * n * float64(p.graph.Components)
	case solver == Components:
		return 8*n*k + result
	case solver == Dense:
		return 16*n*n + result
	case solver == Lanczos:
		return 8*n*min(2*k+28, n) + result
	case p.spanOnly && p.fitsFloat32:
		return 13*n*block + result + 200*block*block
	}
	return 33*n*block + result + 200*block*block
}
