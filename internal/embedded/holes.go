package embedded

import (
	"hash/fnv"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// IsOpaque reports whether a text may be another when it is read: it holds a placeholder, Jinja, or a variable of a shell or systemd.
func IsOpaque(s string) bool {
	return strings.Contains(s, "$") || strings.Contains(s, "{{") || placeholder.IsUnknown(s)
}

var holePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}\n]*\}|\$\(\w+\)|\$[A-Z_]\w*|\{\{[^\n]*?\}\}|` + placeholder.StandInPattern)
})

// Holes are the parts of a text that something fills in before it is read.
type Holes struct {
	source string
	spans  []text.Span
}

// HolesIn finds the placeholders of a text, and the variables and expressions that a command on the node may replace.
func HolesIn(source string) Holes {
	holes := Holes{source: source}
	// No hole spans lines, and the pattern is slow on the many that have none.
	start := 0
	for line := range strings.Lines(source) {
		if IsOpaque(line) {
			for _, match := range holePattern().FindAllStringIndex(line, -1) {
				holes.spans = append(holes.spans, text.Span{Start: start + match[0], End: start + match[1]})
			}
		}
		start += len(line)
	}
	return holes
}

// IsEmpty reports whether there are none.
func (h Holes) IsEmpty() bool { return h.spans == nil }

func (h Holes) startsLine(span text.Span) bool {
	before := strings.TrimRight(h.source[:span.Start], " \t")
	return before == "" || before[len(before)-1] == '\n'
}

func (h Holes) endsLine(span text.Span) bool {
	after := strings.TrimLeft(h.source[span.End:], " \t\r")
	return after == "" || after[0] == '\n'
}

// HasLinesBefore reports whether a hole before an offset is alone on its line, and so may stand for any lines.
func (h Holes) HasLinesBefore(offset int) bool {
	return slices.ContainsFunc(h.spans, func(span text.Span) bool { return span.Start < offset && h.startsLine(span) && h.endsLine(span) })
}

// HasLines is HasLinesBefore for the whole text.
func (h Holes) HasLines() bool { return h.HasLinesBefore(len(h.source)) }

// OnLine reports whether the line of an offset has a hole.
func (h Holes) OnLine(offset int) bool {
	return h.Within(text.Span{Start: text.LineStart(h.source, offset), End: text.LineEnd(h.source, offset)})
}

// Within reports whether a span has a hole.
func (h Holes) Within(span text.Span) bool {
	at, _ := slices.BinarySearchFunc(h.spans, span.Start+1, func(hole text.Span, end int) int { return hole.End - end })
	return at < len(h.spans) && h.spans[at].Start < span.End
}

// MayExplain reports whether a syntax error may be gone once the holes are filled: one is on its line, opens or ends the line above,
// or may stand for the key that the lines above belong to.
func (h Holes) MayExplain(offset int) bool {
	if h.IsEmpty() || h.OnLine(offset) {
		return !h.IsEmpty()
	}
	indentation := func(line text.Span) int { return line.Start - text.LineStart(h.source, line.Start) }
	own := LineAt(h.source, offset)
	for line, isNext := own, true; ; isNext = false {
		end := len(strings.TrimRight(h.source[:text.LineStart(h.source, line.Start)], " \t\r\n"))
		if end == 0 {
			return false
		}
		line = LineAt(h.source, end)
		starts, ends := h.Within(text.Span{Start: line.Start, End: line.Start + 1}), h.Within(text.Span{Start: line.End - 1, End: line.End})
		if starts && ends || isNext && (starts || ends) {
			return true
		} else if indentation(line) <= indentation(own) {
			return false
		}
	}
}

// AsWords returns a text of the same length, with an opaque word in each hole. One that is alone on its line is left blank.
func (h Holes) AsWords() string {
	return h.filled(func(hole string) string {
		if placeholder.IsUnknown(hole) && !strings.ContainsAny(hole, "${") {
			return hole
		}
		return "$" + digits(hole, len(hole)-1)
	})
}

// AsNumbers is AsWords with a number, which in JSON and TOML can stand for a value or a part of a string.
func (h Holes) AsNumbers() string {
	const longest = 15 // more would overflow
	return h.filled(func(hole string) string {
		return digits(hole, min(len(hole), longest)) + strings.Repeat(" ", max(0, len(hole)-longest))
	})
}

func (h Holes) filled(fill func(hole string) string) string {
	if h.IsEmpty() {
		return h.source
	}
	filled := []byte(h.source)
	for _, span := range h.spans {
		if h.startsLine(span) && h.endsLine(span) {
			copy(filled[span.Start:], strings.Repeat(" ", span.End-span.Start))
			if above := strings.TrimRight(h.source[:span.Start], " \t\r\n+-"); strings.HasSuffix(above, " |") || strings.HasSuffix(above, " >") {
				filled[span.Start] = '#' // a blank first line would set the indentation of a YAML block
			}
		} else {
			copy(filled[span.Start:], fill(span.In(h.source)))
		}
	}
	return string(filled)
}

// digits returns others for each hole, so that two keys with holes stay two.
func digits(hole string, length int) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(hole))
	number := make([]byte, length)
	for i, sum := 0, hash.Sum64(); i < length; i, sum = i+1, sum/9 {
		number[i] = '1' + byte(sum%9)
	}
	return string(number)
}

// LineAt returns the line of an offset, without the white space around it.
func LineAt(source string, offset int) text.Span {
	offset = min(offset, len(source))
	line := text.Span{Start: text.LineStart(source, offset), End: text.LineEnd(source, offset)}
	line.End = line.Start + len(strings.TrimRight(line.In(source), " \t\r"))
	line.Start = line.End - len(strings.TrimLeft(line.In(source), " \t"))
	return line
}

// OffsetOfLine returns where a line begins. The first has the number 1.
func OffsetOfLine(source string, number int) (offset int) {
	for ; number > 1 && offset < len(source); number-- {
		offset = text.NextLine(source, offset)
	}
	return offset
}
