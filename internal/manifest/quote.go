package manifest

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/text"
)

// QuoteSpan is yamledit.QuoteSpan, for the callers in diagnostics that have not moved to that package.
func QuoteSpan(source string, span text.Span) text.Edit {
	raw := span.In(source)
	if strings.ContainsAny(raw, `"\`) {
		return text.Edit{Span: span, Text: "'" + strings.ReplaceAll(raw, "'", "''") + "'"}
	}
	return text.Edit{Span: span, Text: `"` + raw + `"`}
}
