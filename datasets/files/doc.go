// Package files reads and writes point sets, matrices, graphs and labels.
//
// It reads NumPy's .npy format, Parquet, Matrix Market, edge lists, METIS files, and
// text tables as spreadsheets and people save them. A file is either read exactly or
// refused with its cause and place: lines count from 1, rows and columns from 0.
// docs/files.md gives the rules.
package files
