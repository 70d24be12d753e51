package eigs

import (
	"fmt"
	"math"

	"github.com/fiedler/fiedler/internal/dense"
	"github.com/fiedler/fiedler/internal/linear"
)

// avoidEigenvalue moves the shift off an eigenvalue, where the system has no solution. A factorisation also
// fails on that of a leading part. The pairs are still chosen by their distance from the shift as it was given.
func (inv *inverse) avoidEigenvalue() {
	scale := min(inv.norm, 100*(inv.target-inv.lower))
	x, y := dense.New(inv.N, lanczosBlock), dense.New(inv.N, lanczosBlock)
	inv.Randomize(x, inv.options.Seed)
	suits := func(move, mostGrowth float64) bool {
		inv.setShift(inv.target + move*scale)
		before := inv.summary.Products
		inv.apply(y, x)
		if inv.plan != nil && inv.summary.Products-before > 4*x.Cols { // Every solve would need as much refining.
			return false
		}
		// A random vector has about 1/√n of any eigenvector.
		growth := math.Sqrt(inv.Dots(y, y, linear.Inverses(inv.Run, inv.Mass))[0] / inv.Dots(x, x, inv.Mass)[0] * float64(inv.N))
		return !inv.failed && growth*scale < mostGrowth*math.Sqrt(float64(inv.N))
	}
	try := func(mostGrowth float64, moves ...float64) {
		for len(moves) > 0 && !suits(moves[0], mostGrowth) {
			moves = moves[1:]
		}
	}
	if inv.plan != nil { // Factors stay accurate at a hundredth of the values' mean spacing, where inner iterations do not.
		try(1e11, 0, 0.013/float64(inv.N), 1.3e-5, -3.7e-5, 1.1e-4)
	}
	if inv.plan == nil || inv.failed {
		inv.plan = nil
		try(1e6, 0, 1.3e-5, -3.7e-5, 1.1e-4)
	}
	if inv.shift != inv.target {
		inv.summary.Warnings = append(inv.summary.Warnings, fmt.Sprintf(
			"the shift is on or very near an eigenvalue of the matrix or of a part of it, so the inner solves used %.9g", inv.unit*(inv.shift+inv.offset)))
	}
}

// reach returns how far the first count values are from the target at most.
func (inv *inverse) reach(found estimate, count int) (reach float64) {
	for _, value := range found.values[inv.known.Cols:count] {
		reach = max(reach, inv.score(value))
	}
	return reach
}

// cover serves where the shift was moved by much of the wanted values' reach. Those on the far side of the target then
// converge last, and could be missed. So it takes ever more pairs around the shift, until they enclose all within reach.
func (inv *inverse) cover(reach float64) estimate {
	k, known, target := inv.k, inv.known.Cols, inv.target
	for {
		inv.k, inv.target = min(2*inv.k, inv.N/3), inv.shift
		found := inv.iterate()
		enclosed := inv.reach(found, inv.k) - math.Abs(inv.shift-target) + 2*inv.tolerance(target)
		inv.target = target
		order := inv.byRank(inv.score)(found.values[known:inv.k])[:k-known]
		reach = min(reach, inv.score(found.values[known+int(order[k-known-1])]))
		if enclosed < reach && inv.k < inv.N/3 && !found.incomplete {
			continue
		}
		chosen := dense.New(inv.N, k)
		linear.Copy(inv.Space, chosen.Columns(0, known), inv.known)
		for place, column := range order {
			from := known + int(column)
			linear.Copy(inv.Space, chosen.Columns(known+place, known+place+1), found.wide.Columns(from, from+1))
		}
		inv.k = k
		return estimate{wide: chosen, incomplete: found.incomplete || enclosed < reach}
	}
}
