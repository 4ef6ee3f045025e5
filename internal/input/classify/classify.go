// Package classify decides what is Cluster API's, for the text of a file and for what a build prints alike: by an object's group,
// by the contract label of its CRD, or by a reference to it. It also finds what was meant to be Cluster API's, and what is but
// cannot be read as an object.
//
// It reads no file, and knows nothing of builds or of rules.
package classify

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// IsClusterAPIGroup reports whether a group is Cluster API's, or one of those below it that providers share.
func IsClusterAPIGroup(group string) bool {
	return group == contract.CoreGroup || strings.HasSuffix(group, "."+contract.CoreGroup) && group != "clusterctl."+contract.CoreGroup
}

// Kind is a kind of a provider that has an API group of its own. Its Name stands for its template too.
type Kind struct{ Group, Name string }

// KindOf returns the kind of an object or of its template.
func KindOf(group, kind string) Kind { return Kind{group, contract.GeneratedKind(kind)} }

// Classifier tells Cluster API's objects from other projects'. It holds the kinds that their group does not give away, in order.
// The zero value goes by the group alone.
type Classifier []Kind

// IsOurs reports whether a kind is Cluster API's or a provider's.
func (c Classifier) IsOurs(group, kind string) bool {
	return IsClusterAPIGroup(group) || slices.Contains(c, KindOf(group, kind))
}

// Takes is IsOurs for an object.
func (c Classifier) Takes(object *manifest.Object) bool { return c.IsOurs(object.Group(), object.Kind) }

// With returns a classifier that knows some more kinds.
func (c Classifier) With(kinds ...Kind) Classifier {
	if len(kinds) == 0 {
		return c
	}
	all := slices.Concat(c, kinds)
	slices.SortFunc(all, func(a, b Kind) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name)) })
	return slices.Compact(all)
}

// Within returns the part of the classifier that is about some groups.
func (c Classifier) Within(groups []string) (part Classifier) {
	for _, kind := range c {
		if slices.Contains(groups, kind.Group) {
			part = append(part, kind)
		}
	}
	return part
}

var contractLabel = regexp.MustCompile(`^cluster\.x-k8s\.io/v1(alpha|beta)?\d*$`)

// HasContract reports whether the labels of a CRD say that it fulfils one of Cluster API's contracts.
func HasContract(labels map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(labels)), contractLabel.MatchString)
}

// referenceKeys are the fields by which Cluster API's objects name a provider's, in any API version.
var referenceKeys = []string{"infrastructureRef", "controlPlaneRef", "configRef", "templateRef", "ref"}

// Referenced returns the kinds in groups of their own that some of Cluster API's objects refer to.
func Referenced(objects []*manifest.Object) (kinds []Kind) {
	var visit func(value any)
	visit = func(value any) {
		for _, item := range manifest.List(value, nil) {
			visit(item)
		}
		for key, child := range manifest.Map(value, nil) {
			if slices.Contains(referenceKeys, key) {
				kinds = append(kinds, namedBy(child)...)
			} else if key != "variables" && key != "patches" && key != "kubeadmConfigSpec" { // these are large, and the user's own
				visit(child)
			}
		}
	}
	for _, object := range objects {
		if group := object.Group(); group == contract.CoreGroup || group == "controlplane."+contract.CoreGroup {
			visit(object.Value["spec"])
		}
	}
	return kinds
}

func namedBy(reference any) []Kind {
	group, _ := manifest.SplitAPIVersion(manifest.String(reference, manifest.Path{"apiVersion"}))
	group = cmp.Or(group, manifest.String(reference, manifest.Path{"apiGroup"}))
	kind := manifest.String(reference, manifest.Path{"kind"})
	if kind == "" || !isOtherGroup(group) || placeholder.IsUnknown(group+kind) || nearestOwnGroup(group) != "" {
		return nil
	}
	return []Kind{KindOf(group, kind)}
}

// isOtherGroup reports whether a group may be a provider's own. Kubernetes keeps those without a dot, and those below k8s.io.
func isOtherGroup(group string) bool {
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") && !IsClusterAPIGroup(group)
}
