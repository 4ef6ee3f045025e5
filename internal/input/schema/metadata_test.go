package schema

import (
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestPlainMetadataIsValid(t *testing.T) {
	words := []string{"", "a", "a-b", "-a", "a-", "a.b", "a_b", "A", "é", "a/b", "a.b/c_d", "a..b/c", "/a", "a/", "a/b/c", "a_b/c",
		strings.Repeat("a", 63), strings.Repeat("a", 64), strings.Repeat("a.", 127) + "a/b"}
	plain := 0
	for _, first := range words {
		for _, second := range words {
			for _, metadata := range []map[string]any{
				{"name": first, "namespace": second},
				{"name": "a", "namespace": "a", "labels": map[string]any{first: second}},
				{"name": "a", "namespace": "a", "annotations": map[string]any{first: second}},
			} {
				if !isPlainMetadata(metadata) {
					continue
				}
				plain++
				meta, _, _ := objectmeta.GetObjectMeta(map[string]any{"metadata": metadata}, false)
				if errs := validation.ValidateObjectMeta(meta, true, validation.NameIsDNSSubdomain, field.NewPath("metadata")); len(errs) > 0 {
					t.Errorf("%v is taken as plain, but: %v", metadata, errs)
				}
			}
		}
	}
	if plain == 0 {
		t.Error("nothing is taken as plain")
	}
}
