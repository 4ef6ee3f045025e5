package text

import (
	"sort"
	"unicode/utf16"
	"unicode/utf8"
)

// Position is a line and a column in characters, both counted from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// Lines converts between offsets and positions. A line ends at LF, CRLF or CR.
type Lines struct {
	source string
	starts []int
}

// NewLines indexes source.
func NewLines(source string) *Lines {
	starts := []int{0}
	for end := LineEnd(source, 0); end < len(source); end = LineEnd(source, starts[len(starts)-1]) {
		starts = append(starts, NextLine(source, end))
	}
	return &Lines{source, starts}
}

// Line returns the text of a line, counted from 1, without its line end.
func (l *Lines) Line(number int) string {
	start := l.starts[number-1]
	return l.source[start:LineEnd(l.source, start)]
}

// Position returns where offset lies, for people.
func (l *Lines) Position(offset int) Position {
	line, before := l.split(offset)
	return Position{line + 1, utf8.RuneCountInString(before) + 1}
}

// UTF16 returns the line and the UTF-16 column of offset, both counted from 0.
func (l *Lines) UTF16(offset int) (line, column int) {
	line, before := l.split(offset)
	for _, r := range before {
		column += utf16.RuneLen(r)
	}
	return line, column
}

// OffsetUTF16 is the inverse of UTF16. A position past a line or past the text means its end.
func (l *Lines) OffsetUTF16(line, column int) int {
	if line >= len(l.starts) {
		return len(l.source)
	}
	content := l.Line(line + 1)
	for i, r := range content {
		if column -= utf16.RuneLen(r); column < 0 {
			return l.starts[line] + i
		}
	}
	return l.starts[line] + len(content)
}

func (l *Lines) split(offset int) (line int, before string) {
	offset = max(0, min(offset, len(l.source)))
	line = sort.SearchInts(l.starts, offset+1) - 1
	return line, l.source[l.starts[line]:offset]
}
