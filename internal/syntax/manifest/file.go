// Package manifest turns YAML and JSON text into objects, and maps field paths back to
// the bytes that the author wrote, even across ${VAR} expansion.
//
// It accepts any input, does no I/O, and knows nothing of schemas or LSP.
package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The limits on input, each far above real use.
const (
	MaxFileSize     = 16 << 20
	maxDocumentSize = 3 << 20 // what the API server takes in one request
	maxDocuments    = 30_000
	maxDepth        = 200
	maxChildren     = 10_000    // of one list or mapping
	maxValues       = 2_000_000 // in one file, with aliases expanded
	maxAliasValues  = 100_000   // reached through aliases, in one document
)

// File is a parsed text. Problems are part of it: a broken document leaves its neighbours whole.
type File struct {
	Text      string
	Expansion placeholder.Expansion
	Values    placeholder.Values // what the placeholders were given
	Documents []*Document
	Objects   []*Object
	Problems  []Problem

	lines      func() *text.Lines
	keepsNodes bool
}

// ProblemKind says why a text could not be read as written.
type ProblemKind int

// The kinds of Problem.
const (
	Syntax ProblemKind = iota
	DuplicateKey
	Limit
)

// Problem is a fault in the text itself.
type Problem struct {
	Kind     ProblemKind
	Span     text.Span
	Message  string
	First    text.Span // the earlier key of a DuplicateKey
	Document *Document // nil for a problem of the whole file
}

// Document is one YAML document of a file.
type Document struct {
	File  *File
	Span  text.Span // in the author's text
	Value any       // nil when the document is empty, broken or deferred
	// Deferred marks a CustomResourceDefinition, which is large and is left for the schema catalog to parse on first use.
	Deferred bool
	// Incomplete marks a document with an unknown placeholder alone on a line, which may expand to any fields.
	Incomplete bool

	body    string // the expanded text that the YAML library reads
	offset  int    // of body in the expansion
	untyped []Path
	root    func() *Node
	node    *yaml.Node // kept only by ParseToLocate
}

// Object is a mapping with an apiVersion or a kind: a document, or an item of a List.
type Object struct {
	Document                          *Document
	Value                             map[string]any
	APIVersion, Kind, Name, Namespace string
	// Untyped lists the unquoted values that are an unknown placeholder alone, and so may turn out to have any type.
	Untyped []Path

	prefix Path
}

// Unparsed returns a file of no documents, for a text that is not a manifest.
func Unparsed(source string) *File {
	return &File{Text: source, lines: sync.OnceValue(func() *text.Lines { return text.NewLines(source) })}
}

// Parse reads source, with values for its placeholders.
func Parse(source string, values placeholder.Values) *File {
	return Unparsed(source).parse(values, nil)
}

// ParseToLocate is Parse for a short-lived text whose spans will be asked for. It spends memory to save their second parse.
func ParseToLocate(source string, values placeholder.Values) *File {
	file := Unparsed(source)
	file.keepsNodes = true
	return file.parse(values, nil)
}

// Reparse reads the same text with other values, and shares the documents that those leave as they were.
func (f *File) Reparse(values placeholder.Values) *File {
	if f.Problems != nil {
		return Parse(f.Text, values)
	}
	known := map[string]*Document{}
	for _, document := range f.Documents {
		known[document.body] = document
	}
	return Unparsed(f.Text).parse(values, known)
}

func (f *File) parse(values placeholder.Values, known map[string]*Document) *File {
	if len(f.Text) > MaxFileSize {
		f.Problems = []Problem{{Kind: Limit, Message: fmt.Sprintf("the file is larger than %d MiB", MaxFileSize>>20)}}
		return f
	}
	f.Values, f.Expansion = values, placeholder.Expand(f.Text, values)
	budget, spans := maxValues, Split(f.Expansion.Text)
	if len(spans) > maxDocuments {
		f.Problems = []Problem{{Kind: Limit, Message: fmt.Sprintf("the file holds more than %d documents", maxDocuments)}}
		return f
	}
	for _, span := range spans {
		document := &Document{File: f, Span: f.Expansion.SourceSpan(span), body: span.In(f.Expansion.Text), offset: span.Start}
		document.root = sync.OnceValue(document.buildTree)
		f.Documents = append(f.Documents, document)
		if document.Deferred = IsCRD(document.body); document.Deferred {
			continue
		}
		if same := known[document.body]; same != nil {
			document.Value, document.untyped = same.Value, same.untyped
		} else {
			document.read(&budget)
		}
		f.collect(document, nil, document.Value)
		if budget < 0 {
			break
		}
	}
	return f
}

// IsCRD reports whether a YAML document is a CustomResourceDefinition, without parsing it.
func IsCRD(document string) bool {
	const line = "kind: CustomResourceDefinition"
	return strings.HasPrefix(document, line) || strings.Contains(document, "\n"+line)
}

var secretKind = regexp.MustCompile(`kind"?\s*:?\s*["']?Secret["']?\s*(#|,|\}|\r?\n|$)`)

// HoldsSecret reports whether the document is, or lists, a Secret. It works on a broken document too.
func (d *Document) HoldsSecret() bool {
	kind := String(d.Value, Path{"kind"})
	return kind == "Secret" || (kind == "" || strings.HasSuffix(kind, "List")) && secretKind.MatchString(d.body)
}

// DocumentAt returns the document that holds an offset, or nil.
func (f *File) DocumentAt(offset int) *Document {
	if i := sort.Search(len(f.Documents), func(i int) bool { return f.Documents[i].Span.Start > offset }); i > 0 {
		return f.Documents[i-1]
	}
	return nil
}

// Lines returns the file's line index.
func (f *File) Lines() *text.Lines { return f.lines() }

func (d *Document) read(budget *int) {
	if len(d.body) > maxDocumentSize {
		d.problem(Limit, text.At(0), fmt.Sprintf("the document is larger than %d MiB, which no API server accepts", maxDocumentSize>>20))
		return
	}
	node, err := d.parse()
	if err != nil && d.maskUnparsable() {
		node, err = d.parse()
	}
	if err != nil {
		d.syntaxProblem(err)
		return
	}
	reader := valueReader{document: d, budget: budget, cursor: cursor{text: d.body}}
	if value, ok := reader.read(node); ok {
		d.Value = value
	}
	if d.File.keepsNodes {
		d.node = node
	}
}

func (d *Document) parse() (*yaml.Node, error) {
	if d.node != nil {
		return d.node, nil
	}
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(d.body), &node); err != nil {
		return nil, err
	}
	if len(node.Content) == 0 {
		return &yaml.Node{Kind: yaml.ScalarNode, Line: 1, Column: 1}, nil
	}
	return node.Content[0], nil
}

func (d *Document) problem(kind ProblemKind, span text.Span, message string) *Problem {
	d.File.Problems = append(d.File.Problems, Problem{Kind: kind, Span: d.sourceSpan(span), Message: message, Document: d})
	return &d.File.Problems[len(d.File.Problems)-1]
}

func (d *Document) sourceSpan(span text.Span) text.Span {
	return d.File.Expansion.SourceSpan(text.Span{Start: d.offset + span.Start, End: d.offset + span.End})
}

func (f *File) collect(document *Document, prefix Path, value any) {
	object := document.objectAt(prefix, value)
	if items, ok := object.Value["items"].([]any); ok && strings.HasSuffix(object.Kind, "List") {
		for i, item := range items {
			f.collect(document, prefix.Child("items").Index(i), item)
		}
	} else if object.APIVersion != "" || object.Kind != "" {
		f.Objects = append(f.Objects, object)
	}
}

func (d *Document) objectAt(prefix Path, value any) *Object {
	fields, _ := value.(map[string]any)
	object := &Object{
		Document: d, Value: fields, prefix: prefix,
		APIVersion: String(fields, Path{"apiVersion"}), Kind: String(fields, Path{"kind"}),
		Name: String(fields, Path{"metadata", "name"}), Namespace: String(fields, Path{"metadata", "namespace"}),
	}
	for _, path := range d.untyped {
		if path.Under(prefix) {
			object.Untyped = append(object.Untyped, path[len(prefix):])
		}
	}
	return object
}

// Unquoted returns the object as it is once a tool has printed it again, so that any unknown placeholder alone may turn out to have
// any type. It is the object itself if that changes nothing.
func (o *Object) Unquoted() *Object {
	var untyped []Path
	WalkUnknown(o.Value, nil, func(path Path, value string) {
		if placeholder.IsWhollyUnknown(value) {
			untyped = append(untyped, slices.Clone(path))
		}
	})
	if slices.SortFunc(untyped, slices.Compare); slices.EqualFunc(untyped, o.Untyped, Path.Equal) {
		return o
	}
	unquoted := *o
	unquoted.Untyped = untyped
	return &unquoted
}

// Inside returns one of the object's values as an object.
func (o *Object) Inside(path Path) *Object {
	value, _ := Get(o.Value, path)
	return o.Document.objectAt(o.prefix.Child(path...), value)
}

// SplitAPIVersion returns the group and the version of an apiVersion.
func SplitAPIVersion(apiVersion string) (group, version string) {
	group, version, found := strings.Cut(apiVersion, "/")
	if !found && !strings.Contains(group, ".") {
		return "", apiVersion
	}
	return group, version
}

// Group returns the object's API group.
func (o *Object) Group() string {
	group, _ := SplitAPIVersion(o.APIVersion)
	return group
}

// Version returns the object's API version without its group.
func (o *Object) Version() string {
	_, version := SplitAPIVersion(o.APIVersion)
	return version
}
