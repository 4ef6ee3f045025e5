package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

var tooDeep = fmt.Sprintf("the document nests more than %d levels deep", maxDepth)

// valueReader turns the library's nodes into the values that kubectl would send.
type valueReader struct {
	document    *Document
	cursor      cursor
	budget      *int
	path        Path
	depth       int
	alias       *yaml.Node // the outermost alias being expanded
	aliasValues int
}

func (r *valueReader) fail(kind ProblemKind, node *yaml.Node, message string) (any, bool) {
	if r.alias != nil {
		node = r.alias
	}
	start := r.cursor.seek(node.Line, node.Column)
	r.document.problem(kind, text.Span{Start: start, End: text.LineEnd(r.cursor.text, start)}, message)
	return nil, false
}

func (r *valueReader) read(node *yaml.Node) (any, bool) {
	if *r.budget--; *r.budget < 0 {
		return r.fail(Limit, node, fmt.Sprintf("the file holds more than %d values", maxValues))
	}
	if r.alias != nil {
		if r.aliasValues += 1 + len(node.Value)/32; r.aliasValues > maxAliasValues {
			return r.fail(Limit, node, fmt.Sprintf("aliases expand to more than %d values", maxAliasValues))
		}
	}
	if node.Kind == yaml.ScalarNode {
		return r.scalar(node)
	}
	if r.depth++; r.depth > maxDepth {
		return r.fail(Limit, node, tooDeep)
	}
	defer func() { r.depth-- }()
	if children := len(node.Content); children > 2*maxChildren || children > maxChildren && node.Kind == yaml.SequenceNode {
		return r.fail(Limit, node, fmt.Sprintf("a list or a mapping has more than %d entries", maxChildren))
	}
	switch node.Kind {
	case yaml.MappingNode:
		return r.mapping(node)
	case yaml.SequenceNode:
		return r.sequence(node)
	}
	if r.alias == nil {
		r.alias = node
		defer func() { r.alias = nil }()
	}
	return r.read(node.Alias)
}

func (r *valueReader) scalar(node *yaml.Node) (any, bool) {
	value, err := scalarValue(node)
	if err != nil {
		return r.fail(Syntax, node, "this value cannot be sent as JSON; quote it")
	}
	if node.Style == 0 && placeholder.IsWhollyUnknown(node.Value) {
		r.document.untyped = append(r.document.untyped, slices.Clone(r.path))
	}
	return value, true
}

func (r *valueReader) child(segment string, node *yaml.Node) (any, bool) {
	r.path = append(r.path, segment)
	value, ok := r.read(node)
	r.path = r.path.Parent()
	return value, ok
}

func (r *valueReader) sequence(node *yaml.Node) (any, bool) {
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		var ok bool
		if items[i], ok = r.child(strconv.Itoa(i), item); !ok {
			return nil, false
		}
	}
	return items, true
}

func (r *valueReader) mapping(node *yaml.Node) (any, bool) {
	fields := make(map[string]any, len(node.Content)/2)
	var written map[string]*yaml.Node // made once a key repeats, which is rare
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if isMerge(keyNode) {
			if !r.merge(fields, valueNode) {
				return nil, false
			}
			continue
		}
		key, ok := keyText(keyNode)
		if !ok {
			return r.fail(Syntax, node, "a key must be a string; a value that starts with {{ must be quoted")
		}
		if _, repeated := fields[key]; repeated && r.alias == nil {
			if written == nil {
				written = firstKeys(node)
			}
			r.reportRepeat(written[key], keyNode)
		}
		if fields[key], ok = r.child(key, valueNode); !ok {
			return nil, false
		}
	}
	return fields, true
}

func firstKeys(mapping *yaml.Node) map[string]*yaml.Node {
	first := map[string]*yaml.Node{}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		key, _ := keyText(mapping.Content[i])
		first[key] = mapping.Content[i]
	}
	return first
}

// reportRepeat lets a key override a merged one, which is what merging is for.
func (r *valueReader) reportRepeat(first, again *yaml.Node) {
	const maxProblems = 200
	if first == again || len(r.document.File.Problems) > maxProblems {
		return
	}
	firstSpan := r.document.sourceSpan(r.cursor.scalarSpan(first))
	message := fmt.Sprintf("key %q is set twice, and only one of the values can take effect", again.Value)
	r.document.problem(DuplicateKey, r.cursor.scalarSpan(again), message).First = firstSpan
}

// merge follows kubectl: a merge overwrites the keys above it, and in a list of merges the first wins.
func (r *valueReader) merge(fields map[string]any, node *yaml.Node) bool {
	for _, source := range slices.Backward(mergeSources(node)) {
		value, ok := r.read(source)
		if !ok {
			return false
		}
		merged, ok := value.(map[string]any)
		if !ok {
			r.fail(Syntax, source, "<< merges a mapping or a list of mappings")
			return false
		}
		for key, child := range merged {
			fields[key] = child
		}
	}
	return true
}

func mergeSources(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.Tag == "!!merge" }

func keyText(node *yaml.Node) (string, bool) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.ScalarNode {
		return "", false
	}
	switch value, err := scalarValue(node); value := value.(type) {
	case string:
		return value, true
	case nil:
		return node.Value, err != nil
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 32), true
	default:
		return fmt.Sprint(value), true
	}
}

func scalarValue(node *yaml.Node) (any, error) {
	switch {
	case node.Style&yaml.TaggedStyle != 0 && strings.HasPrefix(node.Tag, "!!"):
		return ParseValue(node.Tag + " " + strconv.Quote(node.Value))
	case node.Style != 0:
		return node.Value, nil
	}
	return plainValue(node.Value)
}

// plainValue types an unquoted scalar by the rules of YAML 1.1. Only odd numbers need the library.
func plainValue(plain string) (any, error) {
	switch plain {
	case "", "~", "null", "Null", "NULL":
		return nil, nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return false, nil
	}
	if !strings.Contains("+-.0123456789", plain[:1]) || strings.Trim(plain, "0123456789abcdefABCDEFxXoOinIN_.+-") != "" ||
		strings.Trim(plain, "-.") == "" {
		return plain, nil
	}
	if number, err := strconv.ParseInt(plain, 10, 64); err == nil && strconv.FormatInt(number, 10) == plain {
		return number, nil
	}
	return parseWithLibrary(plain)
}

// ParseValue reads a YAML text as kubectl and Cluster API's patch engine do.
func ParseValue(source string) (any, error) {
	if isPlainLine(source) {
		return plainValue(source)
	}
	return parseWithLibrary(source)
}

// ToJSON converts one YAML document as Parse reads it, but with no placeholders. It makes fewer copies than sigs.k8s.io/yaml.
func ToJSON(source string) ([]byte, error) {
	value, err := ToValue(source)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// ToValue returns the value that ToJSON encodes.
func ToValue(source string) (any, error) {
	document := &Document{File: Unparsed(source), body: source}
	node, err := document.parse()
	if err != nil {
		return nil, err
	}
	reader := valueReader{document: document, budget: new(maxValues), cursor: cursor{text: source}}
	value, ok := reader.read(node)
	if !ok {
		return nil, errors.New(document.File.Problems[len(document.File.Problems)-1].Message)
	}
	return value, nil
}

// isPlainLine recognises text that can only be one unquoted scalar, as most rendered templates are.
func isPlainLine(source string) bool {
	for i := range len(source) {
		c := source[i]
		word := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '/'
		if !word && (i == 0 || !strings.Contains(" -_.,=+", source[i:i+1])) {
			return false
		}
	}
	return !strings.HasSuffix(source, " ")
}

func parseWithLibrary(source string) (any, error) {
	encoded, err := sigsyaml.YAMLToJSON([]byte(source))
	if err != nil {
		return nil, err
	}
	var value any
	err = utiljson.Unmarshal(encoded, &value)
	return value, err
}
