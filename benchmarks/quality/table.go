package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

const (
	absent      = "–"
	tableHeader = "| Set | Rows | k | ARI | NMI | Seconds | Chosen k | Its ARI | scikit-learn's ARI |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
)

func (r row) String() string {
	return fmt.Sprintf("| `%s` | %d | %d | %.3f | %.3f | %.2f | %d | %.3f | %s |\n",
		r.name, len(r.truth), r.k, r.ari, r.nmi, r.seconds, r.chosen, r.openARI,
		cmp.Or(r.peerFailure, fmt.Sprintf("%.3f", r.peerARI)))
}

// summary gives the means. The halves let a rule be chosen on one and confirmed on the other.
func summary(rows []row) string {
	text := "\n| Means | Sets | ARI | NMI | Seconds | Exact k | scikit-learn's ARI |\n|---|--:|--:|--:|--:|--:|--:|\n"
	for _, group := range []struct {
		name  string
		lacks func(row) bool
	}{
		{"Point sets", func(r row) bool { return r.isGraph }},
		{"Point sets 0, 2, 4…", func(r row) bool { return r.isGraph || r.place%2 == 1 }},
		{"Point sets 1, 3, 5…", func(r row) bool { return r.isGraph || r.place%2 == 0 }},
		{"Graphs", func(r row) bool { return !r.isGraph }},
	} {
		if members := slices.DeleteFunc(slices.Clone(rows), group.lacks); len(members) > 0 {
			text += means(group.name, members)
		}
	}
	return text
}

func means(name string, rows []row) string {
	var ari, nmi, seconds, exact, peerARI, finished float64
	for _, r := range rows {
		if ari, nmi, seconds = ari+r.ari, nmi+r.nmi, seconds+r.seconds; r.chosen == r.k {
			exact++
		}
		if r.peerFailure == "" {
			peerARI, finished = peerARI+r.peerARI, finished+1
		}
	}
	n, peer := float64(len(rows)), fmt.Sprintf("%.3f", peerARI/finished)
	if finished == 0 {
		peer = absent
	} else if finished < n {
		peer += fmt.Sprintf(" on the %g that it finished", finished)
	}
	return fmt.Sprintf("| %s | %d | %.3f | %.3f | %.2f | %.0f%% | %s |\n", name, len(rows), ari/n, nmi/n, seconds/n, 100*exact/n, peer)
}

// familyMeans returns the mean ARI of each family of the corpus, with the true k and with a chosen one.
func familyMeans(rows []row) (given, open map[string]float64) {
	given, open = map[string]float64{}, map[string]float64{}
	count := map[string]float64{}
	for _, r := range rows {
		count[r.family]++
	}
	for _, r := range rows {
		given[r.family] += r.ari / count[r.family]
		open[r.family] += r.openARI / count[r.family]
	}
	return given, open
}

func familySummary(rows []row) string {
	text := "\n| Family | ARI with k given | ARI with k open |\n|---|--:|--:|\n"
	given, open := familyMeans(rows)
	for _, family := range slices.Sorted(maps.Keys(given)) {
		text += fmt.Sprintf("| %s | %.3f | %.3f |\n", family, given[family], open[family])
	}
	return text
}
