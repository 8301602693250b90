package retrieve

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"dupcanon/triage/text"
)

// minLineWords keeps a bare "FAIL" from counting as a shared error.
const minLineWords = 3

// failure is an error line or a stack frame.
type failure struct {
	line  string
	frame bool
	// key is equal for two printings of one error, whatever the time, the memory
	// addresses and the folders.
	key uint64
}

func readFailure(line string) (f failure, ok bool) {
	if !text.IsFailure(line) {
		return failure{}, false
	}
	f.line = strings.TrimSpace(line)
	message := text.Message(f.line)
	if f.frame = message == ""; f.frame {
		message = f.line[strings.LastIndexAny(f.line, `/\`)+1:]
	}
	f.key, ok = messageKey(message)
	return f, ok
}

func messageKey(message string) (key uint64, ok bool) {
	const offset, prime = 14695981039346656037, 1099511628211 // FNV-1a
	key = offset
	words := 0
	for word := range text.Words(strings.TrimLeftFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })) {
		for i := range len(word) {
			key = (key ^ uint64(word[i])) * prime
		}
		words++
	}
	return key, words >= minLineWords
}

// errorKeys leaves out frames, which unrelated crashes share.
func errorKeys(body string) []uint64 {
	var keys []uint64
	for line := range strings.Lines(body) {
		if !text.IsFailure(line) {
			continue
		}
		if key, ok := messageKey(text.Message(line)); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (ix *Index) sharedFailures(a, b string) []string {
	inB := make(map[uint64]string)
	for line := range strings.Lines(b) {
		if f, ok := readFailure(line); ok && inB[f.key] == "" {
			inB[f.key] = f.line
		}
	}
	if len(inB) == 0 {
		return nil
	}
	var found []shared
	for line := range strings.Lines(a) {
		f, ok := readFailure(line)
		other, inBoth := inB[f.key]
		if !ok || !inBoth {
			continue
		}
		delete(inB, f.key)
		frequency := 0
		if id, known := ix.vocabulary.errors[f.key]; f.frame {
			frequency = math.MaxInt
		} else if known {
			frequency = ix.views[errorLines].Frequency(id)
		}
		found = append(found, shared{frequency, slices.Compact([]string{f.line, other})})
	}
	return rarestFirst(found)
}
