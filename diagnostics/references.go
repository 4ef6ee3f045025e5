package diagnostics

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema"
)

const (
	unresolvedRef  = "unresolved-ref"
	unknownCluster = "unknown-cluster"
	wrongRefKind   = "wrong-ref-kind"
)

func classNamePath(cluster *workspace.Object) manifest.Path {
	return model.ViewOf(cluster.Value).Path(manifest.P("spec.topology.classRef.name"))
}

func checkReferences(p *pass) {
	for _, ref := range model.Refs(p.Object.Object) {
		generated := p.Is("Cluster") && p.view.Has(manifest.P("spec.topology")) && len(ref.Path) == 2
		if generated || !p.isWhole(ref.Path) || placeholder.IsUnknown(ref.Kind+ref.Group+ref.APIVersion) || p.reportIncomplete(ref) || ref.Name == "" || ref.Kind == "" {
			continue
		}
		if i := p.checkReference(ref); i != nil {
			p.add(i.about(ref.Path))
		}
	}
}

// reportIncomplete finds what v1beta1's schema lets a reference leave out. Conversion then fails, or else the controller does.
func (p *pass) reportIncomplete(ref model.Ref) bool {
	if p.Version() != model.V1Beta1 || ref.NamePath.Equal(ref.Path) || !model.IsUpstream(p.Group(), p.Kind) {
		return false
	}
	needed := []string{"apiVersion", "kind", "name"}
	missing := slices.DeleteFunc(slices.Clone(needed), func(key string) bool { return manifest.String(p.Value, ref.Path.Child(key)) != "" })
	if len(missing) == 0 || len(missing) == len(needed) || p.admitted() == nil || // an empty reference counts as none
		slices.ContainsFunc(p.admitted().Faults, func(f admission.Fault) bool { return f.Path.Overlaps(ref.Path) }) ||
		slices.ContainsFunc(manifest.Keys(manifest.Map(p.Value, ref.Path)), placeholder.IsUnknown) {
		return false
	}
	p.errorf(invalidReference, p.key(ref.Path), "%s needs %s", ref.Path.Last(), text.List(missing, len(missing)))
	return true
}

func (p *pass) checkReference(ref model.Ref) *issue {
	if (workspace.IsClusterAPIGroup(ref.Group) || p.missesGroup(ref)) && !ref.NamePath.Equal(ref.Path) {
		if i := p.checkReferencedType(ref); i != nil {
			return i
		}
		if !ref.Fits(ref.Group, ref.Kind) {
			return p.explainWrongKind(ref)
		}
	}
	if !p.Resolve(p.File, ref.Target).Missing {
		return nil
	}
	others := p.OfKind(ref.Group, ref.Kind)
	i := newWarning(unresolvedRef, p.value(ref.NamePath), "%s %q is not in the workspace", ref.Kind, ref.Name)
	if ref.Role == model.ClusterRole {
		// Workers are often kept apart from their Cluster.
		if i.rule = unknownCluster; len(others) == 0 {
			return nil
		}
	}
	if at := slices.IndexFunc(others, func(o *workspace.Object) bool { return o.Name == ref.Name }); at >= 0 {
		return i.adding(" in namespace %q, only in %q", ref.Namespace, others[at].Namespace).relate(nameOf(others[at]), "the one in %q", others[at].Namespace)
	}
	var names []string
	for _, other := range others {
		if workspace.SameNamespace(ref.Namespace, other.Namespace) {
			names = append(names, other.Name)
		}
	}
	if i.suggest(ref.Name, names) == "" {
		p.adviseSameName(i, ref)
	}
	return i
}

// missesGroup reports whether a reference names a known kind, with its group left out or misspelled.
func (p *pass) missesGroup(ref model.Ref) bool {
	const mostTypos = 3
	return ref.Group+ref.APIVersion != "" && slices.ContainsFunc(p.Catalog().Kinds(), func(kind *schema.Kind) bool {
		return kind.Name == ref.Kind && workspace.IsClusterAPIGroup(kind.Group) && (ref.Group == "" || text.Distance(ref.Group, kind.Group) <= mostTypos)
	})
}

// checkReferencedType finds a group, a version or a kind that no cluster serves.
func (p *pass) checkReferencedType(ref model.Ref) *issue {
	_, version := manifest.SplitAPIVersion(ref.APIVersion)
	i := p.explainType(p.Object, ref.Path, ref.Group, version, ref.Kind)
	if i == nil || p.Is("ClusterClass") {
		return i
	}
	if i.rule == unservedVersion { // outside a class, the version comes from the provider's contract
		return nil
	}
	i.severity = finding.Warning // the object is accepted, and then waits
	return i
}

func (p *pass) explainWrongKind(ref model.Ref) *issue {
	i := newWarning(wrongRefKind, p.value(ref.Path.Child("kind")), "a %s's %s takes %s, and %s is not one",
		p.Kind, ref.Path.Last(), withArticle(ref.Wants()), ref.Kind)
	for _, kind := range []string{ref.Kind + "Template", model.GeneratedKind(ref.Kind)} {
		if role, _ := model.RoleOf(ref.Group, kind); ref.Fits(ref.Group, kind) && role == ref.Role {
			if !ref.Template {
				i.adding(": a %s does not copy a template, so it would wait for ever", p.Kind)
			}
			return i.changeTo(kind)
		}
	}
	p.adviseSameName(i, ref)
	return i
}

// adviseSameName offers the kind of a fitting object that has the reference's name.
func (p *pass) adviseSameName(i *issue, ref model.Ref) {
	if ref.NamePath.Equal(ref.Path) {
		return
	}
	for _, candidate := range model.Candidates(p.Snapshot, p.Object, ref.RefField) {
		if candidate.Name == ref.Name && candidate.Group() == ref.Group {
			i.adding("; there is a %s of that name", candidate.Kind).relate(nameOf(candidate), "the %s", candidate.Kind).
				fix(unsafe, "Change the kind to "+candidate.Kind, p.Replace(ref.Path.Child("kind"), candidate.Kind))
			return
		}
	}
}

func withArticle(noun string) string {
	if noun[0] == 'i' {
		return "an " + noun
	}
	return "a " + noun
}
