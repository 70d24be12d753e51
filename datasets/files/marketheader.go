package files

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/fiedler/fiedler/internal/csr"
)

const marketBanner = "%%MatrixMarket matrix"

// marketHeader is what the banner and the size line of a Matrix Market file say.
type marketHeader struct {
	csr.Assembly
	array, pattern bool
	entries        int64
}

// readMarketHeader moves the start of f past the header.
func readMarketHeader(f *lineFile) (h marketHeader, err error) {
	var buffer []byte
	hasBanner := false
	for chunk := range f.chunks() {
		text, offset := f.chunk(chunk, &buffer)
		for at, next := 0, 0; at < len(text); at = next {
			var words []string
			words, next = splitWords(nil, text, at)
			if line := strings.TrimSpace(text[at:next]); !hasBanner && line != "" {
				hasBanner, err = true, h.parseBanner(line)
			} else if len(words) > 0 {
				if err = h.parseSize(words); err == nil {
					f.start = offset + int64(next)
					return h, nil
				}
			}
			if err != nil {
				return h, f.errorAt(offset+int64(at), err)
			}
		}
	}
	if !hasBanner {
		return h, errors.New("the file is empty")
	}
	return h, f.errorAtEnd(errors.New("the file is cut off before its size line"))
}

func (h *marketHeader) parseBanner(line string) error {
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "%")))
	if len(words) != 5 || words[0] != "matrixmarket" || words[1] != "matrix" {
		return fmt.Errorf("a Matrix Market file starts like %q, not %s", marketBanner+" coordinate real general", quote(line))
	}
	if h.array = words[2] == "array"; !h.array && words[2] != "coordinate" {
		return fmt.Errorf("the format must be coordinate or array, not %s", quote(words[2]))
	}
	switch words[3] {
	case "real", "double", "integer", "unsigned-integer":
	case "pattern":
		if h.pattern = true; h.array {
			return errors.New("an array cannot be a pattern")
		}
	case "complex":
		return errors.New("complex matrices are not supported: save the real part or the magnitudes")
	default:
		return fmt.Errorf("the field must be real, integer or pattern, not %s", quote(words[3]))
	}
	switch words[4] {
	case "general":
	case "symmetric", "hermitian":
		h.Mirror = 1
	case "skew-symmetric":
		h.Mirror = -1
	default:
		return fmt.Errorf("the symmetry must be general, symmetric or skew-symmetric, not %s", quote(words[4]))
	}
	return nil
}

func (h *marketHeader) parseSize(words []string) error {
	want, names := 3, "rows, columns and entries"
	if h.array {
		want, names = 2, "rows and columns"
	}
	var size [3]int64
	for i, word := range words {
		n, err := strconv.ParseInt(word, 10, 64)
		if len(words) != want || err != nil || n < 0 {
			return fmt.Errorf("the size line must give the numbers of %s, not %s", names, quote(strings.Join(words, " ")))
		}
		size[i] = n
	}
	rows, cols := size[0], size[1]
	switch {
	case min(rows, cols) < 1 || max(rows, cols) >= math.MaxInt32:
		return fmt.Errorf("the matrix is %d×%d: it needs from 1 to %d rows and columns", rows, cols, math.MaxInt32-1)
	case h.Mirror != 0 && rows != cols:
		return fmt.Errorf("a symmetric or skew-symmetric matrix must be square, but this one is %d×%d", rows, cols)
	case !h.array:
		h.entries = size[2]
	case h.Mirror == 0:
		h.entries = rows * cols
	default:
		h.entries = rows * (rows + int64(h.Mirror)) / 2
	}
	// Empty rows take memory but no room in the file, so a few bytes could ask for all there is.
	const freeRows, rowsPerEntry = 1 << 24, 16
	if (max(rows, cols)-freeRows)/rowsPerEntry > h.entries {
		return fmt.Errorf("%d×%d is too large for a matrix of %d entries: its empty rows or columns would fill the memory, so number them without gaps", rows, cols, h.entries)
	}
	h.Rows, h.Cols = int(rows), int(cols)
	return nil
}
