//go:build conformance

package conformance

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/fixture"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

// original is a valid object in one API version.
type original struct {
	version *schema.Version
	value   map[string]any
	text    string
	// file is the one that holds the object, in a workspace with a file for each.
	file string
}

// install creates the objects in testdata. It returns them as a workspace, and each in every version that its kind is served in.
// The older versions are the server's own conversions.
func (s *server) install(t *testing.T) (*build.Units, []*original) {
	loaded := fixture.Units(t, "testdata")
	var objects []*build.Object
	for _, file := range loaded.Files() {
		objects = append(objects, loaded.ObjectsIn(file)...)
	}
	// A Cluster's class must be there before it, and a class's templates before that.
	last := []string{"ClusterClass", "Cluster"}
	slices.SortStableFunc(objects, func(a, b *build.Object) int { return slices.Index(last, a.Kind) - slices.Index(last, b.Kind) })
	var originals []*original
	files := map[string]string{}
	for _, object := range objects {
		stored := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Value)}
		stored.SetNamespace(metav1.NamespaceDefault)
		check(t, s.client.Create(t.Context(), stored, client.FieldValidation(metav1.FieldValidationStrict)))
		if object.Kind == "ClusterClass" {
			s.reconcileClass(t, client.ObjectKeyFromObject(stored))
		}
		file := "/" + object.Kind + "-" + object.Name + ".yaml"
		for _, version := range loaded.Catalog().Version(object.APIVersion, object.Kind).Kind.Versions {
			o := &original{version: version, value: object.Value, file: file}
			if version.APIVersion() != object.APIVersion {
				o.value = s.converted(t, stored, version.APIVersion())
				o.value["metadata"] = object.Value["metadata"] // without the labels that webhooks add, so that they have work to do
			}
			if o.text = string(must(yaml.Marshal(o.value))); version.APIVersion() == object.APIVersion {
				files[file] = o.text
			}
			originals = append(originals, o)
		}
	}
	for _, kind := range loaded.Builtin.Kinds() {
		if !slices.ContainsFunc(originals, func(o *original) bool { return o.version.Kind == kind }) {
			t.Errorf("testdata has no %s", kind.Name)
		}
	}
	return build.Of(workspace.NewSnapshot(loaded.Settings, files)), originals
}

func (s *server) converted(t *testing.T, stored *unstructured.Unstructured, apiVersion string) map[string]any {
	older := &unstructured.Unstructured{}
	older.SetAPIVersion(apiVersion)
	older.SetKind(stored.GetKind())
	check(t, s.client.Get(t.Context(), client.ObjectKeyFromObject(stored), older))
	delete(older.Object, "status")
	return older.Object
}
