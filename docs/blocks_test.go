package docs

import (
	"bytes"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// exemptions are the blocks that do not run. Every line of a block must match, so that no other command hides in it.
var exemptions = []struct {
	page string
	line *regexp.Regexp
	why  string
}{
	{"README.md", regexp.MustCompile(`^go test \./\.\.\.$`), "it would start this test again"},
	{"README.md", regexp.MustCompile(`^go install \S+@latest$`), "it fetches the published version"},
	{"library.md", regexp.MustCompile(`^go get \S+@latest$`), "it fetches the published version"},
	{"figures.md", regexp.MustCompile(`\bbenchmarks\b`), "benchmarks take minutes, and need the peer libraries"},
	{"quality.md", regexp.MustCompile(`\bbenchmarks\b`), "it needs the labelled data; the tests of benchmarks/quality run the same code"},
	{"beam.md", regexp.MustCompile(``), "the Beam module has its own tests"},
}

// block is a code block of a page, with the output that the page states for it, if any.
type block struct {
	line                   int
	language, code, output string
}

// exemption says why the block does not run, or is empty if it must.
func (b block) exemption(page string) string {
rules:
	for _, rule := range exemptions {
		if rule.page != page {
			continue
		}
		for line := range strings.Lines(strings.ReplaceAll(b.code, "\\\n", "")) {
			if !rule.line.MatchString(strings.TrimSpace(line)) {
				continue rules
			}
		}
		return rule.why
	}
	return ""
}

// blocksOf returns all code blocks but the text ones. An indented block has no language.
func blocksOf(page []byte) (blocks []block, err error) {
	var previous ast.Node
	err = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(page)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Kind() != ast.KindFencedCodeBlock && node.Kind() != ast.KindCodeBlock {
			return ast.WalkContinue, nil
		}
		if node.Lines().Len() == 0 {
			return ast.WalkStop, fmt.Errorf("the code block after %d others is empty", len(blocks))
		}
		b := block{line: 1 + bytes.Count(page[:node.Lines().At(0).Start], []byte("\n")), code: string(node.Lines().Value(page))}
		if fenced, ok := node.(*ast.FencedCodeBlock); ok {
			b.language = string(fenced.Language(page))
		}
		if b.language != "text" {
			blocks, previous = append(blocks, b), node
		} else if previous != nil && node.PreviousSibling() == previous {
			blocks[len(blocks)-1].output = b.code
		}
		return ast.WalkContinue, nil
	})
	return blocks, err
}

func (b block) agreesWith(printed string) bool {
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(b.output), "…", ".*") + "$"
	return b.output == "" || regexp.MustCompile(pattern).MatchString(printed)
}

func TestBlocksAreFoundWithTheirOutput(t *testing.T) {
	page := "```sh\na\n```\n\n```text\nb\n```\n\n- item\n\n  ~~~perl\n  c\n  ~~~\n\nWords.\n\n```text\nd\n```\n\n    e\n"
	got, err := blocksOf([]byte(page))
	want := []block{{2, "sh", "a\n", "b\n"}, {12, "perl", "c\n", ""}, {21, "", "e\n", ""}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v, want %+v", got, err, want)
	}
}

func TestStatedOutputMustBeWhole(t *testing.T) {
	stated := block{output: "[1.5] in … s\n"}
	for printed, want := range map[string]bool{
		"[1.5] in 0.2 s\n": true, "[125] in 0.2 s\n": false, "[1.5] in 0.2 s\nmore\n": false, "[1.5] in \n s\n": false, "": false,
	} {
		if stated.agreesWith(printed) != want {
			t.Errorf("%q: want %v", printed, want)
		}
	}
}

func TestExemptionsCoverOnlyTheirOwnLines(t *testing.T) {
	tests := block{code: "go test ./...\n"}
	mixed := block{code: "go test ./...\nfiedler --version\n"}
	if tests.exemption("README.md") == "" || tests.exemption("command.md") != "" || mixed.exemption("README.md") != "" {
		t.Error("only the test command, alone and in the README, should be exempt")
	}
}
