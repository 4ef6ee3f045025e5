package text

import (
	"errors"
	"strings"
	"testing"
)

func TestPositions(t *testing.T) {
	source := "a\r\né😀x\rlast"
	lines, x := NewLines(source), strings.Index(source, "x")
	if got := lines.Position(x); got != (Position{2, 3}) {
		t.Errorf("x is at %v", got)
	}
	if line, column := lines.UTF16(x); line != 1 || column != 3 || lines.OffsetUTF16(line, column) != x {
		t.Errorf("in UTF-16, x is at %d:%d", line, column)
	}
	if lines.OffsetUTF16(0, 99) != 1 || lines.OffsetUTF16(9, 0) != len(source) || lines.Line(3) != "last" {
		t.Error("a position past a line, or past the text, must mean its end")
	}
}

func TestApply(t *testing.T) {
	if got, _ := Apply("abc", []Edit{{Span{2, 3}, "C"}, {At(1), "1"}, {At(1), "2"}}); got != "a12bC" {
		t.Errorf("got %q", got)
	}
	if _, err := Apply("abc", []Edit{{Span{0, 2}, ""}, {Span{1, 3}, ""}}); !errors.Is(err, ErrOverlap) {
		t.Errorf("overlapping edits give %v", err)
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"replica": "replicas", "Version": "version", "verison": "version", "unrelated": ""} {
		if got := Nearest(word, []string{"replicas", "version"}); got != want {
			t.Errorf("%q is nearest to %q, want %q", word, got, want)
		}
	}
}
