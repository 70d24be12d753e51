package files

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/fiedler/fiedler/internal/csr"
)

// edgeChunk holds the edges of a chunk. Each end is a code: an id that is a plain
// integer stands for itself, and any other is the complement of its place in names.
type edgeChunk struct {
	csr.Triplets
	names   nameList
	largest int32
	fault   placedError
}

// A nameList holds many ids without a pointer to each, which the collector would have to follow.
type nameList struct {
	text []byte
	ends []int
}

// add returns the place of the name.
func (l *nameList) add(name string) int32 {
	l.text = append(l.text, name...)
	l.ends = append(l.ends, len(l.text))
	return int32(len(l.ends) - 1)
}

func (l *nameList) at(place int32) string {
	start := 0
	if place > 0 {
		start = l.ends[place-1]
	}
	return unsafe.String(&l.text[start], l.ends[place]-start)
}

// edgeScanner parses one chunk after another, reusing its memory.
type edgeScanner struct {
	edgeLayout
	csr.Triplets
	names  nameList
	buffer []byte
	fields scanner
}

func (s *edgeScanner) read(file lineFile, number int) (chunk edgeChunk) {
	text, offset := file.chunk(number, &s.buffer)
	s.Row, s.Col, s.Weight, s.names = s.Row[:0], s.Col[:0], s.Weight[:0], nameList{s.names.text[:0], s.names.ends[:0]}
	for at := 0; at < len(text); at = nextLine(text, at) {
		if s.source == 0 && s.target == 1 && (s.named <= 2 || s.named == 3 && s.weight == 2) {
			at = s.scanPlain(text, at)
		}
		if line := edgeLine(text, at); line != "" {
			if err := s.parseLine(line); err != nil {
				return edgeChunk{fault: placedError{offset + int64(at), err}}
			}
		}
	}
	if len(s.Row) == 0 {
		return chunk
	}
	chunk.Row, chunk.Col, chunk.largest = slices.Clone(s.Row), slices.Clone(s.Col), max(slices.Max(s.Row), slices.Max(s.Col))
	if slices.ContainsFunc(s.Weight, func(w float64) bool { return w != 1 }) {
		chunk.Weight = slices.Clone(s.Weight)
	}
	chunk.names = nameList{slices.Clone(s.names.text), slices.Clone(s.names.ends)}
	return chunk
}

func (s *edgeScanner) add(source, target int32, weight float64) {
	s.Row, s.Col, s.Weight = append(s.Row, source), append(s.Col, target), append(s.Weight, weight)
}

// scanPlain takes lines of two ids and perhaps a weight as programs write them, and returns the start of the first other line.
func (s *edgeScanner) scanPlain(text string, at int) int {
	const window = 20 // Two ids of eight digits, a gap, and a CRLF.
	for at+window <= len(text) {
		source, n := plainID(text[at : at+8])
		target, m := plainID(text[at+n+1 : at+n+9])
		gap, end, weight := at+n, at+n+1+m, 1.0
		short := n > 0 && m > 0 && text[gap] == s.separator && !plainInID[text[end]]
		if !short {
			if gap = endOfPlainID(text, at); gap == at || gap == len(text) || text[gap] != s.separator {
				break
			}
			if end = endOfPlainID(text, gap+1); end == gap+1 || end+1 >= len(text) {
				break
			}
		}
		idsEnd := end
		if text[end] == s.separator && s.weight == 2 {
			if weight, end = scanNumber(text, idsEnd+1, '.'); end == idsEnd+1 || end+1 >= len(text) || weight*0 != 0 || weight < 0 {
				break
			}
		} else if s.named > 2 {
			break
		}
		if text[end] == '\r' {
			end++
		}
		if text[end] != '\n' {
			break
		}
		if !short {
			source, target = s.code(text[at:gap]), s.code(text[gap+1:idsEnd])
		}
		s.add(source, target, weight)
		at = end + 1
	}
	return at
}

// plainInID marks the bytes that can be no separator, space, quote, comment or NetworkX data.
var plainInID = func() (plain [256]bool) {
	for c := byte('!'); c <= '~'; c++ {
		plain[c] = strings.IndexByte(",;|\"#%`{", c) < 0
	}
	return plain
}()

func endOfPlainID(text string, at int) int {
	for at < len(text) && plainInID[text[at]] {
		at++
	}
	return at
}

// plainID reads the integer that starts eight bytes. Its length is 0 if it has a
// leading zero, because 007 is another id than 7.
func plainID(text string) (id int32, length int) {
	digits, length := loadDigits(text)
	if length > 1 && text[0] == '0' {
		return 0, 0
	}
	return int32(joinDigits(digits << (uint(64-8*length) & 63))), length
}

// networkXData is what NetworkX writes after the ids.
var networkXData = regexp.MustCompile(`\s\{(?:'weight': ([^,}]+))?\}\s*$`)

func (s *edgeScanner) parseLine(line string) error {
	if s.separator == ' ' && strings.Contains(line, "{") {
		line = networkXData.ReplaceAllString(line, " $1")
	}
	row := s.fields.split(line, s.separator)
	if row.filled() == 0 {
		return nil
	}
	if s.separator == '\t' && s.named == 0 && row.filled() == 1 {
		row = s.fields.split(line, ' ')
	}
	switch {
	case row.unclosed:
		return errUnclosedQuote
	case row.field(s.source) == "" || row.field(s.target) == "":
		return fmt.Errorf("an edge needs two ids, but the line is %s", quote(line))
	case s.named > 0 && row.filled() > s.named:
		return fmt.Errorf("the line has %s, but the header names %d", countValues(row.filled()), s.named)
	case s.named == 0 && row.filled() > 3:
		return fmt.Errorf("an edge is two ids and perhaps a weight, but the line has %s: %s; a header such as source,target,weight,time would name the others",
			countValues(row.filled()), quote(line))
	}
	weight := 1.0
	if s.weight >= 0 && (s.named > 0 || row.filled() > s.weight || s.weighted && len(row.fields) > s.weight) {
		var err error
		if weight, err = parseWeight(row.field(s.weight)); err != nil {
			return err
		}
	}
	s.add(s.code(row.fields[s.source]), s.code(row.fields[s.target]), weight)
	return nil
}

func (s *edgeScanner) code(id string) int32 {
	if len(id) <= len("2147483647") && isDigit(id[0]) && (id[0] != '0' || len(id) == 1) {
		if value, end := scanDigits(id, 0, 0); end == len(id) && value <= math.MaxInt32 {
			return int32(value)
		}
	}
	return ^s.names.add(unescape(id))
}

func parseWeight(cell string) (float64, error) {
	if cell == "" {
		return 0, errors.New("the weight is missing")
	}
	weight, err := parseValue(cell)
	if err != nil {
		switch kind := classify(cell); {
		case kind == commaNumber || kind == commaOrGroup && cell[0] == '0':
			weight, err = parseValue(strings.Replace(cell, ",", ".", 1))
		case kind == commaOrGroup:
			err = fmt.Errorf("the comma in %s could mark decimals or thousands; write a decimal point, or no mark", quote(cell))
		}
	}
	if err != nil {
		return 0, fmt.Errorf("the weight: %w", err)
	}
	if weight < 0 {
		return 0, fmt.Errorf("the weight is %v, but a weight must not be negative", weight)
	}
	return weight, nil
}
