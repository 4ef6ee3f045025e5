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
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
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
	t.Packs, t.Policies = c.packsOf(units.Config), c.policiesIn(units)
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
		releases[pin.Name] = pin.Version
		content.Strings(pin.Name, pin.Version)
	}
	return c.packs.get(content.Sum(), func() *provider.Packs { return &provider.Packs{Own: settings.OwnPacks, Releases: releases} })
}

func (c *Cache) policiesIn(units *build.Units) *policy.Set {
	policies := units.Foreign(policy.Kinds, func(file *workspace.File) bool { return file.Mentions(workspace.Policies) })
	if policies = slices.DeleteFunc(policies, func(o *manifest.Object) bool { return o.Group() != policy.Group }); len(policies) == 0 {
		return nil
	}
	var context []*manifest.Object
	if kinds := policy.ContextKinds(policies); kinds != nil {
		context = units.Foreign(kinds, func(file *workspace.File) bool {
			return file.Tool == "" && slices.ContainsFunc(kinds, func(kind string) bool { return strings.Contains(file.WithText().Text, kind) })
		})
	}
	var content digest.Builder
	for _, object := range slices.Concat(policies, context) {
		content.JSON(object.Value)
	}
	return c.policies.get(content.Sum(), func() *policy.Set { return policy.New(policies, context) })
}
