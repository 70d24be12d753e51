package files

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/fiedler/fiedler/internal/parallel"
)

// readLabelText returns a label file of any format as text, so that one set of rules applies.
func readLabelText(run parallel.Runner, in source, name string) (string, error) {
	var rows rowSequence
	if format := formatOf(name, signature(in)); format != Text {
		cells, err := binaryCells(run, in, format)
		if err != nil {
			return "", err
		}
		rows = cells.rows
	} else if text, err := readText(run, in); err != nil || Extension(name) != ".json" {
		return text, err
	} else {
		rows = jsonLabels(text)
	}
	var text []byte
	err := rows(func(cells []string) error {
		if run.Check(); len(cells) == 0 || len(cells) > 2 {
			return fmt.Errorf("a row has %s, but should hold a label, or an id and a label", countValues(len(cells)))
		}
		if last := &cells[len(cells)-1]; *last == "" || *last == "NaN" {
			*last = "-1"
		}
		for _, cell := range cells {
			text = append(dialect{separator: ','}.append(text, cell), '\t')
		}
		text = append(bytes.TrimSuffix(text, []byte{'\t'}), '\n')
		return nil
	})
	return string(text), err
}

func binaryCells(run parallel.Runner, in source, format Format) (*grid, error) {
	if format == Parquet {
		file, err := openParquet(in)
		if err != nil {
			return nil, err
		}
		return file.grid(), nil
	}
	r, err := openBinary(in, Options{Format: NPY})
	if err != nil {
		return nil, err
	}
	kept, err := r.keep(run)
	return kept.grid(), err
}

func jsonLabels(text string) rowSequence {
	return func(yield func([]string) error) error {
		var list []any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&list); err != nil {
			return fmt.Errorf("not a JSON list of labels: %w", err)
		}
		for row, entry := range list {
			values := []any{entry}
			if object, ok := entry.(map[string]any); ok && object["id"] != nil {
				values = []any{object["id"], object["label"]}
			}
			cells := make([]string, len(values))
			for j, value := range values {
				switch value.(type) {
				case nil:
				case string, json.Number:
					cells[j] = fmt.Sprint(value)
				default:
					return errors.New("row " + strconv.Itoa(row) + " is neither a label nor an object with an id and a label")
				}
			}
			if err := yield(cells); err != nil {
				return err
			}
		}
		return nil
	}
}
