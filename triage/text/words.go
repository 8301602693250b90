package text

import (
	"iter"
	"unicode"
	"unicode/utf8"
)

// maxWord is in bytes. Anything longer is encoded data, not a word.
const maxWord = 80

// Words yields the words of s as they are written, so each is a substring of s.
// An identifier or a version number is one word. Scripts that put no spaces
// between words yield every two adjacent characters.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(s); {
			class, size := classAt(s, i)
			switch class {
			case spaced:
				end := wordEnd(s, i+size)
				if word := s[i:end]; len(word) <= maxWord && !isAddress(word) && !yield(word) {
					return
				}
				i = end
			case unspaced:
				var more bool
				if i, more = yieldPairs(s, i, yield); !more {
					return
				}
			default:
				i += size
			}
		}
	}
}

type runeClass uint8

const (
	separator runeClass = iota
	spaced              // part of a word in a script with spaces
	unspaced
	mark // belongs to the character before it
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan,
	unicode.Hangul, // has spaces, but joins particles to its words
}

var asciiClasses = func() (classes [utf8.RuneSelf]runeClass) {
	for c := range byte(utf8.RuneSelf) {
		if isLetter(c) || isDigit(c) || c == '_' {
			classes[c] = spaced
		}
	}
	return classes
}()

func classAt(s string, i int) (class runeClass, size int) {
	if c := s[i]; c < utf8.RuneSelf {
		return asciiClasses[c], 1
	}
	return wideClass(s[i:])
}

func wideClass(s string) (class runeClass, size int) {
	r, size := utf8.DecodeRuneInString(s)
	switch {
	case unicode.IsMark(r):
		return mark, size
	case !unicode.IsLetter(r) && !unicode.IsDigit(r):
		return separator, size
	case r == 'ー' || r == 'ｰ' || unicode.In(r, unspacedScripts...): // the long-vowel sign is in no script
		return unspaced, size
	default:
		return spaced, size
	}
}

func wordEnd(s string, i int) int {
	for i < len(s) {
		class, size := classAt(s, i)
		inNumber := s[i] == '.' && isDigit(s[i-1]) && i+1 < len(s) && isDigit(s[i+1])
		if class != spaced && class != mark && !inNumber {
			break
		}
		i += size
	}
	return i
}

// yieldPairs yields the run of unspaced characters at s[i:], and returns its end.
func yieldPairs(s string, i int, yield func(string) bool) (end int, more bool) {
	first, next := i, characterEnd(s, i)
	for next < len(s) {
		if class, _ := classAt(s, next); class != unspaced {
			break
		}
		end := characterEnd(s, next)
		if !yield(s[i:end]) {
			return end, false
		}
		i, next = next, end
	}
	return next, i != first || yield(s[i:next])
}

func characterEnd(s string, i int) int {
	_, size := classAt(s, i)
	for i += size; i < len(s); i += size {
		var class runeClass
		if class, size = classAt(s, i); class != mark {
			break
		}
	}
	return i
}

// isAddress spots memory addresses and offsets, which differ between two runs
// of one crash. Eight hex digits may be an error code, as in 0xC0000005.
func isAddress(word string) bool {
	return len(word) > 2 && word[0] == '0' && word[1] == 'x' && len(word) != len("0x")+8
}

// Length is about how many words s has, in any script.
func Length(s string) int {
	halves := 0
	for word := range Words(s) {
		halves += halfWords(word)
	}
	return halves / 2
}

// halfWords counts a pair of unspaced characters as half a word, since they overlap.
func halfWords(word string) int {
	if class, _ := classAt(word, 0); class == unspaced {
		return 1
	}
	return 2
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }

// lower takes an ASCII letter.
func lower(c byte) byte { return c | ('a' - 'A') }
