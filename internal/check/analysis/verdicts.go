package analysis

import (
	"cmp"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has the last steps of admission: the providers' validating webhooks, and the cluster's own policies.

// IsWhole reports whether all of the object has reached those steps.
func (a Admission) IsWhole() bool { return a.Result != nil && !a.IsSkipped() }

// ProviderVerdict returns what the rule packs make of a new object. cluster finds the object's Cluster, or returns nil.
func (a *Analysis) ProviderVerdict(admitted Admission, cluster func() *build.Object) provider.Verdict {
	if !admitted.IsWhole() {
		return provider.Verdict{}
	}
	stored := admitted.Result.Stored
	verdict := a.Target.Packs.Webhook(stored.Version).Create(stored, a.asSeenByProvider(cluster))
	verdict.Err = cmp.Or(admitted.Result.DefaultsErr, verdict.Err)
	return verdict
}

// ProviderUpdate returns what the rule packs make of a change between two objects in one API version.
func (a *Analysis) ProviderUpdate(old, current Admission, cluster func() *build.Object) provider.Verdict {
	revision := func(r *admission.Result) provider.Revision {
		return provider.Revision{Written: r.Value, Stored: r.Stored}
	}
	return a.Target.Packs.Webhook(current.Result.Stored.Version).
		Update(revision(old.Result), revision(current.Result), a.asSeenByProvider(cluster))
}

func (a *Analysis) asSeenByProvider(cluster func() *build.Object) provider.Cluster {
	return func() *provider.Object {
		if found := cluster(); found != nil {
			if admitted := a.Admit(found); admitted.IsWhole() {
				return &admitted.Result.Stored
			}
		}
		return nil
	}
}

var unknownName = placeholder.StandIn("${NAME}")

// AdmitCopy returns the cluster's answer to the object that a MachineSet or a control plane would make from a template.
// It is not whole for a template that is not copied for each Machine, or whose kind no pack knows.
func (a *Analysis) AdmitCopy(template Admission) (made Admission) {
	if !template.IsWhole() {
		return made
	}
	stored := template.Result.Stored
	kind := stored.Version.Kind
	role, isTemplate := model.RoleOf(kind.Group, kind.Name)
	version := a.Target.Catalog.Version(stored.Version.APIVersion(), contract.GeneratedKind(kind.Name))
	spec := manifest.Map(stored.Value, contract.TemplateSpec)
	if !isTemplate || role != model.InfraMachine && role != model.Bootstrap || spec == nil || a.Target.Packs.Webhook(version) == nil {
		return made
	}
	metadata := map[string]any{"name": unknownName, "labels": map[string]any{clusterv1.ClusterNameLabel: unknownName}}
	if namespace := manifest.String(stored.Value, manifest.P("metadata.namespace")); namespace != "" {
		metadata["namespace"] = namespace
	}
	request := admission.Request{
		Object:  map[string]any{"apiVersion": version.APIVersion(), "kind": version.Kind.Name, "metadata": metadata, "spec": spec},
		Version: version, Unknown: []manifest.Path{manifest.P("metadata.labels"), manifest.P("metadata.annotations")},
	}
	for _, path := range stored.Unknown {
		if path.Overlaps(contract.TemplateSpec) {
			request.Unknown = append(request.Unknown, specPath.Child(path[min(len(path), len(contract.TemplateSpec)):]...))
		}
	}
	return a.create(version.Kind.Name, request)
}

// PolicyVerdict returns what the admission policies make of an object. old is nil for a new one.
func (a *Analysis) PolicyVerdict(admitted Admission, old *Admission) policy.Verdict {
	// A policy may read anything, so it is not asked about an object of which a part was lost.
	if a.Target.Policies == nil || !admitted.IsWhole() || slices.ContainsFunc(admitted.Faults(), admission.Fault.LosesData) {
		return policy.Verdict{}
	}
	result := admitted.Result
	request := policy.Request{Version: result.Stored.Version, Object: result.AsSent, Unknown: result.Stored.Unknown}
	if old != nil {
		request.Old = old.Result.AsSent
	}
	return a.Target.Policies.Review(request)
}
