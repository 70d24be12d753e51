package knn

import (
	"cmp"
	"fmt"
	"slices"
)

// Method is a way to search.
type Method string

// The search methods.
const (
	// Auto is [Exact], except that [Arrange], and so a graph, takes [Approximate] where that pays.
	Auto Method = "auto"
	// Exact tries the tree on a sample, and scans if it prunes too little.
	Exact Method = "exact"
	// Approximate looks only in the cells of points that are near a query, or at the heaviest entries of sparse
	// rows under [Cosine], with the effort that finds 95% of the true neighbours of a sample.
	// Where no effort does, as for tight groups very far apart, it gives way to [Exact]. An [Index] is always exact.
	Approximate Method = "approximate"
	// Tree searches a flat kd-tree.
	Tree Method = "tree"
	// Scan compares all pairs, in blocks that fit the cache.
	Scan Method = "scan"
	// Dynamic searches an [Incremental] index. It is slow, and breaks ties its own way.
	Dynamic Method = "incremental"
)

// Metric is a way to measure distance.
type Metric string

// The metrics.
const (
	Euclidean Metric = "euclidean"
	Manhattan Metric = "manhattan"
	// Cosine is one minus the cosine of the angle between two rows.
	Cosine Metric = "cosine"
)

// Options tune a search. The zero value is the default.
type Options struct {
	// Method defaults to [Auto].
	Method Method
	// Metric defaults to [Euclidean].
	Metric Metric
	// Distinct indexes only the first of each set of identical rows.
	Distinct bool
	// Workers defaults to GOMAXPROCS. It never changes the result.
	Workers int
}

func (o Options) resolved() (Options, error) {
	o.Method, o.Metric = cmp.Or(o.Method, Auto), cmp.Or(o.Metric, Euclidean)
	if methods := []Method{Auto, Exact, Approximate, Tree, Scan, Dynamic}; !slices.Contains(methods, o.Method) {
		return o, fmt.Errorf("unknown search method %q: choose from %v", o.Method, methods)
	}
	if metrics := []Metric{Euclidean, Manhattan, Cosine}; !slices.Contains(metrics, o.Metric) {
		return o, fmt.Errorf("unknown metric %q: choose from %v", o.Metric, metrics)
	}
	if (o.Method == Dynamic || o.Method == Approximate) && o.Metric == Manhattan {
		return o, fmt.Errorf("the %s search has no %s metric", o.Method, Manhattan)
	}
	return o, nil
}
