package shape_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

func texts(errs field.ErrorList) (all []string) {
	for _, err := range errs {
		all = append(all, err.Error())
	}
	return slices.Sorted(slices.Values(all))
}

func TestFastValidatorChangesNoVerdict(t *testing.T) {
	var passed, handedOn int
	for _, kind := range fixture.Load(t, t.TempDir()).Catalog().Kinds() {
		for _, version := range kind.Versions {
			spec := shape.At(version.Schema(), manifest.P("spec"))
			validator := shape.NewValidator(spec)
			for seed := range 200 {
				value := fixture.Seeded(seed).Value(spec, 25)
				decoded := runtime.DeepCopyJSONValue(value)
				unknown := shape.Decode(spec, decoded)
				if validator.IsSettled(value) && (len(unknown) > 0 || !reflect.DeepEqual(value, decoded)) {
					t.Fatalf("%s %s: taken as settled, but decoding changes %s", kind.Name, version.Name, manifest.JSON(value))
				}
				if shape.PassesFast(validator, decoded) {
					passed++
				} else {
					handedOn++
				}
				if diff := cmp.Diff(texts(shape.ValidateFully(validator, decoded)), texts(validator.Validate(decoded))); diff != "" {
					t.Fatalf("%s %s (-library +ours):\n%s", kind.Name, version.Name, diff)
				}
			}
		}
	}
	if passed < 1000 || handedOn < 1000 {
		t.Errorf("the values are one-sided: %d passed, %d handed on", passed, handedOn)
	}
}
