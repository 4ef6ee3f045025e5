package manifest

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Fields is a mapping that keeps its order when written.
type Fields []Field

// Field is one key of Fields. Its value is Fields or a JSON value.
type Field struct {
	Key   string
	Value any
}

// Nest returns value under the keys of path.
func Nest(path Path, value any) any {
	for i := len(path) - 1; i >= 0; i-- {
		value = Fields{{path[i], value}}
	}
	return value
}

// Format is a document's way of writing, which new text follows.
type Format struct {
	Indent  string // one level
	Newline string
	JSON    bool
}

// Format returns how the document is written.
func (d *Document) Format() Format {
	format := Format{Indent: "  ", Newline: text.Newline(d.File.Text)}
	root := d.Root()
	// An indented mapping is never JSON, and asking the JSON library would copy the document's text.
	isIndented := root != nil && root.Kind == Mapping && root.Style == Plain
	format.JSON = !isIndented && json.Valid([]byte(d.body))
	if root != nil {
		for _, entry := range root.Entries {
			if entry.Value.Kind == Mapping && entry.Value.Style == Plain {
				format.Indent = strings.Repeat(" ", max(1, entry.Value.column()-entry.Key.column()))
				break
			}
		}
	}
	return format
}

func (n *Node) column() int { return n.Span.Start - text.LineStart(n.document.File.Text, n.Span.Start) }

// Inline writes a value on one line. Stand-ins become their placeholders again.
func (f Format) Inline(value any) string {
	var parts []string
	switch value := ordered(value).(type) {
	case Fields:
		for _, field := range value {
			parts = append(parts, f.Inline(field.Key)+": "+f.Inline(field.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, f.Inline(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		if typed, err := ParseValue(value); !f.JSON && err == nil && typed == any(value) && !strings.ContainsAny(value, ",[]{}?\n") {
			return placeholder.Restore(value)
		}
	}
	return JSON(value)
}

// JSON writes a value as compact JSON, for people to read.
func JSON(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "null"
	}
	return placeholder.Restore(strings.TrimSpace(out.String()))
}

// Lines writes a value in block style, from column 0.
func (f Format) Lines(value any) []string {
	var lines []string
	switch value := ordered(value).(type) {
	case Fields:
		for _, field := range value {
			lines = append(lines, f.entryLines(field)...)
		}
	case []any:
		for _, item := range value {
			itemLines := Indent(f.Lines(item), "  ")
			itemLines[0] = "- " + itemLines[0][2:]
			lines = append(lines, itemLines...)
		}
	}
	if lines == nil {
		return []string{f.Inline(value)}
	}
	return lines
}

func (f Format) entryLines(field Field) []string {
	key := f.Inline(field.Key) + ":"
	switch value := ordered(field.Value).(type) {
	case Fields:
		if len(value) > 0 {
			return append([]string{key}, Indent(f.Lines(value), f.Indent)...)
		}
	case []any:
		if len(value) > 0 {
			return append([]string{key}, f.Lines(value)...)
		}
	}
	return []string{key + " " + f.Inline(field.Value)}
}

func ordered(value any) any {
	unordered, ok := value.(map[string]any)
	if !ok {
		return value
	}
	fields := Fields{}
	for _, key := range Keys(unordered) {
		fields = append(fields, Field{key, unordered[key]})
	}
	return fields
}

// Indent returns lines with prefix before each one that is not empty.
func Indent(lines []string, prefix string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			indented[i] = prefix + line
		}
	}
	return indented
}
