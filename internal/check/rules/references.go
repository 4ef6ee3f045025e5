package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/schema"
)

// reference is one of the object's references, with what is wrong with it.
type reference struct {
	model.Ref
	fault refFault
	// named is the judgement of the type that it names, and lacking lists the keys that it needs and does not have.
	named   typeProblem
	lacking []string
}

type refFault int

const (
	soundRef refFault = iota
	incompleteRef
	unservedType
	unfitKind
	missingTarget
	missingCluster
)

func eachReference(fault refFault, explain func(*pass, reference)) check {
	return func(p *pass) {
		for _, ref := range p.references() {
			if ref.fault == fault {
				for _, i := range p.collect(func() { explain(p, ref) }) {
					i.about(ref.Path)
				}
			}
		}
	}
}

func (f *facts) sortReferences() (faulty []reference) {
	for _, ref := range f.Refs(f.object) {
		if !f.object.IsWholeAt(ref.Path) || placeholder.IsUnknown(ref.Kind+ref.Group+ref.APIVersion) {
			continue
		}
		if lacking := f.lackingKeys(ref); lacking != nil {
			faulty = append(faulty, reference{Ref: ref, fault: incompleteRef, lacking: lacking})
		} else if isGenerated := len(ref.Path) == 2 && analysis.HasTopology(f.object); !isGenerated && ref.Name != "" && ref.Kind != "" {
			if judged := f.judgeReference(ref); judged.fault != soundRef {
				faulty = append(faulty, judged)
			}
		}
	}
	return faulty
}

// isBareName reports whether a reference is a name alone, whose kind is implied.
func isBareName(ref model.Ref) bool { return ref.NamePath.Equal(ref.Path) }

// lackingKeys finds what v1beta1's schema lets a reference leave out. Conversion then fails, or else the controller does.
func (f *facts) lackingKeys(ref model.Ref) []string {
	if f.object.Version() != model.V1Beta1 || isBareName(ref) || !model.IsUpstream(f.object.Group(), f.object.Kind) {
		return nil
	}
	needed := []string{"apiVersion", "kind", "name"}
	lacking := slices.DeleteFunc(slices.Clone(needed), func(key string) bool { return f.stringAt(ref.Path.Child(key)) != "" })
	switch {
	case len(lacking) == 0:
	case len(lacking) == len(needed) && f.Target().Release.Has(release.V1Beta2): // conversion takes an empty reference for none
	case f.admission().Result == nil:
	case slices.ContainsFunc(f.admission().Faults(), func(fault admission.Fault) bool { return fault.Path.Overlaps(ref.Path) }):
	case slices.ContainsFunc(manifest.Keys(manifest.Map(f.object.Value, ref.Path)), placeholder.IsUnknown):
	default:
		return lacking
	}
	return nil
}

func (f *facts) judgeReference(ref model.Ref) reference {
	judged := reference{Ref: ref}
	if !isBareName(ref) && (workspace.IsClusterAPIGroup(ref.Group) || f.missesGroup(ref)) {
		_, version := manifest.SplitAPIVersion(ref.APIVersion)
		judged.named = f.judgeType(ref.Path, ref.Group, version, ref.Kind)
		// Outside a class, the version comes from the provider's contract.
		ignored := judged.named.fault == versionNotServed && !f.object.Is("ClusterClass")
		if judged.named.fault != mayBeServed && !ignored {
			judged.fault = unservedType
		} else if !ref.Fits(ref.Group, ref.Kind) && !f.playsSecondRole(ref) {
			judged.fault = unfitKind
		}
	}
	switch {
	case judged.fault != soundRef || !f.Resolve(f.object, ref.Referent).Missing:
	case ref.Role == model.ClusterRole && f.object.Unit.Renamed(ref.Referent) == nil:
		judged.fault = missingCluster
	default:
		judged.fault = missingTarget
	}
	return judged
}

// playsSecondRole reports whether a reference names a kind that is known to play a part which its name does not show.
func (f *facts) playsSecondRole(ref model.Ref) bool {
	_, isTemplate := model.RoleOf(ref.Group, ref.Kind)
	return isTemplate == ref.Template && slices.ContainsFunc(f.known(ref.Group, contract.GeneratedKind(ref.Kind)), func(kind *pack.Kind) bool {
		return slices.Contains(kind.Roles, string(ref.Role))
	})
}

// missesGroup reports whether a reference names a known kind, with its group left out or misspelled.
func (f *facts) missesGroup(ref model.Ref) bool {
	const mostTypos = 3
	return ref.Group+ref.APIVersion != "" && slices.ContainsFunc(f.Catalog().Kinds(), func(kind *schema.Kind) bool {
		return kind.Name == ref.Kind && workspace.IsClusterAPIGroup(kind.Group) &&
			(ref.Group == "" || text.Distance(ref.Group, kind.Group) <= mostTypos)
	})
}

// isMistyped reports whether a class's reference has an error of its own in its apiVersion or its kind.
func (f *facts) isMistyped(slot *model.Slot) bool {
	return slot.APIVersion == "" || !strings.HasSuffix(slot.Kind, "Template") || f.judgeReference(slot.Ref).named.isCertain()
}

func explainIncompleteRef(p *pass, ref reference) {
	p.report(p.atKey(ref.Path), "%s needs %s", ref.Path.Last(), text.List(ref.lacking, len(ref.lacking)))
}

func explainReferencedKind(p *pass, ref reference) {
	for _, i := range p.collect(func() { explainKind(p, ref.named) }) {
		if !p.object.Is("ClusterClass") { // any other object is accepted, and then waits
			i.as(finding.Warning)
		}
	}
}

func explainReferencedVersion(p *pass, ref reference) { explainVersion(p, ref.named) }

func explainMissingCluster(p *pass, ref reference) {
	// Workers are often kept apart from their Cluster.
	if len(p.OfKind(p.object, ref.Group, ref.Kind)) > 0 {
		explainMissingTarget(p, ref)
	}
}

func explainMissingTarget(p *pass, ref reference) {
	if renamed := p.object.Unit.Renamed(ref.Referent); renamed != nil {
		explainRenamed(p, ref, renamed)
		return
	}
	i := p.report(p.at(ref.NamePath), "%s %q is not in the workspace", ref.Kind, ref.Name)
	var names []string
	for _, other := range p.OfKind(p.object, ref.Group, ref.Kind) {
		if other.Name == ref.Name {
			i.adding(" in namespace %q, only in %q", ref.Namespace, other.Namespace).relate(NameOf(other), "the one in %q", other.Namespace)
			return
		}
		if build.SameNamespace(ref.Namespace, other.Namespace) {
			names = append(names, other.Name)
		}
	}
	if i.suggest(ref.Name, names) == "" {
		adviseSameName(p, i, ref.Ref)
	}
}

func explainUnfitKind(p *pass, ref reference) {
	i := p.report(p.at(ref.Path.Child("kind")), "a %s's %s takes %s, and %s is not one",
		p.object.Kind, ref.Path.Last(), withArticle(ref.Wants()), ref.Kind)
	for _, kind := range []string{ref.Kind + "Template", contract.GeneratedKind(ref.Kind)} {
		if role, _ := model.RoleOf(ref.Group, kind); ref.Fits(ref.Group, kind) && role == ref.Role {
			if !ref.Template {
				i.adding(": a %s does not copy a template, so it would wait for ever", p.object.Kind)
			}
			i.offerValue(kind)
			return
		}
	}
	adviseSameName(p, i, ref.Ref)
}

// adviseSameName offers the kind of a fitting object that has the reference's name.
func adviseSameName(p *pass, i *Issue, ref model.Ref) {
	if isBareName(ref) {
		return
	}
	for _, candidate := range p.Candidates(p.object, ref.RefField) {
		if candidate.Name == ref.Name && candidate.Group() == ref.Group {
			i.adding("; there is a %s of that name", candidate.Kind).relate(NameOf(candidate), "the %s", candidate.Kind).
				fix(unsafe, "Change the kind to "+candidate.Kind, replace(p.object, ref.Path.Child("kind"), candidate.Kind))
			return
		}
	}
}
