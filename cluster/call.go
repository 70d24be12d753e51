package cluster

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/progress"
)

// call holds the resolved options of one clustering, its workers and its clock. No stage keeps a result in it.
type call struct {
	Options
	run   parallel.Runner
	clock *progress.Clock
}

func newCall(ctx context.Context, options Options) (call, error) {
	options, err := options.resolved()
	return call{options, parallel.New(ctx, options.Workers), progress.NewClock(options.Progress)}, err
}

// withDefaults returns the call for a measurement, which the caller's cut and solver must not change.
func (c call) withDefaults() call {
	c.Options, _ = Options{Seed: c.Seed, Workers: c.Workers}.resolved()
	return c
}

// inner is [call.withDefaults] for one task of a parallel loop.
func (c call) inner() call {
	c.Workers, c.run, c.clock = 1, c.run.Serial(), progress.NewClock(nil)
	return c.withDefaults()
}

// random returns one of the seed's streams.
func (c call) random(stream uint64) *rand.Rand { return rand.New(rand.NewPCG(c.Seed, stream)) }

// must passes an error on to the exported function.
func must[T any](value T, err error) T {
	if err != nil {
		parallel.Abort(err)
	}
	return value
}

// notes are what a stage has to tell the user.
type notes struct{ steps, warnings []string }

func step(format string, args ...any) notes {
	return notes{steps: []string{fmt.Sprintf(format, args...)}}
}

func warning(format string, args ...any) notes {
	return notes{warnings: []string{fmt.Sprintf(format, args...)}}
}

func (n notes) and(more notes) notes {
	return notes{slices.Concat(n.steps, more.steps), slices.Concat(n.warnings, more.warnings)}
}
