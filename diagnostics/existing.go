package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// withoutExisting drops the findings that the base has too, wherever their lines and files now are.
func (c *checker) withoutExisting(all []located) []located {
	if len(all) == 0 {
		return nil
	}
	base := newChecker(c.Context(), c.Base, c.Base.Files(), Options{})
	base.Analysis = c.base
	inFile, anywhere, errorsAt := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, l := range base.findings() {
		for _, key := range l.identities() {
			inFile[l.File.Path+key]++
			anywhere[key]++
		}
		errorsAt[l.issue.scopeIdentity()] = errorsAt[l.issue.scopeIdentity()] || l.issue.severity == finding.Error
	}
	existing := make([]bool, len(all))
	// Findings that stayed in their file are paired first, so that a copy elsewhere is the new one.
	for _, sameFile := range []bool{true, false} {
		for i, l := range all {
			keys := l.identities()
			if existing[i] || slices.ContainsFunc(keys, func(key string) bool { return anywhere[key] == 0 || sameFile && inFile[l.File.Path+key] == 0 }) {
				continue
			}
			existing[i] = true
			for _, key := range keys {
				inFile[l.File.Path+key]--
				anywhere[key]--
			}
		}
	}
	var fresh []located
	for i, l := range all {
		// A warning that an error used to silence is not new, once the Cluster that made it an error is gone.
		if existing[i] || l.issue.severity == finding.Warning && l.issue.scope.Under(manifest.P("spec.patches")) && errorsAt[l.issue.scopeIdentity()] {
			c.report.Existing++
		} else {
			fresh = append(fresh, l)
		}
	}
	return fresh
}

// identities names a finding without its position: once, or once for each Cluster that it breaks.
func (l located) identities() []string {
	at := l.issue.at
	key := l.Rule + "\n" + string(l.issue.severity) + "\n"
	switch {
	case l.Rule == noSchema || l.Rule == deprecatedVersion:
		key += at.object.APIVersion
	case at.object == nil:
		key += l.Message + strings.TrimSpace(l.File.Text[text.LineStart(l.File.Text, l.Span.Start):text.LineEnd(l.File.Text, l.Span.Start)])
	case at.inside != nil:
		key += stablePath(at.object, at.path) + l.Span.In(l.File.Text)
	default:
		key += stablePath(at.object, at.path)
		if value, _ := manifest.Get(at.object.Value, at.path); !at.onKey && len(manifest.Segments(value)) == 0 {
			key += manifest.JSON(value)
		}
	}
	keys := []string{key}
	if l.issue.clusters != nil {
		keys = nil
		for _, cluster := range l.issue.clusters {
			keys = append(keys, key+stablePath(cluster, nil))
		}
	}
	return keys
}

func (i *issue) scopeIdentity() string {
	if i.at.object == nil {
		return ""
	}
	return stablePath(i.at.object, i.scope)
}

// stablePath names a field by v1beta2's names, and a list's item by its key and not its index.
func stablePath(object *workspace.Object, path manifest.Path) string {
	names := []string{object.Kind, object.Namespace, object.Name}
	for depth, segment := range path {
		if manifest.IsIndex(segment) {
			item := manifest.Map(object.Value, path[:depth+1])
			names = append(names, manifest.String(item, manifest.P("name"))+manifest.String(item, manifest.P("class"))+manifest.String(item, manifest.P("path")))
		}
	}
	if hub, _ := model.ToV1Beta2(object.Kind, path); hub != nil && model.ViewOf(object.Value).Old {
		path = hub
	}
	return strings.Join(slices.Concat(names, slices.DeleteFunc(slices.Clone(path), manifest.IsIndex)), "\n")
}
