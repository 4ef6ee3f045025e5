package subject

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Reference is one of the object's references, with what is wrong with it.
type Reference struct {
	model.Ref
	Fault RefFault
	// Named is the judgement of the type that it names, and lacking lists the keys that it needs and does not have.
	Named   TypeProblem
	Lacking []string
}

// RefFault is what is wrong with a reference.
type RefFault int

// The faults of a reference.
const (
	SoundRef RefFault = iota
	IncompleteRef
	UnservedType
	UnfitKind
	MissingTarget
	MissingCluster
)

// EachReference makes a check that words each reference with one fault.
func EachReference(fault RefFault, explain func(*rule.Pass, Reference)) rule.Check {
	return func(p *rule.Pass) {
		for _, ref := range ReferencesOf(p) {
			if ref.Fault == fault {
				for _, i := range p.Collect(func() { explain(p, ref) }) {
					i.About(ref.Path)
				}
			}
		}
	}
}

// ReferencesOf returns the object's references, each with what is wrong with it.
var ReferencesOf = rule.Once(sortReferences)

func sortReferences(p *rule.Pass) (faulty []Reference) {
	for _, ref := range p.Refs(p.Object) {
		if !p.Object.IsWholeAt(ref.Path) || placeholder.IsUnknown(ref.Kind+ref.Group+ref.APIVersion) {
			continue
		}
		if lacking := lackingKeys(p, ref); lacking != nil {
			faulty = append(faulty, Reference{Ref: ref, Fault: IncompleteRef, Lacking: lacking})
		} else if isGenerated := len(ref.Path) == 2 && analysis.HasTopology(p.Object); !isGenerated && ref.Name != "" && ref.Kind != "" {
			if judged := judgeReference(p, ref); judged.Fault != SoundRef {
				faulty = append(faulty, judged)
			}
		}
	}
	return faulty
}

// IsBareName reports whether a reference is a name alone, whose kind is implied.
func IsBareName(ref model.Ref) bool { return ref.NamePath.Equal(ref.Path) }

// lackingKeys finds what v1beta1's schema lets a reference leave out. Conversion then fails, or else the controller does.
func lackingKeys(p *rule.Pass, ref model.Ref) []string {
	if p.Object.Version() != model.V1Beta1 || IsBareName(ref) || !model.IsUpstream(p.Object.Group(), p.Object.Kind) {
		return nil
	}
	needed := []string{"apiVersion", "kind", "name"}
	lacking := slices.DeleteFunc(slices.Clone(needed), func(key string) bool { return p.StringAt(ref.Path.Child(key)) != "" })
	switch {
	case len(lacking) == 0:
	case len(lacking) == len(needed) && p.Target().Release.Has(release.V1Beta2): // conversion takes an empty reference for none
	case p.Admission().Result == nil:
	case slices.ContainsFunc(p.Admission().Faults(), func(fault admission.Fault) bool { return fault.Path.Overlaps(ref.Path) }):
	case slices.ContainsFunc(manifest.Keys(manifest.Map(p.Object.Value, ref.Path)), placeholder.IsUnknown):
	default:
		return lacking
	}
	return nil
}

func judgeReference(p *rule.Pass, ref model.Ref) Reference {
	judged := Reference{Ref: ref}
	if !IsBareName(ref) && (classify.IsClusterAPIGroup(ref.Group) || hasContract(p, ref) || missesGroup(p, ref)) {
		_, version := manifest.SplitAPIVersion(ref.APIVersion)
		judged.Named = judgeType(p, ref.Path, ref.Group, version, ref.Kind)
		// Outside a class, the version comes from the provider's contract.
		isOtherVersion := judged.Named.Fault == VersionNotServed || judged.Named.Fault == VersionOfOtherRelease
		ignored := isOtherVersion && !p.Object.Is("ClusterClass")
		if judged.Named.Fault != MayBeServed && !ignored {
			judged.Fault = UnservedType
		} else if !ref.Fits(ref.Group, ref.Kind) && !playsSecondRole(p, ref) {
			judged.Fault = UnfitKind
		}
	}
	switch {
	case judged.Fault != SoundRef || !p.Resolve(p.Object, ref.Referent).Missing:
	case ref.Role == model.ClusterRole && p.Object.Unit.Renamed(ref.Referent) == nil:
		judged.Fault = MissingCluster
	default:
		judged.Fault = MissingTarget
	}
	return judged
}

// playsSecondRole reports whether a reference names a kind that is known to play a part which its name does not show.
func playsSecondRole(p *rule.Pass, ref model.Ref) bool {
	_, isTemplate := model.RoleOf(ref.Group, ref.Kind)
	return isTemplate == ref.Template && slices.ContainsFunc(p.KnownKinds(ref.Group, contract.GeneratedKind(ref.Kind)),
		func(kind *pack.Kind) bool {
			return slices.Contains(kind.Roles, string(ref.Role))
		})
}

// missesGroup reports whether a reference names a known kind, with its group left out or misspelled.
func missesGroup(p *rule.Pass, ref model.Ref) bool {
	const mostTypos = 3
	return ref.Group+ref.APIVersion != "" && slices.ContainsFunc(p.Catalog().Kinds(), func(kind *schema.Kind) bool {
		return kind.Name == ref.Kind && classify.IsClusterAPIGroup(kind.Group) &&
			(ref.Group == "" || text.Distance(ref.Group, kind.Group) <= mostTypos)
	})
}

// isMistyped reports whether a class's reference has an error of its own in its apiVersion or its kind.
func isMistyped(p *rule.Pass, slot *model.Slot) bool {
	return slot.APIVersion == "" || !strings.HasSuffix(slot.Kind, "Template") || judgeReference(p, slot.Ref).Named.IsCertain()
}

// Follow returns an object's first reference of a role, and what it leads to if that is known. The object may be nil.
func Follow(p *rule.Pass, from *build.Object, role model.Role) (model.Ref, *build.Object) {
	if from != nil {
		for _, ref := range p.Refs(from) {
			if ref.Role == role {
				return ref, p.Resolve(from, ref.Referent).Object
			}
		}
	}
	return model.Ref{}, nil
}

// hasContract reports whether a reference names a kind that a provider keeps in a group of its own, and whose CRD says so.
func hasContract(p *rule.Pass, ref model.Ref) bool {
	kind := p.Catalog().Kind(ref.Group, ref.Kind)
	return kind != nil && classify.HasContract(kind.Labels())
}
