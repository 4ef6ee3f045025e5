package rules

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file is about the nulls that patches bring about, which the topology controller's server-side apply refuses.

// withAppliedNulls adds the nulls that patches have written. Each takes the place of what else is wrong with its field.
func (f *facts) withAppliedNulls(object *topology.Object, faults []admission.Fault) []admission.Fault {
	if len(object.Writes) == 0 {
		return faults
	}
	version := f.Catalog().Version(object.APIVersion(), object.Kind())
	if version == nil || version.Err() != nil {
		return faults
	}
	for _, write := range object.Writes {
		for _, null := range admission.AppliedNulls(version.Schema(), object.Value, object.FromTemplate(write.Path)) {
			admitted := f.AdmitGenerated(object, object.Value).Result
			isUnknown := slices.ContainsFunc(object.Unknown, object.ToTemplate(null.Path).Overlaps)
			if !isUnknown && (admitted == nil || !admitted.DropsNull(null.Path)) {
				follows := func(other admission.Fault) bool {
					return other.Path.Equal(null.Path) || other.IsEmpty() && other.Path.Equal(null.Path.Parent())
				}
				faults = append(slices.DeleteFunc(slices.Clone(faults), follows), null)
			}
		}
	}
	return faults
}

// checkEmptyValues tries a class with empty strings, lists and maps. Only the nulls count, since nothing else says whether
// a Cluster would ever have such values, and a template that prints a null is wrong for any field.
func checkEmptyValues(p *pass) {
	class := p.class()
	hasTemplate := func(o *model.Operation) bool { return o.Value == nil && o.Variable == "" && o.Op != "remove" }
	if len(class.Variables) == 0 || !slices.ContainsFunc(class.Operations(), hasTemplate) {
		return
	}
	probe := p.EmptyProbe(class)
	if probe == nil {
		return
	}
	t := &trial{Result: probe.Result, class: class, setting: probe.Setting, firstStep: 1}
	for _, earlier := range p.trials() {
		t.firstStep += len(earlier.Events) + len(earlier.Objects)
	}
	for n, object := range t.Objects {
		for _, null := range p.withAppliedNulls(object, nil) {
			if g := p.findCause(t, generatedFault{Fault: null, object: object}); g.cause == patchedValue {
				for _, i := range p.collect(func() { explainPatchedValue(trialPass{p, t}, g) }) {
					t.complete(i, n, true)
				}
			}
		}
	}
}

var networkingPath = manifest.P("spec.kubeadmConfigSpec.clusterConfiguration.networking")

// checkPatchedNetworking finds settings that a v1beta1 control plane loses when it is stored as v1beta2. The controller still owns them,
// so its next apply empties their mapping into a null. That null is the doing of the API server's release, so this is only a warning.
func checkPatchedNetworking(p trialPass, object *topology.Object) {
	if object.Kind() != "KubeadmControlPlane" || !p.Target().Release.Has(release.V1Beta2) || !model.ViewOf(object.Value).Old {
		return
	}
	for _, key := range manifest.Keys(manifest.Map(object.Value, networkingPath)) {
		if write := object.Writer(object.ToTemplate(networkingPath.Child(key))); write != nil {
			p.report(p.trial.inClass(write.Operation.Path.Child("path")),
				"Cluster API %s does not store clusterConfiguration.networking, and the topology controller can then fail to apply "+
					"the KubeadmControlPlane; set the Cluster's clusterNetwork instead", p.Target().Release).about(write.Operation.Path)
			return
		}
	}
}
