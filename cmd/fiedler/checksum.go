package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/fiedler/fiedler/datasets/files"
)

// checksum waits for the SHA-256 of an input, which is computed beside the work. It
// is empty for a file that cannot be read, or not twice, as a named pipe.
type checksum func() string

func (c checksum) MarshalJSON() ([]byte, error) {
	if c == nil || c() == "" {
		return []byte("null"), nil
	}
	return json.Marshal(c())
}

func startChecksum(path string) (checksum, error) {
	if path == files.StandardInput {
		return tapStandardInput()
	}
	sum := sync.OnceValue(func() string { return sumOfFile(path) })
	go sum()
	return sum, nil
}

func sumOfFile(path string) string {
	if !isRegularFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "" // The reader of the file reports this.
	}
	defer func() { _ = file.Close() }()
	return sumOf(file)
}

// tapStandardInput puts a pipe in the place of standard input, and sums what flows through it.
func tapStandardInput() (checksum, error) {
	tapped, feed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	source := os.Stdin
	os.Stdin = tapped
	sum := sync.OnceValue(func() string {
		defer func() { _ = feed.Close() }()
		return sumOf(io.TeeReader(source, feed))
	})
	go sum()
	return func() string {
		_, _ = io.Copy(io.Discard, tapped) // The reader may have stopped before the end.
		return sum()
	}, nil
}

func sumOf(r io.Reader) string {
	hash := sha256.New()
	if _, err := io.Copy(hash, r); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// withChecksums sums the inputs beside the work. A repeat checks its files first, and standard input last.
func (j *job) withChecksums(work func() error) (err error) {
	if j.earlier == nil && j.writer("report") == nil && j.mayReplacePipedInput() == "" {
		return work()
	}
	j.checksums = map[string]checksum{}
	for _, path := range j.inputs {
		if path != "" && j.checksums[path] == nil {
			if j.checksums[path], err = startChecksum(path); err != nil {
				return err
			}
		}
	}
	j.warnOfOtherBuild()
	for _, path := range j.inputs {
		if path != files.StandardInput {
			err = cmp.Or(err, j.checkUnchanged(path))
		}
	}
	if err == nil {
		err = work()
	}
	if err == nil {
		err = cmp.Or(j.checkUnchanged(files.StandardInput), j.checkNotPipedInput())
	}
	return err
}

// mayReplacePipedInput returns the existing file that --with-input would replace, if the table comes from standard input.
func (j *job) mayReplacePipedInput() string {
	if whole := j.cmd.Flag("with-input"); whole != nil && whole.Value.String() == "true" && slices.Contains(j.inputs, files.StandardInput) {
		if path := j.cmd.Flag("output").Value.String(); path != standardOutput && isRegularFile(path) {
			return path
		}
	}
	return ""
}

// checkNotPipedInput refuses "cat a.csv | fiedler cluster - --with-input -o a.csv", which would lose
// the titles and totals. A pipe does not tell which file feeds it, so only the contents can.
func (j *job) checkNotPipedInput() error {
	if path := j.mayReplacePipedInput(); path != "" && sumOfFile(path) == j.checksums[files.StandardInput]() {
		return fmt.Errorf("cannot write %s: it is the input, by way of standard input", path)
	}
	return nil
}
