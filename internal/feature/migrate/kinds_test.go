package migrate_test

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// The proof compares with upstream's conversion, so this fails for any field that the table of moves gets wrong or lacks.
func TestEveryFieldOfEveryKind(t *testing.T) {
	catalog, err := schema.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range catalog.Kinds() {
		for _, version := range kind.Versions {
			if version.Name == model.V1Beta2 {
				continue
			}
			t.Run(kind.Name+"/"+version.Name, func(t *testing.T) {
				t.Parallel()
				written, err := yaml.Marshal(fullObject(version))
				if err != nil {
					t.Fatal(err)
				}
				result := planAll(t, fixture.Units(t, fixture.Dir(t, map[string]string{"full.yaml": string(written)})))
				if len(result.Texts) != 1 {
					t.Errorf("not migrated:\n%s", list(result.Leftovers))
				}
			})
		}
	}
}

// fullObject returns an object with every field of its spec set.
func fullObject(version *schema.Version) map[string]any {
	object := map[string]any{"apiVersion": version.APIVersion(), "kind": version.Kind.Name, "metadata": map[string]any{"name": "full"}}
	object["spec"] = shape.Sampler{
		Text: "10m", Number: 7, Bool: true, Optional: true,
	}.Sample(shape.At(version.Schema(), manifest.P("spec")))
	manifest.Walk(object["spec"], manifest.P("spec"), func(path manifest.Path, value any) {
		s := shape.At(version.Schema(), path)
		special := map[string]any{"apiVersion": "example.com/v1", "kind": "Toy", "token": "abcdef.0123456789abcdef", "unhealthyRange": "[1-2]"}
		switch {
		case value != any("10m"):
		case shape.Constraints(s).Format == "date-time":
			manifest.Set(object, path, "2030-01-01T00:00:00Z")
		case shape.Constraints(s).Format == "byte":
			manifest.Set(object, path, "AAAA")
		case s.Type == "" && slices.Contains(path, "openAPIV3Schema"):
			manifest.Set(object, path, nil)
		case special[path.Last()] != nil:
			manifest.Set(object, path, special[path.Last()])
		}
	})
	return object
}
