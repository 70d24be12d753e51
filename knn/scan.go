package knn

// scanGroups is how many groups of queries share each tile of a scan.
const scanGroups = 12

// scan offers every point to several groups, so that each tile is fetched once for all of them.
func scan(groups []*searcher) {
	first := groups[0]
	for lo := 0; lo < len(first.ids); lo += tile {
		first.run.Check()
		hi := min(lo+tile, len(first.ids))
		points := first.points(lo, hi).Data
		for _, s := range groups {
			s.Offer(points, s.ids[lo:hi])
		}
	}
}
