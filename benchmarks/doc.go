// Package benchmarks times each stage of spectral clustering, and the whole job,
// at 10k, 100k and 1M points:
//
//	go test -run '^$' -bench . ./benchmarks
//	go test -run '^$' -bench 'Spectral/moons-1m' ./benchmarks
//
// Each line has points/s, the peak size of the Go heap (the stage's input
// included) and, where the stage gives labels, their ARI against the truth.
//
// The command in the folder compare times the fiedler command beside other programs, the one in
// sweep times each function beside its counterpart, and the one in quality scores labels on public data.
package benchmarks
