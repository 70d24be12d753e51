package files

import (
	"fmt"
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

func fillFromParquet[T float](run parallel.Runner, r *parquetReader, t *Table, size float64) error {
	width := r.width()
	if err := mem.Check(float64(t.Rows)*float64(width)*size, fmt.Sprintf("a table of %d×%d values", t.Rows, width)); err != nil {
		return err
	}
	values := mem.Dirty[T](t.Rows * width)
	if err := readParts(run, r, t, values); err != nil {
		return err
	}
	return block[T]{values, width, func(row, j int, v float64) error {
		p := slices.IndexFunc(r.parts, func(p parquetPart) bool { return j < p.offset+p.width })
		cause := notFinite(v)
		fault := r.parts[p].faults[row]
		if fault != nil {
			cause = fault
		} else if math.IsNaN(v) {
			cause = fmt.Errorf("%w (null or NaN)", ErrMissing)
		}
		return fmt.Errorf("%s: %w", r.place(r.parts[p].column), cause)
	}}.sift(run, t, &r.opts)
}

// readParts fills the values and the ids. Workers decode columns into a tile, and then turn
// it into rows: writing columns straight into rows would have them share every cache line.
func readParts[T float](run parallel.Runner, r *parquetReader, t *Table, values []T) error {
	const tileValues, leastRows, rowsPerTurn = 1 << 19, 64, 512
	width := r.width()
	tall := min(t.Rows, max(leastRows, tileValues/width))
	tile := mem.Dirty[float64](tall * width)
	if r.ids != nil {
		t.IDs = make([]string, 0, t.Rows)
	}
	for p := range r.parts {
		r.parts[p].faults = map[int]error{}
	}
	for top := 0; top < t.Rows; top += tall {
		rows := min(tall, t.Rows-top)
		if err := run.FirstError(1+len(r.parts), 1, func(_, task, _ int) (err error) {
			defer catchDamage(&err)
			if task > 0 {
				p := &r.parts[task-1]
				p.fill(tile[p.offset*rows:][:p.width*rows], top)
			} else if r.ids != nil {
				t.IDs = r.ids.appendCells(run, t.IDs, rows)
			}
			return nil
		}); err != nil {
			return err
		}
		run.For(rows, rowsPerTurn, func(_, lo, hi int) {
			for p := range r.parts {
				offset, length := r.parts[p].offset, r.parts[p].width
				from, to := tile[offset*rows+lo*length:offset*rows+hi*length], values[(top+lo)*width+offset:]
				for at, i := 0, 0; i < len(from); at += width {
					for j := range length {
						to[at+j], i = T(from[i]), i+1
					}
				}
			}
		})
	}
	return nil
}

// fill reads the part's coordinates of the rows from top on, with NaN where it has no value.
func (p *parquetPart) fill(dst []float64, top int) {
	if p.cells != nil {
		p.fillFromText(dst, top)
		return
	}
	if p.leaf.MaxRepetitionLevel() == 0 {
		p.read(dst)
		return
	}
	for i := range len(dst) / p.width {
		row := dst[i*p.width:][:p.width]
		length := p.readList(row)
		if length == p.width {
			continue
		}
		if length > 1 || !math.IsNaN(row[0]) {
			p.faults[top+i] = fmt.Errorf("the list has %s, but the first has %d", countValues(length), p.width)
		}
		for j := range row {
			row[j] = math.NaN()
		}
	}
}
