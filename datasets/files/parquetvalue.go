package files

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func logicalType(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// A numberType turns values into numbers. Its zero value is a type that holds none.
type numberType struct {
	convert       func(parquet.Value) float64
	narrow, whole bool
	// native is set if a Go conversion of the stored value gives the number.
	native bool
}

func numberTypeOf(t parquet.Type) numberType {
	switch logical := logicalType(t).(type) {
	case *format.DecimalType:
		return numberType{convert: func(v parquet.Value) float64 {
			return decimalNumber(v, logical.Scale)
		}}
	case *format.Float16Type:
		return numberType{narrow: true, convert: func(v parquet.Value) float64 {
			var number [1]float32
			decodeHalf(number[:], binary.NativeEndian.AppendUint16(nil, binary.LittleEndian.Uint16(v.ByteArray())))
			return float64(number[0])
		}}
	case *format.IntType:
		if !logical.IsSigned {
			return numberType{whole: true, convert: func(v parquet.Value) float64 { return float64(unsignedValue(v)) }}
		}
	case nil:
	default:
		return numberType{}
	}
	switch t.Kind() {
	case parquet.Float:
		return numberType{native: true, narrow: true, convert: func(v parquet.Value) float64 { return float64(v.Float()) }}
	case parquet.Double:
		return numberType{native: true, convert: parquet.Value.Double}
	case parquet.Int32, parquet.Int64, parquet.Boolean:
		return numberType{native: true, whole: true, convert: func(v parquet.Value) float64 { return float64(signedValue(v)) }}
	}
	return numberType{}
}

func signedValue(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedValue(v parquet.Value) uint64 {
	if v.Kind() == parquet.Int32 {
		return uint64(v.Uint32())
	}
	return v.Uint64()
}

// mostDecimals is above any scale in use, and keeps a damaged one from taking all memory.
const mostDecimals = 100

// decimalNumber rounds a decimal to float64. Most fit in 64 bits, and need no big.Rat.
func decimalNumber(v parquet.Value, scale int32) float64 {
	digits, fits := signedValue(v), uint(scale) < uint(len(powersOfFive))
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		digits = 0
		for i, b := range v.ByteArray() {
			if i == 0 {
				digits = int64(int8(b)) >> 8 // The sign.
			}
			fits, digits = fits && digits<<8>>8 == digits, digits<<8|int64(b)
		}
	}
	switch {
	case !fits:
		number, _ := decimalValue(v, scale).Float64()
		return number
	case digits < 0:
		return -divideByPowerOfTen(uint64(-digits), int(scale))
	}
	return divideByPowerOfTen(uint64(digits), int(scale))
}

func decimalValue(v parquet.Value, scale int32) *big.Rat {
	digits := big.NewInt(signedValue(v))
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		raw := v.ByteArray()
		if digits.SetBytes(raw); len(raw) > 0 && raw[0] >= 0x80 { // two's complement
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
	}
	return new(big.Rat).SetFrac(digits, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(scale, mostDecimals))), nil))
}

// valueText writes a value for people. A null is empty.
func valueText(t parquet.Type, v parquet.Value) string {
	if v.IsNull() {
		return ""
	}
	switch logical := logicalType(t).(type) {
	case *format.DecimalType:
		return decimalValue(v, logical.Scale).FloatString(int(min(logical.Scale, mostDecimals)))
	case *format.DateType:
		return time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int32())).Format(time.DateOnly)
	case *format.TimeType:
		return instant(v, logical.Unit).Format("15:04:05.999999999")
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return instant(v, logical.Unit).Format(time.RFC3339Nano)
		}
		return instant(v, logical.Unit).Format("2006-01-02 15:04:05.999999999")
	case *format.UUIDType:
		raw := v.ByteArray()
		return fmt.Sprintf("%x-%x-%x-%x-%x", raw[:4], raw[4:6], raw[6:8], raw[8:10], raw[10:])
	case *format.IntType:
		if !logical.IsSigned {
			return strconv.FormatUint(unsignedValue(v), 10)
		}
	}
	switch number := numberTypeOf(t); {
	case number.convert == nil || number.whole:
		return v.String()
	case number.narrow:
		return formatValue(float32(number.convert(v)))
	default:
		return formatValue(number.convert(v))
	}
}

func instant(v parquet.Value, unit format.TimeUnit) time.Time {
	tick := unit.Value.Duration()
	ticks, perSecond := signedValue(v), int64(time.Second/tick)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(tick)).UTC()
}
