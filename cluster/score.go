package cluster

import (
	"errors"
	"fmt"
	"math"

	"github.com/fiedler/fiedler/internal/partition"
)

// ARI returns the adjusted Rand index of two labellings of the same rows (Hubert
// and Arabie, 1985): 1 if they group the rows alike, and near 0 if they agree
// only by chance. Every label value, −1 included, is a group.
func ARI(a, b []int) (float64, error) {
	if err := checkLabellings(a, b); err != nil {
		return 0, err
	}
	return partition.ARI(a, b), nil
}

// NMI returns the mutual information of two labellings of the same rows, divided
// by the arithmetic mean of their entropies: 1 if they group the rows alike, and
// 0 if they are independent. Every label value, −1 included, is a group.
func NMI(a, b []int) (float64, error) {
	if err := checkLabellings(a, b); err != nil {
		return 0, err
	}
	return partition.NMI(a, b), nil
}

func checkLabellings(a, b []int) error {
	switch {
	case len(a) != len(b):
		return fmt.Errorf("one labelling has %d rows and the other has %d", len(a), len(b))
	case len(a) == 0:
		return errors.New("there are no labels to compare")
	case len(a) > math.MaxInt32:
		return fmt.Errorf("%d labels are more than the limit of %d", len(a), math.MaxInt32)
	}
	return nil
}
