package main

import (
	"cmp"
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/beamx"

	"github.com/fiedler/fiedler/beam/internal/sidemodel"
	"github.com/fiedler/fiedler/beam/spectral"
)

func runJob(ctx context.Context, s *settings) error {
	inputs, err := findInputs(ctx, s.input)
	if err != nil {
		return err
	}
	out, err := newOutput(s.output, len(inputs))
	if err != nil {
		return err
	}
	if err := out.check(ctx, inputs, s.model); err != nil {
		return err
	}
	ending := context.WithoutCancel(ctx)
	defer out.discardStaged(ending)
	columns, err := findLayout(ctx, inputs, s.idColumn, s.columns)
	if err != nil {
		return err
	}
	pipeline, err := newPipeline(s, inputs, columns, out)
	if err != nil {
		return err
	}
	result, err := beamx.RunWithMetrics(ctx, pipeline)
	switch {
	case err != nil && !s.verbose:
		err = cause(err)
	case err == nil && s.verbose && result != nil:
		sayCounters(result)
	}
	return finish(ending, s, out, cmp.Or(err, ctx.Err()))
}

func newPipeline(s *settings, inputs []string, columns layout, out output) (*beam.Pipeline, error) {
	pipeline, root := beam.NewPipelineWithRoot()
	shards := make([]shard, len(inputs))
	for i, path := range inputs {
		shards[i] = shard{Index: i, Path: path}
	}
	options := s.fit
	options.Columns = columns.names()
	batches, reports := beam.ParDo2(root, &readFn{Layout: columns, Output: out}, beam.Reshuffle(root, beam.CreateList(root, shards)))
	model, err := spectral.Fit(root, batches, options)
	if err != nil {
		return nil, err
	}
	admitted := beam.ParDo(root, &admitFn{Output: out, AllowBadRows: s.allowBadRows}, beam.Impulse(root), beam.SideInput{Input: reports})
	released := beam.ParDo(root, releaseShards, model, beam.SideInput{Input: admitted})
	beam.ParDo0(root, &labelFn{Layout: columns, Output: out}, beam.Reshuffle(root, released), sidemodel.Inputs(root, model)...)
	if s.model != "" {
		beam.ParDo0(root, &saveFn{Path: out.staged(stagedModel)}, model)
	}
	return pipeline, nil
}
