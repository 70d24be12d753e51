package main

import (
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/datasets/files"
)

// checkTextName refuses a name that promises another format than text.
func checkTextName(contents, path string) error {
	return refuseExtensions(path, contents+" are written as text", ".npy", ".mtx", ".parquet", ".json")
}

func checkLabelsName(path string) error {
	return refuseExtensions(path, "labels are written as text, .npy, .parquet or .json", ".mtx")
}

// refuseExtensions refuses those, and the ones of formats that are never written.
func refuseExtensions(path, rule string, extensions ...string) error {
	if slices.Contains(append(extensions, ".xlsx", ".xls", ".npz", ".zip"), files.Extension(path)) {
		return fmt.Errorf("%s, so %s needs another extension, such as .txt", rule, path)
	}
	return nil
}
