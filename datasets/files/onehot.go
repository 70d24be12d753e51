package files

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// oneHot turns the codes in the parsed rows of a table into a 0/1 coordinate for each category.
type oneHot struct {
	*layout
	// offsets holds where each used column starts in a parsed row.
	offsets map[int]int
	// places holds the coordinate of each code of each coded column.
	places map[int][]int
	// starts holds the first coordinate of each pick, and width counts them all.
	starts []int
	width  int
	// names and sources are [Table.Used] and [Table.Sources].
	names, sources []string
	// values holds each column's categories that a point has had, sorted.
	values map[int][]string
	noted  map[int]bool
}

// newOneHot returns nil if no column is coded.
func (l *layout) newOneHot() *oneHot {
	if !slices.ContainsFunc(l.columns, func(c column) bool { return c.categories != nil }) {
		return nil
	}
	h := &oneHot{layout: l, offsets: map[int]int{}, places: map[int][]int{}}
	h.values, h.noted = map[int][]string{}, map[int]bool{}
	offset := 0
	for _, j := range l.used {
		h.offsets[j] = offset
		offset += l.columns[j].width()
	}
	return h
}

// settle lays out the coordinates, with the categories that t's points add. One that only skipped rows have gets none.
func (h *oneHot) settle(run parallel.Runner, t *Table) error {
	for _, j := range h.used {
		run.Check()
		if h.columns[j].categories == nil {
			continue
		}
		if err := h.collect(t, j); err != nil {
			return err
		}
	}
	h.starts, h.names, h.sources, h.width = nil, nil, nil, 0
	for _, p := range h.picks {
		h.starts = append(h.starts, h.width)
		if h.columns[p.column].categories == nil {
			h.names, h.sources = append(h.names, h.label(p.column)), append(h.sources, h.label(p.column))
			h.width += h.columns[p.column].width()
			continue
		}
		values := h.values[p.column]
		if p.value != "" {
			values = []string{p.value}
		}
		for _, value := range values {
			if err := h.addIndicator(pick{p.column, value}); err != nil {
				return err
			}
		}
	}
	return nil
}

// collect adds the categories that t's points have in column j.
func (h *oneHot) collect(t *Table, j int) error {
	d := h.columns[j].categories
	h.places[j] = make([]int, len(d.values))
	occurs, others := make([]bool, len(d.values)), false
	offset := h.offsets[j]
	for i := range t.Rows - len(t.Skipped) {
		code := int(t.Points.At(i, offset))
		if code == otherCode {
			others = true
		} else {
			occurs[code] = true
		}
	}
	switch {
	case others && !d.named:
		return fmt.Errorf("%s has over %d values, too many to give each a coordinate; choose the columns",
			h.place(j), mostCategories)
	case others && h.fromNames && !h.noted[j]:
		h.noted[j] = true
		t.Notes = append(t.Notes, h.label(j)+" has values that were not seen before; they are coded as all zeros")
	}
	for code, value := range d.values {
		if occurs[code] {
			h.values[j] = append(h.values[j], value)
		}
	}
	slices.Sort(h.values[j])
	h.values[j] = slices.Compact(h.values[j])
	if d.named || h.noted[j] {
		return nil
	}
	a, b := lookalikes(h.values[j])
	if a != b {
		h.noted[j] = true
		t.Notes = append(t.Notes, fmt.Sprintf("%+q and %+q are two categories of %s; if they are one, spell them alike",
			a, b, h.label(j)))
	}
	return nil
}

// addIndicator gives a category the next coordinate. Its name must lead back to it, or a model would misread it.
func (h *oneHot) addIndicator(p pick) error {
	name := h.label(p.column) + "=" + p.value
	other, resolves := h.indicator(name)
	if h.calledLike(name) != nil || resolves && other != p {
		return fmt.Errorf("%s would name a category of %s, but stands for another column: rename one of them",
			quote(name), h.place(p.column))
	}
	code := h.columns[p.column].categories.add(p.value)
	h.places[p.column][int(code)] = h.width
	h.names, h.sources = append(h.names, name), append(h.sources, h.label(p.column))
	h.width++
	return nil
}

// expand replaces t's parsed rows by their coordinates.
func (h *oneHot) expand(run parallel.Runner, t *Table) error {
	t.Used, t.Sources, t.oneHot = h.names, h.sources, nil
	if t.Points == nil {
		return nil
	}
	narrow, wide := t.Points.Raw()
	if narrow != nil {
		return expandRows(run, h, t, narrow, 4)
	}
	return expandRows(run, h, t, wide, 8)
}

func expandRows[T float](run parallel.Runner, h *oneHot, t *Table, parsed []T, size float64) error {
	rows, parsedWidth := t.Points.Dims()
	widest := slices.MaxFunc(h.used, func(a, b int) int { return len(h.places[a]) - len(h.places[b]) })
	what := fmt.Sprintf("a coordinate for each of the %d values of %s", len(h.places[widest]), h.place(widest))
	if err := mem.Check(size*float64(rows)*float64(h.width), what); err != nil {
		return fmt.Errorf("%w; choose the columns", err)
	}
	values := mem.Make[T](rows * h.width)
	const rowsPerTurn = 256 // They stay in the cache from one column to the next.
	run.For(rows, rowsPerTurn, func(_, lo, hi int) {
		for i, p := range h.picks {
			c, offset := &h.columns[p.column], h.offsets[p.column]
			for row := lo; c.categories == nil && row < hi; row++ {
				copy(values[row*h.width+h.starts[i]:], parsed[row*parsedWidth+offset:][:c.width()])
			}
		}
		for j, places := range h.places {
			offset := h.offsets[j]
			for row := lo; row < hi; row++ {
				code := int(parsed[row*parsedWidth+offset])
				if code != otherCode {
					values[row*h.width+places[code]] = 1
				}
			}
		}
	})
	return setPoints(t, values, h.width)
}

// cut takes at most limit rows off the top of a parsed batch, whose coordinates may be far larger than itself.
func (t *Table) cut(limit int) (*Table, error) {
	top := *t
	top.Rows = min(limit, t.Rows)
	t.First, t.Rows, t.Notes = t.First+top.Rows, t.Rows-top.Rows, nil
	if t.Rows == 0 {
		return &top, nil
	}
	skipped, _ := slices.BinarySearchFunc(t.Skipped, t.First, func(s SkippedRow, row int) int { return s.Row - row })
	top.Skipped, t.Skipped = slices.Clip(t.Skipped[:skipped]), t.Skipped[skipped:]
	if t.IDs != nil {
		top.IDs, t.IDs = slices.Clip(t.IDs[:top.Rows]), t.IDs[top.Rows:]
	}
	if t.Points == nil {
		return &top, nil
	}
	narrow, wide := t.Points.Raw()
	if narrow != nil {
		return &top, cutPoints(&top, t, narrow)
	}
	return &top, cutPoints(&top, t, wide)
}

func cutPoints[T float](top, rest *Table, values []T) error {
	_, width := rest.Points.Dims()
	end := (top.Rows - len(top.Skipped)) * width
	top.Points, rest.Points = nil, nil
	return errors.Join(setPoints(top, values[:end], width), setPoints(rest, values[end:], width))
}
