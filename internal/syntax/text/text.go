// Package text holds byte spans, edits, and the conversion of offsets to lines and columns.
//
// It opens no file and knows nothing of YAML.
package text

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// BOM is the byte order mark, which an editor's buffer may still begin with.
const BOM = "\uFEFF"

// Span is the half-open byte range [Start, End).
type Span struct{ Start, End int }

// At returns the empty span at offset.
func At(offset int) Span { return Span{offset, offset} }

// In returns the text that the span covers.
func (s Span) In(source string) string { return source[s.Start:s.End] }

// Touches reports whether offset lies in the span or at its end, as a cursor may.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// Covers reports whether other lies wholly inside s.
func (s Span) Covers(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Overlaps reports whether the spans share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Edit replaces a span with new text.
type Edit struct {
	Span Span
	Text string
}

// ErrOverlap is returned for edits that touch the same bytes.
var ErrOverlap = errors.New("edits overlap")

// InOrder returns edits by position, or ErrOverlap. Insertions at one offset keep their order.
func InOrder(edits []Edit) ([]Edit, error) {
	sorted := slices.Clone(edits)
	slices.SortStableFunc(sorted, func(a, b Edit) int {
		return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End)
	})
	for i := 1; i < len(sorted); i++ {
		if sorted[i].Span.Start < sorted[i-1].Span.End {
			return nil, ErrOverlap
		}
	}
	return sorted, nil
}

// Apply returns source with all edits made.
func Apply(source string, edits []Edit) (string, error) {
	sorted, err := InOrder(edits)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0
	for _, edit := range sorted {
		out.WriteString(source[done:edit.Span.Start])
		out.WriteString(edit.Text)
		done = edit.Span.End
	}
	out.WriteString(source[done:])
	return out.String(), nil
}

// Newline returns the line end that source uses.
func Newline(source string) string {
	if i := strings.IndexByte(source, '\n'); i > 0 && source[i-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// LineStart returns the offset at which the line holding offset begins.
func LineStart(source string, offset int) int {
	start := strings.LastIndexAny(source[:offset], "\r\n") + 1
	if start == 0 && offset >= len(BOM) && strings.HasPrefix(source, BOM) {
		return len(BOM)
	}
	return start
}

// LineEnd returns the offset of the line end that follows offset, or the end of source.
func LineEnd(source string, offset int) int {
	if i := strings.IndexAny(source[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(source)
}

// NextLine returns the offset at which the line after offset begins, or the end of source.
func NextLine(source string, offset int) int {
	end := LineEnd(source, offset)
	if strings.HasPrefix(source[end:], "\r\n") {
		return end + 2
	}
	return min(end+1, len(source))
}
