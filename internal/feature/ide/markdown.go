package ide

import (
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Markdown is documentation in which text from files and CRDs is escaped, so that it cannot become a link, an image or HTML.
type Markdown string

var (
	markdownPunctuation = regexp.MustCompile("[\\\\`*_\\[\\]<>#|~&]")
	escapeOrCode        = regexp.MustCompile("\\\\(.)|`+ (.*?) `+")
)

// Plain returns the text for an editor that cannot show Markdown.
func (m Markdown) Plain() string { return escapeOrCode.ReplaceAllString(string(m), "$1$2") }

func prose(s string) Markdown {
	return Markdown(markdownPunctuation.ReplaceAllString(placeholder.Restore(s), `\$0`))
}

func code(s string) Markdown {
	s = strings.Join(strings.Fields(placeholder.Restore(s)), " ")
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return Markdown(fence + " " + s + " " + fence)
}

func join(separator string, parts ...Markdown) Markdown {
	var joined Markdown
	for _, part := range slices.DeleteFunc(parts, func(part Markdown) bool { return part == "" }) {
		if joined != "" {
			joined += Markdown(separator)
		}
		joined += part
	}
	return joined
}

func paragraphs(parts ...Markdown) Markdown { return join("\n\n", parts...) }

// describeField heads a schema's description with its name and type.
func describeField(name string, parent, field *shape.Schema) Markdown {
	heading := code(name) + ": " + prose(shape.TypeName(field))
	if shape.Requires(parent, name) {
		heading += ", required"
	}
	return paragraphs(heading, describe(withoutCredential(name, field)))
}

// describe gives a schema's description, default and constraints.
func describe(s *shape.Schema) Markdown {
	if s == nil {
		return ""
	}
	var facts []Markdown
	add := func(label string, value Markdown) {
		if value != "" {
			facts = append(facts, Markdown("- "+label+": ")+value)
		}
	}
	if s = withoutCredential("", s); s.Default.Object != nil {
		add("Default", code(manifest.JSON(s.Default.Object)))
	}
	for _, limit := range shape.Limits(s) {
		var values []Markdown
		for _, value := range limit.Values {
			if limit.IsCode {
				values = append(values, code(value))
			} else {
				values = append(values, prose(value))
			}
		}
		add(limit.Label, join(", ", values...))
	}
	return paragraphs(prose(s.Description), join("\n", facts...))
}

// withoutCredential returns the schema of a field or a variable, with its default hidden if that is a credential.
func withoutCredential(name string, s *shape.Schema) *shape.Schema {
	if s == nil || !credential.IsDefault(name, s) {
		return s
	}
	hidden := *s
	hidden.Default.Object = credential.Hidden
	return &hidden
}
