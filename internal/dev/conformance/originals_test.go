//go:build conformance

package conformance

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// original is a valid object in one API version.
type original struct {
	version *schema.Version
	value   map[string]any
	text    string
	// file is the one that holds the object, in a workspace with a file for each.
	file string
}

// settingsOfRelease are those of a user who has stated the release, and supplied its CRDs and Toy's.
func settingsOfRelease(t *testing.T) workspace.Settings {
	options := workspace.Options{CRDs: []string{fixture.CRDPath()}, ClusterAPI: *releaseName, Rules: rules.Summaries()}
	if !running().IsLinked() {
		for _, c := range components() {
			options.CRDs = append(options.CRDs, c.crdFolder())
		}
	}
	return must(workspace.Load([]string{t.TempDir()}, options))[0].Settings
}

// install creates the objects in testdata. It returns them as a workspace, and each in every version that the release serves.
func (s *server) install(t *testing.T) (*build.Units, []*original) {
	loaded, settings := fixture.Units(t, "testdata/objects"), settingsOfRelease(t)
	catalog := build.Of(workspace.NewSnapshot(settings, nil)).Catalog()
	objects := loaded.AppliedFrom(loaded.Files()...)
	// A Cluster's class must be there before it, and a class's templates before that.
	last := []string{"ClusterClass", "Cluster"}
	slices.SortStableFunc(objects, func(a, b *build.Object) int { return slices.Index(last, a.Kind) - slices.Index(last, b.Kind) })
	var originals []*original
	files, a := map[string]string{}, analysis.New(loaded)
	for _, written := range objects {
		file := "/" + written.Kind + "-" + written.Name + ".yaml"
		for n, version := range catalog.Kind(written.Group(), written.Kind).Versions {
			if version.APIVersion() == "ipam.cluster.x-k8s.io/v1alpha1" && !running().Has(release.V1Beta2) {
				continue // v1.10 serves it, and its manager cannot convert it
			}
			o := &original{version: version, value: inVersion(a, written, version, catalog), file: file}
			o.text = string(must(yaml.Marshal(o.value)))
			if originals = append(originals, o); n > 0 {
				continue
			}
			if files[file] = o.text; written.Kind != "ExtensionConfig" { // the manager would keep calling the extension
				check(t, eventually(t.Context(), func() error { return s.creating(objectOf(o.value), o.text).Do(t.Context()).Error() }))
			}
			if written.Kind == "ClusterClass" {
				if failure := must(s.reconcileClass(t.Context(), objectOf(o.value))); failure != "" {
					t.Fatal(failure)
				}
			}
		}
	}
	for _, kind := range loaded.Builtin.Kinds() {
		isTried := func(o *original) bool { return o.version.Kind.Name == kind.Name }
		if kind.Assumption() == nil && !slices.ContainsFunc(originals, isTried) {
			t.Errorf("testdata has no %s", kind.Name)
		}
	}
	return build.Of(workspace.NewSnapshot(settings, files)), originals
}

// inVersion converts an object, and leaves out the fields that the release does not have.
func inVersion(a *analysis.Analysis, written *build.Object, version *schema.Version, catalog *schema.Catalog) map[string]any {
	value := objectOf(written.Value).Object
	if version.APIVersion() != written.APIVersion {
		value = must(a.Admit(written).Result.AsSent(a.Catalog().Version(version.APIVersion(), written.Kind)))
		value["metadata"] = objectOf(written.Value).Object["metadata"] // without the labels that webhooks add, so that they have work to do
		delete(value, "status")
	}
	manifest.Walk(value, nil, func(path manifest.Path, field any) {
		reference := object{Object: manifest.Map(field, nil)}
		if kind := catalog.Kind(reference.GroupVersionKind().Group, reference.GetKind()); kind != nil && len(path) > 0 {
			reference.SetAPIVersion(kind.Versions[0].APIVersion())
		}
	})
	_, unknown := version.Decode(value)
	for _, name := range unknown {
		manifest.Delete(value, manifest.ParseField(value, name))
	}
	return value
}
