package knn

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/kernel"
)

type block = kernel.Block[float32]

// cell holds some points so that one matrix product measures many queries against them.
// They are offsets from one near their mean, which keeps the product's cancellation within float32.
type cell struct {
	ids    []int32
	centre []float32
	// columns has −2·x for each point, above ‖x‖².
	columns block
}

// newCell overwrites the points, which have a row for each id.
func newCell(points block, ids []int32) *cell { return new(cell).set(points, ids) }

func (c *cell) set(points block, ids []int32) *cell {
	c.ids, c.columns = ids, resized(&c.columns.Data, points.Cols+1, (len(ids)+7)&^7)
	c.columns.Columns(len(ids), c.columns.Cols).Clear()
	mean := resized(&c.centre, 1, points.Cols)
	kernel.Mul(mean, kernel.Wrap(slices.Repeat([]float32{1 / float32(len(ids))}, len(ids)), len(ids)), points)
	// An outlier can drag the mean far from all other points, but hardly the point that is nearest to it.
	nearest, shortest := 0, math.Inf(1)
	for place := 0; place < len(ids); place += len(ids)/16 + 1 {
		if square := kernel.Apart(points.Row(place), c.centre, 1, 1); square < shortest {
			nearest, shortest = place, square
		}
	}
	copy(c.centre, points.Row(nearest))
	kernel.Add(points, points.Times(1), repeated(c.centre, points.Rows).Times(-1))
	lengths := c.columns.Row(points.Cols)
	for place := range lengths {
		lengths[place] = math.MaxFloat32
	}
	for place := range ids {
		lengths[place] = float32(kernel.Apart(points.Row(place), points.Row(place), 1, 0))
	}
	for lo := 0; lo < len(ids); lo += 16 { // A cache line of each row at a time.
		for d := range points.Cols {
			out := c.columns.Row(d)[lo:min(lo+16, len(ids))]
			for place := range out {
				out[place] = -2 * points.Data[(lo+place)*points.Stride+d]
			}
		}
	}
	return c
}

// repeated returns a block with the same values in every row.
func repeated[T kernel.Float](row []T, rows int) kernel.Block[T] {
	return kernel.Block[T]{Data: row, Rows: rows, Cols: len(row)}
}
