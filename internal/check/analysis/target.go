package analysis

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/policy"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/cluster/target"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/schema"
)

// targetOf returns the management cluster that a workspace describes. Results are kept by their target, so equal packs and equal
// policies must give the same values.
func (c *Cache) targetOf(units *build.Units) target.Target {
	catalog := units.Catalog()
	running := releaseOf(units.Config, catalog)
	if !running.Has(release.V1Beta2) {
		catalog = c.withoutV1Beta2.get(catalog, func() *schema.Catalog { return schema.WithoutBuiltinVersion(catalog, model.V1Beta2) })
	}
	t := target.New(running, catalog, units.Config.FeatureGates)
	t.Packs, t.Policies = c.packsOf(units.Config), c.policiesIn(units.Snapshot)
	return t
}

// releaseOf returns the release that is stated. If none is, it is the newest one that the Cluster's CRD can be from.
func releaseOf(settings *config.Config, catalog *schema.Catalog) release.Release {
	if stated, isStated := settings.Release(); isStated {
		return release.Of(stated)
	}
	if catalog.Version(workspace.CoreGroup+"/"+model.V1Beta2, "Cluster") == nil {
		return release.Of(config.OldestRelease)
	}
	return release.Of(config.NewestRelease)
}

func (c *Cache) packsOf(settings *config.Config) *provider.Packs {
	if settings.Providers == nil && settings.OwnPacks == nil {
		return nil
	}
	var content digest.Builder
	content.Add(settings.OwnPacksDigest)
	releases := map[string]string{}
	for _, pin := range settings.Providers {
		// clusterctl also takes a provider's name after its type, as in infrastructure-aws.
		releases[strings.TrimPrefix(pin.Name, "infrastructure-")] = pin.Version
		content.Strings(pin.Name, pin.Version)
	}
	return c.packs.get(content.Sum(), func() *provider.Packs { return &provider.Packs{Own: settings.OwnPacks, Releases: releases} })
}

func (c *Cache) policiesIn(snapshot *workspace.Snapshot) *policy.Set {
	var policies, context []*manifest.Object
	for _, file := range snapshot.Files() {
		if file.Mentions(workspace.Policies) {
			policies = append(policies, objectsIn(file, policy.IsPolicyOrBinding)...)
		}
	}
	if policies == nil {
		return nil
	}
	if kinds := policy.ContextKinds(policies); kinds != nil {
		for _, file := range snapshot.Files() {
			if slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(file.WithText().Text, kind) }) {
				context = append(context, objectsIn(file, func(o *manifest.Object) bool { return slices.Contains(kinds, o.Kind) })...)
			}
		}
	}
	var content digest.Builder
	for _, object := range slices.Concat(policies, context) {
		content.JSON(object.Value)
	}
	return c.policies.get(content.Sum(), func() *policy.Set { return policy.New(policies, context) })
}

// allObjects are the objects of a file, whether or not they are Cluster API's.
type allObjects []*manifest.Object

func objectsIn(file *workspace.File, wanted func(*manifest.Object) bool) []*manifest.Object {
	all := workspace.Derive(file, func(file *workspace.File) allObjects {
		if file.IsParsed() {
			return file.Objects
		}
		return manifest.Parse(file.Text, placeholder.Values{}).Objects
	})
	return slices.DeleteFunc(slices.Clone(all), func(o *manifest.Object) bool { return !wanted(o) })
}
