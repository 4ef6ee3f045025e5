package diagnostics

import (
	"fmt"
	"strings"

	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

const (
	unknownKind       = "unknown-kind"
	unservedVersion   = "unserved-version"
	deprecatedVersion = "deprecated-version"
	noSchema          = "no-schema"
)

var (
	apiVersionPath = manifest.P("apiVersion")
	kindPath       = manifest.P("kind")
)

func checkKind(p *pass) {
	version := p.Schema(p.Object)
	switch {
	case version != nil && version.Err() != nil:
		p.failures = append(p.failures, version.Err().Error())
	case version != nil && version.Deprecated && version.Name == model.V1Beta1 && version.Kind.IsBuiltin():
		p.add(newIssue(finding.Info, deprecatedVersion, p.value(apiVersionPath),
			"Cluster API's v1beta1 is deprecated, and is due to stop being served in v1.16; `capi-ls migrate` moves this file to v1beta2"))
	case version != nil && version.Deprecated && version.Kind.Versions[0].Deprecated:
		p.add(newIssue(finding.Info, deprecatedVersion, p.value(apiVersionPath),
			"the provider has deprecated this kind in every version; its release notes say what replaces it"))
	case version != nil && version.Deprecated:
		p.add(newIssue(finding.Info, deprecatedVersion, p.value(apiVersionPath),
			"%s is deprecated; the newest version is %s", p.APIVersion, version.Kind.Versions[0].Name))
	case version != nil:
	case placeholder.IsUnknown(p.APIVersion + p.Kind):
		p.unchecked = append(p.unchecked, placeholder.Restore(p.Kind))
	case p.Kind == "":
		p.errorf(missingField, p.key(apiVersionPath), "the object has no kind")
	default:
		if i := p.explainType(p.Object, nil, p.Group(), p.Version(), p.Kind); i != nil {
			p.add(i)
		}
		if len(p.issues) == 0 || p.issues[0].severity != finding.Error {
			p.reportNoSchema()
		}
	}
}

func (p *pass) reportNoSchema() {
	p.unchecked = append(p.unchecked, p.Kind)
	if len(p.issues) > 0 {
		return
	}
	provider, name := model.ProviderOf(p.Kind), "PROVIDER"
	if provider != "" {
		name = provider
	}
	p.add(newIssue(finding.Info, noSchema, p.value(kindPath),
		"%s was not checked, since its CRD is not known; run `capi-ls schemas add %s`, or pass --crds", p.Kind, name)).provider = provider
}

// explainType says why no cluster serves the type that is named at a path: an object's own, or that of a reference.
// It returns nil if a cluster may. version is "" for a reference that has none.
func (c *checker) explainType(object *workspace.Object, at manifest.Path, group, version, kind string) *issue {
	groupPath := at.Child("apiVersion")
	if manifest.Has(object.Value, at.Child("apiGroup")) {
		groupPath = at.Child("apiGroup")
	}
	if known := c.Catalog().Kind(group, kind); known != nil {
		if groupPath.Last() == "apiGroup" || len(known.Versions) == 0 || c.Catalog().Version(group+"/"+version, kind) != nil {
			return nil
		}
		return explainVersion(valueOf(object, groupPath), known, version)
	}
	var siblings []string
	for _, known := range c.Catalog().Kinds() {
		if known.Group == group {
			siblings = append(siblings, known.Name)
		} else if known.Name == kind && len(known.Versions) > 0 {
			return explainGroup(valueOf(object, groupPath), known, group, version)
		}
	}
	near := text.Nearest(kind, siblings)
	i := newIssue(finding.Error, unknownKind, valueOf(object, at.Child("kind")), "%s has no kind %q", group, kind)
	switch {
	case group == workspace.CoreGroup, strings.EqualFold(near, kind), near != "" && model.IsUpstream(group, near) && text.Distance(near, kind) <= 2:
	case near != "" && text.Distance(near, kind) <= 2 && strings.HasPrefix(kind, near[:min(4, len(near))]):
		i.severity, i.message = finding.Warning, fmt.Sprintf("no known CRD defines %q", kind) // another provider's kind may be that close
	default:
		return nil
	}
	i.suggest(kind, siblings)
	return i
}

func explainVersion(at place, kind *schema.Kind, written string) *issue {
	var served []string
	for _, version := range kind.Versions {
		served = append(served, version.Name)
	}
	i := newIssue(finding.Error, unservedVersion, at, "%s is not served in version %q, only in %s", kind.Name, written, strings.Join(served, " and "))
	if written < model.V1Beta2 { // the oldest version is the nearest in shape
		return i.changeTo(kind.Versions[len(served)-1].APIVersion())
	}
	return i.changeTo(kind.Versions[0].APIVersion())
}

func explainGroup(at place, kind *schema.Kind, group, version string) *issue {
	i := newIssue(finding.Error, unknownKind, at, "%s belongs to the group %s, not %q", kind.Name, kind.Group, group)
	if at.path.Last() == "apiGroup" {
		return i.changeTo(kind.Group)
	}
	for _, served := range kind.Versions {
		if served.Name == version {
			return i.changeTo(served.APIVersion())
		}
	}
	return i.changeTo(kind.Versions[0].APIVersion())
}
