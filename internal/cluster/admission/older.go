package admission

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file makes the linked webhooks answer as those of an older release do.

// isStoredAsWritten reports whether the cluster keeps one of Cluster API's own objects in its version, never converting it.
func (r *run) isStoredAsWritten() bool {
	return r.kind != nil && r.Version.Name != model.V1Beta2 && !r.Release.Has(release.V1Beta2)
}

// rewrite does what the mutating webhook of a release without v1beta2 does: it answers with the whole object as its Go type encodes
// it, so that empty sections such as `networking: {}` are there for patches. An object that does not decode is left as it is.
func (r *run) rewrite() {
	name := r.Version.Kind.Name
	if r.Partial || !r.kind.mutates && !r.Release.Rewrites(name) {
		return
	}
	typed := r.kind.spokes[r.Version.Name].new()
	if recode(r.Value, typed) != nil {
		return
	}
	value := Value(typed)
	r.Release.Fill(name, value)
	r.Stored.Value, _ = r.Version.Decode(value)
	r.isRewritten = true
}

// validateRewritten checks the schema of a rewritten object, with those defaults of the linked webhook that can be invalid or required.
func (r *run) validateRewritten() []Fault {
	defaulted := Value(r.Hub)
	for _, path := range []manifest.Path{{"metadata", "labels"}, {"spec", "replicas"}} {
		if value, isSet := manifest.Get(defaulted, path); isSet {
			manifest.Set(r.Stored.Value, path, value)
		}
	}
	for _, entry := range model.VariableEntries(r.Stored.Value) {
		path := entry.Child("value")
		if value, _ := manifest.Get(defaulted, path); value != nil && !manifest.Has(r.Stored.Value, path) {
			manifest.Set(r.Stored.Value, path, value)
		}
	}
	return r.faultsOfDefaulted(r.Stored.Value)
}

// asRelease turns the faults of the linked webhook into those of the cluster's release. previous is nil for a new object.
func (r *run) asRelease(faults []Fault, previous *Previous) []Fault {
	if r.Release.IsLinked() {
		return faults
	}
	request := release.Request{Kind: r.Version.Kind.Name, Namespace: r.Hub.GetNamespace(), Object: r.Stored.Value}
	if r.OpenNamespace {
		request.Namespace = placeholder.StandIn("<namespace>")
	}
	if r.Class != nil {
		request.Class = r.Class.Model.View.Value
	}
	if previous != nil {
		request.Old, _ = previous.Object.Served(r.Version) // Cluster API's own kinds are served in every version
		if previous.Class != nil {
			request.OldClass = previous.Class.Model.View.Value
		}
	}
	faults = slices.DeleteFunc(faults, func(f Fault) bool { return r.Release.Allows(request, f.Hub, f.Path, f.Type) })
	for _, refusal := range r.Release.Refusals(request) {
		fault := Fault{Stage: Webhook, Type: field.ErrorTypeInvalid, Path: refusal.Path}
		fault.Text = refusal.Reason + " in Cluster API " + r.Release.String()
		fault.Value, _ = manifest.Get(request.Object, fault.Path)
		if refusal.Reason == "" {
			fault.Code = Immutable
		}
		for path := fault.Path; fault.Hub == nil && len(path) > 0; path = path.Parent() { // v1beta2 may not have the field
			fault.Hub = r.hubPath(path)
		}
		faults = append(faults, fault)
	}
	return faults
}

// AsV1Beta1 returns one of Cluster API's own objects as a release without v1beta2 would have generated it.
// Its references are in v1beta1 too, whatever versions their targets have.
func AsV1Beta1(kind string, hub client.Object) (map[string]any, error) {
	return kinds[kind].convert(v1beta1, hub)
}
