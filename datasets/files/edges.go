package files

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/fiedler/fiedler/internal/csr"
	"github.com/fiedler/fiedler/internal/parallel"
)

// Graph is the contents of an edge list or a METIS file.
type Graph struct {
	// Weights is the affinity matrix, sparse like that of [ReadMatrix].
	Weights mat.Matrix
	// IDs holds the id of each row of an edge list. It is nil for a METIS file.
	IDs []string
	// Notes are sentences about anything else that the user should know.
	Notes []string
}

var errNoEdges = errors.New("no edges")

// ReadEdges reads one edge a line: two ids and, if it is not 1, a weight. Ids are kept as
// written, and nodes are in order of first appearance. A pair that is listed more than
// once, in either direction, is one edge with the mean weight. A self-loop adds its node,
// but no edge. Of the options, only Workers applies.
func ReadEdges(ctx context.Context, path string, opts Options) (*Graph, error) {
	return readFile(parallel.New(ctx, opts.Workers), path, readEdges)
}

func readEdges(run parallel.Runner, in source) (*Graph, error) {
	file, err := openLines(run, in)
	if err != nil {
		return nil, err
	}
	layout, err := readEdgeLayout(&file)
	if err != nil {
		return nil, err
	}
	scanners := parallel.PerWorker(run, func() *edgeScanner { return &edgeScanner{edgeLayout: layout} })
	chunks := parallel.Map(run, file.chunks(), 1, func(worker, chunk, _ int) edgeChunk { return scanners(worker).read(file, chunk) })
	for _, chunk := range chunks {
		if chunk.fault.err != nil {
			return nil, file.errorAt(chunk.fault.offset, chunk.fault.err)
		}
	}
	ids := numberNodes(run, chunks)
	if len(ids) == 0 {
		return nil, errNoEdges
	}
	assembly := csr.Assembly{Rows: len(ids), Cols: len(ids), Mirror: 1, Mean: true}
	weights, err := assembly.Assemble(run, len(chunks), func(_, chunk int) csr.Triplets {
		edges := chunks[chunk].Triplets
		chunks[chunk] = edgeChunk{}
		return edges
	}, func() error { return nil })
	if err != nil {
		return nil, err
	}
	return &Graph{Weights: weights.OffDiagonal(run), IDs: ids, Notes: layout.notes}, nil
}

// numberNodes replaces the codes in the chunks by rows, and returns the id of each row.
func numberNodes(run parallel.Runner, chunks []edgeChunk) []string {
	edges, largest := 0, 0
	for _, chunk := range chunks {
		edges, largest = edges+len(chunk.Row), max(largest, int(chunk.largest))
	}
	// A table is far faster than a map, but a few large ids must not make it huge.
	n := numbering{small: make([]int32, min(largest+1, 4*edges)), large: map[int32]int32{}, named: idIndex{slots: slotsFor(0)}}
	for c := range chunks {
		run.Check()
		chunk := &chunks[c]
		for e := range chunk.Row {
			for _, code := range [...]*int32{&chunk.Row[e], &chunk.Col[e]} {
				if uint(*code) < uint(len(n.small)) && n.small[*code] != 0 {
					*code = n.small[*code] - 1
				} else {
					*code = n.row(*code, &chunk.names)
				}
			}
		}
		chunk.names = nameList{}
	}
	return slices.Clip(n.ids)
}

// numbering holds 1 more than the row of each id that it has seen.
type numbering struct {
	ids   []string
	small []int32
	large map[int32]int32
	// named has the ids that are no plain integers, and ofNamed their rows.
	named   idIndex
	ofNamed []int32
	text    arena
}

func (n *numbering) add(id string) int32 {
	n.ids = append(n.ids, id)
	return int32(len(n.ids))
}

// row serves every code but a small one that was seen before.
func (n *numbering) row(code int32, names *nameList) (row int32) {
	switch {
	case code < 0:
		if i := n.named.find(names.at(^code)); i >= 0 {
			return n.ofNamed[i] - 1
		}
		id := n.text.clone(names.at(^code))
		n.named.add(id)
		row = n.add(id)
		n.ofNamed = append(n.ofNamed, row)
	case int(code) < len(n.small):
		row = n.add(strconv.Itoa(int(code)))
		n.small[code] = row
	default:
		if row = n.large[code]; row == 0 {
			row = n.add(strconv.Itoa(int(code)))
			n.large[code] = row
		}
	}
	return row - 1
}
