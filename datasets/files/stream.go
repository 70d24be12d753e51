package files

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// The most that a batch holds, unless one row is larger.
const (
	batchRows   = 1 << 16
	batchValues = 1 << 22
	batchBytes  = 64 * sampleBytes // All that the layout is ever judged from.
)

// Stream reads points a batch at a time, in memory that does not grow with the input.
// It reads as [ReadPoints] does, except that the first batch settles which column is a
// running index, and that ids may repeat. Unless the options name the categories, a batch has
// coordinates for those met so far, so a later one may be wider.
type Stream struct {
	name    string
	run     parallel.Runner
	scaling *Scaling
	read    func() (*Table, error) // A table without rows is the end.
	// pending holds the parsed rows whose categories are yet to be spread out.
	pending *Table
	started bool
	err     error
	cleanup []func() error
}

// OpenPoints starts to read the points in a file. The caller closes the stream.
func OpenPoints(ctx context.Context, path string, opts Options) (*Stream, error) {
	r, release, err := open(path)
	if err != nil {
		nameError(path, &err)
		return nil, err
	}
	s, err := NewStream(ctx, r, path, opts)
	if err != nil {
		_ = release()
		return nil, err
	}
	s.cleanup = append(s.cleanup, release)
	return s, nil
}

// NewStream is [OpenPoints] for content from anywhere. The name picks the format and
// appears in errors. Parquet and Fortran order need random access: they are read in place if r
// has ReadAt and Size, as an [io.SectionReader] does, and otherwise through a temporary file.
func NewStream(ctx context.Context, r io.Reader, name string, opts Options) (*Stream, error) {
	s := &Stream{name: name, run: parallel.New(ctx, opts.Workers), scaling: opts.Scaling}
	if err := s.start(r, opts); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stream) start(r io.Reader, opts Options) (err error) {
	defer nameError(s.name, &err)
	defer parallel.Catch(&err)
	if opts.Standardize && opts.Scaling == nil {
		return errors.New("a stream cannot measure its own means and scales: give a scaling")
	}
	opts.KeepCells = false
	in, sequence, err := unpack(s.run.Context(), r)
	if err != nil {
		return err
	}
	if in != nil {
		sequence = bufio.NewReaderSize(io.NewSectionReader(in, 0, in.Size()), longestNPYHeader)
	}
	head, err := peek(sequence, longestNPYHeader)
	if err != nil {
		return err
	}
	if err := opts.resolve(s.name, signature(strings.NewReader(head))); err != nil {
		return err
	}
	if opts.Format == Text {
		text := textStream{parser: textParser{opts: opts}, from: bufio.NewReader(transform.NewReader(sequence, encoding.BOMOverride(transform.Nop)))}
		s.read = func() (*Table, error) { return text.next(s.run) }
		return nil
	}
	binary, err := s.openBinary(in, sequence, head, opts)
	s.read = func() (*Table, error) { return binary.next(s.run, max(1, min(batchRows, batchValues/binary.width()))) }
	return err
}

func (s *Stream) openBinary(in source, sequence *bufio.Reader, head string, opts Options) (binaryReader, error) {
	if in != nil {
		return openBinary(in, opts)
	}
	if opts.Format == NPY {
		const unknownSize = 1 << 62
		h, err := readNPYHeader(strings.NewReader(head), unknownSize)
		if err != nil {
			return nil, err
		}
		if !h.fortran {
			if _, err := sequence.Discard(int(h.offset)); err != nil {
				return nil, errCutHeader
			}
			return newNPYReader(h, nil, sequence, opts)
		}
	}
	spool, err := os.CreateTemp("", "fiedler-")
	if err != nil {
		return nil, errors.New("cannot make a temporary copy: " + err.Error())
	}
	s.cleanup = append(s.cleanup, spool.Close, func() error { return os.Remove(spool.Name()) })
	size, err := io.Copy(spool, sequence)
	if err != nil {
		return nil, err
	}
	return openBinary(io.NewSectionReader(spool, 0, size), opts)
}

// Next returns the next batch, which the caller may keep, or io.EOF after the last.
// Once it has failed, it keeps returning that error.
func (s *Stream) Next() (t *Table, _ error) {
	if s.err == nil {
		t, s.err = s.next()
	}
	if s.err != nil {
		return nil, s.err
	}
	return t, nil
}

func (s *Stream) next() (t *Table, err error) {
	defer nameError(s.name, &err)
	defer parallel.Catch(&err)
	s.run.Check()
	switch t, err = s.readCoded(); {
	case err != nil:
		return nil, err
	case t.Rows == 0 && s.started:
		return nil, io.EOF
	case t.Rows == 0:
		return nil, ErrNoRows
	}
	s.started = true
	return t, t.scale(s.run, s.scaling)
}

// readCoded returns the next rows with their categories as coordinates, in batches of bounded size.
func (s *Stream) readCoded() (*Table, error) {
	if s.pending == nil || s.pending.Rows == 0 {
		t, err := s.read()
		if err != nil || t.oneHot == nil {
			return t, err
		}
		if err := t.oneHot.settle(s.run, t); err != nil {
			return nil, err
		}
		s.pending = t
	}
	h := s.pending.oneHot
	t, err := s.pending.cut(max(1, batchValues/max(1, h.width)))
	if err != nil {
		return nil, err
	}
	return t, h.expand(s.run, t)
}

// Close releases the files that the stream opened.
func (s *Stream) Close() (err error) {
	for _, release := range s.cleanup {
		err = errors.Join(err, release())
	}
	s.cleanup, s.err = nil, os.ErrClosed
	return err
}

// textStream cuts text into runs of whole records.
type textStream struct {
	parser textParser
	from   *bufio.Reader
	rest   string // read, but not yet parsed
	ended  bool
}

func (s *textStream) next(run parallel.Runner) (*Table, error) {
	for !s.ended {
		run.Check()
		text, err := s.fill()
		if err != nil {
			return nil, err
		}
		end := len(text)
		if !s.ended {
			end = s.wholeRecords(text)
		}
		if s.rest = text[end:]; end > 0 {
			if t, err := s.parser.parse(run, text[:end], s.ended); err != nil || t.Rows > 0 {
				return t, err
			}
		}
	}
	return &Table{}, nil
}

// fill returns the rest and what follows it.
func (s *textStream) fill() (string, error) {
	size := max(batchBytes, len(s.rest))
	if size > batchBytes {
		if err := mem.Check(4*size, "a line of over "+mem.Size(float64(size))); err != nil {
			return "", err
		}
	}
	var text strings.Builder
	text.Grow(len(s.rest) + size)
	text.WriteString(s.rest)
	if _, err := io.Copy(&text, io.LimitReader(s.from, int64(size))); err != nil {
		return "", err
	}
	more, err := peek(s.from, 1)
	if s.ended = more == ""; err == nil && s.parser.layout == nil {
		err = checkIsText(text.String())
	}
	return text.String(), err
}

// wholeRecords returns where the last record that is surely complete ends.
func (s *textStream) wholeRecords(text string) int {
	text = text[:strings.LastIndexAny(strings.TrimSuffix(text, "\r"), "\r\n")+1] // An LF may follow a last CR.
	if !strings.Contains(text, `"`) {
		return len(text)
	}
	records := scanner{text: text}
	if s.parser.layout != nil {
		records.separator = s.parser.separator
	} else {
		records.separator = separatorOf(text, s.parser.opts)
	}
	// A quote that opens late may close in what follows. One that stays open for longer is a fault.
	for records.scan() {
		if records.unclosed && len(text)-records.start < batchBytes/2 {
			return records.start
		}
	}
	return len(text)
}
