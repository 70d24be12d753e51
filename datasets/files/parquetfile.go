package files

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

const parquetMagic = "PAR1"

var errFewerRows = errors.New("it holds fewer rows than it promises")

type parquetFile struct {
	*parquet.File
	in   source
	rows int
	// leaves are the columns that hold values. Lists and records have theirs inside.
	leaves []*parquet.Column
}

func damaged(cause error) error {
	return fmt.Errorf("the Parquet file is damaged or cut off: %w", cause)
}

// catchDamage is parallel.Catch for calls into parquet-go, which panics on some damaged files.
func catchDamage(err *error) {
	if cause := recover(); cause != nil {
		defer func() {
			if foreign := recover(); foreign != nil {
				*err = damaged(fmt.Errorf("%v", foreign))
			}
		}()
		defer parallel.Catch(err)
		panic(cause)
	}
}

func openParquet(in source) (_ *parquetFile, err error) {
	defer catchDamage(&err)
	if !strings.HasPrefix(signature(in), "PAR") {
		return nil, errors.New("not a Parquet file: it does not start with PAR1")
	}
	file, err := parquet.OpenFile(in, in.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	f := &parquetFile{File: file, in: in, rows: int(file.NumRows())}
	f.addLeaves(file.Root())
	var stored int64
	for _, group := range file.Metadata().RowGroups {
		stored += group.NumRows
		for i := range group.Columns {
			if err := checkPages(in, &group.Columns[i].MetaData, group.NumRows); err != nil {
				return nil, err
			}
		}
	}
	if stored != int64(f.rows) || stored < 0 {
		return nil, damaged(fmt.Errorf("it promises %d rows, but its parts hold %d", file.NumRows(), stored))
	}
	return f, nil
}

func (f *parquetFile) addLeaves(c *parquet.Column) {
	if c.Leaf() {
		f.leaves = append(f.leaves, c)
	}
	for _, child := range c.Columns() {
		f.addLeaves(child)
	}
}

// checkPages tests the sizes that a chunk's pages claim, because parquet-go allocates them on trust.
func checkPages(in source, chunk *format.ColumnMetaData, rows int64) error {
	at := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		at = chunk.DictionaryPageOffset
	}
	end, values, largest := at+chunk.TotalCompressedSize, int64(0), int64(0)
	if at < 0 || end < at || end > in.Size() || rows < 0 {
		return damaged(errors.New("a column lies outside the file"))
	}
	buffered := bufio.NewReaderSize(nil, 512)
	for at < end {
		rest := io.NewSectionReader(in, at, end-at)
		buffered.Reset(rest)
		var page format.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffered)).Decode(&page); err != nil {
			return damaged(err)
		}
		read, _ := rest.Seek(0, io.SeekCurrent)
		at += read - int64(buffered.Buffered()) + int64(page.CompressedPageSize)
		count, size := int64(page.DataPageHeader.V.NumValues)+int64(page.DataPageHeaderV2.V.NumValues), int64(page.UncompressedPageSize)
		values, largest = values+count, max(largest, size+10*count)
		if page.CompressedPageSize < 0 || at > end || size > chunk.TotalUncompressedSize || count < 0 || values > chunk.NumValues ||
			int64(page.DictionaryPageHeader.V.NumValues) > 8*size || chunk.Codec == format.Snappy && snappyClaim(buffered, &page) > uint64(size) {
			return damaged(errors.New("a page claims more than its column holds"))
		}
	}
	if values < rows || values < chunk.NumValues {
		return damaged(errFewerRows)
	}
	if largest < 1<<24 { // Asking the system takes longer than reading a small page.
		return nil
	}
	return mem.Check(largest, "a page of the Parquet file")
}

// snappyClaim returns the length that the body of a page, which comes next, says it unpacks to.
func snappyClaim(body *bufio.Reader, page *format.PageHeader) uint64 {
	v2 := &page.DataPageHeaderV2.V
	levels := v2.DefinitionLevelsByteLength + v2.RepetitionLevelsByteLength // These are not packed.
	if _, err := body.Discard(int(levels)); err != nil || levels >= page.CompressedPageSize || v2.IsCompressed.Valid && !v2.IsCompressed.V {
		return 0
	}
	length, _ := binary.ReadUvarint(body) // The decoder refuses a malformed one.
	return length
}

// leafName is a column's name, with that of any record around it, and without the inner levels of a list.
func leafName(leaf *parquet.Column) string {
	name := strings.Join(leaf.Path(), ".")
	if leaf.MaxRepetitionLevel() > 0 {
		return strings.NewReplacer(".list.element", "", ".list.item", "").Replace(name)
	}
	return name
}

func (f *parquetFile) grid() *grid {
	g := &grid{hasHeader: true}
	for _, leaf := range f.leaves {
		g.names = append(g.names, leafName(leaf))
	}
	g.rows = func(yield func([]string) error) (err error) {
		defer catchDamage(&err)
		cursors, cells := f.cursors(), make([]string, len(f.leaves))
		for range f.rows {
			for j, c := range cursors {
				cells[j] = c.nextCell()
			}
			if err := yield(cells); err != nil {
				return err
			}
		}
		return nil
	}
	return g
}
