// Fiedler clusters points and graphs by the smallest eigenvectors of a Laplacian.
// Run "fiedler help" for its subcommands; docs/command.md is the manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/internal/kernel"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	// The heap is a few large arrays without pointers: collecting often costs
	// little, and keeps dead ones from doubling the peak.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(10)
	}
	// A closed pipe becomes an error, so that unfinished outputs are still removed.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C kills.

	cmd, err := newRootCommand().ExecuteContextC(ctx)
	if err == nil {
		return
	}
	if ctx.Err() != nil {
		err = failure{errors.New("interrupted")}
	}
	fmt.Fprintln(os.Stderr, "fiedler:", err)
	if _, failed := errors.AsType[failure](err); failed {
		os.Exit(exitFailed)
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	os.Exit(exitUsage)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "fiedler",
		Short: "Spectral clustering of large data sets",
		Example: `  fiedler generate moons -n 1000000 -o moons.npy --truth moons.labels
  fiedler cluster moons.npy -k 2 -o labels.txt
  fiedler score labels.txt --truth moons.labels
  fiedler plot moons.npy --labels labels.txt -o moons.png`,
		Version:       fmt.Sprintf("%s (%s kernels)", version(), kernel.Name()),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(*cobra.Command, []string) error { return errors.New("name a subcommand") },
	}
	root.PersistentFlags().BoolP("quiet", "q", false, "print no summary; warnings and errors still appear")
	root.PersistentFlags().String("cpuprofile", "", "write a CPU profile to `FILE`")
	root.PersistentFlags().Lookup("cpuprofile").Hidden = true
	root.AddCommand(newClusterCommand(), newEigsCommand(), newEmbedCommand(), newGenerateCommand(), newGraphCommand(),
		newRankCommand(), newPlotCommand(), newPredictCommand(), newScoreCommand(), newSpreadCommand())
	for _, cmd := range root.Commands() {
		makeRepeatable(cmd)
		addCompletions(cmd)
	}
	return root
}

// unstamped is the version of a build that knows no commit, as under go run. Raise its
// number when defaults change, so that the repeat of an older report gets its warning.
const unstamped = "(devel 2)"

func version() string {
	if info, found := debug.ReadBuildInfo(); found && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return unstamped
}
