package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
)

type predictFlags struct {
	tableFlags
	output, details, embedding string
}

func newPredictCommand() *cobra.Command {
	var f predictFlags
	cmd := &cobra.Command{
		Use:   "predict MODEL INPUT",
		Short: "Label new points with a saved model",
		Long: `Label each row of INPUT with a MODEL from "fiedler cluster --model", in memory that does not grow with INPUT.
The result is one label a line, in input order, or id<TAB>label with --id-column.
Columns are matched by name if the model and INPUT both have names, and otherwise taken in order.
Categories are coded as in the fit, and one that it never saw is all zeros.`,
		Example: `  fiedler cluster old.csv -k 5 --standardize --model customers.model -o old.labels
  fiedler predict customers.model new.csv -o new.labels --details details.csv`,
		PreRunE: f.check,
		RunE:    runJob(f.run),
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", standardOutput, "write the labels to `FILE`, as text; - is standard output")
	flags.StringVar(&f.details, "details", "", "write each row's label, confidence and whether it is far from the fitted points to `FILE`: .tsv, or else CSV")
	flags.StringVar(&f.embedding, "embedding", "", "write each row's place among the eigenvectors to `FILE`: .tsv, or else CSV")
	flags.IntVar(&f.table.Workers, "workers", 0, "use `W` cores; the result is the same (default: all)")
	registerReport(cmd)
	f.register(cmd)
	cmd.Flag("standardize").Hidden = true
	cmd.Flag("format").Usage = "`FORMAT` of INPUT: csv, npy, parquet (default: by its extension)"
	cmd.Flag("columns").Usage = "take these comma-separated `COLUMNS` for the model's, in its order (default: by the model's names)"
	return cmd
}

func (f *predictFlags) check(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) != 2:
		return fmt.Errorf("predict takes MODEL and INPUT, but got %s", counted(len(args), "argument"))
	case args[0] == files.StandardInput && args[1] == files.StandardInput:
		return errors.New("two inputs come from standard input; name a file for one")
	case f.table.Standardize:
		return errors.New("--standardize is for fitting: the model applies its own scaling")
	}
	if err := f.tableFlags.check(cmd, args[1]); err != nil {
		return err
	}
	return cmp.Or(checkDensePoints("predict", cmp.Or(kindOfFormat[f.format], asPoints), f.format), atLeast(cmd, 0, "workers"),
		checkTextName("streamed labels", f.output), checkTextName("details", f.details), checkTextName("streamed embeddings", f.embedding))
}

// predictor labels an input batch by batch.
type predictor struct {
	*job
	flags *predictFlags
	model *cluster.Model
	// in accounts for the batches so far, and holds no points.
	in     input
	report predictReport
}

type predictReport struct {
	reportHead
	Model    string             `json:"model"`
	K        int                `json:"k"`
	Sizes    []int              `json:"sizes"`
	Far      int                `json:"far"`
	Warnings []string           `json:"warnings"`
	Seconds  map[string]float64 `json:"seconds"`
}

func (f *predictFlags) run(j *job, args []string) (err error) {
	p := &predictor{job: j, flags: f, in: input{inputReport: inputReport{Path: args[1], As: asPoints}}}
	p.clock.Start("model")
	if p.model, err = j.loadModel(args[0], f.table.Workers); err != nil {
		return err
	}
	p.report = predictReport{Model: args[0], K: p.model.K(), Sizes: make([]int, p.model.K())}
	if err := p.stream(); err != nil {
		return err
	}
	p.report.Seconds = j.seconds(nil)
	p.summarizeAll()
	p.report.reportHead, p.report.Warnings = j.reportHead(&p.in), orEmpty(j.warnings)
	return j.writeReport(p.report)
}

func (p *predictor) stream() error {
	options, names := p.flags.table, p.model.Schema().Columns
	// The model's own names in another order are still matched by name.
	if options.Columns == nil || areModelColumns(options.Columns, names) {
		options.Names = names
	}
	p.clock.Start("read")
	stream, err := files.OpenPoints(p.ctx, p.in.Path, options)
	if err != nil {
		return p.explainRead(err)
	}
	defer func() { _ = stream.Close() }()
	checkCoding := func(t *files.Table) error { return p.checkCoding(t, options) }
	for {
		batch, err := nextBatch(stream, batchSize(p.model, p.writer("embedding") != nil), checkCoding)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return p.explainRead(err)
		}
		if err := p.account(batch); err != nil {
			return err
		}
		if err := p.label(batch); err != nil {
			return err
		}
		p.clock.Start("read")
	}
}

// areModelColumns reports whether columns are those behind a model's names, in any order.
func areModelColumns(columns, names []string) bool {
	met := map[string]bool{}
	for _, name := range names {
		i := slices.Index(columns, name)
		if i < 0 {
			i = slices.IndexFunc(columns, func(column string) bool { return strings.HasPrefix(name, column+"=") })
		}
		if i < 0 {
			return false
		}
		met[columns[i]] = true
	}
	return len(met) == len(columns)
}

// checkCoding refuses categories that the input itself gave their coordinates: they need not be those of the fit.
func (p *predictor) checkCoding(t *files.Table, options files.Options) error {
	if options.Names != nil {
		return nil
	}
	for i, source := range t.Sources {
		isChosen := func(column string) bool { return strings.EqualFold(strings.TrimSpace(column), t.Used[i]) }
		if source == t.Used[i] || slices.ContainsFunc(options.Columns, isChosen) {
			continue
		}
		remedy := "the model does not name its columns: fit it on a table with a header"
		if p.model.Schema().Columns != nil {
			remedy = "--columns does not match it to the model's: leave that out, or list each as COLUMN=VALUE"
		}
		return fmt.Errorf("%s: %s holds categories, but %s", p.in.Path, source, remedy)
	}
	return nil
}

func (p *predictor) explainRead(err error) error {
	if errors.Is(err, files.ErrNoColumn) {
		return fmt.Errorf("%w; the model was fitted on %s; --columns can name others in their place", err, listed("%s", p.model.Schema().Columns))
	}
	if errors.Is(err, files.ErrMissing) {
		return fmt.Errorf("%w; --skip-missing skips such rows", err)
	}
	return withRemedy(err, asPoints)
}

// account adds a batch to what is known of the input, and checks its width.
func (p *predictor) account(batch *files.Table) error {
	in := &p.in
	if in.Used = batch.Used; batch.First == 0 {
		for _, column := range batch.LeftOut {
			in.LeftOut = append(in.LeftOut, column.String())
		}
	}
	if in.Skipped == 0 && len(batch.Skipped) > 0 {
		in.table = &files.Table{Skipped: slices.Clone(batch.Skipped[:1])}
	}
	in.Rows, in.Skipped = in.Rows+batch.Rows-len(batch.Skipped), in.Skipped+len(batch.Skipped)
	p.warn(batch.Notes...)
	if _, in.Columns = p.model.Dims(); batch.Points == nil {
		return nil
	}
	_, columns := batch.Points.Dims()
	if columns == in.Columns {
		return nil
	}
	message := fmt.Sprintf("%s has %s, but the model was fitted on %d", in.Path, counted(columns, "column"), in.Columns)
	if names := p.model.Schema().Columns; names != nil {
		message += ": " + listed("%s", names)
	}
	if len(in.LeftOut) > 0 {
		message += "; left out: " + listed("%s", in.LeftOut)
	}
	return errors.New(message + "; --columns chooses them")
}

func (p *predictor) label(batch *files.Table) (err error) {
	var (
		predictions []cluster.Prediction
		embedding   *mat.Dense
	)
	switch p.clock.Start("predict"); {
	case batch.Points == nil:
	case p.writer("embedding") != nil:
		predictions, embedding, err = p.model.Embed(p.ctx, batch.Points)
	default:
		predictions, err = p.model.Predict(p.ctx, batch.Points)
	}
	if err != nil {
		return p.explainRow(err, batch)
	}

	p.clock.Start("write")
	labels := make([]int, len(predictions))
	for i, prediction := range predictions {
		labels[i] = prediction.Label
		if p.report.Sizes[prediction.Label]++; prediction.Far {
			p.report.Far++
		}
	}
	if err := files.WriteLabels(p.writer("output"), p.flags.output, batch.RowLabels(labels), batch.IDs); err != nil {
		return err
	}
	return cmp.Or(p.writeDetails(batch, predictions), p.writeEmbedding(batch, embedding))
}

var rowInError = regexp.MustCompile(`\brow \d+`)

// explainRow renumbers the rows in an error of the model, which counts the points of one batch.
func (p *predictor) explainRow(err error, batch *files.Table) error {
	rows := batch.PointRows()
	return fmt.Errorf("%s: %s", p.in.Path, rowInError.ReplaceAllStringFunc(strings.TrimPrefix(err.Error(), "the queries: "), func(place string) string {
		if point, err := strconv.Atoi(place[len("row "):]); err == nil && point < len(rows) {
			return "row " + strconv.Itoa(batch.First+rows[point])
		}
		return place
	}))
}
