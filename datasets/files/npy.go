package files

import (
	"encoding/binary"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/fiedler/fiedler/internal/mem"
	"github.com/fiedler/fiedler/internal/parallel"
)

type float interface{ float32 | float64 }

// Decoders turn stored values, in the machine's byte order, into coordinates.
var (
	narrowDecoders = map[string]func(dst []float32, raw []byte){
		"b1": decodeBool, "f2": decodeHalf, "f4": decode[float32, float32],
		"i1": decode[int8, float32], "u1": decode[uint8, float32],
		"i2": decode[int16, float32], "u2": decode[uint16, float32],
	}
	wideDecoders = map[string]func(dst []float64, raw []byte){
		"f8": decode[float64, float64],
		"i4": decode[int32, float64], "u4": decode[uint32, float64],
		"i8": decode[int64, float64], "u8": decode[uint64, float64],
	}
	machineIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1
)

func decode[S int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float, T float](dst []T, raw []byte) {
	for i, v := range unsafe.Slice((*S)(unsafe.Pointer(&raw[0])), len(dst)) {
		dst[i] = T(v)
	}
}

func decodeBool(dst []float32, raw []byte) {
	for i := range dst {
		dst[i] = float32(min(raw[i], 1))
	}
}

func decodeHalf(dst []float32, raw []byte) {
	for i := range dst {
		half := uint32(binary.NativeEndian.Uint16(raw[2*i:]))
		bits := half&0x8000<<16 | half&0x7fff<<13
		if half&0x7c00 == 0x7c00 {
			bits |= 0x7f800000 // infinity or NaN
		}
		// The factor makes up the difference between the two exponent biases.
		dst[i] = math.Float32frombits(bits) * 0x1p112
	}
}

// npyChunk is how many values are read at a time. They are checked while still in the cache.
const npyChunk = 1 << 15

// readNPYValues also reports whether all the values are finite.
func readNPYValues[T float](run parallel.Runner, in source, h *npyHeader, decoder func([]T, []byte)) (_ []T, finite bool) {
	swap := h.size > 1 && h.bigEndian != machineIsBigEndian
	scratch := parallel.PerWorker(run, func() []byte { return mem.Bytes(make([]uint64, npyChunk)) })
	var flawed atomic.Bool
	load := func(worker int, dst []T, first int) {
		offset := h.offset + int64(first)*int64(h.size)
		if h.kind == "f4" || h.kind == "f8" {
			readAt(mem.Bytes(dst), in, offset)
			if swap {
				swapBytes(mem.Bytes(dst), h.size)
			}
		} else {
			raw := scratch(worker)[:len(dst)*h.size]
			if readAt(raw, in, offset); swap {
				swapBytes(raw, h.size)
			}
			decoder(dst, raw)
		}
		if h.kind[0] == 'f' && !allFinite(dst) {
			flawed.Store(true)
		}
	}
	values := mem.Dirty[T](h.rows * h.columns)
	if h.fortran {
		loadColumns(run, values, h, load)
	} else {
		run.For(len(values), npyChunk, func(worker, lo, hi int) { load(worker, values[lo:hi], lo) })
	}
	return values, !flawed.Load()
}

// loadColumns turns Fortran order into rows, a tile at a time.
func loadColumns[T float](run parallel.Runner, values []T, h *npyHeader, load func(worker int, dst []T, first int)) {
	const leastColumns = 16 // A cache line of each row.
	tall := min(h.rows, npyChunk/min(h.columns, leastColumns))
	wide := npyChunk / tall
	across := parallel.Chunks(h.columns, wide)
	buffer := parallel.PerWorker(run, func() []T { return make([]T, npyChunk) })
	run.Each(across*parallel.Chunks(h.rows, tall), func(worker, task int) {
		top, left := task/across*tall, task%across*wide
		rows, columns := min(tall, h.rows-top), min(wide, h.columns-left)
		tile, together := buffer(worker)[:rows*columns], 1
		if rows == h.columnStride { // Whole columns follow each other in the file.
			together = columns
		}
		for j := 0; j < columns; j += together {
			load(worker, tile[j*rows:(j+together)*rows], (left+j)*h.columnStride+top)
		}
		transpose(values[top*h.columns+left:], h.columns, tile, rows)
	})
}

// transpose puts the columns of a tile, each of that many rows, into rows of dst that are stride apart.
func transpose[T float](dst []T, stride int, tile []T, rows int) {
	for i := range rows {
		row := dst[i*stride:][:len(tile)/rows]
		for j := range row {
			row[j] = tile[j*rows+i]
		}
	}
}

func swapBytes(raw []byte, size int) {
	for ; len(raw) > 0; raw = raw[size:] {
		switch size {
		case 2:
			raw[0], raw[1] = raw[1], raw[0]
		case 4:
			binary.LittleEndian.PutUint32(raw, binary.BigEndian.Uint32(raw))
		default:
			binary.LittleEndian.PutUint64(raw, binary.BigEndian.Uint64(raw))
		}
	}
}

// allFinite has no branch on the values: times 0, only NaN and infinity leave a trace.
func allFinite[T float](values []T) bool {
	var a, b T
	for ; len(values) >= 8; values = values[8:] {
		a += (values[0]*0 + values[1]*0) + (values[2]*0 + values[3]*0)
		b += (values[4]*0 + values[5]*0) + (values[6]*0 + values[7]*0)
	}
	for _, v := range values {
		a += v * 0
	}
	return a+b == 0
}
