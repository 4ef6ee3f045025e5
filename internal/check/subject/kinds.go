package subject

import (
	"regexp"
	"strings"

	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// The fields that name an object's type.
var (
	APIVersionPath = manifest.P("apiVersion")
	KindPath       = manifest.P("kind")
)

// TypeFault is why no cluster serves a group, version and kind.
type TypeFault int

// The faults of a type.
const (
	MayBeServed TypeFault = iota
	VersionNotServed
	VersionOfOtherRelease // the kind's CRD is only assumed, and the cluster's release may serve the version
	InAnotherGroup
	NoSuchKind
	NearAnotherKind // a known kind is spelled almost alike, but so may be a provider's that is not known
)

// TypeProblem is the judgement of the type that is named at a path: an object's own, or that of a reference.
type TypeProblem struct {
	Fault                TypeFault
	Path                 manifest.Path
	Group, Version, Kind string
	// Known is the kind of that name, and siblings are the kinds of the group if there is none.
	Known    *schema.Kind
	Siblings []string
}

// IsCertain reports whether no cluster can serve the type.
func (t TypeProblem) IsCertain() bool {
	return t.Fault != MayBeServed && t.Fault != NearAnotherKind && t.Fault != VersionOfOtherRelease
}

// OwnType returns the judgement of the object's own group, version and kind.
var OwnType = rule.Once(judgeOwnType)

func judgeOwnType(p *rule.Pass) TypeProblem {
	o := p.Object
	if p.Schema(o) != nil || o.Kind == "" || placeholder.IsUnknown(o.APIVersion+o.Kind) {
		return TypeProblem{}
	}
	return judgeType(p, nil, o.Group(), o.Version(), o.Kind)
}

// GroupPath returns the field that names the group of the type at a path.
func GroupPath(p *rule.Pass, path manifest.Path) manifest.Path {
	if p.Has(path.Child("apiGroup")) {
		return path.Child("apiGroup")
	}
	return path.Child("apiVersion")
}

// judgeType takes "" as the version of a reference that has none.
func judgeType(p *rule.Pass, path manifest.Path, group, version, kind string) TypeProblem {
	t := TypeProblem{Path: path, Group: group, Version: version, Kind: kind, Known: p.Catalog().Kind(group, kind)}
	if t.Known != nil {
		if GroupPath(p, path).Last() != "apiGroup" && len(t.Known.Versions) > 0 && p.Catalog().Version(group+"/"+version, kind) == nil {
			if t.Fault = VersionNotServed; mayServe(t.Known, version) {
				t.Fault = VersionOfOtherRelease
			}
		}
		return t
	}
	// A provider may release a kind apart from its others, and two providers' kinds may be spelled almost alike.
	if p.KnownKinds(group, kind) != nil {
		return t
	}
	for _, known := range p.Catalog().Kinds() {
		if known.Group == group {
			t.Siblings = append(t.Siblings, known.Name)
		} else if known.Name == kind && len(known.Versions) > 0 && !isProviderSubgroup(group, known.Group) {
			t.Fault, t.Known = InAnotherGroup, known
			return t
		}
	}
	near := text.Nearest(kind, t.Siblings)
	isClose := near != "" && text.Distance(near, kind) <= 2
	switch {
	case group == workspace.CoreGroup, strings.EqualFold(near, kind), isClose && model.IsUpstream(group, near):
		t.Fault = NoSuchKind
	case isClose && strings.HasPrefix(kind, near[:min(4, len(near))]):
		t.Fault = NearAnotherKind
	}
	return t
}

var wellFormedVersion = regexp.MustCompile(`^v[1-9]((alpha|beta)[1-9]\d?)?$`)

// mayServe reports whether the cluster's release may serve a version that an assumed CRD lacks. Cluster API itself is assumed only for
// a newer release, which brings no old version back.
func mayServe(kind *schema.Kind, name string) bool {
	return kind.Assumption() != nil && wellFormedVersion.MatchString(name) &&
		(!kind.IsBuiltin() || kubeversion.CompareKubeAwareVersionStrings(name, kind.Versions[0].Name) > 0)
}

// isProviderSubgroup reports whether a group is one that a provider has made for itself below the shared group of its type.
// It may have the same kinds in both.
func isProviderSubgroup(group, shared string) bool {
	return shared != workspace.CoreGroup && strings.HasSuffix(group, "."+shared)
}
