package main

import (
	"math"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fiedler/fiedler/cluster"
)

func TestEveryJobRunsAndHasItsCounterpart(t *testing.T) {
	script := string(must(os.ReadFile("../sklearn_sweep.py")))
	for _, j := range jobs() {
		j.k = min(j.k, 4)
		if err := j.run(t.Context(), newInput(t.Context(), j, 200, 1)); err != nil {
			t.Errorf("%s: %v", j.name, err)
		}
		if j.peer != "" && !strings.Contains(script, `"`+j.peer+`"`) && !strings.Contains(script, `"`+j.peer+` {solver}"`) {
			t.Errorf("%s: the script has no %q", j.name, j.peer)
		}
	}
}

func TestTableHasTheMatchingJobs(t *testing.T) {
	var out strings.Builder
	all := []job{{"kept", "", blobs(2), 50, 2, spectral(cluster.Options{})}, {"dropped", "", blobs(2), 50, 2, spectral(cluster.Options{})}}
	if err := (settings{match: regexp.MustCompile("kept"), limit: time.Minute}).run(t.Context(), &out, all); err != nil {
		t.Fatal(err)
	}
	if table := out.String(); !strings.HasPrefix(table, header+"| kept | 50 | 0.") || strings.Contains(table, "dropped") {
		t.Errorf("got\n%s", table)
	}
}

func TestSpeedIsTheWorseOfBothSizes(t *testing.T) {
	r := row{job{name: "a", rows: 10}, [2]float64{0.01, 2}, [2]float64{0.1, math.Inf(1)}}
	if got, want := r.line(6*time.Second), "| a | 10 | 0.010 | 2.0 | 200.0× | 0.10 | over 6 | 3.0× |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
