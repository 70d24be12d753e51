package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fiedler/fiedler/datasets/files"
)

// output names the files of one run. Workers write only hidden, staged files,
// which the command renames once the job has ended.
type output struct {
	// Folder ends in a separator.
	Folder, Name, Run string
	Shards            int
}

// A kind of file has one for each shard, called before + Name + -00001-of-00008 + after.
type kind struct{ before, after string }

var (
	labelFiles  = kind{"", ".tsv"}
	badRowFiles = kind{"bad-rows-", ".jsonl"}
	// refusedRowFiles are the bad rows of a failed job, beside an earlier result.
	refusedRowFiles = kind{"bad-rows-", ".failed.jsonl"}

	allKinds = []kind{labelFiles, badRowFiles, refusedRowFiles}
)

// The staged files that belong to no shard.
const (
	stagedModel  = "model"
	stagedTotals = "totals"
)

func newOutput(prefix string, shards int) (output, error) {
	if _, name := filepath.Split(prefix); name == "" {
		prefix += "part"
	} else if name == "." || name == ".." {
		prefix += "/part"
	}
	prefix, err := absolute(prefix)
	folder, name := filepath.Split(prefix)
	return output{Folder: folder, Name: name, Run: rand.Text(), Shards: shards}, err
}

func (o output) name(k kind, shard int) string {
	return fmt.Sprintf("%s%s-%05d-of-%05d%s", k.before, o.Name, shard, o.Shards, k.after)
}

func (o output) staged(name string) string { return o.Folder + ".unfinished-" + o.Run + "-" + name }

// pattern matches the names of this kind from any run.
func (o output) pattern(k kind) *regexp.Regexp {
	return regexp.MustCompile("^" + regexp.QuoteMeta(k.before+strings.ToValidUTF8(o.Name, "\uFFFD")) + `-\d{5,}-of-\d{5,}` + regexp.QuoteMeta(k.after) + "$")
}

// earlier lists the files of those kinds that other runs left under this prefix.
func (o output) earlier(ctx context.Context, kinds ...kind) (paths []string, _ error) {
	for _, k := range kinds {
		found, err := startingWith(ctx, o.Folder+k.before+o.Name)
		if err != nil {
			return nil, err
		}
		pattern := o.pattern(k)
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return !pattern.MatchString(filepath.Base(path)) })...)
	}
	return paths, nil
}

// check fails before the job does any work if an input would be lost, or an output cannot be written.
func (o output) check(ctx context.Context, inputs []string, model string) error {
	replaced, err := o.earlier(ctx, allKinds...)
	if err != nil {
		return err
	}
	if model != "" {
		replaced = append(replaced, model)
	}
	if input := firstAmong(inputs, replaced); input != "" {
		return fmt.Errorf("the output would replace the input %s", input)
	}
	if err := cmp.Or(writeFile(ctx, o.staged("trial"), nil), remove(ctx, o.staged("trial"))); err != nil {
		return fmt.Errorf("cannot write in %s: %w", o.Folder, err)
	}
	if model == "" {
		return nil
	}
	if slices.ContainsFunc(allKinds, func(k kind) bool { return o.pattern(k).MatchString(filepath.Base(model)) }) {
		return fmt.Errorf("--model %s has the name of another output", model)
	}
	if !isLocal(model) {
		_, err := startingWith(ctx, model)
		return err
	}
	file, err := files.Create(model)
	if err == nil {
		file.Discard()
	}
	return err
}

// firstAmong returns the first of paths that is one of others, under any name, or else "".
func firstAmong(paths, others []string) string {
	bySize := map[int64][]string{} // Comparing every pair would be slow with thousands of shards.
	for _, other := range others {
		if info, err := os.Stat(other); err == nil {
			bySize[info.Size()] = append(bySize[info.Size()], other)
		}
	}
	for _, path := range paths {
		candidates := others
		if info, err := os.Stat(path); err == nil {
			candidates = bySize[info.Size()]
		}
		if slices.ContainsFunc(candidates, func(other string) bool { return sameFile(path, other) }) {
			return path
		}
	}
	return ""
}
