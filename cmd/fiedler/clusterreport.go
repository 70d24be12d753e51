package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fiedler/fiedler/cluster"
	"github.com/fiedler/fiedler/eigs"
	"github.com/fiedler/fiedler/graph"
)

func (j *job) summarizeClusters(result *cluster.Result, seconds float64) {
	j.summarize("%s in %.2f s; sizes %s", counted(result.K, "cluster"), seconds, listed("%d", result.Sizes))
	if result.Unassigned > 0 {
		j.summarize("%s labelled -1, having no edge to any cluster", counted(result.Unassigned, "row"))
	}
	j.summarize("%s; eigenvalues %s", counted(result.Components, "component"), listed("%.3g", result.Eigenvalues))
	j.summarize("eigengap %s; Ncut %.3g", describeGap(result), result.Cuts.Ncut)
	if len(result.Levels) > 1 {
		var counts []int
		for _, level := range result.Levels {
			counts = append(counts, level.K)
		}
		j.summarize("levels of %s clusters", listed("%d", counts))
	}
	if result.Choice == nil {
		return
	}
	const shown = 5
	ranked := slices.SortedStableFunc(slices.Values(result.Choice.Candidates), func(a, b cluster.Candidate) int { return cmp.Compare(b.Score, a.Score) })
	var scores []string
	for _, candidate := range ranked[:min(shown, len(ranked))] {
		scores = append(scores, fmt.Sprintf("k = %d: %.3g", candidate.K, candidate.Score))
	}
	evidence := ""
	if result.Choice.Weak {
		evidence = " on weak evidence"
	}
	if len(scores) > 0 {
		evidence += "; the best scores are " + joined(scores)
	}
	j.summarize("chose k = %d%s", result.K, evidence)
}

type clusterReport struct {
	reportHead
	K              int                `json:"k"`
	Sizes          []int              `json:"sizes"`
	Unassigned     int                `json:"unassigned"`
	Choice         *cluster.Choice    `json:"choice"`
	Levels         []cluster.Level    `json:"levels"`
	Dimension      float64            `json:"dimension,omitempty"`
	Eigengap       float64            `json:"eigengap"`
	Cuts           graph.Cuts         `json:"cuts"`
	Eigenvalues    []float64          `json:"eigenvalues"`
	Residuals      []float64          `json:"residuals"`
	Components     int                `json:"components"`
	ComponentSizes []int              `json:"component_sizes"`
	Solver         string             `json:"solver"`
	Steps          []string           `json:"steps"`
	Warnings       []string           `json:"warnings"`
	Seconds        map[string]float64 `json:"seconds"`
	Options        cluster.Options    `json:"options"`
}

func newClusterReport(head reportHead, result *cluster.Result, warnings []string, seconds map[string]float64) clusterReport {
	return clusterReport{
		reportHead:     head,
		K:              result.K,
		Sizes:          result.Sizes,
		Unassigned:     result.Unassigned,
		Choice:         result.Choice,
		Levels:         orEmpty(result.Levels),
		Dimension:      result.Dimension,
		Eigengap:       result.Eigengap,
		Cuts:           result.Cuts,
		Eigenvalues:    orEmpty(result.Eigenvalues),
		Residuals:      orEmpty(result.Residuals),
		Components:     result.Components,
		ComponentSizes: orEmpty(result.ComponentSizes),
		Solver:         result.Solver,
		Steps:          orEmpty(result.Steps),
		Warnings:       orEmpty(warnings),
		Seconds:        seconds,
		Options:        result.Options,
	}
}

// describeGap gives the eigengap with a verdict, as its size alone says little.
func describeGap(result *cluster.Result) string {
	last := result.Eigenvalues[len(result.Eigenvalues)-1] - result.Eigenvalues[0]
	switch {
	case len(result.Eigenvalues) < result.K:
		return "not computed for so many clusters"
	case result.Solver == string(eigs.Components) && result.Eigengap == 0:
		return "not needed (the clusters are whole components)"
	case result.K == 1:
		return fmt.Sprintf("%.3g", result.Eigengap)
	case result.Eigengap > 2*last:
		return fmt.Sprintf("%.3g (clear)", result.Eigengap)
	}
	return fmt.Sprintf("%.3g (not clear: another k may fit as well)", result.Eigengap)
}
