package ide

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

var (
	snippetEscaper = strings.NewReplacer(`\`, `\\`, `$`, `\$`)
	tabStop        = regexp.MustCompile(`\$\d+`)
)

// snippet joins lines that begin at span, after an optional dash.
func (c *completer) snippet(span text.Span, dash string, lines []string) string {
	before := strings.TrimLeft(c.source[text.LineStart(c.source, span.Start):span.Start], " ")
	return dash + strings.Join(lines, "\n"+strings.Repeat(" ", len(before)+len(dash)))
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
		item := w.fields(name, s.Items, depth)
		return slices.Concat([]string{key, w.listIndent + "- " + item[0]}, manifest.Indent(item[1:], w.listIndent+"  "))
	case s.Type == "string" && (name == "template" || name == "enabledIf"): // unquoted, {{ would open a mapping
		return []string{key + " '{{ " + w.stop() + " }}'"}
	}
	return []string{key + " " + w.stop()}
}

// fields writes what a mapping needs, or one tab stop. A reference or a selector is left empty, to be completed as a whole.
func (w *snippetWriter) fields(parent string, s *shape.Schema, depth int) (lines []string) {
	if depth < maxSnippetDepth && !shape.Requires(s, "kind") {
		for _, name := range neededFields(parent, s) {
			lines = append(lines, w.field(name, new(s.Properties[name]), depth+1)...)
		}
	}
	if lines == nil {
		return []string{w.stop()}
	}
	return lines
}

var (
	// usualFields are optional in the CRDs, although their parent is of no use without them.
	usualFields = map[string][]string{"openAPIV3Schema": {"type"}, "patches": {"definitions"}}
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
