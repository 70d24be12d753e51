package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/fiedler/fiedler/datasets/files"
)

// finish puts the result of a job in place. A job that has failed publishes only its unreadable rows.
func finish(ctx context.Context, s *settings, out output, failure error) error {
	var t totals
	saved, err := readFile(ctx, out.staged(stagedTotals))
	if err = cmp.Or(err, json.Unmarshal(saved, &t)); err != nil {
		return cmp.Or(failure, fmt.Errorf("the job was cancelled, or its workers do not share %s: %w", out.Folder, err))
	}
	if t.BadRows > 0 && !s.allowBadRows {
		return cmp.Or(out.publishRefusal(ctx, t), t.refusal())
	}
	if failure != nil {
		return failure
	}
	return out.publishResult(ctx, t, s.model)
}

// publishResult replaces all files of earlier runs by those of this one.
func (o output) publishResult(ctx context.Context, t totals, model string) error {
	earlier, err := o.earlier(ctx, allKinds...)
	if err != nil {
		return err
	}
	moves := o.moves(badRowFiles, badRowFiles, t.BadShards...)
	for shard := range o.Shards {
		moves = append(moves, o.moves(labelFiles, labelFiles, shard)...)
	}
	if err := o.replace(ctx, earlier, moves, func() error { return o.publishModel(ctx, model) }); err != nil {
		return err
	}
	o.sayBadRows(t, badRowFiles)
	say("labelled rows: %d, in %s%s-*", t.Rows, o.Folder, o.Name)
	return nil
}

// publishRefusal lists the rows that failed the job. An earlier result may have
// lists of its own, so beside label files these get other names.
func (o output) publishRefusal(ctx context.Context, t totals) error {
	labels, err := o.earlier(ctx, labelFiles)
	if err != nil {
		return err
	}
	lists := badRowFiles
	if len(labels) > 0 {
		lists = refusedRowFiles
		say("the label files %s%s-* are those of an earlier run", o.Folder, o.Name)
	}
	earlier, err := o.earlier(ctx, lists)
	if err != nil {
		return err
	}
	if err := o.replace(ctx, earlier, o.moves(badRowFiles, lists, t.BadShards...), func() error { return nil }); err != nil {
		return err
	}
	o.sayBadRows(t, lists)
	return nil
}

func (o output) sayBadRows(t totals, lists kind) {
	if t.BadRows > 0 {
		say("unreadable rows: %d, listed in %s%s%s-*%s", t.BadRows, o.Folder, lists.before, o.Name, lists.after)
	}
}

type move struct{ from, to string }

// moves takes the staged files of those shards to their public names.
func (o output) moves(staged, public kind, shards ...int) (moves []move) {
	for _, shard := range shards {
		moves = append(moves, move{o.staged(o.name(staged, shard)), o.Folder + o.name(public, shard)})
	}
	return moves
}

// replace sets the earlier files aside, makes the moves and calls last. Only
// then does it remove the earlier files: if any step fails, it puts them back.
func (o output) replace(ctx context.Context, earlier []string, moves []move, last func() error) (err error) {
	var aside, done []move
	for _, path := range earlier {
		aside = append(aside, move{path, o.Folder + ".replaced-" + o.Run + "-" + filepath.Base(path)})
	}
	for _, m := range slices.Concat(aside, moves) {
		if err = rename(ctx, m.from, m.to); err != nil {
			err = fmt.Errorf("cannot put the result in place: %w", err)
			break
		}
		done = append(done, m)
	}
	if err == nil {
		err = last()
	}
	if err != nil {
		for _, m := range slices.Backward(done) {
			if err := rename(ctx, m.to, m.from); err != nil {
				say("warning: cannot move %s back to %s: %v", m.to, m.from, err)
			}
		}
		return err
	}
	for _, m := range aside {
		if err := remove(ctx, m.to); err != nil {
			say("warning: cannot remove %s: %v", m.to, err)
		}
	}
	return nil
}

// publishModel does nothing without a path.
func (o output) publishModel(ctx context.Context, path string) error {
	if path == "" {
		return nil
	}
	saved, err := readFile(ctx, o.staged(stagedModel))
	if err != nil {
		return err
	}
	if !isLocal(path) {
		return writeFile(ctx, path, saved)
	}
	file, err := files.Create(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := file.Write(saved); err != nil {
		return err
	}
	return file.Commit()
}

func (o output) discardStaged(ctx context.Context) {
	staged, err := startingWith(ctx, o.staged(""))
	if err == nil {
		err = remove(ctx, staged...)
	}
	if err != nil {
		say("warning: cannot remove %s*: %v", o.staged(""), err)
	}
}
