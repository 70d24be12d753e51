package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets/files"
	"github.com/fiedler/fiedler/internal/picture"
)

const showBoth, showPoints, showSpectrum = "both", "points", "spectrum"

var shows = []string{showBoth, showPoints, showSpectrum}

type plotFlags struct {
	solverFlags
	options                        cluster.Options
	labels, spectrum, show, output string
}

func newPlotCommand() *cobra.Command {
	var f plotFlags
	cmd := &cobra.Command{
		Use:   "plot INPUT --labels LABELS -o PICTURE",
		Short: "Draw the clusters and the spectrum, as PNG or SVG",
		Long: `Draw the points of INPUT in the colours of their clusters, and the spectrum with the gap after them.
One or two columns are drawn as they are, and wider data and graphs in their spectral embedding.
--from-report also takes a report of cluster, for its input, flags, labels and eigenvalues.`,
		Example: `  fiedler plot moons.npy --labels labels.txt -o moons.png
  fiedler plot --from-report run.json --show spectrum -o spectrum.svg`,
		Args:    oneArgument("INPUT"),
		PreRunE: f.check,
		RunE:    runJob(f.run, &f.labels, &f.spectrum, &f.distances),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.labels, "labels", "", "read the clusters or classes from `FILE`")
	flags.StringVar(&f.spectrum, "spectrum", "", "read the eigenvalues from `FILE`, a report of cluster (default: computed)")
	flags.StringVar(&f.show, "show", showBoth, "draw `WHAT`: "+joined(shows))
	flags.StringVar((*string)(&f.options.Cut), "cut", string(cluster.Ncut), "solve as cluster does for this `KIND` of cut: "+joined(cuts))
	flags.BoolVar(&f.options.Plain, "plain", false, "build the graph as cluster --plain does")
	flags.StringVarP(&f.output, "output", "o", "", "write the picture to `FILE`: .png or .svg")
	f.register(cmd)
	return cmd
}

func (f *plotFlags) check(cmd *cobra.Command, args []string) error {
	if err := cmp.Or(required(cmd, "labels", "the file of clusters"), required(cmd, "output", "the picture, .png or .svg"),
		oneOf(cmd, "show", &f.show, shows), oneOf(cmd, "cut", &f.options.Cut, cuts), f.solverFlags.check(cmd, args[0])); err != nil {
		return err
	}
	if ext := files.Extension(f.output); ext != ".png" && ext != ".svg" {
		return fmt.Errorf("%s needs the extension .png or .svg", f.output)
	}
	f.fill(&f.options)
	f.options.Graph = f.options.GraphOptions()
	return nil
}

func (f *plotFlags) run(j *job, args []string) error {
	j.clock.Start("read")
	labels, labelsErr := j.readLabels(f.labels)
	spectrum, spectrumErr := readSpectrum(f.spectrum)
	if err := cmp.Or(labelsErr, spectrumErr); err != nil {
		return err
	}
	in, err := j.readInput(args[0], &f.inputFlags)
	if err != nil {
		return err
	}
	ofRows, err := j.labelsOfPoints(labels, in)
	if err != nil {
		return err
	}
	points := newPoints(in, ofRows, labels.Names)
	if err := f.complete(j, in, &points, &spectrum); err != nil {
		return err
	}

	j.clock.Start("draw")
	panels := map[string][]picture.Panel{showBoth: {points, spectrum}, showPoints: {points}, showSpectrum: {spectrum}}
	if err := picture.Write(j.writer("output"), files.Extension(f.output), panels[f.show]...); err != nil {
		return err
	}
	seconds := j.seconds(nil)
	j.summarize("drew %s in %.2f s", counted(len(points.Names), "cluster"), seconds["total"])
	return j.writeReport(plotReport{j.reportHead(in), spectrum.K, orEmpty(spectrum.Values), orEmpty(j.warnings), seconds, f.options})
}

type plotReport struct {
	reportHead
	K           int                `json:"k"`
	Eigenvalues []float64          `json:"eigenvalues"`
	Warnings    []string           `json:"warnings"`
	Seconds     map[string]float64 `json:"seconds"`
	Options     cluster.Options    `json:"options"`
}

// newPoints numbers the clusters without holes, and takes the coordinates if there are one or two.
func newPoints(in *input, labels []int, classes []string) picture.Points {
	p := picture.Points{Title: filepath.Base(in.Path), Clusters: make([]int, len(labels))}
	distinct := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(labels))), func(label int) bool { return label == noLabel })
	for i, label := range labels {
		if p.Clusters[i] = noLabel; label != noLabel {
			p.Clusters[i], _ = slices.BinarySearch(distinct, label)
		}
	}
	for _, label := range distinct {
		name := strconv.Itoa(label)
		if classes != nil {
			name = classes[label]
		}
		p.Names = append(p.Names, name)
	}
	if in.As != asPoints || in.Columns > 2 {
		return p
	}
	names := []string{"column 0", "column 1"}
	copy(names, in.Used)
	p.X, p.XName = mat.Col(nil, 0, in.matrix), names[0]
	if in.Columns == 2 {
		p.Y, p.YName = mat.Col(nil, 1, in.matrix), names[1]
		return p
	}
	p.YName = "row"
	for row := range labels {
		p.Y = append(p.Y, float64(row+1))
	}
	return p
}

// readSpectrum returns the eigenvalues of a report of cluster, if there is one and they show a gap.
func readSpectrum(path string) (picture.Spectrum, error) {
	var report struct {
		K           int
		Eigenvalues []float64
		Eigengap    float64
		Choice      cluster.Choice
	}
	if path == "" {
		return picture.Spectrum{}, nil
	}
	switch err := readReport(path, &report); {
	case err != nil:
		return picture.Spectrum{}, err
	case report.K < 1 || !slices.IsSorted(report.Eigenvalues) || !slices.IsSorted(report.Choice.Eigenvalues):
		return picture.Spectrum{}, errors.New(path + " is not a report of cluster")
	case len(report.Choice.Eigenvalues) > report.K:
		return picture.Spectrum{Values: report.Choice.Eigenvalues, K: report.K}, nil
	case report.Eigengap > 0 && len(report.Eigenvalues) > 0:
		next := slices.Max(report.Eigenvalues) + report.Eigengap
		return picture.Spectrum{Values: append(report.Eigenvalues, next), K: len(report.Eigenvalues)}, nil
	}
	return picture.Spectrum{}, nil
}
