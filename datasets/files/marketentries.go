package files

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/fiedler/fiedler/internal/csr"
)

// marketScanner parses the entries of one chunk after another, reusing its memory.
// Those of an array all get row and column 0.
type marketScanner struct {
	marketHeader
	csr.Triplets
	buffer []byte
	words  []string
}

func (s *marketScanner) reset() { s.Row, s.Col, s.Weight = s.Row[:0], s.Col[:0], s.Weight[:0] }

func (s *marketScanner) add(row, col int, weight float64) {
	s.Row, s.Col = append(s.Row, int32(row)), append(s.Col, int32(col))
	if !s.pattern {
		s.Weight = append(s.Weight, weight)
	}
}

// scan parses text, and returns where it stopped: at a faulty line, or at the entry after the first limit.
func (s *marketScanner) scan(text string, limit int) (at int, err error) {
	s.reset()
	for next := 0; at < len(text); at = next {
		if s.array {
			at = s.scanPlainValues(text, at, limit)
		} else if s.Mirror >= 0 {
			at = s.scanPlain(text, at, limit)
		}
		if s.words, next = splitWords(s.words[:0], text, at); len(s.words) == 0 {
			continue
		}
		if len(s.Row) == limit {
			break
		}
		if err := s.parseWords(); err != nil {
			if !isLineEnd(text[next-1]) {
				err = fmt.Errorf("%w; the file may be cut off", err)
			}
			return at, err
		}
	}
	return at, nil
}

// scanPlain takes valid lines as programs write them, with no branch on the
// length of an index, and returns the start of the first other line.
func (s *marketScanner) scanPlain(text string, at, limit int) int {
	const window = 20 // Two indices of eight digits, a gap, and a CRLF.
	rows, cols := s.Row, s.Col
	for at+window <= len(text) && len(rows) < limit {
		line := text[at : at+window]
		first, n := loadDigits(line[:8])
		second, m := loadDigits(line[n+1 : n+9])
		row, col := joinDigits(first<<(uint(64-8*n)&63))-1, joinDigits(second<<(uint(64-8*m)&63))-1
		if n == 0 || m == 0 || !isBlank(line[n]) || row >= uint64(s.Rows) || col >= uint64(s.Cols) {
			break
		}
		end, weight := at+n+1+m, 1.0
		if !s.pattern {
			if !isBlank(text[end]) {
				break
			}
			start := end + 1
			if weight, end = scanNumber(text, start, '.'); end == start || end+1 >= len(text) || weight*0 != 0 {
				break
			}
		}
		if text[end] != '\n' {
			if end++; text[end-1] != '\r' || text[end] != '\n' {
				break
			}
		}
		if !s.pattern {
			s.Weight = append(s.Weight, weight)
		}
		rows, cols, at = append(rows, int32(row)), append(cols, int32(col)), end+1
	}
	s.Row, s.Col = rows, cols
	return at
}

// scanPlainValues is scanPlain for an array.
func (s *marketScanner) scanPlainValues(text string, at, limit int) int {
	for len(s.Row) < limit {
		value, end := scanNumber(text, at, '.')
		if end == at || end == len(text) || !isLineEnd(text[end]) || value*0 != 0 {
			break
		}
		s.add(0, 0, value)
		at = nextLine(text, end)
	}
	return at
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func (s *marketScanner) parseWords() (err error) {
	want, parts := 3, "a row, a column and a value"
	if s.array {
		want, parts = 1, "one value"
	} else if s.pattern {
		want, parts = 2, "a row and a column"
	}
	if len(s.words) != want {
		return fmt.Errorf("an entry of this file is %s, not %s", parts, quote(strings.Join(s.words, " ")))
	}
	row, col, weight := 0, 0, 1.0
	if !s.array {
		if row, err = parseIndex("row", s.words[0], s.Rows); err != nil {
			return err
		}
		if col, err = parseIndex("column", s.words[1], s.Cols); err != nil {
			return err
		}
	}
	if !s.pattern {
		if weight, err = parseValue(s.words[want-1]); err != nil {
			return err
		}
	}
	if !s.array && s.Mirror < 0 && row == col && weight != 0 {
		return errors.New("the diagonal of a skew-symmetric matrix must be zero")
	}
	s.add(row, col, weight)
	return nil
}

// parseIndex returns an index from 0. It takes 1.0e+00 too, which tools that save whole tables write.
func parseIndex(name, word string, size int) (int, error) {
	// But 1.000 could be a thousand.
	index, end := scanNumber(word, 0, '.')
	if end < len(word) || index != math.Trunc(index) || strings.HasSuffix(word, ".000") {
		return 0, fmt.Errorf("the %s index must be a plain whole number, not %s", name, quote(word))
	}
	if index < 1 || index > float64(size) {
		return 0, fmt.Errorf("%s index %.20s is outside 1 to %d", name, word, size)
	}
	return int(index) - 1, nil
}

func parseValue(word string) (float64, error) {
	value, end := scanNumber(word, 0, '.')
	if end > 0 && end < len(word) && word[end]|0x20 == 'd' { // Fortran's exponent.
		value, end = scanNumber(word[:end]+"e"+word[end+1:], 0, '.')
	}
	if end < len(word) {
		var err error
		if value, err = strconv.ParseFloat(word, 64); err != nil || value*0 == 0 {
			return 0, fmt.Errorf("%s is not a number", quote(word))
		}
	}
	switch {
	case math.IsNaN(value):
		return 0, errNaN
	case math.IsInf(value, 0):
		return 0, errInfinite
	}
	return value, nil
}
