package files

import (
	"errors"
	"slices"
	"strings"
)

// A record is the fields of one line, or of several if a quoted field spans them.
type record struct {
	fields     []string // trimmed and without their outer quotes
	start, end int      // positions in the text; end is where the next line starts
	unclosed   bool     // a quote opens and is not properly closed
}

var errUnclosedQuote = errors.New("a quote is not closed")

// filled returns the number of fields up to the last that is not empty.
func (r *record) filled() int {
	n := len(r.fields)
	for n > 0 && r.fields[n-1] == "" {
		n--
	}
	return n
}

// field returns field i, or nothing if the record is too short.
func (r *record) field(i int) string {
	if i < len(r.fields) {
		return r.fields[i]
	}
	return ""
}

// A scanner reads records one after another, reusing their memory.
type scanner struct {
	record
	text string
	at   int
	// separator is a space for any run of spaces and tabs, and '\n' for none.
	separator byte
}

// scan moves to the next record that is neither empty nor a comment.
func (s *scanner) scan() bool {
	for s.at < len(s.text) {
		if s.scanLine() {
			return true
		}
	}
	return false
}

// scanLine reads one record and reports whether it has content.
func (s *scanner) scanLine() bool {
	s.record = record{fields: s.fields[:0], start: s.at}
	s.skipBlanks()
	for more := !isComment(s.text[s.at:]); more; {
		s.fields = append(s.fields, s.scanField())
		from := s.at
		s.skipBlanks()
		if more = s.at < len(s.text) && !isLineEnd(s.text[s.at]); more && s.at == from {
			s.at++
			s.skipBlanks()
		}
	}
	s.at = nextLine(s.text, s.at)
	s.end = s.at
	return slices.ContainsFunc(s.fields, func(field string) bool { return !isPadding(field) })
}

// isPadding recognises empty fields, and the stray separators of a file saved under two conventions.
func isPadding(field string) bool {
	for i := range len(field) {
		if field[i] != ',' && field[i] != ';' {
			return false
		}
	}
	return true
}

// isComment requires a gap after the sign, because #N/A and #ff0000 are values.
// The fence of a Markdown code block is skipped like a comment.
func isComment(line string) bool {
	if strings.HasPrefix(line, "```") {
		return true
	}
	return line != "" && (line[0] == '#' || line[0] == '%') && (len(line) == 1 || line[1] == line[0] || line[1] == ' ' || isLineEnd(line[1]))
}

func (s *scanner) skipBlanks() {
	for s.at < len(s.text) && (s.text[s.at] == ' ' || s.text[s.at] == '\t' && s.separator != '\t') {
		s.at++
	}
}

// endOfField returns the first separator or line end from position at on.
func (s *scanner) endOfField(at int) int {
	for text, separator := s.text, s.separator; at < len(text); at++ {
		if c := text[at]; c == separator || c <= '\r' && (isLineEnd(c) || c == '\t' && separator == ' ') {
			break
		}
	}
	return at
}

func (s *scanner) scanField() string {
	start := s.at
	if start == len(s.text) || s.text[start] != '"' {
		s.at = s.endOfField(start)
		return strings.TrimSpace(s.text[start:s.at])
	}
	closing := closingQuote(s.text, start+1)
	if closing < 0 {
		s.at, s.unclosed = s.endOfField(start), true
		return s.text[start:s.at]
	}
	s.at = s.endOfField(closing + 1)
	if strings.TrimSpace(s.text[closing+1:s.at]) == "" {
		return s.text[start+1 : closing]
	}
	// The quotes are part of the text, unless a stray one has swallowed other rows.
	s.unclosed = s.unclosed || endOfLine(s.text, start) < closing
	return s.text[start:s.at]
}

// closingQuote returns the first quote from position at on that is not doubled, or -1.
func closingQuote(text string, at int) int {
	for {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		if at += i; !strings.HasPrefix(text[at:], `""`) {
			return at
		}
		at += 2
	}
}

// unescape returns the text that a field stands for.
func unescape(field string) string { return strings.ReplaceAll(field, `""`, `"`) }
