package files

import (
	"slices"
	"strings"
)

// parseBoolean reads true as 1 and false as 0, in any letter case.
func parseBoolean(cell string) (value float64, ok bool) {
	cell = strings.TrimSpace(cell)
	if strings.EqualFold(cell, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(cell, "false")
}

func isBoolean(cell string) bool {
	_, ok := parseBoolean(cell)
	return ok
}

// markBooleans counts true and false as numbers in the columns that consist of them.
// Elsewhere they stay words: a column may be called "true", or hold "true", "false" and "maybe".
func markBooleans(sample []sampled) {
	// Titles and the header stand above the first value, and must not count against it.
	first := slices.IndexFunc(sample, func(s sampled) bool { return slices.ContainsFunc(s.fields, isBoolean) })
	if first < 0 {
		return
	}
	rows := sample[first:]
	for j, cells := range tallies(rows, usualWidth(rows)) {
		var booleans []*sampled
		for i := range rows {
			if isBoolean(rows[i].field(j)) {
				booleans = append(booleans, &rows[i])
			}
		}
		// As among numbers, a stray word must give an error, and not make the column vanish.
		words := cells[word] - len(booleans)
		if len(booleans) <= words+cells.numbers() || words > max(1, len(booleans)/10) {
			continue
		}
		for _, s := range booleans {
			s.kinds[j] = boolean
			s.numbers++
		}
	}
}
