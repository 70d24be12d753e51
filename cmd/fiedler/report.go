package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/internal/kernel"
)

// reportHead starts every subcommand's report.
type reportHead struct {
	Command string       `json:"command"`
	Version string       `json:"version"`
	Kernels string       `json:"kernels"`
	Input   *summedInput `json:"input,omitempty"`
	// SHA256 has the checksum of every file read, by its path.
	SHA256     map[string]checksum `json:"sha256"`
	Invocation invocation          `json:"invocation"`
	// Recall is that of an approximate neighbour search.
	Recall float64 `json:"recall,omitempty"`
}

type summedInput struct {
	inputReport
	SHA256 checksum `json:"sha256"`
}

type inputReport struct {
	Path      string   `json:"path"`
	As        string   `json:"as"`
	Distances string   `json:"distances,omitempty"`
	Rows      int      `json:"rows"`
	Columns   int      `json:"columns"`
	Used      []string `json:"used,omitempty"`
	LeftOut   []string `json:"left_out,omitempty"`
	// Skipped rows are not among Rows.
	Skipped int            `json:"skipped,omitempty"`
	Scaling *files.Scaling `json:"scaling,omitempty"`
}

// reportHead takes nil where there is no INPUT.
func (j *job) reportHead(in *input) reportHead {
	head := reportHead{j.cmd.Name(), version(), kernel.Name(), nil, j.checksums, j.invocation, j.recall}
	if in != nil {
		head.Input = &summedInput{in.inputReport, j.checksums[in.Path]}
	}
	return head
}

// briefReport is that of a subcommand whose options need no resolving.
type briefReport struct {
	reportHead
	Scores   map[string]json.Number `json:"scores,omitempty"`
	Warnings []string               `json:"warnings"`
}

func readReport(path string, report any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content, err := unpacked(file, path)
	if err == nil {
		err = json.NewDecoder(content).Decode(report)
	}
	if err != nil {
		return fmt.Errorf("%s is not a report of fiedler: %w", path, err)
	}
	return nil
}

// writeReport serves --report, if it was given.
func (j *job) writeReport(report any) error {
	out := j.writer("report")
	if out == nil {
		return nil
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// orEmpty makes JSON show a nil slice as a list, not as null.
func orEmpty[T any](values []T) []T { return append([]T{}, values...) }
