package ide

import (
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/outline"
	"github.com/capi-ls/capi-ls/internal/embedded/talos"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// host is the object that a value ends up in. For the value of a class's patch, it has only what that patch writes.
type host struct {
	kind  string
	value map[string]any
	path  manifest.Path
}

func (s *site) hostOf(path manifest.Path) host {
	if s.class != nil && s.object.Is("ClusterClass") {
		for _, operation := range s.class.Operations() {
			if top := operation.Path.Child("value"); path.Under(top) && len(operation.Target) > 0 {
				value := map[string]any{}
				manifest.Set(value, operation.Target, operation.Value)
				return host{operation.Definition.Kind, value, operation.Target.Child(path[len(top):]...)}
			}
		}
	}
	return host{s.object.Kind, s.object.Value, path}
}

// field returns the field with another document that the path lies in, and the rest of the path.
func (h host) field() (field model.TextField, below manifest.Path) {
	for _, field := range model.TextFields(h.kind) {
		if h.path.Under(field.Pattern) {
			return field, h.path[len(field.Pattern):]
		}
	}
	return field, nil
}

func isTalos(field model.TextField) bool {
	return field.Format == node.TalosFormat || field.Format == node.TalosPatchesFormat
}

// embeddedOperation returns the operation that a path lies in, if it patches another document, and the rest of the path.
func (s *site) embeddedOperation(path manifest.Path) (patched *shape.Schema, operation map[string]any, below manifest.Path) {
	if s.inText != nil {
		if s.operations == nil || len(path) == 0 {
			return nil, nil, nil
		}
		return s.inText, manifest.Map(s.operations, path[:1]), path[1:]
	}
	h := s.hostOf(path)
	if field, below := h.field(); isTalos(field) && len(below) >= 2 && below[0] == "configPatches" {
		return talos.Schema(""), manifest.Map(h.value, h.path[:len(field.Pattern)+2]), below[2:]
	}
	return nil, nil, nil
}

// embeddedSchemaAt returns the schema of a path in another program's document, and whether the path lies in one.
func (s *site) embeddedSchemaAt(path manifest.Path) (*shape.Schema, bool) {
	patched, operation, below := s.embeddedOperation(path)
	switch {
	case len(below) > 0 && below[0] == "value":
		return shape.At(patched, manifest.ParsePointer(manifest.String(operation["path"], nil)).Child(below[1:]...)), true
	case s.inText != nil && s.operations != nil:
		return shape.At(new(shape.ListOf("", operationSchema)), path), true
	case s.inText != nil:
		return shape.At(s.inText, path), true
	case below.Equal(manifest.Path{"op"}):
		return new(shape.OneOf("What the operation does.", "add", "remove", "replace", "test")), true
	}
	if field, below := s.hostOf(path).field(); field.Format == node.OutlineFormat {
		return shape.At(outline.Schema(field.Provider.Outline(field.Program)), below), true
	}
	return nil, false
}

// pointerRoot returns the schema that the site is a pointer into, or nil.
func (s *site) pointerRoot() *shape.Schema {
	if patched, _, below := s.embeddedOperation(s.path); !s.isKey && below.Equal(manifest.Path{"path"}) {
		return patched
	}
	return nil
}

// embeddedSegments offers the next segment of a pointer into another program's document.
func (c *completer) embeddedSegments(root *shape.Schema) (completions []Completion) {
	if !strings.HasPrefix(c.typed(), "/") {
		for _, name := range shape.FieldNames(root) {
			if field := root.Properties[name]; field.Type == "object" {
				start := c.value(Field, "/"+name+"/", "")
				start.Documentation, start.Continues = describe(&field), true
				completions = append(completions, start)
			}
		}
		return completions
	}
	span, parent := c.word(yamlPunctuation+"/"), shape.At(root, manifest.ParsePointer(c.typed()).Parent())
	if parent != nil && parent.Type == "array" {
		return []Completion{offer(Value, span, "-", "append to the list"), offer(Value, span, "0", "the first item")}
	}
	return fieldsOf(parent, span)
}

// textSchemas returns what gives the schema of each document in the site's string, or nil if that is no known text.
func (s *site) textSchemas() func(document any) *shape.Schema {
	if s.isKey || s.inText != nil || s.inOperation || s.node.Kind != manifest.Scalar {
		return nil
	}
	h := s.hostOf(s.path)
	if field, below := h.field(); isTalos(field) && (below.Matches(manifest.P("strategicPatches.*")) || below.Equal(manifest.Path{"data"})) {
		return talosSchema
	}
	if h.path.Last() == "content" {
		if file := node.FileAt(h.kind, h.value, h.path); file != nil {
			return file.Use.Schema
		}
	}
	return nil
}

// talosSchema also has the keys with which a document of another kind begins, until it is clear which it is.
func talosSchema(document any) *shape.Schema {
	if known := talos.Schema(manifest.String(document, manifest.Path{"kind"})); known != nil &&
		manifest.Has(document, manifest.Path{"kind"}) {
		return known
	}
	open := *talos.Schema("")
	if fields := manifest.Map(document, nil); fields != nil && fields["machine"] == nil && fields["cluster"] == nil {
		open.Properties = maps.Clone(open.Properties)
		open.Properties["apiVersion"] = shape.OneOf("The version of the document's format.", "v1alpha1")
		open.Properties["kind"] = shape.OneOf("The kind of a document other than that with machine and cluster.", talos.Kinds()...)
	}
	return &open
}

// siteInText returns the last key or scalar that is wanted in a document of the site's string, or nil.
func (s *site) siteInText(document *manifest.Document, schemaOf func(any) *shape.Schema, wanted func(*manifest.Node) bool) (found *site) {
	root := schemaOf(document.Value)
	if root == nil {
		return nil
	}
	object := s.units.Plain(s.object.File).Adopt(&manifest.Object{Document: document, Value: manifest.Map(document.Value, nil)})
	document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
		if node.Kind == manifest.Scalar && wanted(node) {
			found = &site{units: s.units, object: object, path: slices.Clone(path), node: node, isKey: isKey, inText: root}
			found.operations = manifest.List(document.Value, nil)
		}
	})
	return found
}

// typingInText leads from a string with the cursor to the place in the document that it holds. For any other site it is that site.
func (s *site) typingInText(column int) *site {
	if s == nil || s.textSchemas() == nil {
		return s
	}
	marked := embedded.HolesIn(s.node.Text).AsWords()
	offset := strings.Index(marked, marker)
	if offset < 0 {
		return nil
	}
	if indentation := column - (offset - text.LineStart(marked, offset)); s.node.Style == manifest.Block && indentation > 0 {
		marked = indented(marked, indentation) // so that columns are those of the file
		offset = strings.Index(marked, marker)
	}
	return parseTyped(marked, offset, placeholder.Values{Verbatim: true}, func(document *manifest.Document) *site {
		return s.siteInText(document, s.textSchemas(), holdsMarker)
	})
}

func indented(source string, width int) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, "---") {
			lines[i] = strings.Repeat(" ", width) + line
		}
	}
	return strings.Join(lines, "\n")
}

// hoverEmbedded describes a pointer into another program's document, or what is at an offset in a string that holds one.
func (s *site) hoverEmbedded(offset int) (Markdown, text.Span) {
	if root := s.pointerRoot(); root != nil {
		return s.hoverSegment(offset, root, pointerSegment, manifest.ParsePointer)
	}
	schemaOf := s.textSchemas()
	if schemaOf == nil {
		return "", text.Span{}
	}
	inFile := func(span text.Span) text.Span { return s.node.SpanOf(span.Start, span.End) }
	line := embedded.LineAt(s.object.File.Text, offset).In(s.object.File.Text)
	isAtCursor := func(node *manifest.Node) bool { // the first test spares most nodes the second
		return !node.IsEmpty() && strings.Contains(line, node.Text) && inFile(node.Span).Touches(offset)
	}
	documents, _ := embedded.ParseYAML(s.node.Text, embedded.FileContent, "")
	for _, document := range documents {
		inner := s.siteInText(document, schemaOf, isAtCursor)
		if inner == nil {
			continue
		}
		if root := inner.pointerRoot(); root != nil {
			return describePath(root, manifest.ParsePointer(inner.node.Text)), inFile(inner.node.Span)
		} else if field := inner.schemaAt(inner.path); field != nil {
			return describeField(inner.path.Field(), inner.schemaAt(inner.path.Parent()), field), inFile(inner.node.Span)
		}
	}
	return "", text.Span{}
}
