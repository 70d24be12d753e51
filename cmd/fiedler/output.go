package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/fiedler/fiedler/datasets/files"
)

// standardOutput is the file name that stands for it.
const standardOutput = "-"

// output is what a flag asks a job to write. Its file is nil for standard output.
type output struct {
	flag, path string
	file       *files.Output
}

// openOutputs opens the result, which is standard output unless -o names a file, and the other
// outputs that were asked for. It comes before the work, so that a bad path costs no time.
func (j *job) openOutputs() error {
	result := standardOutput
	if flag := j.cmd.Flag("output"); flag != nil {
		result = flag.Value.String()
	}
	err := j.open("output", result)
	j.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if err == nil && flag.Changed && flag.Name != "output" && namesOutput(flag) {
			err = j.open(flag.Name, flag.Value.String())
		}
	})
	return err
}

func (j *job) open(flag, path string) (err error) {
	target, name := stat(path, os.Stdout), path
	if path == standardOutput {
		name = "to standard output"
	}
	for _, input := range j.inputs {
		if sameFile(target, stat(input, startingInput)) {
			return fmt.Errorf("cannot write %s: it is the input %s", name, input)
		}
	}
	for _, other := range j.outputs {
		if path == standardOutput && other.file == nil {
			return errors.New("two outputs go to standard output; name a file for one")
		}
		if path != standardOutput && other.file != nil && (sameFile(target, stat(other.path, os.Stdout)) || sameNewFile(path, other.path)) {
			return fmt.Errorf("cannot write %s: two outputs have that file", path)
		}
	}
	out := output{flag: flag, path: path}
	if path != standardOutput {
		if out.file, err = files.Create(path); err != nil {
			return err
		}
	}
	j.outputs = append(j.outputs, out)
	return nil
}

// writer returns the output of a flag, or nil if it was not asked for.
func (j *job) writer(flag string) io.Writer {
	switch i := slices.IndexFunc(j.outputs, func(out output) bool { return out.flag == flag }); {
	case i < 0:
		return nil
	case j.outputs[i].file == nil:
		return interruptible{j.ctx, j.cmd.OutOrStdout()}
	default:
		return interruptible{j.ctx, j.outputs[i].file}
	}
}

func (j *job) commitOutputs() error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	for _, out := range j.outputs {
		if out.file != nil {
			if err := out.file.Commit(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *job) discardOutputs() {
	for _, out := range j.outputs {
		if out.file != nil {
			out.file.Discard()
		}
	}
}

// interruptible ends a long write when its context ends.
type interruptible struct {
	ctx context.Context
	to  io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}
