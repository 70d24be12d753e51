package files

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// chunkBytes is about how much text a worker takes at a time.
const chunkBytes = 1 << 18

// readText returns the whole input, without a byte-order mark.
func readText(run parallel.Runner, in source) (string, error) {
	if err := mem.Check(in.Size(), "the text of the file"); err != nil {
		return "", err
	}
	content := mem.Dirty[byte](int(in.Size()))
	run.For(len(content), 8*chunkBytes, func(_, lo, hi int) { readAt(content[lo:hi], in, int64(lo)) })
	if len(content) > 0 && content[0] > unicode.MaxASCII { // Spares other files a copy.
		var err error
		if content, _, err = transform.Bytes(encoding.BOMOverride(transform.Nop), content); err != nil {
			return "", err
		}
	}
	text := unsafe.String(unsafe.SliceData(content), len(content))
	return text, checkIsText(text)
}

func checkIsText(text string) error {
	if at := strings.IndexByte(text[:min(len(text), 1024)], 0); at >= 0 {
		return fmt.Errorf("line %d holds a zero byte, so this is not text: unpack the file, or save it as CSV or .npy", lineNumber(text, at))
	}
	return nil
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// endOfLine returns where the line that holds position at ends.
func endOfLine(text string, at int) int {
	for at < len(text) && !isLineEnd(text[at]) {
		at++
	}
	return at
}

// nextLine returns where the line after the one that holds position at starts.
func nextLine(text string, at int) int {
	at = endOfLine(text, at)
	if strings.HasPrefix(text[at:], "\r\n") {
		return at + 2
	}
	return min(at+1, len(text))
}

// countLineEnds counts LF, CRLF and CR.
func countLineEnds(text string) int {
	count := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		count += returns - strings.Count(text, "\r\n")
	}
	return count
}

// lineNumber returns the line, from 1, that holds position at.
func lineNumber(text string, at int) int { return 1 + countLineEnds(text[:at]) }

// splitLines cuts text[start:] at line ends. Chunk i is text[bounds[i]:bounds[i+1]].
func splitLines(text string, start int) (bounds []int) {
	for at := start; at < len(text); at = nextLine(text, min(at+chunkBytes, len(text))) {
		bounds = append(bounds, at)
	}
	return append(bounds, len(text))
}

// splitRecords is a slower splitLines that never cuts inside quotes.
func splitRecords(run parallel.Runner, text string, start int, separator byte) []int {
	bounds, s := []int{start}, scanner{text: text, at: start, separator: separator}
	for s.scan() {
		if s.start-bounds[len(bounds)-1] >= chunkBytes {
			run.Check()
			bounds = append(bounds, s.start)
		}
	}
	return append(bounds, len(text))
}

// quote makes a piece of the input fit for a message.
func quote(s string) string {
	const longest = 40
	if utf8.RuneCountInString(s) > longest {
		return fmt.Sprintf("%.*q...", longest, s)
	}
	return strconv.Quote(s)
}
