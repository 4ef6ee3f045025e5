package shape_test

import (
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/shape"
)

func TestScreenPassesOnlyWhatTheLibraryDoes(t *testing.T) {
	var passed, handedOn int
	for _, kind := range fixture.Load(t, t.TempDir()).Catalog().Kinds() {
		for _, version := range kind.Versions {
			spec := shape.At(version.Schema(), manifest.P("spec"))
			validator := shape.NewValidator(spec)
			for seed := range 200 {
				value := fixture.Seeded(seed).Value(spec, 25)
				decoded := runtime.DeepCopyJSONValue(value)
				if unknown := shape.Decode(spec, decoded); validator.IsSettled(value) && (len(unknown) > 0 || !reflect.DeepEqual(value, decoded)) {
					t.Fatalf("%s %s: taken as settled, but decoding changes %s", kind.Name, version.Name, manifest.JSON(value))
				}
				if !shape.PassesScreen(validator, decoded) {
					handedOn++
				} else if passed++; len(shape.ValidateFully(validator, decoded)) > 0 {
					t.Fatalf("%s %s: passed, but the library says %v", kind.Name, version.Name, shape.ValidateFully(validator, decoded))
				}
			}
		}
	}
	if passed < 1000 || handedOn < 1000 {
		t.Errorf("the values are one-sided: %d passed, %d handed on", passed, handedOn)
	}
}
