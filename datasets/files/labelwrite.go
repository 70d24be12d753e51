package files

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	"gonum.org/v1/gonum/mat"
)

// WriteLabels writes labels, and their ids if those are not nil, in the format that the [Extension]
// of name picks: .npy, which has no place for ids, .parquet, .json, or text with one label a line.
// There an id is followed by a comma for .csv, and otherwise by a tab.
func WriteLabels(w io.Writer, name string, labels []int, ids []string) error {
	return (&Labels{Values: labels, IDs: ids}).Write(w, name)
}

// Write writes the labels as [WriteLabels] does, but by their names if they have any.
func (l *Labels) Write(w io.Writer, name string) error {
	if l.IDs != nil && len(l.IDs) != len(l.Values) {
		return fmt.Errorf("%d labels have %d ids", len(l.Values), len(l.IDs))
	}
	switch Extension(name) {
	case ".npy":
		return l.writeNPY(w, name)
	case ".parquet":
		return l.writeParquet(w)
	case ".json":
		return l.writeJSON(w)
	}
	d := dialectOf(name, '\t')
	return writeRows(w, len(l.Values), 1, func(text []byte, lo, hi int) []byte {
		for i := lo; i < hi; i++ {
			if l.IDs != nil {
				text = append(d.append(text, l.IDs[i]), d.separator)
			}
			switch label := l.Values[i]; {
			case l.named(label):
				text = append(d.append(text, l.Names[label]), '\n')
			case uint(label) < 10:
				text = append(text, '0'+byte(label), '\n')
			default:
				text = append(strconv.AppendInt(text, int64(label), 10), '\n')
			}
		}
		return text
	})
}

func (l *Labels) named(label int) bool { return uint(label) < uint(len(l.Names)) }

func (l *Labels) writeNPY(w io.Writer, name string) error {
	if l.Names != nil {
		return fmt.Errorf("%s cannot hold class names: use .txt, .csv, .parquet or .json", name)
	}
	return writeIntegers(w, fmt.Sprintf("%d,", len(l.Values)), [][]int{l.Values})
}

// writeIntegers writes columns as a .npy array of the given shape.
func writeIntegers(w io.Writer, shape string, columns [][]int) error {
	if _, err := w.Write(npyPreamble("i8", shape)); err != nil {
		return err
	}
	return writeRows(w, len(columns[0]), len(columns), func(content []byte, lo, hi int) []byte {
		content = slices.Grow(content, 8*(hi-lo)*len(columns))
		for row := lo; row < hi; row++ {
			for _, column := range columns {
				content = binary.LittleEndian.AppendUint64(content, uint64(column[row]))
			}
		}
		return content
	})
}

// WriteLevels writes several labellings of the same rows, a column for each, in the formats
// of [WriteRows]. A .npy file holds them as integers.
func WriteLevels(w io.Writer, name string, levels [][]int, ids []string) error {
	if len(levels) == 0 || len(levels[0]) == 0 {
		return ErrNoRows
	}
	rows := len(levels[0])
	for _, level := range levels {
		if len(level) != rows {
			return fmt.Errorf("one level has %d rows and another has %d", rows, len(level))
		}
	}
	if Extension(name) == ".npy" {
		return writeIntegers(w, fmt.Sprintf("%d, %d", rows, len(levels)), levels)
	}
	m := mat.NewDense(rows, len(levels), nil)
	m.Apply(func(row, level int, _ float64) float64 { return float64(levels[level][row]) }, m)
	return WriteRows(w, name, m, ids)
}

func (l *Labels) writeParquet(w io.Writer) error {
	node := parquet.Int(64)
	if l.Names != nil {
		node = parquet.String()
	}
	return writeParquetRows(w, len(l.Values), l.IDs, []parquet.Field{optionalField("label", node)}, func(i, _ int) parquet.Value {
		switch label := l.Values[i]; {
		case l.Names == nil:
			return parquet.Int64Value(int64(label))
		case l.named(label):
			return textValue(l.Names[label])
		}
		return parquet.NullValue()
	})
}

// writeJSON writes a list of labels, or of objects with an id and a label.
func (l *Labels) writeJSON(w io.Writer) error {
	type entry struct {
		ID    string `json:"id"`
		Label any    `json:"label"`
	}
	list := make([]any, len(l.Values))
	for i, label := range l.Values {
		if list[i] = label; l.named(label) {
			list[i] = l.Names[label]
		}
		if l.IDs != nil {
			list[i] = entry{l.IDs[i], list[i]}
		}
	}
	return json.NewEncoder(w).Encode(list)
}

// WriteIDs writes one id a line, for the text file of that name.
func WriteIDs(w io.Writer, name string, ids []string) error {
	d := dialectOf(name, '\t')
	return writeRows(w, len(ids), 1, func(text []byte, lo, hi int) []byte {
		for _, id := range ids[lo:hi] {
			text = append(d.append(text, id), '\n')
		}
		return text
	})
}
