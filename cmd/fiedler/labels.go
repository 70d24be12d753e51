package main

import (
	"fmt"

	"github.com/fiedler/fiedler/datasets/files"
)

// noLabel marks a row that belongs to no cluster.
const noLabel = -1

// labelFile is a file of labels, with its name for messages.
type labelFile struct {
	*files.Labels
	path string
}

func (j *job) readLabels(path string) (labelFile, error) {
	labels, err := files.ReadLabels(j.ctx, path)
	if err == nil {
		j.warn(labels.Notes...)
	}
	return labelFile{labels, path}, err
}

// labelsOfPoints returns the label that from gives each point or node of an input.
func (j *job) labelsOfPoints(from labelFile, in *input) ([]int, error) {
	ids := in.ids
	if from.IDs == nil && in.table != nil { // A table has an order of its own, which a .npy file of labels keeps.
		ids = nil
	}
	labels, err := j.labelsOfRows(from, in.Path, in.fileRows(), ids)
	if err != nil {
		return nil, err
	}
	return in.pointLabels(labels), nil
}

// labelsOfRows returns the label that from gives each row of another file, whose rows may have ids.
func (j *job) labelsOfRows(from labelFile, path string, rows int, ids []string) ([]int, error) {
	switch {
	case (ids == nil) != (from.IDs == nil):
		return nil, fmt.Errorf("only one of %s and %s has ids, so their rows cannot be matched", path, from.path)
	case ids == nil && rows != len(from.Values):
		return nil, fmt.Errorf("%s has %s, but %s has %d", path, counted(rows, "row"), from.path, len(from.Values))
	case ids == nil:
		return from.Values, nil
	}
	labels, unused := from.Of(ids)
	if unused > 0 {
		j.warn(fmt.Sprintf("not scored: %s of %s that %s lacks", counted(unused, "id"), from.path, path))
	}
	return labels, nil
}
