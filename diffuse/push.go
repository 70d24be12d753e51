package diffuse

import (
	"math"
	"slices"

	"github.com/fiedler/fiedler/internal/parallel"
	"github.com/fiedler/fiedler/internal/rows"
)

// pusher solves (I − c·P)·x = y near the source of y, by moving residuals that exceed a threshold into x (Andersen,
// Chung and Lang, "Local graph partitioning using PageRank vectors", 2006), with over-relaxation.
// P's rows add up to 1, so no entry of x is off by more than the largest residual over 1−|c|.
type pusher struct {
	*Graph
	term
	cells   []cell
	touched []int32
	// work counts the edges visited.
	work int
}

type cell struct {
	x, residual     float64
	touched, queued bool
}

func (g *Graph) newPusher(t term, source int32, value float64) *pusher {
	p, _ := g.pushers.Get().(*pusher)
	if p == nil {
		p = &pusher{Graph: g, cells: make([]cell, g.Len())}
	}
	p.term, p.work, p.touched = t, 0, append(p.touched[:0], source)
	p.cells[source] = cell{residual: t.weight * value, touched: true}
	return p
}

func (p *pusher) release() {
	for _, node := range p.touched {
		p.cells[node] = cell{}
	}
	p.pushers.Put(p)
}

// settle pushes until no entry of x is off by more than the bound. It gives up past a budget of work.
func (p *pusher) settle(run parallel.Runner, bound float64, budget int) bool {
	w, threshold := p.pencil.W, bound*(1-math.Abs(p.c))
	relax := 2 / (1 + math.Sqrt(1-p.c*p.c))
	if p.c < 0 { // Residuals of both signs cancel by themselves.
		relax = 1
	}
	queue := slices.DeleteFunc(slices.Clone(p.touched), func(node int32) bool { return math.Abs(p.cells[node].residual) <= threshold })
	for _, node := range queue {
		p.cells[node].queued = true
	}
	for next := []int32(nil); len(queue) > 0; queue, next = next, queue[:0] {
		run.Check()
		enqueue := func(node int32, c *cell) {
			if !c.queued && math.Abs(c.residual) > threshold {
				c.queued, next = true, append(next, node)
			}
		}
		for _, node := range queue {
			own := &p.cells[node]
			step := relax * own.residual
			own.x, own.residual, own.queued = own.x+step, own.residual-step, false
			for entry := w.Start[node]; entry < w.Start[node+1]; entry++ {
				to := w.Col[entry]
				c := &p.cells[to]
				if !c.touched {
					c.touched, p.touched = true, append(p.touched, to)
				}
				c.residual += p.c * step * w.Weight(entry) / p.pencil.Mass[to]
				enqueue(to, c)
			}
			enqueue(node, own)
			if p.work += 1 + len(w.Row(int(node))); p.work > budget {
				return false
			}
		}
	}
	return true
}

// rankNearby fills in the ranking, unless that would cost more than a solve on the whole graph.
func (g *Graph) rankNearby(run parallel.Runner, ranking *Ranking, top int, options Options) {
	const share = 1e-3
	query := g.node(ranking.Query)
	// A score is x times scale.
	source, scale, largest := 1/g.root[query], g.root, g.highestRoot
	if options.Method == PageRank {
		source, scale, largest = source*source, g.pencil.Mass, largest*largest
	}
	var pushers []*pusher
	for _, t := range options.terms() {
		p := g.newPusher(t, query, source)
		defer p.release()
		pushers = append(pushers, p)
	}
	budget := 2 * len(g.pencil.W.Col)
	if g.expands { // Each push then misses the cache, and a solve takes few steps.
		budget /= 16
	}
	reachable := min(top, int(g.members[g.compact.Component[query]]))
	for bound := 1e-2 * (1 - options.Alpha); bound > 1e-14; {
		list := shortlist{top: reachable}
		for _, p := range pushers {
			if !p.settle(run, bound/largest/float64(len(pushers)), budget) {
				return
			}
		}
		for _, node := range pushers[0].touched {
			x := 0.0
			for _, p := range pushers {
				x += p.cells[node].x
			}
			list.offer(Item{rows.At(g.row, int(node)), max(scale[node]*x, 0)})
		}
		items, last := list.sorted(), 0.0
		if len(items) == reachable {
			last = items[reachable-1].Score
		}
		if bound > share*last {
			bound = max(0.7*share*last, bound/30)
			continue
		}
		for row := 0; len(items) < top; row++ {
			if g.compact.Component[g.node(row)] != g.compact.Component[query] {
				items = append(items, Item{Row: row})
			}
		}
		ranking.Items, ranking.Bound = items, bound
		return
	}
}
