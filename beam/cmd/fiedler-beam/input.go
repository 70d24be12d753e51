package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/fiedler/fiedler/datasets/files"
)

// findInputs returns the files that match, in order.
func findInputs(ctx context.Context, pattern string) ([]string, error) {
	matches, err := list(ctx, pattern)
	if err != nil {
		return nil, fmt.Errorf("--input %s: %w", pattern, err)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	slices.Sort(matches)
	for i, match := range matches {
		if matches[i], err = absolute(match); err != nil {
			return nil, err
		}
		if !isLocal(match) {
			continue
		}
		if info, err := os.Stat(match); err == nil && !info.Mode().IsRegular() {
			return nil, fmt.Errorf("%s is a folder, pipe or device: --input must match only files, as each is read twice", match)
		}
	}
	return matches, nil
}

// layout is the columns of the first file. All files are read by it, since
// files that each guessed their own columns might disagree.
type layout struct {
	File, IDColumn string
	// Choice is the columns that the user chose, or else, and for categories, those of Used.
	Choice, Used []string
	// All is the sorted names that every file must have, or nil if the user chose.
	All []string
	// Width counts the coordinates. It is 0 if no row was readable.
	Width int
	// Coded is set if some coordinates are categories, which a model can only know by name.
	Coded bool
}

func findLayout(ctx context.Context, inputs []string, idColumn string, chosen []string) (layout, error) {
	for _, path := range inputs {
		for table, err := range tables(ctx, path, files.Options{IDColumn: idColumn, Columns: chosen}) {
			if err != nil {
				return layout{}, err
			}
			used := table.Used
			if table.Sources != nil && !slices.EqualFunc(used, chosen, strings.EqualFold) {
				used, err = allCategories(ctx, table, inputs, idColumn)
			}
			if err != nil {
				return layout{}, err
			}
			return layoutOf(table, used, path, idColumn, chosen), nil
		}
	}
	return layout{}, errors.New("the input files have no rows")
}

// allCategories returns the first batch's Used with the categories of all files, which it reads for that.
func allCategories(ctx context.Context, first *files.Table, inputs []string, idColumn string) ([]string, error) {
	columns := slices.Compact(slices.Clone(first.Sources))
	names := map[string][]string{}
	for _, path := range inputs {
		var used, sources []string // Those of the last batch cover the earlier ones.
		for table, err := range tables(ctx, path, files.Options{IDColumn: idColumn, Columns: columns}) {
			if err != nil {
				return nil, err
			}
			if table.Points != nil {
				used, sources = table.Used, table.Sources
			}
		}
		if sources == nil {
			sources = used
		}
		for i, source := range sources {
			names[source] = append(names[source], used[i])
		}
	}
	var used []string
	for _, column := range columns {
		coordinates := slices.Compact(slices.Sorted(slices.Values(names[column])))
		if len(coordinates) > 1 && coordinates[0] == column {
			return nil, fmt.Errorf("%s holds numbers in some files and words in others: "+
				"list its categories in --columns, as COLUMN=VALUE", column)
		}
		used = append(used, coordinates...)
	}
	return used, nil
}

// layoutOf takes the first batch, and the names of the coordinates of all files.
func layoutOf(table *files.Table, used []string, path, idColumn string, chosen []string) layout {
	l := layout{File: path, IDColumn: idColumn, Choice: chosen, Used: used, Coded: table.Sources != nil}
	if table.Points != nil {
		_, l.Width = table.Points.Dims()
		l.Width += len(used) - len(table.Used)
	}
	if l.Coded || chosen == nil {
		l.Choice = used
	}
	for _, note := range table.Notes {
		say("%s: %s", path, note)
	}
	if chosen != nil {
		return l
	}
	l.All = allColumns(used, table.LeftOut)
	say("used: %s", listed(used))
	if len(table.LeftOut) > 1 { // One is the id.
		say("left out: %s", listed(table.LeftOut))
	}
	return l
}

// names returns the names for the model, or nil if the files have no header or a Parquet list.
func (l layout) names() []string {
	unnamed := slices.ContainsFunc(l.Used, regexp.MustCompile(`^column \d+$`).MatchString)
	if len(l.Used) != l.Width || unnamed && !l.Coded {
		return nil
	}
	return l.Used
}

func allColumns(used []string, leftOut []files.LeftOut) []string {
	names := slices.Clone(used)
	for _, column := range leftOut {
		names = append(names, column.Name)
	}
	slices.Sort(names)
	return names
}

func listed[T any](items []T) string {
	const most = 12
	var texts []string
	for _, item := range items[:min(most, len(items))] {
		texts = append(texts, fmt.Sprint(item))
	}
	if len(items) > most {
		texts = append(texts, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(texts, ", ")
}

// read calls use with each batch of a file.
func (l layout) read(ctx context.Context, path string, use func(*files.Table) error) error {
	for table, err := range tables(ctx, path, files.Options{IDColumn: l.IDColumn, Columns: l.Choice}) {
		if err == nil {
			err = l.check(table, path)
		}
		if err == nil {
			err = use(table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l layout) check(table *files.Table, path string) error {
	all := allColumns(table.Used, table.LeftOut)
	if len(l.All) > 0 && !slices.Equal(all, l.All) {
		return fmt.Errorf("%s has the columns %s, but %s has %s: choose with --columns", path, listed(all), l.File, listed(l.All))
	}
	if !slices.Equal(table.Used, l.Used) {
		return fmt.Errorf("the chosen columns are %s in %s, but %s in %s", listed(table.Used), path, listed(l.Used), l.File)
	}
	if table.Points != nil && l.Width > 0 {
		if _, width := table.Points.Dims(); width != l.Width {
			return fmt.Errorf("%s has %d values a row, but %s has %d", path, width, l.File, l.Width)
		}
	}
	return nil
}

// tables yields the batches of a file, or an error. A file without rows, which is common among shards, has none.
func tables(ctx context.Context, path string, options files.Options) iter.Seq2[*files.Table, error] {
	options.SkipUnreadable = true
	return func(yield func(*files.Table, error) bool) {
		err := withFileSystem(ctx, path, func(fs filesystem.Interface) error {
			file, err := fs.OpenRead(ctx, path)
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			content := io.Reader(file)
			if anywhere, ok := file.(io.ReaderAt); ok {
				size, err := fs.Size(ctx, path)
				if err != nil {
					return err
				}
				content = io.NewSectionReader(anywhere, 0, size)
			}
			stream, err := files.NewStream(ctx, content, path, options)
			if err != nil {
				return err
			}
			defer func() { _ = stream.Close() }()
			for {
				if table, err := stream.Next(); err != nil || !yield(table, nil) {
					return err
				}
			}
		})
		if err != nil && err != io.EOF && !errors.Is(err, files.ErrNoRows) { //nolint:errorlint // A wrapped EOF is a fault.
			yield(nil, err)
		}
	}
}

// goodIDs returns the id of each point.
func goodIDs(table *files.Table) []string {
	if len(table.Skipped) == 0 {
		return table.IDs
	}
	var ids []string
	for _, row := range table.PointRows() {
		ids = append(ids, table.IDs[row])
	}
	return ids
}
