package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/stat"
)

func TestNoiseIsNotScoredAndNodesMatchByID(t *testing.T) {
	data := t.TempDir()
	if err := os.CopyFS(data, fstest.MapFS{
		"points/pairs.csv":        {Data: []byte("0.5\n1.5\n1.7\n90.5\n91.5\n")},
		"points/pairs.labels":     {Data: []byte("3\n3\n-1\n7\n7\n")},
		"graphs/triangles.txt":    {Data: []byte("a b\nb c\nc a\nx y\ny z\nz x\n")},
		"graphs/triangles.labels": {Data: []byte("x\t1\na\t0\ny\t1\nb\t0\nz\t1\nc\t0\nunlinked\t2\n")},
	}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := (settings{data: data, match: regexp.MustCompile("")}).run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| `pairs` | 5 | 2 | 1.000 | 1.000 |", "| `triangles` | 6 | 2 | 1.000 | 1.000 |", "| Graphs | 1 | 1.000 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestMeansOfEachHalf(t *testing.T) {
	got := summary([]row{
		{set: &set{place: 0, k: 2}, ari: 1, chosen: 2, peerARI: 0.5},
		{set: &set{place: 1, k: 2}, ari: 0.3, chosen: 3, peerARI: 0.1},
		{set: &set{place: 2, k: 2}, ari: 0.2, chosen: 1, peerFailure: "over 1 s"},
	})
	const want = "| Point sets | 3 | 0.500 | 0.000 | 0.00 | 33% | 0.300 on the 2 that it finished |\n" +
		"| Point sets 0, 2, 4… | 2 | 0.600 | 0.000 | 0.00 | 50% | 0.500 on the 1 that it finished |\n" +
		"| Point sets 1, 3, 5… | 1 | 0.300 | 0.000 | 0.00 | 0% | 0.100 |\n"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got %s", got)
	}
}

func measureAll(t *testing.T, folders []string) (rows []row) {
	t.Helper()
	data := os.Getenv("FIEDLER_DATA")
	if data == "" || testing.Short() {
		t.Skip("FIEDLER_DATA is not set, or the tests are short")
	}
	sets, err := readSets(t.Context(), data, folders, regexp.MustCompile(""))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sets {
		r, err := measure(t.Context(), s, peerResult{Failure: absent})
		if err != nil {
			t.Fatal(s.name, err)
		}
		rows = append(rows, r)
	}
	return rows
}

func TestPublicDataMeetsItsTargets(t *testing.T) {
	var points, graphs []float64
	rows := map[string]row{}
	for _, r := range measureAll(t, pointsAndGraphs) {
		if rows[r.name] = r; r.isGraph {
			graphs = append(graphs, r.ari)
		} else {
			points = append(points, r.ari)
		}
	}
	letter, pendigits, mean, football := rows["letter"].nmi, rows["pendigits"].ari, stat.Mean(graphs, nil), rows["football"].chosen
	if !(letter >= 0.42 && pendigits >= 0.75 && mean >= 0.70 && football >= 11 && football <= 12) {
		t.Errorf("letter's NMI %.3f, pendigits' ARI %.3f, the graphs' mean ARI %.3f, football's k %d", letter, pendigits, mean, football)
	}
	if mean := stat.Mean(points, nil); !(mean >= 0.83) {
		t.Errorf("the point sets' mean ARI is %.3f", mean)
	}
}

func TestEachFamilyOfTheCorpusKeepsUpWithItsBestPeer(t *testing.T) {
	// The mean ARI of the best peer, with k given and with k open. docs/quality.md names them.
	peers := map[string][2]float64{
		"tables": {0.617, 0.536}, "images": {0.707, 0.671}, "text": {0.538, 0.391},
		"cells": {0.571, 0.550}, "networks": {0.460, 0.422}, "shapes": {0.808, 0.857},
	}
	given, open := familyMeans(measureAll(t, corpus))
	for mode, means := range []map[string]float64{given, open} {
		realData := 0.0
		for family, peer := range peers {
			if !(means[family] >= peer[mode]-0.02) {
				t.Errorf("mode %d: %s scores %.3f, and its peer %.3f", mode, family, means[family], peer[mode])
			}
			if family != "shapes" {
				realData += means[family] / 5
			}
		}
		if target := []float64{0.605, 0.555}[mode]; !(realData >= target) {
			t.Errorf("mode %d: real data scores %.3f, want %v", mode, realData, target)
		}
	}
}
