package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fiedler/fiedler/datasets/files"
)

// tableFlags say how INPUT is stored, and which of a table's rows and columns to take.
type tableFlags struct {
	format, separator, decimal, header string
	table                              files.Options
}

var (
	formats    = []string{"csv", "npy", "parquet", "mtx", "edges", "metis"}
	separators = map[string]byte{",": ',', "comma": ',', ";": ';', "semicolon": ';', "|": '|', ":": ':', "\t": '\t', `\t`: '\t', "tab": '\t', " ": ' ', "space": ' '}
	decimals   = map[string]byte{".": '.', "point": '.', ",": ',', "comma": ','}
	headers    = map[string]files.Header{"auto": files.HeaderDetect, "yes": files.HeaderPresent, "no": files.HeaderAbsent}

	tableFlagNames = []string{"columns", "id-column", "separator", "decimal", "header"}
	pointFlagNames = []string{"standardize", "skip-missing"}
)

func (f *tableFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.table
	flags.StringVar(&f.format, "format", "", "`FORMAT` of INPUT: "+joined(formats)+" (default: by its extension)")
	flags.StringSliceVar(&o.Columns, "columns", nil, "use these comma-separated `COLUMNS`, by name or number from 0; text is one-hot coded (default: the numeric ones)")
	flags.StringVar(&o.IDColumn, "id-column", "", "take the id of each row from `COLUMN`")
	flags.BoolVar(&o.Standardize, "standardize", false, "give each column mean 0 and standard deviation 1; =false never does (default: cluster, plot and score decide from the data)")
	flags.BoolVar(&o.SkipMissing, "skip-missing", false, "skip rows with a missing value; they keep their place, as -1")
	flags.StringVar(&f.separator, "separator", "", "`SIGN` between cells: comma, semicolon, tab, space, | or : (default: detected)")
	flags.StringVar(&f.decimal, "decimal", "", "decimal `MARK`: point or comma (default: detected)")
	flags.StringVar(&f.header, "header", "", "`WHETHER` a line names the columns: yes, no or auto (default: auto)")
}

// check validates the flags and settles the format, which stays empty if the content is to tell.
func (f *tableFlags) check(cmd *cobra.Command, path string) error {
	o := &f.table
	if err := cmp.Or(oneOf(cmd, "format", &f.format, formats), oneOf(cmd, "header", &f.header, slices.Sorted(maps.Keys(headers)))); err != nil {
		return err
	}
	o.Separator, o.Decimal, o.Header = separators[strings.ToLower(f.separator)], decimals[strings.ToLower(f.decimal)], headers[f.header]
	switch {
	case cmd.Flag("separator").Changed && o.Separator == 0:
		return fmt.Errorf("--separator must be comma, semicolon, tab, space, | or :, not %q", f.separator)
	case cmd.Flag("decimal").Changed && o.Decimal == 0:
		return fmt.Errorf("--decimal must be point or comma, not %q", f.decimal)
	case cmd.Flag("columns").Changed && len(o.Columns) == 0, cmd.Flag("id-column").Changed && o.IDColumn == "":
		return errors.New("--columns and --id-column need a column's name or number")
	}
	if f.format = cmp.Or(f.format, formatOfExtension[files.Extension(path)]); f.format != formatMarket && kindOfFormat[f.format] == "" {
		o.Format = files.Format(f.format)
	}
	for _, name := range slices.Concat(tableFlagNames, pointFlagNames) {
		if f.format == formatMarket && cmd.Flag(name).Changed {
			return fmt.Errorf("--%s is for a table, but the input is a Matrix Market file", name)
		}
	}
	return nil
}

// remedies has the flag for each thing that the library's errors ask for.
var remedies = [][2]string{
	{"state the separator", "--separator"}, {"state the decimal mark", "--decimal"},
	{"say whether there is a header", "--header"}, {"choose the columns", "--columns"},
}

// withRemedy names the flag that gets past an error in reading a table.
func withRemedy(err error, kind string) error {
	if errors.Is(err, files.ErrMissing) && kind == asPoints && !strings.Contains(err.Error(), "every row is skipped") {
		return fmt.Errorf("%w; --skip-missing skips such rows, and --columns can leave the column out", err)
	}
	for _, remedy := range remedies {
		if strings.HasSuffix(err.Error(), remedy[0]) {
			return fmt.Errorf("%w with %s", err, remedy[1])
		}
	}
	return err
}
