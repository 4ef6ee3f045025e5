package analysis

import (
	"cmp"
	"slices"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has the last steps of admission: the providers' validating webhooks, and the cluster's own policies.

// PackVerdict is what the rule packs make of an object, and whether they could tell.
type PackVerdict struct {
	provider.Verdict
	Outcome ledger.Outcome
}

// PolicyVerdict is what the admission policies make of an object, and whether they could tell.
type PolicyVerdict struct {
	policy.Verdict
	Outcome ledger.Outcome
}

// ProviderVerdict returns what the rule packs make of a new object. cluster finds the object's Cluster, or returns nil.
func (a *Analysis) ProviderVerdict(admitted Admission, cluster func() *build.Object) PackVerdict {
	if !admitted.IsWhole() {
		return PackVerdict{Outcome: admitted.Outcome}
	}
	stored := admitted.Result.Stored
	webhook := a.Target.Packs.Webhook(stored.Version)
	verdict := webhook.Create(stored, a.asSeenByProvider(cluster))
	verdict.Err = cmp.Or(admitted.Result.DefaultsErr, verdict.Err)
	return packVerdictOf(webhook, verdict)
}

// ProviderUpdate returns what the rule packs make of a change between two whole objects in one API version.
func (a *Analysis) ProviderUpdate(old, current Admission, cluster func() *build.Object) PackVerdict {
	revision := func(r *admission.Result) provider.Revision {
		return provider.Revision{Written: r.Value, Stored: r.Stored}
	}
	webhook := a.Target.Packs.Webhook(current.Result.Stored.Version)
	return packVerdictOf(webhook, webhook.Update(revision(old.Result), revision(current.Result), a.asSeenByProvider(cluster)))
}

func packVerdictOf(webhook *provider.Webhook, verdict provider.Verdict) PackVerdict {
	switch {
	case verdict.Err != nil:
		return PackVerdict{verdict, ledger.Skip(ledger.Incomplete, "a rule of a pack fails: "+verdict.Err.Error(), "correct the pack")}
	case webhook == nil:
		return PackVerdict{verdict, ledger.Exempt(ledger.NoJudge)}
	}
	return PackVerdict{verdict, ledger.Judged("the rule packs")}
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
	if stored.Version.IsOpen() {
		version = schema.Open(stored.Version.APIVersion(), contract.GeneratedKind(kind.Name))
	}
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
func (a *Analysis) PolicyVerdict(admitted Admission, old *Admission) PolicyVerdict {
	switch {
	case a.Target.Policies == nil:
		return PolicyVerdict{Outcome: ledger.Exempt(ledger.NoJudge)}
	case !admitted.IsWhole():
		return PolicyVerdict{Outcome: admitted.Outcome}
	case admitted.Result.Stored.Version.IsOpen(): // a policy sees the CRD's defaults
		return PolicyVerdict{Outcome: schemaOutcome(admitted.Result.Stored.Version.Kind.Name, nil)}
	case slices.ContainsFunc(admitted.Faults(), admission.Fault.LosesData): // a policy may read just the part that was lost
		return PolicyVerdict{Outcome: ledger.Block("its errors keep the admission policies from seeing all of it")}
	}
	result := admitted.Result
	request := policy.Request{Version: result.Stored.Version, Object: result.AsSent, Unknown: result.Stored.Unknown}
	if old != nil {
		request.Old = old.Result.AsSent
	}
	verdict := a.Target.Policies.Review(request)
	if verdict.Undecided != nil {
		return PolicyVerdict{verdict, ledger.Skip(ledger.Incomplete, verdict.Undecided.Error(),
			"try the object on the management cluster, or add what the policy reads to the workspace")}
	}
	return PolicyVerdict{verdict, ledger.Judged("the admission policies")}
}
