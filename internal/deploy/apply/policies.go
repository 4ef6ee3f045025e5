package apply

import (
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"

	"github.com/capi-ls/capi-ls/internal/deploy/argo"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/flux"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// This file has what each kind of deployer does by its own settings, and by the marks on an object.

func field(a *build.Applier, dotted string) any {
	value, _ := manifest.Get(a.Value, manifest.P("spec."+dotted))
	return value
}

func isSuspended(a *build.Applier) bool { return a.Tool == gitops.Flux && field(a, "suspend") == true }

// orphans says why a deployer that is deleted leaves its objects, or returns "".
func orphans(a *build.Applier) string {
	isFinalizer := func(name any) bool { return strings.HasPrefix(manifest.String(name, nil), argo.Finalizer) }
	switch {
	case isSuspended(a):
		return "was suspended"
	case a.Kind == gitops.Kustomization:
		k := flux.KustomizationOf(a.Deployer)
		if policy := k.GetDeletionPolicy(); policy == kustomizev1.DeletionPolicyOrphan {
			return "had deletionPolicy: Orphan"
		} else if policy == kustomizev1.DeletionPolicyMirrorPrune && !k.Spec.Prune {
			return "did not prune"
		}
	case a.Kind == gitops.Application && !slices.ContainsFunc(manifest.List(a.Value, manifest.P("metadata.finalizers")), isFinalizer):
		return "had no resources finalizer"
	}
	return ""
}

// keepsLeavers says why a deployer leaves an object that it no longer has, or returns "".
func keepsLeavers(a *build.Applier) string {
	switch policy := field(a, "syncPolicy.applicationsSync"); {
	case a.Kind == gitops.Kustomization && !flux.KustomizationOf(a.Deployer).Spec.Prune:
		return "does not prune"
	case a.Kind == gitops.Application && (field(a, "syncPolicy.automated.prune") != true ||
		field(a, "syncPolicy.automated.enabled") == false):
		return "does not prune by itself; a sync with pruning would delete it"
	case a.Kind == gitops.ApplicationSet && (policy == "create-only" || policy == "create-update"):
		return fmt.Sprint("has applicationsSync: ", policy)
	}
	return ""
}

func refusesToEmpty(a *build.Applier) bool {
	return a.Kind == gitops.Application && field(a, "syncPolicy.automated.allowEmpty") != true && a.IsEmpty()
}

// reinstalls returns the fate of the objects of a HelmRelease that Flux uninstalls to install it anew, and otherwise the zero fate.
func reinstalls(old, next *build.Applier) Fate {
	if next.Kind != gitops.HelmRelease || old.Deployer == next.Deployer && chartOf(old) == chartOf(next) {
		return Fate{}
	}
	was, is := flux.HelmReleaseOf(old.Deployer), flux.HelmReleaseOf(next.Deployer)
	reinstalled := func(what, before, after string, at origin.Origin) Fate {
		fate := because(Deleted, "the %s of %s changes from %q to %q, so Flux uninstalls the release and installs it anew",
			what, next.Label(), placeholder.Restore(before), placeholder.Restore(after))
		fate.at = &at
		return fate
	}
	for _, target := range []struct{ what, key, before, after string }{
		{"storage namespace", "storageNamespace", was.GetStorageNamespace(), is.GetStorageNamespace()},
		{"target namespace", "targetNamespace", was.GetReleaseNamespace(), is.GetReleaseNamespace()},
		{"release name", "releaseName", flux.ReleaseName(was), flux.ReleaseName(is)},
	} {
		if target.before == target.after || target.before == "" || target.after == "" { // one with none gets it from outside
			continue
		}
		if field(next, target.key) == nil && field(old, target.key) == nil {
			target.key = "targetNamespace" // the default name has it
		}
		return reinstalled(target.what, target.before, target.after, next.At.At("spec", target.key))
	}
	before, after := chartOf(old), chartOf(next)
	isInPlace := is.GetUpgrade().ChartNameChangeStrategy == helmv2.ChartNameChangeStrategyInPlaceUpdate
	if before == nil || after == nil || before.Name == after.Name || before.Name == "" || after.Name == "" || isInPlace {
		return Fate{}
	}
	at := next.Deployer.Releases[0].ChartAt(nil)
	if after.File != nil && after.Dir == before.Dir {
		at = origin.InFile(after.File).At("name")
	}
	return reinstalled("chart's name", before.Name, after.Name, at)
}

// occasion is when a deployer looks at an object's marks.
type occasion uint8

const (
	// onPruning is when the object has left the deployer, and onDeletion when the deployer itself goes.
	onPruning occasion = 1 << iota
	onDeletion
	onUpdate
	onRefusal
)

const (
	fluxMarks   = "kustomize.toolkit.fluxcd.io/"
	syncOptions = "argocd.argoproj.io/sync-options"
)

// marks are the annotations by which an object changes what is done to it. Flux takes labels too.
var marks = []struct {
	kind, key, value string
	when             occasion
}{
	{gitops.Kustomization, fluxMarks + "prune", "disabled", onPruning | onDeletion},
	{gitops.Kustomization, fluxMarks + "reconcile", "disabled", onPruning | onDeletion | onUpdate},
	{gitops.Kustomization, fluxMarks + "ssa", "ignore", onPruning | onDeletion | onUpdate},
	{gitops.Kustomization, fluxMarks + "ssa", "IfNotPresent", onUpdate},
	{gitops.Kustomization, fluxMarks + "force", "enabled", onRefusal},
	{gitops.HelmRelease, "helm.sh/resource-policy", "keep", onPruning | onDeletion},
	{gitops.Application, "helm.sh/resource-policy", "keep", onDeletion},
	{gitops.Application, syncOptions, "Prune=false", onPruning},
	{gitops.Application, syncOptions, "Delete=false", onDeletion},
}

// markOn returns the mark of an object that its deployer heeds on an occasion, or "".
func markOn(object map[string]any, by *build.Applier, when occasion) string {
	for _, mark := range marks {
		has := func(field string) bool {
			return strings.EqualFold(strings.TrimSpace(manifest.String(object, manifest.Path{"metadata", field, mark.key})), mark.value)
		}
		switch {
		case mark.kind != by.Kind || mark.when&when == 0:
		case mark.key == syncOptions && hasOption(object, by, mark.value):
			return "the sync option " + mark.value
		case has("annotations") || by.Kind == gitops.Kustomization && has("labels"):
			return mark.key + ": " + mark.value
		}
	}
	return ""
}

// hasOption reports whether a sync option holds for an object, by its own annotation or by its Application.
func hasOption(object map[string]any, by *build.Applier, option string) bool {
	for own := range strings.SplitSeq(manifest.String(object, manifest.Path{"metadata", "annotations", syncOptions}), ",") {
		if strings.TrimSpace(own) == option {
			return true
		}
	}
	return slices.Contains(manifest.List(field(by, "syncPolicy.syncOptions"), nil), any(option))
}
