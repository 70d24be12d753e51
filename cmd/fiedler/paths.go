package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// unpacked returns the content of a model or a report, which is compressed if its name says so.
func unpacked(file io.Reader, path string) (io.Reader, error) {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		return gzip.NewReader(file)
	}
	return file, nil
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// startingInput is what standard input was before a checksum was put in its way.
var startingInput = os.Stdin

// stat describes a file, or for - that standard stream. It returns nil if there is none.
func stat(path string, standard *os.File) (info os.FileInfo) {
	if path == standardOutput {
		info, _ = standard.Stat()
	} else {
		info, _ = os.Stat(path)
	}
	return info
}

// sameFile reports whether both are one regular file. A device, such as a terminal, can serve twice.
func sameFile(a, b os.FileInfo) bool {
	return a != nil && b != nil && a.Mode().IsRegular() && os.SameFile(a, b)
}

// sameNewFile reports whether both paths name one file that does not exist yet.
func sameNewFile(a, b string) bool {
	if _, err := os.Stat(a); err == nil || filepath.Base(a) != filepath.Base(b) {
		return false
	}
	first, errA := os.Stat(filepath.Dir(a))
	second, errB := os.Stat(filepath.Dir(b))
	return errA == nil && errB == nil && os.SameFile(first, second)
}
