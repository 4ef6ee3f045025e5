package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Split returns the spans of the documents in a YAML or JSON stream, without separators and without blank documents.
// Splitting comes first because the YAML library fails a document for a fault in the next one.
func Split(stream string) []text.Span {
	start := len(stream) - len(strings.TrimPrefix(stream, text.BOM))
	if spans := splitJSON(stream, start); spans != nil {
		return spans
	}
	var spans []text.Span
	add := func(end int) {
		// The library refuses an end marker that closes nothing.
		rest, closed := strings.CutSuffix(strings.TrimRight(stream[start:end], " \t\r\n"), "...")
		if closed && text.LineStart(rest, len(rest)) == len(rest) {
			end = start + len(rest)
		}
		if body := strings.TrimSpace(stream[start:end]); body != "" && !strings.HasPrefix(body, "%YAML") {
			spans = append(spans, text.Span{Start: start, End: end})
		}
	}
	for at := start; ; {
		found := strings.Index(stream[at:], "---")
		if found < 0 {
			break
		}
		marker := at + found
		at = marker + len("---")
		startsLine := marker == start || stream[marker-1] == '\n' || stream[marker-1] == '\r'
		if !startsLine || at < len(stream) && !isSpace(stream[at]) && stream[at] != '#' {
			continue
		}
		add(marker)
		if rest := strings.TrimSpace(stream[at:text.LineEnd(stream, at)]); rest == "" || rest[0] == '#' {
			at = text.NextLine(stream, at)
		}
		start = at
	}
	add(len(stream))
	return spans
}

// splitJSON returns nil unless the whole stream is JSON objects.
func splitJSON(stream string, start int) []text.Span {
	if !strings.HasPrefix(strings.TrimLeft(stream[start:], " \t\r\n"), "{") {
		return nil
	}
	var spans []text.Span
	for decoder := json.NewDecoder(strings.NewReader(stream[start:])); decoder.More(); {
		var raw json.RawMessage
		if decoder.Decode(&raw) != nil {
			return nil
		}
		end := start + int(decoder.InputOffset())
		spans = append(spans, text.Span{Start: end - len(raw), End: end})
	}
	if strings.TrimSpace(stream[spans[len(spans)-1].End:]) != "" {
		return nil
	}
	return spans
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

var contentLine = regexp.MustCompile(`(?m)^[ \t]*[^#\s]`)

// DocumentsIn returns the spans of the documents that hold more than comments.
func DocumentsIn(source string) []text.Span {
	return slices.DeleteFunc(Split(source), func(span text.Span) bool { return !contentLine.MatchString(span.In(source)) })
}

// FirstDocument returns the first document that holds more than comments, or "".
func FirstDocument(source string) string {
	if spans := DocumentsIn(source); len(spans) > 0 {
		return spans[0].In(source)
	}
	return ""
}
