package files

import (
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestIDIndexMatchesAMap(t *testing.T) {
	random, rows, grown := rand.New(rand.NewPCG(1, 1)), map[string]int{}, idIndex{slots: slotsFor(0)}
	var text arena
	for range 5000 {
		id := strconv.Itoa(random.IntN(3000))
		want, seen := rows[id]
		if got := grown.find(id); seen && got != want || !seen && got != -1 {
			t.Fatalf("%s is in row %d, want %d (%t)", id, got, want, seen)
		}
		if !seen {
			rows[id] = len(rows)
			grown.add(text.clone(id))
		}
	}
	index, repeat := indexIDs(allProcessors(), append(grown.ids, "", grown.ids[9]))
	if repeat != len(rows)+1 || index.find(grown.ids[9]) != 9 {
		t.Errorf("the first repeat is row %d, want %d", repeat, len(rows)+1)
	}
}
