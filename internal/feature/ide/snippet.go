package ide

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var (
	snippetEscaper = strings.NewReplacer(`\`, `\\`, `$`, `\$`)
	tabStop        = regexp.MustCompile(`\$\d+|\$\{\d+\|(\w+)[\w,]*\|\}`)
	choiceList     = regexp.MustCompile(`^\w+(,\w+)*$`)
)

// snippet joins lines that begin at span.
func (c *completer) snippet(span text.Span, lines []string) string {
	before := strings.TrimLeft(c.source[text.LineStart(c.source, span.Start):span.Start], " ")
	return strings.Join(lines, "\n"+strings.Repeat(" ", len(before)))
}

// plain is a snippet's lines for an editor without snippets: no tab stops, the first of each choice, and whole indentation.
func (c *completer) plain(span text.Span, lines []string) string {
	return tabStop.ReplaceAllString(strings.Join(lines, text.Newline(c.source)+strings.Repeat(" ", c.column(span.Start))), "$1")
}

// snippetWriter writes fields in a document's style, with a tab stop for each value.
type snippetWriter struct {
	indent, listIndent string
	stops              int
}

func (c *completer) writer() *snippetWriter {
	w := &snippetWriter{indent: c.object.Document.Format().Indent}
	if found := firstList.FindStringSubmatch(c.source); found != nil && len(found[2]) > len(found[1]) {
		w.listIndent = found[2][len(found[1]):]
	}
	return w
}

var firstList = regexp.MustCompile(`(?m)^([ -]*)\w+: *\r?\n( *)- `)

func (w *snippetWriter) stop() string {
	w.stops++
	return "$" + strconv.Itoa(w.stops)
}

// maxSnippetDepth keeps a snippet short under a schema with many levels of required fields.
const maxSnippetDepth = 4

func (w *snippetWriter) field(name string, s *shape.Schema, depth int) []string {
	key := snippetEscaper.Replace(name) + ":"
	switch {
	case s.Type == "object" || name == "properties" || name == "items" && s.Type == "":
		return append([]string{key}, manifest.Indent(w.fields(name, s, depth), w.indent)...)
	case s.Type == "array":
		return append([]string{key}, manifest.Indent(w.item(name, s.Items, depth), w.listIndent)...)
	case s.Type == "string" && (name == "template" || name == "enabledIf"): // unquoted, {{ would open a mapping
		return []string{key + " '{{ " + w.stop() + " }}'"}
	case depth > 0: // an editor opens no list at a later tab stop, unless that is a choice
		return []string{key + " " + w.choice(s)}
	}
	return []string{key + " " + w.stop()}
}

func (w *snippetWriter) item(list string, s *shape.Schema, depth int) []string {
	lines := w.fields(list, s, depth)
	return append([]string{"- " + lines[0]}, manifest.Indent(lines[1:], "  ")...)
}

// choice is a tab stop that lists a schema's values, if those are plain words.
func (w *snippetWriter) choice(s *shape.Schema) string {
	var words []string
	for _, value := range valuesOf(s) {
		words = append(words, manifest.Format{}.Inline(value))
	}
	stop := w.stop()
	if list := strings.Join(words, ","); choiceList.MatchString(list) {
		return "${" + stop[1:] + "|" + list + "|}"
	}
	return stop
}

// fields writes what a mapping needs, or one tab stop. A reference or a selector is left empty, to be completed as a whole.
func (w *snippetWriter) fields(parent string, s *shape.Schema, depth int) (lines []string) {
	if depth < maxSnippetDepth && !shape.Requires(s, "kind") {
		for _, name := range neededFields(parent, s) {
			field := new(s.Properties[name])
			if parent == "openAPIV3Schema" {
				field = withinVariableSchema(s, nil, manifest.Path{name})
			}
			lines = append(lines, w.field(name, field, depth+1)...)
		}
	}
	if lines == nil {
		return []string{w.stop()}
	}
	return lines
}

var (
	// usualFields are optional in the CRDs, although their parent is of no use without them.
	usualFields = map[string][]string{"openAPIV3Schema": {"type"}, "patches": {"definitions"}, "template": {"spec"}}
	// leadingFields say what a mapping is about, and so come first.
	leadingFields = []string{"name", "class", "selector"}
)

func neededFields(parent string, s *shape.Schema) []string {
	var leading, others []string
	for _, name := range shape.FieldNames(s) {
		switch {
		case !shape.Requires(s, name) && !slices.Contains(usualFields[parent], name):
		case slices.Contains(leadingFields, name):
			leading = append(leading, name)
		default:
			others = append(others, name)
		}
	}
	return append(leading, others...)
}
