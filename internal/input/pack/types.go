package pack

import (
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Types says how a provider's Go types encode, which decides what its webhooks write into an object and what they take for a change.
// The provider conformance test generates it.
type Types struct {
	Version int `json:"version"`
	// Kinds is keyed by apiVersion and kind, with a space between them.
	Kinds map[string]TypedKind `json:"kinds"`
	Types map[string]*Type     `json:"types"`
}

// TypedKind is one served version of a kind.
type TypedKind struct {
	Root string `json:"root"`
	// Outline is that of the CRD on which the pack is proven.
	Outline string `json:"outline"`
	// Converted marks a version that the webhooks get only after conversion, which need not keep a pointer to an empty value.
	Converted bool `json:"converted,omitempty"`
}

// Type is one Go struct. It lists only the fields of which there is something to say.
type Type struct {
	// Always has the zero value of each field that is written even when it is empty.
	Always map[string]json.RawMessage `json:"always,omitempty"`
	// Pointers are the fields in which an empty value differs from none.
	Pointers []string `json:"pointers,omitempty"`
	// Parsed are the durations and the quantities, of which one value has several spellings.
	Parsed []string `json:"parsed,omitempty"`
	// Structs has the type of each field that is a struct or a list of them, and Maps that of each map of structs.
	Structs map[string]string `json:"structs,omitempty"`
	Maps    map[string]string `json:"maps,omitempty"`
}

// IsPointer reports whether the field at a path below a struct is a pointer.
func (t *Types) IsPointer(in *Type, path manifest.Path) bool {
	for _, segment := range path.Parent() {
		if in != nil && !manifest.IsIndex(segment) {
			in = t.Types[in.Structs[segment]]
		}
	}
	return in != nil && slices.Contains(in.Pointers, path.Last())
}

// Outline names the fields and the types in a kind's spec. A CRD does not say which release it is from, but its outline tells
// releases apart: most changes to a webhook come with a change to the fields.
func Outline(root *shape.Schema) string {
	var b digest.Builder
	addOutline(&b, shape.At(root, manifest.Path{"spec"}))
	sum := b.Sum()
	return hex.EncodeToString(sum[:8])
}

func addOutline(b *digest.Builder, s *shape.Schema) {
	if b.Bool(s != nil); s == nil {
		return
	}
	names := shape.FieldNames(s)
	b.Strings(s.Type)
	b.Strings(names...)
	for _, name := range names {
		property := s.Properties[name]
		addOutline(b, &property)
	}
	if addOutline(b, s.Items); s.AdditionalProperties != nil {
		addOutline(b, s.AdditionalProperties.Structural)
	}
}
