package main

import (
	"context"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/internal/progress"
)

// failure is an error of the work itself. Any other error comes from cobra or from
// a subcommand's PreRunE, and is wrong usage.
type failure struct{ error }

// job is one run of a subcommand: its messages, and the files that it reads and writes.
type job struct {
	origin
	ctx     context.Context
	cmd     *cobra.Command
	quiet   bool
	inputs  []string
	outputs []output
	// summary waits until the outputs are in place, so that it never tells of a
	// result that was then lost.
	summary  []string
	warnings []string
	status   statusLine
	started  time.Time
	clock    *progress.Clock
	// recall is that of the neighbour search, if it was approximate.
	recall float64
	// checksums has those of the inputs, if anything needs them.
	checksums map[string]checksum
}

// runJob makes work a subcommand's RunE. inputs points at the flags that name
// files to read, beside the arguments. The outputs appear only if work succeeds.
func runJob(work func(j *job, args []string) error, inputs ...*string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		j := &job{ctx: cmd.Context(), cmd: cmd, quiet: cmd.Flag("quiet").Value.String() == "true"}
		j.started, j.clock = time.Now(), progress.NewClock(j.progress)
		j.origin, _ = j.ctx.Value(originKey{}).(origin)
		if cmd.ValidArgs == nil { // Or else the argument is a choice, not a file.
			j.inputs = append(j.inputs, args...)
		}
		for _, path := range inputs {
			j.inputs = append(j.inputs, *path)
		}
		defer j.discardOutputs()
		err := j.watch(func() error {
			if err := j.openOutputs(); err != nil {
				return err
			}
			return j.profile(func() error { return j.withChecksums(func() error { return work(j, args) }) })
		})
		if err == nil {
			err = j.commitOutputs()
		}
		if err != nil {
			return failure{err}
		}
		if !j.quiet {
			for _, line := range j.summary {
				cmd.PrintErrln(line)
			}
		}
		return nil
	}
}

// watch shows the progress of work, and abandons it if it does not heed Ctrl-C, as when it waits on a pipe.
func (j *job) watch(work func() error) error {
	const grace = 150 * time.Millisecond
	typing := slices.Contains(j.inputs, files.StandardInput) && isTerminal(os.Stdin)
	if !j.quiet && !typing && isTerminal(os.Stderr) && os.Getenv("TERM") != "dumb" {
		j.status.show(j.cmd)
	}
	defer j.status.hide()
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-j.ctx.Done():
	}
	select {
	case <-done: //nolint:errcheck // The interruption is what is reported.
	case <-time.After(grace):
	}
	return j.ctx.Err()
}

// progress takes the events of the command's clock and of the library.
func (j *job) progress(event progress.Event) { j.status.update(event) }

func (j *job) profile(work func() error) error {
	if out := j.writer("cpuprofile"); out != nil {
		if err := pprof.StartCPUProfile(out); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return work()
}

// seconds stops the clock, and adds the library's stages and the total.
func (j *job) seconds(library map[string]float64) map[string]float64 {
	seconds := j.clock.Stop()
	for stage, taken := range library {
		seconds[stage] += taken
	}
	seconds["total"] = time.Since(j.started).Seconds()
	return seconds
}

// summarize adds a line to the summary.
func (j *job) summarize(format string, args ...any) {
	j.summary = append(j.summary, fmt.Sprintf(format, args...))
}

// warn prints each message once, although a result may repeat those of its graph.
func (j *job) warn(messages ...string) {
	for _, message := range messages {
		if !slices.Contains(j.warnings, message) {
			j.warnings = append(j.warnings, message)
			j.cmd.PrintErrln("warning:", message)
		}
	}
}
