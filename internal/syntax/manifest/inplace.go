package manifest

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ParseInPlace parses a part of a text alone. The spans of the result, and edits of it, hold in the whole text.
func ParseInPlace(source string, part text.Span, values placeholder.Values) *File {
	return Parse(BlankBefore(source, part.Start)+part.In(source), values)
}

// BlankBefore returns white space as long as the text before an offset, which keeps that offset's column.
// A separator starts a new document at the offset's line, so that the white space is no part of it.
func BlankBefore(source string, offset int) string {
	line, newline := text.LineStart(source, offset), text.Newline(source)
	separator := newline + "---" + newline
	if line < len(separator) {
		separator = strings.Repeat("\n", line)
	}
	return strings.Repeat(" ", line-len(separator)) + separator + strings.Repeat(" ", offset-line)
}
