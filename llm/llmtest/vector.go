package llmtest

import (
	"hash/crc32"
	"math"
	"strconv"
	"strings"
	"unicode"
)

func bagOfWords(text string, dimensions int) []float32 {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{text}
	}
	vector := make([]float32, dimensions)
	for _, word := range words {
		vector[crc32.ChecksumIEEE([]byte(word))%uint32(dimensions)] = 1
	}
	return vector
}

// vectorJSON writes what JSON has no number for in the server's own way.
func vectorJSON(vector []float32, notANumber string) []byte {
	out := []byte{'['}
	for i, x := range vector {
		if i > 0 {
			out = append(out, ',')
		}
		if x := float64(x); math.IsNaN(x) || math.IsInf(x, 0) {
			out = append(out, notANumber...)
		} else {
			out = strconv.AppendFloat(out, x, 'g', -1, 32)
		}
	}
	return append(out, ']')
}
