package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// withoutExisting drops the findings that the base has too, wherever their lines and files now are.
func (c *checker) withoutExisting(ctx context.Context, all []located) (fresh []located) {
	if len(all) == 0 {
		return nil
	}
	before := tallyOf(newChecker(c.Base, c.Base.Files(), Options{Cache: c.Cache, KubernetesVersion: c.KubernetesVersion}).findings(ctx))
	existing := make([]bool, len(all))
	// Findings that stayed in their file are paired first, so that a copy elsewhere is the new one.
	for _, sameFile := range []bool{true, false} {
		for i, l := range all {
			existing[i] = existing[i] || before.take(l, sameFile)
		}
	}
	for i, l := range all {
		// A warning that an error used to silence is not new, once the Cluster that made it an error is gone.
		wasSilenced := l.cause.Severity == finding.Warning && l.cause.Scope.Under(manifest.P("spec.patches")) &&
			before.errorScopes[l.cause.scopeIdentity()]
		if existing[i] || wasSilenced {
			c.report.Existing++
		} else {
			fresh = append(fresh, l)
		}
	}
	return fresh
}

// tally counts the base's findings by their identities.
type tally struct {
	inFile, anywhere map[string]int
	errorScopes      map[string]bool
}

func tallyOf(all []located) tally {
	t := tally{map[string]int{}, map[string]int{}, map[string]bool{}}
	for _, l := range all {
		t.add(l, 1)
		if l.cause.Severity == finding.Error {
			t.errorScopes[l.cause.scopeIdentity()] = true
		}
	}
	return t
}

func (t tally) add(l located, n int) {
	for _, key := range l.identities() {
		t.inFile[l.File.Path+key] += n
		t.anywhere[key] += n
	}
}

// take pairs a finding with one of the base's that is still unpaired, and reports whether there was one.
func (t tally) take(l located, sameFile bool) bool {
	isNew := func(key string) bool { return t.anywhere[key] == 0 || sameFile && t.inFile[l.File.Path+key] == 0 }
	if slices.ContainsFunc(l.identities(), isNew) {
		return false
	}
	t.add(l, -1)
	return true
}

// identities names a finding without its position: once, or once for each Cluster that it breaks.
func (l located) identities() []string {
	keys := l.ownIdentities()
	for _, twin := range l.cause.twins {
		keys = append(keys, located{l.Finding, twin}.ownIdentities()...)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func (l located) ownIdentities() []string {
	at := l.cause.At
	key := l.Rule + "\n" + string(l.cause.Severity) + "\n"
	switch {
	case l.cause.Rule.OncePerFile:
		key += at.Object.APIVersion
	case at.Object == nil:
		source := l.File.Text
		key += l.cause.Message + strings.TrimSpace(source[text.LineStart(source, l.Span.Start):text.LineEnd(source, l.Span.Start)])
	case at.Inside != nil:
		key += stablePath(at.Object, at.Path) + l.Span.In(l.File.Text)
	default:
		key += stablePath(at.Object, at.Path)
		if value, _ := manifest.Get(at.Object.Value, at.Path); !at.OnKey && len(manifest.Segments(value)) == 0 {
			key += manifest.JSON(value)
		}
	}
	keys := []string{key}
	if l.cause.clusters != nil {
		keys = nil
		for _, cluster := range l.cause.clusters {
			keys = append(keys, key+stablePath(cluster, nil))
		}
	}
	return keys
}

func (i *cause) scopeIdentity() string {
	if i.At.Object == nil {
		return ""
	}
	return stablePath(i.At.Object, i.Scope)
}

// stablePath names a field by v1beta2's names, and a list's item by its key and not its index.
func stablePath(object *build.Object, path manifest.Path) string {
	names := []string{object.Kind, object.Namespace, object.Name}
	for depth, segment := range path {
		if manifest.IsIndex(segment) {
			item := manifest.Map(object.Value, path[:depth+1])
			for _, key := range []string{"name", "class", "path"} {
				names = append(names, manifest.String(item[key], nil))
			}
		}
	}
	if hub, _ := model.ToV1Beta2(object.Kind, path); hub != nil && model.ViewOf(object.Value).Old {
		path = hub
	}
	return strings.Join(slices.Concat(names, slices.DeleteFunc(slices.Clone(path), manifest.IsIndex)), "\n")
}
