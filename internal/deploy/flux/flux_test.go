package flux_test

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/deploy/flux"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// leavesOf returns the dotted path of each field of a spec, down to lists, mappings and scalars.
func leavesOf(t reflect.Type, above string) (paths []string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && strings.Contains(inner.PkgPath(), "fluxcd") {
			paths = append(paths, leavesOf(inner, above+name+".")...)
		} else {
			paths = append(paths, above+name)
		}
	}
	return paths
}

func TestEveryFieldIsAccountedForOrAGap(t *testing.T) {
	for kind, spec := range map[string]reflect.Type{
		gitops.Kustomization: reflect.TypeFor[kustomizev1.KustomizationSpec](), gitops.HelmRelease: reflect.TypeFor[helmv2.HelmReleaseSpec](),
	} {
		known, leaves := slices.Concat(flux.Fields[kind].Followed, flux.Fields[kind].Harmless), leavesOf(spec, "")
		covers := func(name, leaf string) bool { return strings.HasPrefix(leaf+".", name+".") }
		for _, name := range known {
			if !slices.ContainsFunc(leaves, func(leaf string) bool { return covers(name, leaf) }) {
				t.Errorf("a %s has no %s", kind, name)
			}
		}
		gaps := 0
		for _, leaf := range append(leaves, "fieldOfALaterFlux") {
			unseenWith := func(value string) []gitops.Unseen {
				object := map[string]any{"spec": map[string]any{"chartRef": map[string]any{"name": "chart"}}}
				manifest.Set(object, manifest.P("spec."+leaf), value)
				return flux.Read(&manifest.Object{Kind: kind, Value: object}, func(manifest.Path) origin.Origin { return origin.Origin{} }).Unseen
			}
			isKnown := slices.ContainsFunc(known, func(name string) bool { return covers(name, leaf) })
			if isGap := !slices.Equal(unseenWith("a"), unseenWith("b")); isGap == isKnown {
				t.Errorf("%s of a %s: accounted for is %t, and a change is a gap is %t", leaf, kind, isKnown, isGap)
			} else if isGap {
				gaps++
			}
		}
		if gaps < 5 {
			t.Errorf("only %d fields of a %s are gaps", gaps, kind)
		}
	}
}

// configMap is a client that has one, under any name.
type configMap struct {
	client.Client
	data map[string]string
}

func (c configMap) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.(*corev1.ConfigMap).Data = c.data
	return nil
}

func TestValuesFromAsFluxMergesThem(t *testing.T) {
	data := map[string]string{"values.yaml": "{top: file, more: 1}", "word": "target", "list": "{a,b}", "quoted": "'7'", "commas": "a,b=[c]"}
	for _, entries := range []string{
		`[{}]`, `[{valuesKey: word, targetPath: top}]`, `[{valuesKey: word, targetPath: deep.key}]`, `[{valuesKey: word, targetPath: new}, {}]`,
		`[{valuesKey: word, targetPath: more}, {}]`, `[{}, {valuesKey: list, targetPath: more}]`, `[{valuesKey: quoted, targetPath: a.b}]`,
		`[{valuesKey: commas, targetPath: deep.key, literal: true}]`, `[{valuesKey: word, targetPath: 'items[0]'}]`,
	} {
		parsed := manifest.Parse("kind: HelmRelease\nspec:\n  chartRef: {name: chart}\n  values: {top: inline, deep: {key: inline}}\n"+
			"  valuesFrom: "+strings.ReplaceAll(strings.ReplaceAll(entries, "{", "{kind: ConfigMap, name: a, "), ", }", "}"),
			placeholder.Values{})
		deployer := flux.Read(parsed.Objects[0], nil)
		var sources []*helm.Values
		for _, source := range deployer.Releases[0].Values {
			switch {
			case source.Inline != nil:
				sources = append(sources, source.Inline)
			case source.Assign != nil:
				sources = append(sources, source.Assign(data[source.Key], nil))
			default:
				sources = append(sources, helm.ParseValues(data[source.Key], nil))
			}
		}
		got := manifest.JSON(helm.Merge(sources))
		want, err := chartutil.ChartValuesFromReferences(t.Context(), logr.Discard(), configMap{data: data}, "",
			manifest.Map(deployer.Value, manifest.P("spec.values")), flux.HelmReleaseOf(deployer).Spec.ValuesFrom...)
		if err != nil || got != manifest.JSON(want) {
			t.Errorf("%s: got %s, and Flux has %s, %v", entries, got, manifest.JSON(want), err)
		}
	}
}
