package talos

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/siderolabs/talos/pkg/machinery/config/configpatcher"
	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// patch is one operation of a JSON patch, or one text. It is kept as YAML nodes, which can lose parts and still spell the rest as the
// author did: to Talos, off is a string.
type patch struct {
	// at is the field that holds the patch.
	at manifest.Path
	// documents has the root of each. That of an operation is a list of one.
	documents []*yaml.Node
	// written has the documents of a text with their spans. It is nil for an operation.
	written []*manifest.Document
	// holes are the values that are not known. misfits are those that were taken out, since no word can stand there.
	holes, misfits []*part
	// left has the nodes that are left out.
	left map[*yaml.Node]bool
}

// part is a node of a patch, and the way to it.
type part struct {
	node     *yaml.Node
	parent   *part
	document int
	path     manifest.Path
}

func operationPatch(at manifest.Path, operation map[string]any) *patch {
	// The provider's type has only these three fields.
	encoded, _ := json.Marshal([]any{map[string]any{"op": operation["op"], "path": operation["path"], "value": operation["value"]}})
	p := &patch{at: at}
	_ = p.parse(string(encoded)) // JSON is YAML
	return p
}

func (p *patch) parse(source string) error {
	p.left = map[*yaml.Node]bool{}
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if root := document.Content[0]; root.Tag != "!!null" {
			p.documents = append(p.documents, root)
		}
	}
}

func (p *patch) isJSON() bool {
	return len(p.documents) > 0 && p.documents[0].Kind == yaml.SequenceNode
}

func (p *patch) roots() (roots []*part) {
	for i, document := range p.documents {
		roots = append(roots, &part{node: document, document: i})
	}
	return roots
}

// headers are the keys without which a document or an operation means nothing.
var headers = []string{"apiVersion", "kind", "name", "op", "path"}

func (a *part) isHeader() bool {
	isInOperation := len(a.path) == 2 && a.parent.parent.node.Kind == yaml.SequenceNode
	return (len(a.path) == 1 || isInOperation) && slices.Contains(headers, a.path.Last())
}

func (a *part) children() (children []*part) {
	for i, node := range a.node.Content {
		if a.node.Kind == yaml.SequenceNode {
			children = append(children, &part{node, a, a.document, a.path.Child(strconv.Itoa(i))})
		} else if i%2 == 1 {
			children = append(children, &part{node, a, a.document, a.path.Child(a.node.Content[i-1].Value)})
		}
	}
	return children
}

func (a *part) field(key string) *part {
	children := a.children()
	if at := slices.IndexFunc(children, func(child *part) bool { return child.path.Last() == key }); at >= 0 {
		return children[at]
	}
	return nil
}

func (a *part) holds(other *part) bool {
	return a.document == other.document && other.path.Under(a.path)
}

// operation returns the one that a part lies in, or nil.
func (a *part) operation() *part {
	for ; a.parent != nil; a = a.parent {
		if len(a.path) == 1 && a.parent.node.Kind == yaml.SequenceNode {
			return a
		}
	}
	return nil
}

// target returns the path in the configuration that a part writes.
func (a *part) target() manifest.Path {
	if operation := a.operation(); operation != nil && operation.field("path") != nil {
		return manifest.ParsePointer(operation.field("path").node.Value).Child(a.path[min(2, len(a.path)):]...)
	}
	return a.path
}

// text writes the patch without the nodes that are left out, and without some more.
func (p *patch) text(without ...*part) string {
	left := maps.Clone(p.left)
	for _, part := range without {
		left[part.node] = true
	}
	var copyOf func(*yaml.Node) *yaml.Node
	copyOf = func(node *yaml.Node) *yaml.Node {
		if node.Kind == yaml.AliasNode { // its anchor may be left out; the parser of package manifest has refused a loop
			node = node.Alias
		}
		copied := &yaml.Node{Kind: node.Kind, Style: node.Style &^ yaml.FlowStyle, Tag: node.Tag, Value: node.Value}
		for i, child := range node.Content {
			if !left[child] && (node.Kind == yaml.SequenceNode || i%2 == 1 || !left[node.Content[i+1]]) {
				copied.Content = append(copied.Content, copyOf(child))
			}
		}
		if copied.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 { // the encoder gets some blocks wrong
			copied.Style = yaml.DoubleQuotedStyle
		}
		return copied
	}
	var documents []string
	for _, document := range p.documents {
		if !left[document] {
			copied := copyOf(document)
			if isMain(document) {
				markAsMain(copied)
			}
			encoded, _ := yaml.Marshal(copied) // it has been parsed
			documents = append(documents, string(encoded))
		}
	}
	return strings.Join(documents, "---\n")
}

// isMain reports whether a document has one of the keys by which Talos knows the one that has no kind.
func isMain(document *yaml.Node) bool {
	root := &part{node: document}
	return slices.ContainsFunc([]string{"machine", "cluster", "debug", "persist"}, func(key string) bool { return root.field(key) != nil })
}

// markAsMain keeps such a document recognisable when its keys are left out.
func markAsMain(document *yaml.Node) {
	if !isMain(document) {
		document.Content = append(document.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "debug"},
			&yaml.Node{Kind: yaml.ScalarNode, Value: "false"})
	}
}

// only writes a patch that has one part, and what that cannot do without.
func (p *patch) only(a *part, without ...*part) string {
	for ; a != nil; a = a.parent {
		siblings := p.roots()
		if a.parent != nil {
			siblings = a.parent.children()
		}
		for _, sibling := range siblings {
			if sibling.node != a.node && !sibling.isHeader() {
				without = append(without, sibling)
			}
		}
	}
	return p.text(without...)
}

// decodeAlone decodes what a patch writes, as if the configuration had nothing else.
func decodeAlone(patch string) error {
	var operations []struct {
		Op, Path string
		Value    yaml.Node
	}
	if yaml.Unmarshal([]byte(patch), &operations) != nil {
		_, err := configpatcher.LoadPatch([]byte(patch))
		return err
	}
	for _, operation := range operations {
		path, node := manifest.ParsePointer(operation.Path), &operation.Value
		if operation.Op != "add" && operation.Op != "replace" || node.IsZero() || len(path) == 0 {
			continue
		}
		for depth, segment := range slices.Backward(path) {
			if parent := shape.At(Schema(""), path[:depth]); (segment == "-" || manifest.IsIndex(segment)) &&
				(parent == nil || parent.Type != "object") {
				node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
			} else {
				node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: segment}, node}}
			}
		}
		markAsMain(node)
		encoded, _ := yaml.Marshal(node)
		if err := decode(encoded); err != nil {
			return err
		}
	}
	return nil
}

func isUnknownKey(err error) bool {
	return err != nil && strings.Contains(err.Error(), "unknown keys found")
}

// findHoles takes out each unknown value in whose place a word does not decode. It reports whether the rest still means something.
func (p *patch) findHoles(parts []*part) bool {
	for _, a := range parts {
		isHole := embedded.IsOpaque(a.node.Value) && a.node.Kind == yaml.ScalarNode
		hasUnknownKey := embedded.IsOpaque(a.path.Last()) && a.path.Last() != "$patch"
		switch {
		case isHole && a.isHeader() && a.path.Last() != "name", isHole && a.parent == nil:
			return false
		case hasUnknownKey && decodeAlone(p.only(a)) != nil:
			p.left[a.node], p.misfits = true, append(p.misfits, a)
		case isHole:
			if err := decodeAlone(p.only(a)); err == nil || isUnknownKey(err) {
				p.holes = append(p.holes, a)
			} else if operation := a.operation(); operation != nil && len(a.path) == 2 {
				p.left[operation.node], p.misfits = true, append(p.misfits, a)
			} else {
				p.left[a.node], p.misfits = true, append(p.misfits, a)
			}
		case !p.findHoles(a.children()):
			return false
		}
	}
	return true
}

// culprits returns the smallest parts that fail alone, each with its error.
func (p *patch) culprits(parts []*part, try func(patch string) error, report func(*part, error)) (found bool) {
	for _, a := range parts {
		if p.left[a.node] || a.isHeader() {
			continue
		}
		err := try(p.only(a))
		if err == nil {
			continue
		}
		found = true
		children := slices.DeleteFunc(a.children(), (*part).isHeader)
		isOperation := len(a.path) == 1 && a.operation() != nil
		if a.field("$patch") != nil || children == nil {
			report(a, err)
		} else if emptyErr := try(p.only(a, children...)); emptyErr != nil && a.parent != nil && !isOperation {
			report(a, emptyErr)
		} else if emptyErr != nil && a.field("kind") != nil || !p.culprits(children, try, report) {
			report(a, err)
		}
	}
	return found
}

// place points a fault at a part, or at its key.
func (p *patch) place(fault *embedded.Fault, a *part, onKey bool) {
	switch {
	case a == nil:
		fault.Path = p.at
	case p.written == nil:
		fault.Path, fault.OnKey = p.at.Child(a.path[min(1, len(a.path)):]...), onKey
	default:
		fault.Path, fault.OnKey = a.path, onKey
		*fault = embedded.Reading{Faults: []embedded.Fault{*fault}}.InDocument(p.written[min(a.document, len(p.written)-1)]).Faults[0]
		fault.Path = p.at
	}
}

// spanOfSegment returns where a pointer has one of its segments, or nil.
func spanOfSegment(pointer string, depth int) *text.Span {
	segments := strings.Split(pointer, "/")
	if depth+1 >= len(segments) {
		return nil
	}
	start := len(strings.Join(segments[:depth+1], "/")) + len("/")
	return &text.Span{Start: start, End: start + len(segments[depth+1])}
}

// repeatedKey returns where a text first has a key again, or nil.
func (p *patch) repeatedKey() *text.Span {
	if p.written != nil {
		for _, problem := range p.written[0].File.Problems {
			if problem.Kind == manifest.DuplicateKey {
				return &problem.Span
			}
		}
	}
	return nil
}

// fieldNamedIn narrows a mapping to the one scalar whose key is a word of a message. Leaving out a required field mends nothing.
func (a *part) fieldNamedIn(message string) *part {
	words := strings.FieldsFunc(message, func(r rune) bool { return !unicode.IsLetter(r) })
	named := slices.DeleteFunc(a.children(), func(child *part) bool {
		return child.node.Kind != yaml.ScalarNode || !slices.Contains(words, child.path.Last())
	})
	if len(named) == 1 {
		return named[0]
	}
	return a
}
