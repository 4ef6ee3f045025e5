package pack

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

func mistake(node *yaml.Node, wanted string) error {
	return &yaml.TypeError{Errors: []string{fmt.Sprintf("line %d: expected %s", node.Line, wanted)}}
}

// Expression is CEL, or a text with CEL between double braces.
type Expression struct {
	Text string
	Line int
}

// UnmarshalYAML reads a string.
func (e *Expression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return mistake(node, "a string")
	}
	*e = Expression{node.Value, node.Line}
	return nil
}

// Path is written with dots. A dot alone is the scope itself, and a key that has dots goes between double quotes.
type Path manifest.Path

// UnmarshalYAML reads a string.
func (p *Path) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return mistake(node, "a path such as spec.region")
	}
	*p = append(Path{}, parsePath(node.Value)...)
	return nil
}

var segmentPattern = regexp.MustCompile(`"[^"]*"|[^.]+`)

func parsePath(dotted string) manifest.Path {
	path := manifest.Path{}
	for _, segment := range segmentPattern.FindAllString(dotted, -1) {
		path = append(path, strings.Trim(segment, `"`))
	}
	return path
}

// Paths is written as one path or as a list of them.
type Paths []manifest.Path

// UnmarshalYAML reads a string or a list of strings.
func (p *Paths) UnmarshalYAML(node *yaml.Node) error {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		var path Path
		if err := path.UnmarshalYAML(item); err != nil {
			return err
		}
		*p = append(*p, manifest.Path(path))
	}
	return nil
}

// Literal is a value for a field. Its strings may hold CEL between double braces.
type Literal struct {
	JSON any
	Line int
}

// UnmarshalYAML reads any value without an alias.
func (l *Literal) UnmarshalYAML(node *yaml.Node) (err error) {
	l.Line = node.Line
	l.JSON, err = jsonOf(node)
	return err
}

func jsonOf(node *yaml.Node) (value any, err error) {
	switch node.ShortTag() {
	case "!!str":
		return node.Value, nil
	case "!!bool":
		value, err = strconv.ParseBool(node.Value)
	case "!!int":
		value, err = strconv.ParseInt(node.Value, 0, 64)
	case "!!float":
		value, err = strconv.ParseFloat(node.Value, 64)
	case "!!seq":
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			if items[i], err = jsonOf(item); err != nil {
				return nil, err
			}
		}
		value = items
	case "!!map":
		fields := map[string]any{}
		for i := 0; i < len(node.Content); i += 2 {
			if fields[node.Content[i].Value], err = jsonOf(node.Content[i+1]); err != nil {
				return nil, err
			}
		}
		value = fields
	}
	if value == nil || err != nil || node.Kind == yaml.AliasNode {
		return nil, mistake(node, "a string, a number, a boolean, a list or a mapping")
	}
	return value, nil
}

// Assignment gives a value to the field at a path.
type Assignment struct {
	Path  manifest.Path
	Value Literal
	// Key is Path as it is written.
	Key string
}

// Assignments is written as a mapping from paths to values. They are made in the order of the text.
type Assignments []Assignment

// UnmarshalYAML reads a mapping.
func (a *Assignments) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return mistake(node, "a mapping from paths to values")
	}
	for i := 0; i < len(node.Content); i += 2 {
		assignment := Assignment{Path: parsePath(node.Content[i].Value), Key: node.Content[i].Value}
		if err := assignment.Value.UnmarshalYAML(node.Content[i+1]); err != nil {
			return err
		}
		*a = append(*a, assignment)
	}
	return nil
}
