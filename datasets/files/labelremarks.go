package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A label file may have a column of remarks, which must not pass for class names or for a part of them.

// remarkSeparator returns what stands between labels and a column of remarks, or 0. It
// needs proof that the first column holds labels, and that no column holds ids.
func remarkSeparator(text string, ids RowIDs) byte {
	for _, separator := range []byte("\t,;") {
		if strings.IndexByte(text, separator) < 0 {
			continue
		}
		if rows := takeSample(text, separator, sampleRows); len(rows) > 1 && startWithLabels(rows) && !startWithIDs(rows) && !endWithIDs(rows, ids) {
			return separator
		}
	}
	return 0
}

// startWithLabels looks for a usual heading or whole numbers, with no other column that could be the labels.
func startWithLabels(rows []sampled) bool {
	if slices.ContainsFunc(rows[0].fields[1:], labelHeading.MatchString) {
		return false
	}
	return labelHeading.MatchString(rows[0].fields[0]) || !slices.ContainsFunc(rows[1:], func(s sampled) bool {
		return s.kinds[0] != empty && !s.kinds[0].isNumber() || s.kind(1).isNumber()
	})
}

// startWithIDs is false for a remark without an id, for an id with two remarks, and for any repeat under a heading of labels.
func startWithIDs(rows []sampled) bool {
	second, headed := map[string]string{}, labelHeading.MatchString(rows[0].fields[0])
	for i, s := range rows {
		id := s.fields[0]
		if earlier, seen := second[id]; seen && (headed || earlier != s.field(1)) || i > 0 && (id == "" || id == "-1") {
			return false
		}
		second[id] = s.field(1)
	}
	return true
}

// endWithIDs recognises label,id, whose lines need not be in the order of the rows.
func endWithIDs(rows []sampled, ids RowIDs) bool {
	return !slices.ContainsFunc(rows[1:], func(s sampled) bool {
		_, err := ids.Find(unescape(s.fields[s.filled()-1]))
		return err != nil
	})
}

var errPairsOrRemarks = errors.New("the file has a line for every row, some empty, so its columns could be ids and labels, or labels and remarks; " +
	"remove the empty lines in the first case, and the second column in the other")

// checkWholeLines questions class names that were read as whole lines, but hold a separator outside quotes.
func (r *labelReader) checkWholeLines(text, name string) error {
	for _, separator := range []byte("\t,;") {
		var split []firstUse
		numbered, tight := 0, false
		for _, p := range r.firstSeen {
			s := scanner{text: text, at: p.at, separator: separator}
			if s.scan(); s.filled() < 2 {
				continue
			}
			split, tight = append(split, p), tight || !strings.Contains(p.name, string(separator)+" ")
			if first := s.fields[0]; first == "" || isNumeral(first) || isNumeral(s.fields[s.filled()-1]) {
				numbered++
			}
		}
		if split == nil {
			continue
		}
		doubt := split[0].explain(text, "could be one class name, or a label and another column; remove that column, or put the name in quotes")
		if separator == '\t' || Extension(name) == ".csv" || numbered == len(r.firstSeen) {
			return doubt
		}
		if tight { // "Smith, John" is a name.
			r.Notes = append(r.Notes, fmt.Sprintf("%v (it is taken as one name)", doubt))
		}
	}
	return nil
}
