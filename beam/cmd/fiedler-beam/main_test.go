package main

import (
	"bytes"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/datasets"
	"github.com/fiedler/fiedler/datasets/files"
)

// Beam keeps its settings in globals, so each run of the command gets a process.
const asCommand = "FIEDLER_BEAM_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder is where a test runs the command.
type folder struct {
	*testing.T
	path string
}

func newFolder(t *testing.T, contents map[string]string) folder {
	t.Parallel()
	f := folder{t, filepath.Join(t.TempDir(), "a [folder]")}
	check(t, os.MkdirAll(filepath.Join(f.path, "in"), 0o755))
	for name, content := range contents {
		f.write(name, content)
	}
	return f
}

func (f folder) write(name, content string) {
	check(f.T, os.WriteFile(filepath.Join(f.path, name), []byte(content), 0o644))
}

// run checks the exit status and that standard error is short and has that text.
func (f folder) run(status int, message, arguments string) {
	f.Helper()
	self, err := os.Executable()
	check(f.T, err)
	command := exec.CommandContext(f.Context(), self, strings.Fields("--input in/* --id-column id -k 2 --output out/p "+arguments)...)
	command.Dir, command.Env = f.path, append(os.Environ(), asCommand+"=1", "TMPDIR="+f.TempDir())
	said, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status || !bytes.Contains(said, []byte(message)) || bytes.Count(said, []byte("\n")) > 7 || bytes.Contains(said, []byte("DoFn")) {
		f.Fatalf("%s: want status %d and %q, got %v and:\n%s", arguments, status, message, command.ProcessState, said)
	}
}

// outputs returns every file in the output folder, hidden or not.
func (f folder) outputs() map[string]string {
	entries, _ := os.ReadDir(filepath.Join(f.path, "out"))
	contents := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(f.path, "out", entry.Name()))
		check(f.T, err)
		contents[entry.Name()] = string(content)
	}
	return contents
}

func (f folder) expectOutputs(names ...string) {
	f.Helper()
	if got := slices.Sorted(maps.Keys(f.outputs())); !slices.Equal(got, names) {
		f.Fatalf("the outputs are %v, want %v", got, names)
	}
}

// expectKept expects the earlier outputs as they were, and those new ones.
func (f folder) expectKept(earlier map[string]string, added ...string) {
	f.Helper()
	f.expectOutputs(slices.Sorted(slices.Values(slices.AppendSeq(added, maps.Keys(earlier))))...)
	now := f.outputs()
	for name, content := range earlier {
		if now[name] != content {
			f.Fatalf("%s has changed", name)
		}
	}
}

// labels fails if an id comes out twice.
func (f folder) labels() map[string]int {
	labels := map[string]int{}
	for name, content := range f.outputs() {
		if !strings.HasPrefix(name, "p") {
			continue
		}
		for line := range strings.Lines(content) {
			id, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			label, err := strconv.Atoi(text)
			if _, twice := labels[id]; twice || err != nil {
				f.Fatalf("%s has the line %q", name, line)
			}
			labels[id] = label
		}
	}
	return labels
}

// writeBlobs gives each of 4 blobs a file, and returns the labels of a run in memory by id.
func (f folder) writeBlobs(extension string) map[string]int {
	points, blobs, err := datasets.Blobs(8000, 3, 4, 1)
	check(f.T, err)
	result, err := cluster.Spectral(f.Context(), points, cluster.Options{K: 4})
	check(f.T, err)
	labels, ids, values := map[string]int{}, [4][]string{}, [4][]float64{}
	for row, blob := range blobs {
		id := fmt.Sprintf("%06d", row)
		labels[id], ids[blob], values[blob] = result.Labels[row], append(ids[blob], id), append(values[blob], points.RawRowView(row)...)
	}
	for blob := range ids {
		var content strings.Builder
		name := fmt.Sprintf("in/%d.%s", blob, extension)
		check(f.T, files.WriteRows(&content, name, mat.NewDense(len(ids[blob]), 3, values[blob]), ids[blob]))
		f.write(name, content.String())
	}
	return labels
}

func (f folder) expectLike(want map[string]int) {
	f.Helper()
	got := f.labels()
	var a, b []int
	for id, label := range want {
		if other, ok := got[id]; ok {
			a, b = append(a, label), append(b, other)
		}
	}
	if ari, err := cluster.ARI(a, b); err != nil || ari < 0.99 || len(a) != len(want) || len(got) != len(want) {
		f.Fatalf("ARI %v (%v), with %d of %d ids in %d lines", ari, err, len(a), len(want), len(got))
	}
}

func TestShardsOfDifferentClustersMatchARunInMemory(t *testing.T) {
	f := newFolder(t, nil)
	want := f.writeBlobs("csv")
	f.run(0, "fitted on 2000 of 8000 rows", "--id-column 0 -k 4 --sample 2000 --model csv.model")
	f.expectOutputs("p-00000-of-00004.tsv", "p-00001-of-00004.tsv", "p-00002-of-00004.tsv", "p-00003-of-00004.tsv")
	f.expectLike(want)
	saved, err := os.ReadFile(filepath.Join(f.path, "csv.model"))
	check(t, err)
	model, err := cluster.Load(t.Context(), bytes.NewReader(saved), 1)
	check(t, err)
	if points, columns := model.Dims(); points != 2000 || columns != 3 || model.K() != 4 {
		t.Errorf("the model has %d points, %d columns and %d clusters", points, columns, model.K())
	}

	fromText := f.outputs()
	f.writeBlobs("parquet")
	f.run(0, "labelled rows: 8000", "--input in/*.parquet --id-column 0 -k 4 --sample 2000")
	if !maps.Equal(f.outputs(), fromText) {
		t.Error("Parquet and CSV give different files")
	}
}

func TestSeparateJobServer(t *testing.T) {
	if testing.Short() {
		t.Skip("builds Prism")
	}
	f := newFolder(t, nil)
	flags := " --runner universal --environment_type LOOPBACK --endpoint " + startPrism(t)
	want := f.writeBlobs("csv")
	f.run(0, "labelled rows: 8000", "--id-column 0 -k 4 --sample 2000"+flags)
	f.expectLike(want)
	fromServer := f.outputs()
	f.run(0, "labelled rows: 8000", "--id-column 0 -k 4 --sample 2000")
	if !maps.Equal(f.outputs(), fromServer) {
		t.Error("the job server and Prism in process give different files")
	}
	f.write("in/4.csv", "a,1,2,3\nb,1,oops,3\nc,4,5,6\n")
	f.run(1, "1 of 8003 rows cannot be read", "--id-column 0 -k 4"+flags)
	f.expectKept(fromServer, "bad-rows-p-00004-of-00005.failed.jsonl")
}

// startPrism returns the address of a job server that lasts as long as the test.
func startPrism(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "prism.exe")
	if said, err := exec.Command("go", "build", "-o", program, "github.com/apache/beam/sdks/v2/go/cmd/prism").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	free, err := net.Listen("tcp", "localhost:0")
	check(t, err)
	port := strconv.Itoa(free.Addr().(*net.TCPAddr).Port)
	check(t, free.Close())
	server := exec.CommandContext(t.Context(), program, "--job_port", port, "--serve_http=false", "--idle_shutdown_timeout", "5m")
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	for range 600 {
		if connection, err := net.Dial("tcp", "localhost:"+port); err == nil {
			check(t, connection.Close())
			return "localhost:" + port
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatal("Prism did not start")
	return ""
}

// table has 20 rows near (x, 0), whose ids start with name.
func table(name string, x int) string {
	text := "id,x,y\n"
	for i := range 20 {
		text += fmt.Sprintf("%s%d,%d.%d,0.%d\n", name, i, x, i%5, i/5)
	}
	return text
}

func TestBadRowsFailTheJobUnlessAllowed(t *testing.T) {
	f := newFolder(t, map[string]string{"in/a.csv": table("a", 0), "in/b.csv": table("b", 9) + "bad,1,oops\nshort,1\n"})
	f.run(1, "2 of 42 rows cannot be read", "")
	f.expectOutputs("bad-rows-p-00001-of-00002.jsonl")
	if got := f.outputs()["bad-rows-p-00001-of-00002.jsonl"]; !strings.Contains(got, `"line":22`) || !strings.Contains(got, `"text":"short,1"`) {
		t.Errorf("bad rows: %s", got)
	}
	f.run(0, "labelled rows: 40", "--allow-bad-rows")
	f.expectOutputs("bad-rows-p-00001-of-00002.jsonl", "p-00000-of-00002.tsv", "p-00001-of-00002.tsv")
	if labels := f.labels(); len(labels) != 40 || labels["a0"] == labels["b19"] {
		t.Errorf("labels %v", labels)
	}
}

func TestFailedJobKeepsTheEarlierResult(t *testing.T) {
	f := newFolder(t, map[string]string{"in/a.csv": table("a", 0), "in/b.csv": table("b", 9) + "bad,1,oops\n"})
	f.run(0, "labelled rows: 40", "--allow-bad-rows --model out/model")
	earlier := f.outputs()
	f.write("in/b.csv", table("b", 9)+"worse,oops,1\n")
	f.run(1, "clustering a sample", "--allow-bad-rows --model out/model -k 50")
	f.expectKept(earlier)
	f.run(1, "are those of an earlier run", "--model out/model")
	f.expectKept(earlier, "bad-rows-p-00001-of-00002.failed.jsonl")
	f.run(0, "labelled rows: 20", "--input in/a.csv")
	f.expectOutputs("model", "p-00000-of-00001.tsv")
}

func TestFailureWhilePublishingKeepsTheEarlierResult(t *testing.T) {
	f := newFolder(t, nil)
	out, err := newOutput(filepath.Join(f.path, "out", "p"), 2)
	check(t, err)
	earlier := map[string]string{"p-00000-of-00002.tsv": "old 0", "p-00001-of-00002.tsv": "old 1"}
	for name, content := range earlier {
		check(t, writeFile(t.Context(), out.Folder+name, []byte(content)))
	}
	for shards := 1; shards <= 2; shards++ { // First a shard is missing, and then the model.
		for shard := range shards {
			check(t, writeFile(t.Context(), out.staged(out.name(labelFiles, shard)), []byte("new")))
		}
		if out.publishResult(t.Context(), totals{}, out.Folder+"model") == nil {
			t.Error("an incomplete result was published")
		}
		out.discardStaged(t.Context())
		f.expectKept(earlier)
	}
}

func TestRerunWithFewerShardsReplacesOnlyItsOwnFiles(t *testing.T) {
	f := newFolder(t, map[string]string{"in/0.csv": "id,x,y\n", "in/1.csv": "", "in/a.csv": table("a", 0), "in/b.csv": table("b", 9)})
	f.run(0, "labelled rows: 40", "")
	f.write("out/p-notes.txt", "")
	f.write("out/p2-00000-of-00001.tsv", "")
	f.run(0, "labelled rows: 20", "--input in/a.csv")
	f.expectOutputs("p-00000-of-00001.tsv", "p-notes.txt", "p2-00000-of-00001.tsv")
}

func TestColumnsAreMatchedByName(t *testing.T) {
	f := newFolder(t, map[string]string{"in/a.csv": table("a", 0), "in/b.csv": table("b", 9), "in/c.csv": "y,id,x\n0.1,c,9.1\n"})
	f.run(0, "used: x, y", "")
	if labels := f.labels(); labels["c"] != labels["b0"] || labels["c"] == labels["a0"] {
		t.Errorf("labels %v", labels)
	}
	f.write("in/d.csv", "id,x,y,z\nd,1,2,3\n")
	f.run(0, "labelled rows: 42", "--columns x,y --metric manhattan --seed 3")
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name, other, arguments string
		status                 int
		message                string
	}{
		{"no match", "", "--input none/*.csv", 1, "no file matches none/*.csv"},
		{"folder", "", "--input in", 1, "in is a folder"},
		{"no id column", "", "--id-column key", 1, `a.csv: there is no column "key"`},
		{"no id column later", "key,x,y\nb,1,2\n", "", 1, `b.csv: there is no column "id"`},
		{"missing column", "id,x,z\nb,1,2\n", "", 1, `b.csv: there is no column "y"`},
		{"extra column", "id,x,y,z\nb,1,2,3\n", "", 1, "b.csv has the columns id, x, y, z, but"},
		{"too many clusters", "", "-k 50", 1, "fiedler-beam: clustering a sample of 20 rows"},
		{"zero vector", "", "--metric cosine", 1, `fiedler-beam: row "a0" is a zero vector`},
		{"only text", "id,x,y\nb,one,two\n", "", 1, "b.csv has the columns id, x=one, y=two"},
		{"model over input", "", "--model in/../in/a.csv", 1, "would replace the input"},
		{"labels over input", table("b", 9), "--output in/b.csv", 1, "would replace the input"},
		{"model over labels", "", "--model out/p-00000-of-00001.tsv", 1, "name of another output"},
		{"output in a file", "", "--output in/a.csv/p", 1, "cannot write in"},
		{"unknown runner", "", "--runner none --environment_type LOOPBACK", 1, "none not registered"},
		{"unquoted pattern", "", "in/b.csv", 2, "in quotes"},
		{"unknown metric", "", "--metric far", 2, `"far"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFolder(t, map[string]string{"in/a.csv": table("a", 0), "in/b.csv": c.other, "in/b.csv-00000-of-00001.tsv": ""})
			f.run(c.status, c.message, c.arguments)
			f.expectOutputs()
		})
	}
}
