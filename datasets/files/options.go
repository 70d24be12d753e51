package files

import (
	"errors"
	"fmt"
	"strings"
)

// Options control the readers. All but Workers apply only to tables of points.
type Options struct {
	// Workers is the number of goroutines. Zero means GOMAXPROCS.
	Workers int
	// Format overrides the file's extension and first bytes.
	Format Format

	// Columns chooses the coordinates, by name or by number from 0. A column of text gives one
	// for each of its values, and column=value the one for that value. Nil means every column of
	// numbers or of true and false that is not an index, or without any, every column of categories.
	Columns []string
	// Names, such as [Table.Used] of an earlier table, take the place of Columns if the table has
	// a header. One that the header lacks is an [ErrNoColumn]. They code text only as column=value,
	// so a value that they lack is all zeros. Coded columns need a header, unless the earlier table had none.
	Names []string
	// IDColumn is the name or number of the column that fills [Table.IDs].
	IDColumn string
	// SkipMissing lists rows with a missing value or NaN in [Table.Skipped]. Otherwise they are errors.
	SkipMissing bool
	// SkipUnreadable does the same for every row that cannot be read, whatever the cause.
	SkipUnreadable bool
	// Standardize gives each column mean 0 and standard deviation 1.
	Standardize bool
	// Scaling, such as that of an earlier table, is applied in place of the file's own.
	Scaling *Scaling
	// KeepCells holds on to the file's content for [Table.WriteWithLabels]. A [Stream] ignores it.
	KeepCells bool

	// The other options settle what a text table leaves open.

	// Separator is one of , ; | : tab, or a space for any run of spaces and tabs.
	// Zero means detect it.
	Separator byte
	// Decimal is the decimal mark, '.' or ','. Zero means detect it.
	Decimal byte
	// Header says whether the table has a header. Zero means detect it.
	Header Header
}

// Format is a way to store a table.
type Format string

// The choices for [Options.Format].
const (
	Text    Format = "csv" // with any separator
	NPY     Format = "npy"
	Parquet Format = "parquet"
)

// Header says whether a line names the columns of a table.
type Header int

// The choices for [Options.Header].
const (
	HeaderDetect Header = iota
	HeaderPresent
	HeaderAbsent
)

// formatOf judges by a file's name, or else by its first bytes.
func formatOf(name, signature string) Format {
	switch ext := Extension(name); {
	case ext == ".npy" || signature == npyMagic:
		return NPY
	case ext == ".parquet" || strings.HasPrefix(signature, parquetMagic+"\x15"): // The first page follows.
		return Parquet
	}
	return Text
}

// resolve fills in the format, and checks the options against it.
func (o *Options) resolve(name, signature string) error {
	if o.Format == "" {
		o.Format = formatOf(name, signature)
	}
	switch {
	case o.Format != Text && o.Format != NPY && o.Format != Parquet:
		return fmt.Errorf("the format must be csv, npy or parquet, not %q", o.Format)
	case o.Separator != 0 && !validSeparator(o.Separator):
		return fmt.Errorf("the separator must be a comma, semicolon, bar, colon, tab or space, not %q", o.Separator)
	case o.Decimal != 0 && o.Decimal != '.' && o.Decimal != ',':
		return fmt.Errorf("the decimal mark must be a point or a comma, not %q", o.Decimal)
	case o.Format != Text && (o.Separator != 0 || o.Decimal != 0 || o.Header != HeaderDetect):
		return fmt.Errorf("only text has a separator, a decimal mark or a header, and this is a .%s file", o.Format)
	}
	return nil
}

// skips reports whether a row with this fault is skipped.
func (o *Options) skips(cause error) bool {
	return o.SkipUnreadable || o.SkipMissing && errors.Is(cause, ErrMissing)
}
