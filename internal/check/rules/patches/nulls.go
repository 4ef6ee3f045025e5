package patches

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// checkEmptyValues tries a class with empty strings, lists and maps. Only the nulls count, since nothing else says whether
// a Cluster would ever have such values, and a template that prints a null is wrong for any field.
func checkEmptyValues(p *rule.Pass) {
	class := p.OwnClass()
	hasTemplate := func(o *model.Operation) bool { return o.Value == nil && o.Variable == "" && o.Op != "remove" }
	if len(class.Variables) == 0 || !slices.ContainsFunc(class.Operations(), hasTemplate) {
		return
	}
	probe := p.EmptyProbe(class)
	if probe == nil {
		return
	}
	t := &subject.Trial{Result: probe.Result, Class: class, Setting: probe.Setting, FirstStep: 1}
	for _, earlier := range subject.TrialsOf(p) {
		t.FirstStep += len(earlier.Events) + len(earlier.Objects)
	}
	for n, object := range t.Objects {
		for _, null := range subject.WithAppliedNulls(p, object, nil) {
			if g := subject.FindCause(p, t, subject.GeneratedFault{Fault: null, Object: object}); g.Cause == subject.PatchedValue {
				for _, i := range p.Collect(func() { explainPatchedValue(subject.TrialPass{Pass: p, Trial: t}, g) }) {
					t.Complete(i, n, true)
				}
			}
		}
	}
}

var networkingPath = manifest.P("spec.kubeadmConfigSpec.clusterConfiguration.networking")

// checkPatchedNetworking finds settings that a v1beta1 control plane loses when it is stored as v1beta2. The controller still owns them,
// so its next apply empties their mapping into a null. That null is the doing of the API server's release, so this is only a warning.
func checkPatchedNetworking(p subject.TrialPass, object *topology.Object) {
	if object.Kind() != "KubeadmControlPlane" || !p.Target().Release.Has(release.V1Beta2) || !model.ViewOf(object.Value).Old {
		return
	}
	for _, key := range manifest.Keys(manifest.Map(object.Value, networkingPath)) {
		if write := object.Writer(object.ToTemplate(networkingPath.Child(key))); write != nil {
			p.Report(p.Trial.InClass(write.Operation.Path.Child("path")),
				"Cluster API %s does not store clusterConfiguration.networking, and the topology controller can then fail to apply "+
					"the KubeadmControlPlane; set the Cluster's clusterNetwork instead", p.Target().Release).About(write.Operation.Path)
			return
		}
	}
}
