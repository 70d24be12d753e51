// Quality prints a Markdown table of how well Fiedler's defaults and scikit-learn
// recover the classes of labelled data. Run it from the root of the repository:
//
//	go run ./benchmarks/quality -data DIR [-corpus] [-python PY] [-match REGEXP]
//
// DIR/points holds NAME.labels beside NAME.csv or NAME.npy. DIR/graphs holds
// NAME.labels, with ids, beside an edge list of that name. With -corpus it reads DIR/corpus/FAMILY
// instead, which may also hold .mtx files, and leaves scikit-learn out.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"time"
)

type settings struct {
	data, python, script string
	match                *regexp.Regexp
	limit                time.Duration
	corpus               bool
}

func main() {
	s := settings{match: regexp.MustCompile("")}
	flag.StringVar(&s.data, "data", os.Getenv("FIEDLER_DATA"), "the `folder` that holds points and graphs")
	flag.StringVar(&s.python, "python", "python3", "a `Python` with scikit-learn; empty leaves it out")
	flag.StringVar(&s.script, "script", "benchmarks/sklearn_quality.py", "the `file` that runs scikit-learn")
	flag.TextVar(s.match, "match", regexp.MustCompile(""), "take only the sets whose names match this `regexp`")
	flag.DurationVar(&s.limit, "limit", 2*time.Minute, "scikit-learn's time limit for each set")
	flag.BoolVar(&s.corpus, "corpus", false, "score the families of DIR/corpus")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := s.run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

func (s settings) run(ctx context.Context, out io.Writer) error {
	if s.data == "" {
		return errors.New("-data is required")
	}
	folders, summarize := pointsAndGraphs, summary
	if s.corpus {
		folders, summarize, s.python = corpus, familySummary, ""
	}
	sets, err := readSets(ctx, s.data, folders, s.match)
	if err != nil {
		return err
	}
	peers, err := s.runPeer(ctx, sets)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, tableHeader); err != nil {
		return err
	}
	rows := make([]row, len(sets))
	for i, set := range sets {
		if rows[i], err = measure(ctx, set, peers[i]); err != nil {
			return fmt.Errorf("%s: %w", set.name, err)
		}
		if _, err := io.WriteString(out, rows[i].String()); err != nil {
			return err
		}
	}
	_, err = io.WriteString(out, summarize(rows))
	return err
}
