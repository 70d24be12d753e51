package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/graph"
)

// row holds the figures of one set.
type row struct {
	*set
	ari, nmi, seconds float64
	// openARI is that of the clusters whose number was chosen.
	chosen  int
	openARI float64
	// peerARI holds unless peerFailure says why there is none.
	peerARI     float64
	peerFailure string
}

func measure(ctx context.Context, s *set, peer peerResult) (r row, err error) {
	r = row{set: s, peerFailure: peer.Failure}
	started := time.Now()
	given, err := s.cluster(ctx, s.k)
	if err != nil {
		return r, err
	}
	r.seconds = time.Since(started).Seconds()
	if r.ari, r.nmi, err = s.score(given.Labels); err != nil {
		return r, err
	}
	free, err := s.cluster(ctx, 0)
	if err != nil {
		return r, fmt.Errorf("choosing k: %w", err)
	}
	r.chosen = free.K
	r.openARI, _, err = s.score(free.Labels)
	if err == nil && peer.Failure == "" {
		r.peerARI, _, err = s.score(peer.Labels)
	}
	return r, err
}

func (s *set) cluster(ctx context.Context, k int) (*cluster.Result, error) {
	if !s.isGraph {
		return cluster.Spectral(ctx, s.matrix, cluster.Options{K: k})
	}
	g, err := graph.FromAffinity(ctx, s.matrix, graph.Options{})
	if err != nil {
		return nil, err
	}
	return cluster.SpectralGraph(ctx, g, cluster.Options{K: k})
}

// score leaves out the rows that are truly noise. Among the labels, −1 is one cluster.
func (s *set) score(labels []int) (ari, nmi float64, err error) {
	if len(labels) != len(s.truth) {
		return 0, 0, fmt.Errorf("%d rows got %d labels", len(s.truth), len(labels))
	}
	var found, truth []int
	for i, class := range s.truth {
		if class != noise {
			found, truth = append(found, labels[i]), append(truth, class)
		}
	}
	ari, ariErr := cluster.ARI(found, truth)
	nmi, nmiErr := cluster.NMI(found, truth)
	return ari, nmi, errors.Join(ariErr, nmiErr)
}
