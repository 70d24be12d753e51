package files

import (
	"regexp"
	"slices"
)

// labelSeparator returns what stands between id and label, or '\n'. Class names may hold
// commas and spaces, so those separate only where the first fields all differ, as ids do.
func labelSeparator(text string) byte {
	for _, separator := range []byte("\t,; ") {
		sample := takeSample(text, separator, sampleRows/10)
		ids, pairs, integers := map[string]bool{}, 0, 0
		for _, s := range sample {
			if s.filled() > 1 || len(s.fields) > 1 && pairs > 0 {
				ids[s.fields[0]], pairs = true, pairs+1
				if s.kinds[0] == integer || s.kinds[1] == integer {
					integers++
				}
			}
		}
		if 2*pairs >= max(1, len(sample)) && (separator == '\t' || len(ids) == pairs && (separator != ' ' || integers >= max(1, pairs-1))) {
			return separator
		}
	}
	return '\n'
}

var labelHeading = regexp.MustCompile(`^(?i:labels?|class|cluster|target|truth|category|group|species|community)$`)

// withoutLabelHeader drops a few distinct lines of words above numbers, or a usual heading above names.
func withoutLabelHeader(sample []sampled) []sampled {
	const mostLines = 5
	label := func(s sampled) string { return s.fields[min(len(s.fields), 2)-1] }
	seen := map[string]int{}
	for _, s := range sample {
		seen[label(s)]++
	}
	words := 0
	for _, s := range sample[:min(mostLines, len(sample))] {
		paddedTitle := s.filled() == 1 && s.kinds[0] == word && words+1 < len(sample) && sample[words+1].numbers == 0
		if !paddedTitle && classify(label(s)) != word || seen[label(s)] > 1 && label(s) != "" || s.kinds[0].isNumber() {
			break
		}
		// Nothing below the header is skipped, so that a damaged first row is reported.
		if words++; s.filled() > 1 || labelHeading.MatchString(label(s)) {
			break
		}
	}
	if slices.ContainsFunc(sample[words:], func(s sampled) bool { return classify(label(s)).isNumber() && label(s) != "-1" }) {
		return sample[words:]
	}
	return sample[1+slices.IndexFunc(sample[:words], func(s sampled) bool { return labelHeading.MatchString(label(s)) }):]
}
