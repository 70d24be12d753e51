package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/datasets/files"
)

const noise = -1

// set is labelled data.
type set struct {
	name    string
	isGraph bool
	// family is the folder of a set of the corpus.
	family string
	// place is its position, from 0, among all sets of its kind in name order.
	place int
	// matrix holds the points or the weights.
	matrix mat.Matrix
	truth  []int
	k      int
}

var (
	pointsAndGraphs = []string{"points", "graphs"}
	corpus          = []string{
		"corpus/tables", "corpus/images", "corpus/text", "corpus/cells", "corpus/networks", "corpus/shapes",
	}
)

func readSets(ctx context.Context, data string, folders []string, match *regexp.Regexp) (sets []*set, err error) {
	for _, folder := range folders {
		paths, err := filepath.Glob(filepath.Join(data, folder, "*.labels"))
		if err != nil {
			return nil, err
		}
		family, inCorpus := strings.CutPrefix(folder, "corpus/")
		for place, path := range paths {
			s := &set{name: strings.TrimSuffix(filepath.Base(path), ".labels"), place: place}
			s.isGraph = family == "graphs" || family == "networks"
			if inCorpus {
				s.family = family
			}
			if !match.MatchString(s.name) {
				continue
			}
			if err := s.read(ctx, path); err != nil {
				return nil, err
			}
			sets = append(sets, s)
		}
	}
	if len(sets) == 0 {
		return nil, fmt.Errorf("no labelled set in %s matches %q", data, match)
	}
	return sets, nil
}

func (s *set) read(ctx context.Context, labelsPath string) error {
	labels, err := files.ReadLabels(ctx, labelsPath)
	if err != nil {
		return err
	}
	paths, err := filepath.Glob(strings.TrimSuffix(labelsPath, "labels") + "*")
	if paths = slices.DeleteFunc(paths, func(path string) bool { return path == labelsPath }); err != nil || len(paths) != 1 {
		return fmt.Errorf("%s must have one data file beside it, but has %q", labelsPath, paths)
	}
	s.truth = labels.Values
	switch {
	case files.Extension(paths[0]) == ".mtx":
		if s.matrix, err = files.ReadMatrix(ctx, paths[0], files.Options{}); err != nil {
			return err
		}
	case s.isGraph:
		g, err := files.ReadEdges(ctx, paths[0], files.Options{})
		if err != nil {
			return err
		}
		s.matrix = g.Weights
		s.truth, _ = labels.Of(g.IDs)
	default:
		table, err := files.ReadPoints(ctx, paths[0], files.Options{})
		if err != nil {
			return err
		}
		s.matrix = table.Points
	}
	classes := slices.Compact(slices.Sorted(slices.Values(s.truth)))
	s.k = len(slices.DeleteFunc(classes, func(class int) bool { return class == noise }))
	if rows, _ := s.matrix.Dims(); rows != len(s.truth) || s.k == 0 {
		return fmt.Errorf("%s does not label the %d rows of %s", labelsPath, rows, paths[0])
	}
	return nil
}
