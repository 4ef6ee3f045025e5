package talos

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/siderolabs/talos/pkg/machinery/config/configloader"
	"github.com/siderolabs/talos/pkg/machinery/config/encoder"
	"github.com/siderolabs/talos/pkg/machinery/config/types/block"
	"github.com/siderolabs/talos/pkg/machinery/config/types/cri"
	"github.com/siderolabs/talos/pkg/machinery/config/types/hardware"
	"github.com/siderolabs/talos/pkg/machinery/config/types/network"
	"github.com/siderolabs/talos/pkg/machinery/config/types/runtime"
	"github.com/siderolabs/talos/pkg/machinery/config/types/runtime/extensions"
	"github.com/siderolabs/talos/pkg/machinery/config/types/security"
	"github.com/siderolabs/talos/pkg/machinery/config/types/siderolink"
	"github.com/siderolabs/talos/pkg/machinery/config/types/v1alpha1"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// Schema returns that of a kind of document, or nil. The kind "" is the document with machine and cluster.
//
// It is made of the types and the descriptions that the machinery's own JSON schema is made of, since that file cannot be linked.
func Schema(kind string) *shape.Schema {
	if kind == "" {
		return mainSchema()
	}
	return kindSchemas()[kind]
}

// Kinds returns those of the other documents, in order.
func Kinds() []string { return manifest.Keys(kindSchemas()) }

func goTypes() *shape.GoTypes {
	return &shape.GoTypes{Tag: "yaml", IsScalar: isScalar, Describe: describe}
}

var mainSchema = sync.OnceValue(func() *shape.Schema { return new(goTypes().Of(reflect.TypeFor[v1alpha1.Config]())) })

var kindSchemas = sync.OnceValue(func() map[string]*shape.Schema {
	schemas, types := map[string]*shape.Schema{}, goTypes()
	for _, file := range []*encoder.FileDoc{
		block.GetFileDoc(), cri.GetFileDoc(), hardware.GetFileDoc(), network.GetFileDoc(), runtime.GetFileDoc(), extensions.GetFileDoc(),
		security.GetFileDoc(), siderolink.GetFileDoc(),
	} {
		for _, documented := range file.Structs {
			// The machinery's list of kinds is internal, so the decoder is asked.
			if loaded, err := configloader.NewFromBytes([]byte("apiVersion: v1alpha1\nkind: " + documented.Type)); err == nil {
				s := types.Of(reflect.TypeOf(loaded.Documents()[0]))
				s.Properties["apiVersion"] = shape.OneOf("The version of the document's format.", "v1alpha1")
				schemas[documented.Type] = &s
			}
		}
	}
	return schemas
})

func isScalar(t reflect.Type) bool {
	return t.String() == "time.Duration" || t.String() == "meta.URL" || t.String() == "v1alpha1.Endpoint" ||
		reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func describe(t reflect.Type, s *shape.Schema) {
	documented, isDocumented := reflect.Zero(t).Interface().(encoder.Documented)
	if !isDocumented {
		return
	}
	doc := documented.Doc()
	s.Description = doc.Description
	for _, field := range doc.Fields {
		if property, isField := s.Properties[field.Name]; isField {
			if property.Type == "string" && field.Values != nil {
				property = shape.OneOf("", field.Values...)
			}
			property.Description = cmp.Or(field.Description, property.Description)
			s.Properties[field.Name] = property
		}
	}
}

// homeOf returns the nearest mapping that has a field which was written in another, or "".
func homeOf(root *shape.Schema, name string, written manifest.Path) string {
	var homes []manifest.Path
	var visit func(s shape.Schema, path manifest.Path)
	visit = func(s shape.Schema, path manifest.Path) {
		for _, field := range manifest.Keys(s.Properties) {
			if field == name && len(path) > 0 {
				homes = append(homes, path)
			}
			visit(s.Properties[field], path.Child(field))
		}
	}
	visit(*root, nil)
	distance := func(home manifest.Path) int { return len(home) + len(written) - 2*home.Common(written) }
	slices.SortStableFunc(homes, func(a, b manifest.Path) int { return distance(a) - distance(b) })
	if len(homes) == 0 || len(homes) > 1 && distance(homes[0]) == distance(homes[1]) {
		return ""
	}
	return strings.Join(homes[0], ".")
}
