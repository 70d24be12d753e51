package files

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// quickLabels reads a .npy, Parquet or JSON file of valid whole numbers, and perhaps ids, without turning it into
// text. It returns nil for any other file: [readLabelText] then serves class names and explains faults.
func quickLabels(run parallel.Runner, in source, name string) (l *Labels) {
	switch format := formatOf(name, signature(in)); {
	case format == NPY:
		l = npyLabels(run, in)
	case format == Parquet:
		l, _ = parquetLabels(run, in)
	case Extension(name) == ".json":
		l = jsonNumberLabels(run, in)
	}
	if l == nil || len(l.Values) == 0 {
		return nil
	}
	if _, repeat := indexIDs(run, l.IDs); repeat >= 0 {
		return nil
	}
	return l
}

// wholeLabels takes NaN for none.
func wholeLabels[T float](values []T, ids []string) *Labels {
	labels := make([]int, len(values))
	for i, v := range values {
		switch value := float64(v); {
		case isLabel(value):
			labels[i] = int(value)
		case math.IsNaN(value):
			labels[i] = -1
		default:
			return nil
		}
	}
	return &Labels{Values: labels, IDs: ids}
}

func npyLabels(run parallel.Runner, in source) *Labels {
	h, err := readNPYHeader(in, in.Size())
	if err != nil || h.columns != 1 {
		return nil
	}
	if decoder := narrowDecoders[h.kind]; decoder != nil {
		values, _ := readNPYValues(run, in, h, decoder)
		return wholeLabels(values, nil)
	}
	values, _ := readNPYValues(run, in, h, wideDecoders[h.kind])
	return wholeLabels(values, nil)
}

func parquetLabels(run parallel.Runner, in source) (_ *Labels, err error) {
	defer catchDamage(&err)
	file, err := openParquet(in)
	if err != nil || len(file.leaves) == 0 || len(file.leaves) > 2 {
		return nil, err
	}
	leaf := file.leaves[len(file.leaves)-1]
	numbers := file.numbers(leaf)
	if !numbers.native || leaf.MaxRepetitionLevel() > 0 || leaf.Type().Kind() == parquet.Boolean {
		return nil, nil
	}
	if err := mem.Check(32*float64(file.rows), "the labels"); err != nil {
		return nil, err
	}
	var ids []string
	if len(file.leaves) == 2 {
		ids = file.cursor(file.leaves[0]).appendCells(run, make([]string, 0, file.rows), file.rows)
	}
	values := mem.Dirty[float64](file.rows)
	numbers.read(values)
	return wholeLabels(values, ids), nil
}

func jsonNumberLabels(run parallel.Runner, in source) *Labels {
	text, err := readText(run, in)
	if err != nil {
		return nil
	}
	if list, ok := strings.CutPrefix(strings.TrimSpace(text), "["); ok && !strings.Contains(list, "{") {
		return listedLabels(list)
	}
	var entries []struct {
		ID    *string
		Label *float64
	}
	if json.Unmarshal([]byte(text), &entries) != nil {
		return nil
	}
	values, ids := make([]float64, len(entries)), make([]string, len(entries))
	for i, entry := range entries {
		if entry.ID == nil || entry.Label == nil {
			return nil
		}
		ids[i], values[i] = *entry.ID, *entry.Label
	}
	return wholeLabels(values, ids)
}

// listedLabels reads integers between commas, up to the closing bracket.
func listedLabels(list string) *Labels {
	list, closed := strings.CutSuffix(list, "]")
	labels := make([]int, 0, strings.Count(list, ",")+1)
	for item := range strings.SplitSeq(list, ",") {
		label, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil || !closed || !isLabel(float64(label)) {
			return nil
		}
		labels = append(labels, label)
	}
	return &Labels{Values: labels}
}
