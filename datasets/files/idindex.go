package files

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

// An idIndex finds the row of an id. Unlike a map it holds no pointers for the collector to
// follow, and can be filled from hashes that were computed beforehand, so its cache misses overlap.
type idIndex struct {
	ids []string
	// A slot is 0, or a hash above 1 more than a row. At most half are in use.
	slots []uint64
}

var idSeed = maphash.MakeSeed()

func hashID(id string) uint32 { return uint32(maphash.String(idSeed, id)) }

func slotsFor(ids int) []uint64 { return mem.Make[uint64](2 << bits.Len(uint(ids))) }

// indexIDs also returns the first row that repeats an id, or -1.
func indexIDs(run parallel.Runner, ids []string) (x *idIndex, repeat int) {
	x, repeat = &idIndex{ids, slotsFor(len(ids))}, -1
	hashes := mem.Dirty[uint32](len(ids))
	run.For(len(ids), rowsPerTask, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			hashes[row] = hashID(ids[row])
		}
	})
	run.Serial().For(len(ids), rowsPerTask, func(_, lo, hi int) {
		for row := lo; row < hi; row++ {
			if slot := x.slot(ids[row], hashes[row]); *slot == 0 {
				*slot = uint64(hashes[row])<<32 | uint64(row+1)
			} else if repeat < 0 {
				repeat = row
			}
		}
	})
	return x, repeat
}

// slot returns the one that holds an id, or else the empty one where it belongs.
func (x *idIndex) slot(id string, hash uint32) *uint64 {
	for at := uint(hash); ; at++ {
		slot := &x.slots[at&uint(len(x.slots)-1)]
		if *slot == 0 || uint32(*slot>>32) == hash && x.ids[uint32(*slot)-1] == id {
			return slot
		}
	}
}

// find returns the first row that has an id, or -1.
func (x *idIndex) find(id string) int { return int(uint32(*x.slot(id, hashID(id)))) - 1 }

// add gives the next row an id that no row has.
func (x *idIndex) add(id string) {
	if x.ids = append(x.ids, id); 2*len(x.ids) > len(x.slots) {
		old := x.slots
		x.slots = slotsFor(len(x.ids))
		for _, slot := range old {
			if slot != 0 {
				*x.slot(x.ids[uint32(slot)-1], uint32(slot>>32)) = slot
			}
		}
	}
	hash := hashID(id)
	*x.slot(id, hash) = uint64(hash)<<32 | uint64(len(x.ids))
}

// An arena copies many short strings into a few allocations.
type arena struct{ block strings.Builder }

func (a *arena) clone(s string) string {
	const blockBytes = 1 << 14
	if a.block.Cap()-a.block.Len() < len(s) {
		size := min(2*a.block.Cap(), blockBytes)
		a.block.Reset()
		a.block.Grow(max(size, len(s)))
	}
	a.block.WriteString(s)
	return a.block.String()[a.block.Len()-len(s):]
}
