package explore

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Each stands in a path for any item of a list, or any key of a mapping.
const Each = "*"

// Value is a place in a chart's values that a template reads, or that lies above one.
type Value struct {
	Path manifest.Path
	// Keys are those that are read below it.
	Keys map[string]*Value
	// IsWhole marks a value that is printed or handed on with all that is in it.
	IsWhole bool
	// IsSet marks a value that a template writes.
	IsSet bool
	// Readers are the places that name the last key of the path.
	Readers []Reader

	shape shape
	term  *term
}

// Reader is a key in a template's text.
type Reader struct {
	File *File
	Span text.Span
}

// shape is what the use of a value says of its type.
type shape int

const (
	anyShape shape = iota
	textShape
	versionShape
	// nameShape is the name of a template.
	nameShape
	numberShape
	listShape
	mappingShape
)

func (v *Value) key(name string) *Value {
	if v.Keys[name] == nil {
		if v.Keys == nil {
			v.Keys = map[string]*Value{}
		}
		v.Keys[name] = &Value{Path: v.Path.Child(name)}
	}
	return v.Keys[name]
}

func (v *Value) readAt(reader Reader) {
	if reader.File != nil && !slices.Contains(v.Readers, reader) {
		v.Readers = append(v.Readers, reader)
	}
}

// At returns the places that stand for a path. There are several where a key is read both by its name and as any key.
func (v *Value) At(path manifest.Path) []*Value {
	found := []*Value{v}
	for _, segment := range path {
		var next []*Value
		for _, value := range found {
			for _, key := range slices.Compact([]string{segment, Each}) {
				if child := value.Keys[key]; child != nil {
					next = append(next, child)
				}
			}
		}
		found = next
	}
	return found
}

// IsPassedOn reports whether a path is, or lies in, a value that is used whole.
func (v *Value) IsPassedOn(path manifest.Path) bool {
	for length := range len(path) + 1 {
		if slices.ContainsFunc(v.At(path[:length]), func(above *Value) bool { return above.IsWhole }) {
			return true
		}
	}
	return false
}

// Walk visits the value and all below it, in order of their keys.
func (v *Value) Walk(visit func(*Value)) {
	visit(v)
	for _, key := range manifest.Keys(v.Keys) {
		v.Keys[key].Walk(visit)
	}
}
