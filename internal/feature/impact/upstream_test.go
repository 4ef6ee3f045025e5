package impact

import (
	"reflect"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	kcp "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"

	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
)

// eachEdit sets each field under a prefix, in turn, to each value that its schema suggests, and hands over our verdict.
func eachEdit[T any, Object interface {
	*T
	runtime.Object
}](t *testing.T, apiVersion, base string, partKind model.TopologyPart, prefix string,
	test func(path manifest.Path, before, after Object, ours Effect)) {
	catalog, _ := schema.Builtin()
	parsed, _ := manifest.ParseValue(base)
	written, kind := manifest.Map(parsed, nil), manifest.String(parsed, kindPath)
	typed := func(value map[string]any) (Object, *part, error) {
		object := Object(new(T))
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(value, object)
		if err != nil {
			return nil, nil, err
		}
		return object, &part{partKind: partKind, objects: map[role]map[string]any{owner: admission.Value(object)}}, nil
	}
	before, beforePart, _ := typed(written)
	edits := 0
	var walk func(manifest.Path, *shape.Schema)
	walk = func(path manifest.Path, s *shape.Schema) {
		for _, name := range shape.FieldNames(s) {
			walk(path.Child(name), shape.At(s, manifest.Path{name}))
		}
		for _, value := range append(shape.Enum(s), shape.Sampler{Text: "other", Number: 7, Bool: true, Optional: true}.Sample(s)) {
			edited := runtime.DeepCopyJSON(written)
			manifest.Set(edited, path, value)
			after, afterPart, err := typed(edited)
			if err != nil || len(s.Properties) > 0 {
				continue
			}
			c := comparison{secrets: &credential.Set{}}
			c.comparePart(beforePart, afterPart)
			ours := InPlace
			for _, effect := range []Effect{MayRoll, Rolls} {
				if slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Effect == effect }) {
					ours = effect
				}
			}
			edits++
			test(path, before, after, ours)
		}
	}
	walk(manifest.P(prefix), shape.At(catalog.Version(apiVersion, kind).Schema(), manifest.P(prefix)))
	if edits < 10 {
		t.Fatalf("only %d edits were tried", edits)
	}
}

func TestDeploymentsRollAsUpstreamSays(t *testing.T) {
	eachEdit(t, clusterv1.GroupVersion.String(), "{kind: MachineDeployment}", model.DeploymentPart, "spec.template",
		func(path manifest.Path, before, after *clusterv1.MachineDeployment, ours Effect) {
			if upToDate, _ := mdutil.MachineTemplateUpToDate(&before.Spec.Template, &after.Spec.Template); upToDate != (ours == InPlace) {
				t.Errorf("%s: we say %s, and upstream says up to date: %t", path, ours, upToDate)
			}
		})
}

func TestKubeadmControlPlanesRollAsUpstreamSays(t *testing.T) {
	// matches holds the config that a Machine got against today's, as the control plane's controller does.
	matches := func(before, after *controlplanev1.KubeadmControlPlane, joined, asJoin bool) bool {
		current, _ := desiredstate.ComputeDesiredKubeadmConfig(before, &clusterv1.Cluster{}, joined, "machine", nil)
		desired, _ := desiredstate.ComputeDesiredKubeadmConfig(after, &clusterv1.Cluster{}, asJoin, "machine", nil)
		desired, current = kcp.PrepareKubeadmConfigsForDiff(desired, current, asJoin)
		return reflect.DeepEqual(desired.Spec, current.Spec)
	}
	for _, spec := range []string{
		"{}", "{initConfiguration: {skipPhases: [a]}, joinConfiguration: {skipPhases: [a]}}", "{initConfiguration: {skipPhases: [a]}}",
	} {
		base := "{kind: KubeadmControlPlane, spec: {version: v1.36.0, kubeadmConfigSpec: " + spec + "}}"
		eachEdit(t, controlplanev1.GroupVersion.String(), base, model.ControlPlanePart, "spec.kubeadmConfigSpec",
			func(path manifest.Path, before, after *controlplanev1.KubeadmControlPlane, ours Effect) {
				want := InPlace
				if !matches(before, after, true, true) {
					want = Rolls
				} else if !matches(before, after, false, true) && !matches(before, after, false, false) {
					want = MayRoll
				}
				if ours != want {
					t.Errorf("%s, from %s: we say %s, and upstream %s", path, spec, ours, want)
				}
			})
	}
}
