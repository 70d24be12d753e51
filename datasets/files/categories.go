package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// mostCategories bounds the values of a coded column, as each takes a coordinate in every row.
const mostCategories = 4096

// A dictionary numbers the values of a column of categories. A reader stores these codes as one
// number a row, and [oneHot] then spreads them out. The codes depend on the workers; the coordinates do not.
type dictionary struct {
	codes  sync.Map // from value to code
	mutex  sync.Mutex
	values []string
	// named is set if the options list the values. No others are then added.
	named bool
}

// otherCode stands for a value that is not named, or is one too many.
const otherCode = -1

// code returns the code of a cell, or the cause if its value is missing. It is safe for concurrent use.
func (d *dictionary) code(cell string) (float64, error) {
	value := strings.TrimSpace(cell)
	if !utf8.ValidString(value) { // A model could not store it.
		value = strings.Trim(strconv.Quote(value), `"`)
	}
	code, known := d.codes.Load(value)
	if known {
		return code.(float64), nil
	}
	if classify(value) <= nonFinite {
		cause := whyNotNumber(value, '.')
		if errors.Is(cause, ErrMissing) {
			return 0, cause
		}
	}
	if d.named {
		return otherCode, nil
	}
	return d.add(value), nil
}

func (d *dictionary) add(value string) float64 {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	code, known := d.codes.Load(value)
	if known {
		return code.(float64)
	}
	if len(d.values) == mostCategories && !d.named {
		return otherCode
	}
	value = strings.Clone(value)
	d.values = append(d.values, value)
	d.codes.Store(value, float64(len(d.values)-1))
	return float64(len(d.values) - 1)
}

// A pick is what a name in the options stands for: a column, or the indicator of one of its values.
type pick struct {
	column int
	value  string // empty for the whole column
}

// indicator resolves column=value, unless a column has just that name. Either part may hold "=".
func (l *layout) indicator(name string) (pick, bool) {
	if !l.mayHoldText || l.calledLike(name) != nil {
		return pick{}, false
	}
	for at := 1; at < len(name)-1; at++ {
		if name[at] != '=' {
			continue
		}
		j, err := l.find(name[:at])
		if err == nil && strings.EqualFold(l.label(j), name[:at]) {
			return pick{j, name[at+1:]}, true
		}
	}
	return pick{}, false
}

// choose adds a column, or one value of it, to the coordinates. Text is coded only if mayCode is set.
func (l *layout) choose(name string, mayCode bool) error {
	p, isIndicator := l.indicator(strings.TrimSpace(name))
	if !isIndicator {
		j, err := l.find(name)
		if err != nil {
			return err
		}
		p = pick{column: j}
	}
	c := &l.columns[p.column]
	switch {
	case c.leftOut != "":
		c.leftOut, l.used = "", append(l.used, p.column)
		if isIndicator || mayCode && c.cells.text() {
			c.categories = &dictionary{named: isIndicator}
		}
	case !isIndicator || c.categories == nil || !c.categories.named || slices.Contains(c.categories.values, p.value):
		return fmt.Errorf("column %s is chosen twice", quote(name))
	}
	if isIndicator {
		c.categories.add(p.value)
	}
	l.picks = append(l.picks, p)
	return nil
}

// chooseCategories makes coordinates of the text columns, for a table that has no others.
func (l *layout) chooseCategories() {
	for j := range l.columns {
		c := &l.columns[j]
		switch {
		case c.leftOut != reasonText || !c.cells.text():
		case indexName.MatchString(c.name):
			c.leftOut = reasonID
		case mostlyDistinct(l.head(j)):
			c.leftOut = reasonDistinct
		default:
			c.leftOut, c.categories = "", new(dictionary)
			l.used, l.picks = append(l.used, j), append(l.picks, pick{column: j})
		}
	}
}

// mostlyDistinct recognises ids, names and free text: over four in five cells bring a new value.
func mostlyDistinct(cells []string) bool {
	filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return classify(cell) <= missing })
	slices.Sort(filled)
	return 5*len(slices.Compact(filled)) > 4*len(filled)
}

// lookalikes returns two values that differ only in letter case, Unicode form or a full stop, or two empty ones.
func lookalikes(values []string) (a, b string) {
	first := make(map[string]string, len(values))
	for _, value := range values {
		key := strings.ToLower(norm.NFKC.String(strings.TrimSuffix(value, ".")))
		if first[key] != "" {
			return first[key], value
		}
		first[key] = value
	}
	return "", ""
}

// lacksCategories explains why the columns of a table without a header cannot stand for names such as colour=red.
func (l *layout) lacksCategories(names []string) error {
	i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, "=") })
	if i < 0 && len(l.used) == 0 && len(names) > 0 {
		i = 0
	}
	if i < 0 || !slices.ContainsFunc(l.columns, func(c column) bool { return c.leftOut == reasonText }) {
		return nil
	}
	return fmt.Errorf("%w %s, as the table has no header", ErrNoColumn, quote(names[i]))
}
