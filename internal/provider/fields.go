package provider

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// This file shows an object to CEL as Go's types show it to a webhook: an absent field reads as its zero value, and has() tells
// the two apart. Each read is noted on the way, which is how a rule that has read an unknown value is found out.

// subject is one object that the rules look at.
type subject struct {
	Object
	// canonical is Value as Go's types would hold it. It is worked out when two objects are first compared.
	canonical func() any
	// isLarge is worked out once, since each fact that is read asks.
	isLarge func() bool
	// isJudged marks the object that the faults are about, as opposed to its old state or its Cluster.
	isJudged bool
	// node and survey are nil for the subject of a webhook's rule.
	node   Node
	survey *survey
}

// isUnknown reports whether nothing can be told about the value at a path, not even that it is there.
func (s *subject) isUnknown(path manifest.Path, value any) bool {
	written, _ := value.(string)
	return slices.ContainsFunc(s.Unknown, path.Under) || placeholder.IsWhollyUnknown(written)
}

// field is a place in a subject, which may be empty.
type field struct {
	*subject
	seen   *observations
	path   manifest.Path
	value  any
	schema *shape.Schema
}

// observations are what one expression has read.
type observations struct {
	// reads are in the judged object, for a webhook's rule, and inGraph in any object, for a need.
	reads      []manifest.Path
	inGraph    []Read
	sawUnknown bool
}

func (s *subject) at(path manifest.Path, seen *observations) field {
	value, _ := manifest.Get(s.Value, path)
	return field{s, seen, path, value, shape.At(s.Version.Schema(), path)}
}

func (f field) child(segment string) field {
	value, _ := manifest.Get(f.value, manifest.Path{segment})
	schema, _ := shape.Child(f.schema, segment)
	return field{f.subject, f.seen, f.path.Child(segment), value, schema}
}

func (f field) note(isUnknown bool) {
	f.seen.sawUnknown = f.seen.sawUnknown || isUnknown || f.isUnknown(f.path, f.value)
	if f.isJudged {
		f.seen.reads = append(f.seen.reads, f.path)
	} else if f.node != nil {
		f.seen.inGraph = append(f.seen.inGraph, Read{f.node, f.path})
	}
}

// whole returns the value for something that reads all of it.
func (f field) whole() any {
	f.note(manifest.HoldsUnknown(f.value) || slices.ContainsFunc(f.Unknown, f.path.Overlaps))
	return f.value
}

var zeroValues = map[string]any{
	"string": "", "integer": int64(0), "number": 0.0, "boolean": false, "array": []any{}, "object": map[string]any{},
}

func (f field) toCEL() ref.Val {
	value, typeName := f.value, ""
	if f.schema != nil {
		typeName = f.schema.Type
	}
	if value == nil {
		value = zeroValues[typeName]
	}
	actual := manifest.TypeName(value)
	switch {
	case typeName != "" && actual != typeName && (typeName != "number" || actual != "integer"):
		f.note(true) // the schema reports it
	case typeName == "" && value == nil && f.Version.IsOpen():
		f.note(false)
		return absent{structure{f}}
	case typeName == "object" && len(f.schema.Properties) > 0, typeName == "" && actual == "object" && f.Version.IsOpen():
		return structure{f}
	case actual == "array":
		f.note(false)
		var items []ref.Val
		for _, index := range manifest.Segments(value) {
			items = append(items, f.child(index).toCEL())
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	default:
		f.whole()
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// structure is a mapping whose keys its schema fixes.
type structure struct{ field }

var (
	structureType = types.NewObjectType("structure")
	// errNoSuchField is the error of a rule that reads a field which the CRD does not have.
	errNoSuchField = errors.New("the CRD has no field")
)

// Get returns a field's value.
func (s structure) Get(name ref.Val) ref.Val {
	child := s.child(fmt.Sprint(name.Value()))
	if child.schema == nil && !s.Version.IsOpen() {
		return types.WrapErr(fmt.Errorf("%w %s", errNoSuchField, child.path))
	}
	return child.toCEL()
}

// IsSet answers has().
func (s structure) IsSet(name ref.Val) ref.Val {
	child := s.child(fmt.Sprint(name.Value()))
	child.note(false)
	return types.Bool(child.value != nil)
}

// Equal compares two mappings as a webhook would.
func (s structure) Equal(other ref.Val) ref.Val {
	to, isStructure := other.(structure)
	if !isStructure {
		return types.False
	}
	s.whole()
	to.whole()
	return types.Bool(reflect.DeepEqual(manifest.Map(s.canonical(), s.path), manifest.Map(to.canonical(), to.path)))
}

// Value returns the mapping as it is, to a function that takes it whole.
func (s structure) Value() any { return s.whole() }

// Type is for ref.Val.
func (structure) Type() ref.Type { return structureType }

// ConvertToType is for ref.Val.
func (structure) ConvertToType(to ref.Type) ref.Val {
	return types.NewErr("a mapping with fixed keys cannot become a %s", to.TypeName())
}

// ConvertToNative is for ref.Val.
func (structure) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("a mapping with fixed keys cannot become a %s", to)
}

// absent is a field that is not there, in an object without a CRD. Its type is not known, so it passes for the zero value of any.
// It is no boolean, since CEL takes only its own for those, and a rule that needs one says nothing.
type absent struct{ structure }

var absentType = types.NewObjectType("absent", traits.SizerType, traits.IterableType, traits.ContainerType)

// Equal reports whether the other value is a zero value.
func (absent) Equal(other ref.Val) ref.Val { return types.Bool(isEmpty(other.Value())) }

// Iterator lets it pass for an empty list.
func (absent) Iterator() traits.Iterator {
	return types.NewRefValList(types.DefaultTypeAdapter, nil).Iterator()
}

// Contains answers the operator "in".
func (absent) Contains(ref.Val) ref.Val { return types.False }

// Size answers size().
func (absent) Size() ref.Val { return types.IntZero }

// Type is for ref.Val.
func (absent) Type() ref.Type { return absentType }
