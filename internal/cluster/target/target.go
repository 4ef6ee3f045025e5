// Package target is a management cluster as a value: its Cluster API release, its feature gates, its CRDs, its providers
// and its admission policies.
//
// Every call into Cluster API's own code, its process globals, and every match on its messages lie in the packages under this one.
// They answer with typed faults at field paths, and know nothing of files.
package target

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/gates"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Target is a management cluster. Two that compare equal give the same answers. Any number may be in use at once.
type Target struct {
	// Release is that of Cluster API which the cluster runs.
	Release release.Release
	Catalog *schema.Catalog
	Gates   gates.Set
	// Packs and Policies are nil where the workspace adds nothing.
	Packs    *provider.Packs
	Policies *policy.Set
}

// New returns a cluster on which every feature gate of the release is on that is not turned off.
func New(running release.Release, catalog *schema.Catalog, featureGates map[string]bool) Target {
	return Target{Release: running, Catalog: catalog, Gates: gates.Of(running.Gates(featureGates))}
}

// Create returns the cluster's answer to a new object.
func (t Target) Create(request admission.Request) *admission.Result {
	request.Release, request.Provider = t.Release, t.Packs.Webhook(request.Version)
	return admission.Create(t.Gates, request)
}

// Update returns the cluster's answer to a changed object. Its faults are those that creating the object would not have.
func (t Target) Update(request admission.Request, previous admission.Previous) *admission.Result {
	request.Release, request.Provider = t.Release, t.Packs.Webhook(request.Version)
	return admission.Update(t.Gates, request, previous)
}

// Generate returns the objects that the topology controller would create for a Cluster.
func (t Target) Generate(class *topology.Blueprint, cluster topology.Cluster) (*topology.Result, error) {
	return class.Generate(t.Gates, cluster)
}

// MayFillIn reports whether a provider's webhook may add fields to objects of a kind, beyond those that are known.
func (t Target) MayFillIn(apiVersion, kind string) bool {
	return !t.KnowsDefaults(apiVersion, kind) && t.HasMutatingWebhook(apiVersion, kind)
}

// HasMutatingWebhook reports whether a provider is known to change objects of a kind before they are validated.
func (t Target) HasMutatingWebhook(apiVersion, kind string) bool {
	group, _ := manifest.SplitAPIVersion(apiVersion)
	if model.IsUpstream(group, kind) {
		return false
	}
	known := t.Catalog.Kind(group, kind)
	return known != nil && t.Catalog.IsMutated(known) ||
		slices.ContainsFunc(t.Packs.Kinds(group, kind), func(k *pack.Kind) bool { return k.Mutated })
}

// KnowsDefaults reports whether all that a provider's webhook adds to objects of a kind is known.
func (t Target) KnowsDefaults(apiVersion, kind string) bool {
	return t.Packs.Webhook(t.Catalog.Version(apiVersion, kind)).IsProven()
}
