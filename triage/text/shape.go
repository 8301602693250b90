package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The functions of this file judge one trimmed line by its looks alone.

// IsFailure reports whether a line looks like a program's error message or a
// frame of a stack trace.
func IsFailure(line string) bool {
	line = strings.TrimSpace(line)
	return isFrame(line) || positionEnd(line) > 0 || namesFailure(line) && !isPrompt(line)
}

// Message returns what a failure says, without the "file.ext:12:" before it. A
// stack frame says nothing.
func Message(failure string) string {
	failure = strings.TrimSpace(failure)
	if isFrame(failure) {
		return ""
	}
	end := positionEnd(failure)
	if end == 0 {
		return failure
	}
	if message, ok := strings.CutPrefix(failure[end:], " "); ok && failure[end-1] == ':' {
		return message
	}
	if strings.Count(failure, " ") >= 3 && namesFailure(failure) {
		return failure
	}
	return ""
}

// isFrame spots Python's `File "x", line 12`, "at f(x)", a debugger's "#3 0x..."
// and Rust's "3: a::b".
func isFrame(line string) bool {
	return strings.HasPrefix(line, `File "`) ||
		strings.HasPrefix(line, "at ") && (strings.HasSuffix(line, ")") || positionEnd(line) > 0) ||
		len(line) > 1 && line[0] == '#' && isDigit(line[1]) && strings.Contains(line, " 0x") ||
		line != "" && isDigit(line[0]) && strings.HasPrefix(strings.TrimLeft(line, "0123456789"), ": ") && strings.Contains(line, "::")
}

// positionEnd is where the first "file.ext:12" or "file.ext:12:5:" ends, or 0.
func positionEnd(line string) int {
	for i := 0; ; {
		colon := strings.IndexByte(line[i:], ':')
		if colon < 0 {
			return 0
		}
		i += colon + 1
		if strings.HasPrefix(line[i:], "//") {
			return 0 // a URL, whose port would pass for a line number
		}
		if i < len(line) && isDigit(line[i]) && hasExtension(line[:i-1]) {
			return len(line) - len(strings.TrimLeft(line[i:], "0123456789:"))
		}
	}
}

func hasExtension(path string) bool {
	i := len(path)
	for i > 0 && isLower(path[i-1]) {
		i--
	}
	return i > 1 && path[i-1] == '.' && i < len(path) && len(path)-i <= len("swift")
}

// failureWords are by first letter, which is quicker than hashing every word of a log.
var failureWords = func() (byLetter ['z' - 'a' + 1][]string) {
	for word := range strings.FieldsSeq(`panic panicked fatal failed fail cannot unable denied refused invalid unexpected
		undefined segmentation sigsegv sigabrt sigbus sigill traceback uncaught unhandled assertion aborted exceeded errno`) {
		byLetter[word[0]-'a'] = append(byLetter[word[0]-'a'], word)
	}
	return byLetter
}()

var otherScriptFailures = []string{"失败", "失敗", "无法", "错误：", "エラー:", "실패", "Ошибка", "Не удалось"}

func namesFailure(line string) bool {
	var previous string
	ascii := true
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && isLetter(line[i]) {
			i++
		}
		ascii = ascii && (i == len(line) || line[i] < utf8.RuneSelf)
		word, rest := line[start:i], line[i:]
		isCode := strings.HasPrefix(rest, "(") || start > 0 && line[start-1] == '_' && word != "ERROR"
		if !isCode && len(word) >= len("not") && isFailureWord(previous, word, rest) {
			return true
		}
		previous = word
	}
	return !ascii && slices.ContainsFunc(otherScriptFailures, func(phrase string) bool { return strings.Contains(line, phrase) })
}

func isFailureWord(previous, word, rest string) bool {
	switch word {
	case "error", "Error":
		return leadsDetail(rest)
	case "ERROR":
		return true
	case "not":
		return strings.EqualFold(previous, "could") || strings.HasPrefix(rest, " found")
	case "such":
		return strings.EqualFold(previous, "no")
	case "out", "Out":
		return previous == "timed" || strings.HasPrefix(rest, " of memory")
	}
	for _, failure := range failureWords[lower(word[0])-'a'] {
		if len(failure) == len(word) && strings.EqualFold(failure, word) {
			return true
		}
	}
	return strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
}

// leadsDetail tells "error: x", "error[E1]" and "error 42" from the word in a sentence.
func leadsDetail(rest string) bool {
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, " code"), " ")
	return len(rest) > 1 && (rest[0] == ':' || rest[0] == '[' || isDigit(rest[0]) || isUpper(rest[0]) && (isUpper(rest[1]) || isDigit(rest[1])))
}

func isHeading(line string) bool {
	if rest := strings.TrimLeft(line, "#"); rest != line {
		return strings.HasPrefix(rest, " ")
	}
	line = strings.TrimSuffix(line, ":")
	return len(line) > 4 && strings.HasPrefix(line, "**") && strings.Index(line[2:], "**") == len(line)-4
}

var instructions = []string{"Please ", "If possible", "If applicable", "Describe ", "Tell us ", "Provide ", "Paste ", "Explain ", "Thanks for ", "Thank you for "}

// isPrompt spots what a form says: a heading, a label, a question, a box or an
// instruction.
func isPrompt(line string) bool {
	last, _ := utf8.DecodeLastRuneInString(line)
	switch last {
	case '?', '？', '：':
		return true
	case ':':
		// Not "goroutine 1 [running]:" or "Traceback (most recent call last):".
		return !strings.HasSuffix(line, "]:") && !strings.HasPrefix(line, "Traceback")
	}
	_, isBox := checkbox(line)
	return isBox || isHeading(line) || slices.ContainsFunc(instructions, func(start string) bool { return strings.HasPrefix(line, start) })
}

func checkbox(line string) (ticked, ok bool) {
	if len(line) < len("- [ ]") || !strings.ContainsRune("-*+", rune(line[0])) || line[1:3] != " [" || line[4] != ']' {
		return false, false
	}
	ticked = line[3] == 'x' || line[3] == 'X'
	return ticked, (ticked || line[3] == ' ') && !strings.HasPrefix(line[5:], "(")
}

// isProse tells a sentence from a line of code or a one-word answer.
func isProse(line string) bool {
	if strings.ContainsAny(line, "{}\t") || strings.HasSuffix(line, ";") || strings.Contains(line, " = ") || strings.Contains(line, ":=") {
		return false
	}
	if first, _ := utf8.DecodeRuneInString(line); first >= utf8.RuneSelf {
		return Length(line) >= 3
	}
	return strings.Count(line, " ") >= 3
}

// isEmptyEntry spots the "1." of a list that nobody filled in.
func isEmptyEntry(line string) bool {
	return len(line) == 2 && isDigit(line[0]) && line[1] == '.' || line == "-" || line == "*"
}

func isFence(line string) bool {
	return (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) && !strings.Contains(strings.TrimLeft(line, "`"), "```")
}

var environmentWords = wordSet(`version versions revision os operating platform environment browser browsers agent useragent
	arch architecture cpu cpus gpu kernel distribution distro shell device node npm yarn python locale`)

func mentions(s string, words map[string]bool) bool {
	for word := range Words(s) {
		if words[strings.ToLower(word)] {
			return true
		}
	}
	return false
}

// setting returns the name in a line of an environment dump, such as
// `GOOS="linux"` or "- OS: macOS 14".
func setting(line string) (name string, ok bool) {
	const maxName, maxValue = 32, 160
	i := strings.IndexAny(line[:min(len(line), maxName)], "=:")
	if i < 2 || i == len(line)-1 {
		return "", false
	}
	name = line[:i]
	if line[i] == '=' {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "set "), "export ")
		value := line[i+1:]
		isCommand := strings.Contains(value, " ") && value[0] != '"' && value[0] != '\'' && value[0] != '-'
		return name, name != "" && !isCommand && !strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) })
	}
	return name, len(line) <= maxValue && (line[i+1] == ' ' || line[i+1] == '*') && mentions(name, environmentWords) && !namesFailure(line)
}

// lineKey is equal for lines that differ only in case, spacing, punctuation or
// the number of a list entry. It is FNV-1a, and zero for a line without words.
type lineKey uint64

func keyOf(line string) lineKey {
	const offset, prime = 14695981039346656037, 1099511628211
	key := lineKey(offset)
	for i := range len(line) {
		switch c := line[i]; {
		case isLetter(c):
			key = (key ^ lineKey(lower(c))) * prime
		case c >= utf8.RuneSelf || isDigit(c) && key != offset:
			key = (key ^ lineKey(c)) * prime
		}
	}
	if key == offset {
		return 0
	}
	return key
}
