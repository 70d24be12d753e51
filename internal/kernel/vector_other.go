//go:build !amd64 || noasm

package kernel

// Name returns the kernel set in use.
func Name() string { return "go" }

func addVector[T Float](Block[T], Term[T], Term[T]) int                { return 0 }
func dotsVector[T Float]([]float64, Block[T], Block[T], []T) int       { return 0 }
func convertVector[T, U Float](Block[T], Block[U]) int                 { return 0 }
func indexedVector[T Float](Block[T], Block[T], []int32, bool) int     { return 0 }
func rotateVector([]float64, []Rotation) bool                          { return false }
func productVector[T Float](Block[T], strided[T], Block[T], bool) int  { return 0 }
func laplaceVector[T Float](Block[T], *Sparse, []T, Block[T], int) int { return 0 }
func measureVector(*Group, []float64, []int32) (int, bool)             { return 0, false }
func insertVector(_, _ []float64) bool                                 { return false }
func reachesVector(*Group, []float64) (bool, bool)                     { return false, false }

func reflectVector([]float64, *Reflection, int, int) (float64, int) { return 0, 0 }

func belowVector([]int32, []float32, float32) (int, int) { return 0, 0 }

func enlistVector(Shortlist, []float32, []int32, []int32, float32) bool { return false }

func decayVector([]float64, float64) int { return 0 }

func apartVector[T Float](_, _ []T, _, _ T) (float64, int) { return 0, 0 }
