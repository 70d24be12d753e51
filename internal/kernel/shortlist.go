package kernel

import "math"

// Shortlist keeps the lowest entries that it is offered, each a float32 that is not negative above an id.
//
// Its length is a multiple of 4. Ranks run down the four columns of a matrix, so
// that making room for an entry moves whole rows, with no branch.
type Shortlist []uint64

// Vacant is an entry without an id. Its value is just under the largest float32.
const Vacant = 0x7f7f0000 << 32

// Place returns where the entry of a rank is kept, counting from 0.
func (list Shortlist) Place(rank int) int {
	height := uint32(len(list) / 4)
	return int(uint32(rank)%height*4 + uint32(rank)/height)
}

// Offer enters offset plus the value at each of the ascending places, with the id at that place.
func (list Shortlist) Offer(values []float32, ids, places []int32, offset float32) {
	if len(places) == 0 || enlistVector(list, values, ids, places, offset) {
		return
	}
	for _, place := range places {
		entry := uint64(max(int32(math.Float32bits(values[place]+offset)), 0))<<32 | uint64(ids[place])
		at := len(list) - 1
		if entry >= list[at] {
			continue
		}
		for at > 0 {
			before := at - 4
			if before < 0 { // The foot of the column to the left.
				before += len(list) - 1
			}
			if list[before] <= entry {
				break
			}
			list[at], at = list[before], before
		}
		list[at] = entry
	}
}
