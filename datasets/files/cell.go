package files

import (
	"fmt"
	"regexp"
	"strings"
)

// cellKind is what a cell holds, judged alone.
type cellKind uint8

const (
	empty     cellKind = iota
	missing            // a marker such as NA
	nonFinite          // NaN or infinity, spelled out
	word
	withUnit     // 5 kg, $5, 5%, (5)
	integer      // digits and perhaps a sign
	otherNumber  // the same under either decimal mark: 1e5, 1 234
	pointNumber  // valid only with a decimal point
	commaNumber  // valid only with a decimal comma
	pointOrGroup // 1.234
	commaOrGroup // 1,234
	boolean      // true or false in a column of them, which only markBooleans can tell
	cellKinds
)

func (k cellKind) isNumber() bool { return k >= integer }

var unitPattern = regexp.MustCompile(`^(-?[$€£¥] ?-?[\d.,]+|\([\d.,]+\)|-?[\d.,]+(-|\pZ?[%$€£¥°][CF]?|\pZ[\pL/²³]{1,4})|-?\d*[.,]\d+[\pL/²³]{1,4})$`)

func classify(cell string) cellKind {
	cell = strings.TrimSpace(cell)
	withPoint, pointOK := parseNumber(cell, '.')
	withComma, commaOK := parseNumber(cell, ',')
	switch {
	case pointOK && commaOK && withPoint == withComma:
		if strings.Trim(cell, "+-0123456789") == "" {
			return integer
		}
		return otherNumber
	case pointOK && commaOK && strings.Contains(cell, ","):
		return commaOrGroup
	case pointOK && commaOK:
		return pointOrGroup
	case pointOK:
		return pointNumber
	case commaOK:
		return commaNumber
	}
	if isPadding(cell) {
		return empty
	}
	switch cell {
	case "NA", "na", "N/A", "n/a", "n.a.", "<NA>", "NULL", "null", "None", `\N`, "?", "-", "--", ".", "\u2013", "\u2014",
		"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!":
		return missing
	}
	switch strings.ToLower(strings.TrimLeft(cell, "+-")) {
	case "nan", "inf", "infinity", "∞":
		return nonFinite
	}
	if strings.ContainsAny(cell, "0123456789") && unitPattern.MatchString(cell) {
		return withUnit
	}
	return word
}

// whyNotNumber explains a cell that gave no finite number under the decimal mark.
func whyNotNumber(cell string, mark byte) error {
	switch classify(cell) {
	case empty:
		return ErrMissing
	case missing:
		return fmt.Errorf("%w (%s)", ErrMissing, quote(cell))
	case nonFinite:
		if strings.Contains(strings.ToLower(cell), "nan") {
			return errNaN
		}
		return errInfinite
	case word:
		return fmt.Errorf("%s is not a number, in a column of numbers", quote(cell))
	case withUnit:
		return fmt.Errorf("%s is not a plain number: remove the unit or symbol, and write a minus in front", quote(cell))
	}
	if _, ok := parseNumber(cell, mark); ok {
		return fmt.Errorf("%w: %s is too large for float64", errInfinite, quote(cell))
	}
	return fmt.Errorf("%s does not fit the column's decimal mark, %q", quote(cell), mark)
}

// A tally counts the cells of a column by kind.
type tally [cellKinds]int

func (t *tally) numbers() (n int) {
	for _, count := range t[integer:] {
		n += count
	}
	return n
}

// numeric leans towards yes: a damaged column of numbers must give an error, not vanish.
func (t *tally) numeric() bool {
	if t[word] == 0 && t[nonFinite] > 0 {
		return true
	}
	n := t.numbers() + t[withUnit]
	return n > 0 && 3*n >= t[word]
}

// text reports whether the column holds words, and not just strays among numbers.
func (t *tally) text() bool { return t[word] > 0 && !t.numeric() }

// decimalMark returns the mark that most of the telling cells have, or 0.
func (t *tally) decimalMark() byte {
	switch {
	case t[commaNumber] > t[pointNumber]:
		return ','
	case t[pointNumber] > 0:
		return '.'
	}
	return 0
}
