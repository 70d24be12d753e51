package files

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// RowIDs translates between rows and what files call them: their ids, or else their numbers from 0.
type RowIDs struct {
	rows  int
	ids   []string
	index func() *idIndex
}

// NewRowIDs names that many rows. ids is nil, or has one for each.
func NewRowIDs(rows int, ids []string) RowIDs {
	return RowIDs{rows, ids, sync.OnceValue(func() *idIndex {
		index, _ := indexIDs(allProcessors(), ids)
		return index
	})}
}

// Find returns the row that has an id.
func (r RowIDs) Find(id string) (int, error) {
	if r.ids != nil {
		if row := r.index().find(id); row >= 0 {
			return row, nil
		}
		if bare := strings.TrimPrefix(id, "'"); defuse(bare) == id { // As a .csv or .tsv file has it.
			if row := r.index().find(bare); row >= 0 {
				return row, nil
			}
		}
		return 0, fmt.Errorf("unknown id %s: no row has it", quote(id))
	}
	if row, err := strconv.Atoi(id); err == nil && row >= 0 && row < r.rows {
		return row, nil
	}
	return 0, fmt.Errorf("unknown id %s: the ids are the row numbers, 0 to %d", quote(id), r.rows-1)
}

// Appender returns a function that adds a row's id to a line of the text file of that name,
// and the separator to follow it: a comma for .csv, and otherwise a tab.
func (r RowIDs) Appender(name string) (appendID func(text []byte, row int) []byte, separator byte) {
	d := dialectOf(name, '\t')
	return func(text []byte, row int) []byte {
		if r.ids != nil {
			return d.append(text, r.ids[row])
		}
		return strconv.AppendInt(text, int64(row), 10)
	}, d.separator
}
