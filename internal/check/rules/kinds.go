package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/schema"
)

var (
	apiVersionPath = manifest.P("apiVersion")
	kindPath       = manifest.P("kind")
)

// typeFault is why no cluster serves a group, version and kind.
type typeFault int

const (
	mayBeServed typeFault = iota
	versionNotServed
	inAnotherGroup
	noSuchKind
	nearAnotherKind // a known kind is spelled almost alike, but so may be a provider's that is not known
)

// typeProblem is the judgement of the type that is named at a path: an object's own, or that of a reference.
type typeProblem struct {
	fault                typeFault
	path                 manifest.Path
	group, version, kind string
	// known is the kind of that name, and siblings are the kinds of the group if there is none.
	known    *schema.Kind
	siblings []string
}

// isCertain reports whether no cluster can serve the type.
func (t typeProblem) isCertain() bool { return t.fault != mayBeServed && t.fault != nearAnotherKind }

func (f *facts) judgeOwnType() typeProblem {
	o := f.object
	if f.Schema(o) != nil || o.Kind == "" || placeholder.IsUnknown(o.APIVersion+o.Kind) {
		return typeProblem{}
	}
	return f.judgeType(nil, o.Group(), o.Version(), o.Kind)
}

// groupPath returns the field that names the group of the type at a path.
func (f *facts) groupPath(path manifest.Path) manifest.Path {
	if f.has(path.Child("apiGroup")) {
		return path.Child("apiGroup")
	}
	return path.Child("apiVersion")
}

// judgeType takes "" as the version of a reference that has none.
func (f *facts) judgeType(path manifest.Path, group, version, kind string) typeProblem {
	t := typeProblem{path: path, group: group, version: version, kind: kind, known: f.Catalog().Kind(group, kind)}
	if t.known != nil {
		if f.groupPath(path).Last() != "apiGroup" && len(t.known.Versions) > 0 && f.Catalog().Version(group+"/"+version, kind) == nil {
			t.fault = versionNotServed
		}
		return t
	}
	// A provider may release a kind apart from its others, and two providers' kinds may be spelled almost alike.
	if f.known(group, kind) != nil {
		return t
	}
	for _, known := range f.Catalog().Kinds() {
		if known.Group == group {
			t.siblings = append(t.siblings, known.Name)
		} else if known.Name == kind && len(known.Versions) > 0 && !isProviderSubgroup(group, known.Group) {
			t.fault, t.known = inAnotherGroup, known
			return t
		}
	}
	near := text.Nearest(kind, t.siblings)
	isClose := near != "" && text.Distance(near, kind) <= 2
	switch {
	case group == workspace.CoreGroup, strings.EqualFold(near, kind), isClose && model.IsUpstream(group, near):
		t.fault = noSuchKind
	case isClose && strings.HasPrefix(kind, near[:min(4, len(near))]):
		t.fault = nearAnotherKind
	}
	return t
}

// isProviderSubgroup reports whether a group is one that a provider has made for itself below the shared group of its type.
// It may have the same kinds in both.
func isProviderSubgroup(group, shared string) bool {
	return shared != workspace.CoreGroup && strings.HasSuffix(group, "."+shared)
}

func checkOwnKind(p *pass) { explainKind(p, p.ownType()) }

func checkOwnVersion(p *pass) { explainVersion(p, p.ownType()) }

func explainKind(p *pass, t typeProblem) {
	at := p.at(t.path.Child("kind"))
	switch t.fault {
	case noSuchKind:
		p.report(at, "%s has no kind %q", t.group, t.kind).suggest(t.kind, t.siblings)
	case nearAnotherKind:
		p.report(at, "no known CRD defines %q", t.kind).as(finding.Warning).suggest(t.kind, t.siblings)
	case inAnotherGroup:
		i := p.report(p.at(p.groupPath(t.path)), "%s belongs to the group %s, not %q", t.kind, t.known.Group, t.group)
		if i.At.Path.Last() == "apiGroup" {
			i.offerValue(t.known.Group)
			return
		}
		same := slices.IndexFunc(t.known.Versions, func(served *schema.Version) bool { return served.Name == t.version })
		i.offerValue(t.known.Versions[max(same, 0)].APIVersion())
	}
}

func explainVersion(p *pass, t typeProblem) {
	if t.fault != versionNotServed {
		return
	}
	var served []string
	for _, version := range t.known.Versions {
		served = append(served, version.Name)
	}
	nearest := t.known.Versions[0]
	if t.version < model.V1Beta2 { // the oldest version is then the nearest in shape
		nearest = t.known.Versions[len(served)-1]
	}
	p.report(p.at(p.groupPath(t.path)), "%s is not served in version %q, only in %s", t.kind, t.version, strings.Join(served, " and ")).
		adding("%s", byOwnCRD(t.known)).offerValue(nearest.APIVersion())
}

func checkHasKind(p *pass) {
	if p.object.Kind != "" || placeholder.IsUnknown(p.object.APIVersion) {
		return
	}
	for _, key := range manifest.Keys(p.object.Value) {
		if key != "kind" && text.Nearest(key, kindPath) != "" {
			p.report(p.atKey(manifest.Path{key}), "the object has no kind; did you mean %q for %q?", "kind", key).
				fix(unsafe, `Change to "kind"`, rename(p.object, manifest.Path{key}, "kind"))
			return
		}
	}
	p.report(p.atKey(apiVersionPath), "the object has no kind")
}

func checkDeprecation(p *pass) {
	version, at := p.Schema(p.object), p.at(apiVersionPath)
	switch {
	case version == nil || version.Err() != nil || !version.Deprecated:
	case version.Name == model.V1Beta1 && version.Kind.IsBuiltin():
		p.report(at, "Cluster API's v1beta1 is deprecated, and is due to stop being served in v1.16; "+
			"`capi-ls migrate` moves this file to v1beta2").Migratable = true
	case version.Kind.Versions[0].Deprecated:
		p.report(at, "the provider has deprecated this kind in every version; its release notes say what replaces it")
	default:
		p.report(at, "%s is deprecated; the newest version is %s", p.object.APIVersion, version.Kind.Versions[0].Name)
	}
}

func checkHasSchema(p *pass) {
	o := p.object
	if p.Schema(o) == nil && o.Kind != "" && !placeholder.IsUnknown(o.APIVersion+o.Kind) && p.ownType().fault == mayBeServed {
		i := p.report(p.at(kindPath), "%s was not checked, since its CRD is not known; %s", o.Kind, analysis.CRDRemedy(o.Kind))
		i.Provider = builtin.ProviderOf(o.Kind)
	}
}
