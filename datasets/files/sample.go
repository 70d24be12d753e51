package files

import (
	"cmp"
	"slices"
	"strings"
)

// The layout is judged from a sample at the top of the file.
const (
	sampleRows  = 1000
	sampleBytes = 1 << 15
	// leastSample rows are taken however long they are.
	leastSample = 8
)

// A sampled record knows the kinds of its cells.
type sampled struct {
	record
	kinds   []cellKind
	numbers int
}

func newSampled(r record) sampled {
	r.fields = slices.Clone(r.fields)
	s := sampled{record: r, kinds: make([]cellKind, len(r.fields))}
	for i, field := range r.fields {
		if s.kinds[i] = classify(field); s.kinds[i].isNumber() {
			s.numbers++
		}
	}
	return s
}

func (s *sampled) kind(column int) cellKind {
	if column < len(s.kinds) {
		return s.kinds[column]
	}
	return empty
}

// takeSample reads at most limit records.
func takeSample(text string, separator byte, limit int) (sample []sampled) {
	s, numeric := scanner{text: text, separator: separator}, 0
	for len(sample) < limit && (s.at < sampleBytes || len(sample) < leastSample || numeric < leastSample && s.at < 64*sampleBytes) && s.scan() {
		sample = append(sample, newSampled(s.record))
		numeric += min(1, sample[len(sample)-1].numbers)
	}
	return sample
}

// detectSeparator picks the separator that leaves the most digits in well-formed
// numbers. Ties go to the one that is least likely to be part of a value.
func detectSeparator(text string) byte {
	const rows = 200
	best, bestScore := byte(' '), 0
	for _, separator := range []byte("\t;|,") {
		if strings.IndexByte(text[:min(len(text), 64*sampleBytes)], separator) < 0 {
			continue
		}
		if score := digitsInNumbers(takeSample(text, separator, rows), separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	if bestScore == 0 {
		return cmp.Or(wordSeparator(text, rows), ' ')
	}
	if best != '\t' && best != ',' {
		return best
	}
	// Spaces may be mixed with tabs, or separate numbers with decimal commas. But they
	// also cut numbers out of names, so only rows that they explain in full count.
	bySpaces := slices.DeleteFunc(takeSample(text, ' ', rows), func(s sampled) bool {
		for i, field := range s.fields {
			if !s.kinds[i].isNumber() && (best == '\t' || strings.Contains(field, ",")) {
				return true
			}
		}
		return false
	})
	if digitsInNumbers(bySpaces, ' ') > bestScore {
		return ' '
	}
	return best
}

// digitsInNumbers counts only the records that the separator splits.
func digitsInNumbers(sample []sampled, separator byte) (digits int) {
	for _, s := range sample {
		if len(s.fields) < 2 || separator == '\t' && s.filled() < 2 {
			continue
		}
		for i, field := range s.fields {
			for j := 0; s.kinds[i] >= withUnit && j < len(field); j++ {
				if isDigit(field[j]) {
					digits++
				}
			}
		}
	}
	return digits
}

// usualWidth returns the commonest number of fields, the earliest on a tie.
func usualWidth(sample []sampled) (width int) {
	counts := map[int]int{}
	for _, s := range sample {
		counts[len(s.fields)]++
	}
	for _, s := range sample {
		if counts[len(s.fields)] > counts[width] {
			width = len(s.fields)
		}
	}
	return width
}

// tallies counts the kinds of cells in the first width columns.
func tallies(sample []sampled, width int) []tally {
	columns := make([]tally, width)
	for _, s := range sample {
		for j, kind := range s.kinds[:min(width, len(s.kinds))] {
			columns[j][kind]++
		}
	}
	return columns
}
