// Sweep times the library's functions on awkward inputs, at one size and at ten times
// that size, beside their counterparts in SciPy and scikit-learn. It prints a
// Markdown table. Run it from the root of the repository:
//
//	go run ./benchmarks/sweep [-python PY] [-match REGEXP] [-seed S]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"runtime/pprof"
	"time"
)

type settings struct {
	python, script, profile string
	match                   *regexp.Regexp
	limit                   time.Duration
	seed                    uint64
}

func main() {
	s := settings{match: regexp.MustCompile("")}
	flag.StringVar(&s.python, "python", "python3", "a `Python` with scikit-learn; empty leaves it out")
	flag.StringVar(&s.script, "script", "benchmarks/sklearn_sweep.py", "the `file` that runs the counterparts")
	flag.StringVar(&s.profile, "cpuprofile", "", "write a profile to this `file`")
	flag.TextVar(s.match, "match", regexp.MustCompile(""), "take only the jobs whose names match this `regexp`")
	flag.DurationVar(&s.limit, "limit", 20*time.Second, "the time limit of each run")
	flag.Uint64Var(&s.seed, "seed", 1, "the `seed` of the inputs")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.run(ctx, os.Stdout, jobs())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sweep:", err)
		os.Exit(1)
	}
}

const header = "| Job | Rows | Seconds | At 10× the rows | Growth | Counterpart | At 10× the rows | Speed |\n|---|--:|--:|--:|--:|--:|--:|--:|\n"

func (s settings) run(ctx context.Context, out io.Writer, jobs []job) (err error) {
	if s.profile != "" {
		file, err := os.Create(s.profile)
		if err = errors.Join(err, pprof.StartCPUProfile(file)); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	python, err := s.startPeer(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, python.stop()) }()
	if _, err := io.WriteString(out, header); err != nil {
		return err
	}
	for _, j := range jobs {
		if !s.match.MatchString(j.name) {
			continue
		}
		r := row{job: j}
		for size, n := range []int{j.rows, 10 * j.rows} {
			in := newInput(ctx, j, n, s.seed)
			if r.own[size], err = s.measure(ctx, j, in); err == nil {
				r.peer[size], err = python.measure(j, in)
			}
			if err != nil {
				return fmt.Errorf("%s, %d rows: %w", j.name, n, err)
			}
		}
		if _, err := io.WriteString(out, r.line(s.limit)); err != nil {
			return err
		}
	}
	return nil
}

// measure returns the least of several runs, or infinity past the limit. The counterparts are timed in the same way.
func (s settings) measure(ctx context.Context, j job, in *input) (least float64, err error) {
	const mostRuns, enough = 7, 0.5
	least = math.Inf(1)
	for run, total := 0, 0.0; run < mostRuns && total < enough; run++ {
		runtime.GC()
		limited, cancel := context.WithTimeout(ctx, s.limit)
		started, setUp := time.Now(), in.setUp
		err := j.run(limited, in)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) {
			break
		} else if err != nil {
			return 0, err
		}
		seconds := (time.Since(started) - (in.setUp - setUp)).Seconds()
		least, total = min(least, seconds), total+seconds
	}
	return least, nil
}

// row holds the seconds of a job at both sizes. They are NaN where there is no counterpart.
type row struct {
	job
	own, peer [2]float64
}

func (r row) line(limit time.Duration) string {
	seconds := func(v float64) string {
		switch {
		case math.IsNaN(v):
			return ""
		case math.IsInf(v, 1):
			return fmt.Sprintf("over %g", limit.Seconds())
		}
		return fmt.Sprintf("%.*f", max(1-int(math.Floor(math.Log10(v))), 0), v)
	}
	times := func(ratio float64) string {
		if ratio == 0 || ratio*0 != 0 {
			return ""
		}
		return fmt.Sprintf("%.1f×", ratio)
	}
	// The speed is the worse of the two, and a run that was cut off counts as its limit.
	speed := min(min(r.peer[0], limit.Seconds())/r.own[0], min(r.peer[1], limit.Seconds())/r.own[1])
	return fmt.Sprintf("| %s | %d | %s | %s | %s | %s | %s | %s |\n", r.name, r.rows,
		seconds(r.own[0]), seconds(r.own[1]), times(r.own[1]/r.own[0]), seconds(r.peer[0]), seconds(r.peer[1]), times(speed))
}
