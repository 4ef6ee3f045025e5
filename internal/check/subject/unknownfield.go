package subject

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Advice is a guess at what an unknown field was meant to be.
type Advice struct {
	// words continue the message that the field is unknown.
	words string
	fixes []rule.Offer
	// meant are the fields that the unknown one stands for. That they are missing needs no finding of its own.
	meant []manifest.Path
}

func advise(format string, args ...any) *Advice { return &Advice{words: fmt.Sprintf(format, args...)} }

func (a *Advice) meaning(paths ...manifest.Path) *Advice {
	a.meant = paths
	return a
}

func (a *Advice) fix(risk rule.Risk, title string, edits ...rule.Edit) *Advice {
	a.fixes = append(a.fixes, rule.Offer{Risk: risk, Title: title, Edits: edits})
	return a
}

func (a *Advice) offerRemoval(risk rule.Risk, object *build.Object, path manifest.Path) *Advice {
	return a.fix(risk, "Remove "+rule.Label(path), rule.Remove(object, path))
}

// ExplainUnknownField reports an unknown field, with what it was meant to be.
func ExplainUnknownField(p *rule.Pass, r Refusal) {
	i := p.Report(p.AtKey(r.Path), "unknown field %q", r.Path.Last())
	if len(r.Path) > 1 {
		i.Adding(" in %s", r.Path.Parent())
	}
	i.Adding("%s", r.advice.words).Offers = r.advice.fixes
}

// adviseOnField returns the first guess that fits, from the most certain to the least.
func adviseOnField(p *rule.Pass, path manifest.Path) Advice {
	for _, guess := range []func(*rule.Pass, manifest.Path) *Advice{
		adviseReference, adviseOtherVersion, adviseOwned, adviseCase, adviseDepth, adviseSpelling,
	} {
		if found := guess(p, path); found != nil {
			return *found
		}
	}
	return Advice{}
}

// adviseReference handles a v1beta1 object reference where v1beta2 takes a smaller one.
func adviseReference(p *rule.Pass, path manifest.Path) *Advice {
	reference, written := path.Parent(), p.StringAt(path)
	fields := shape.FieldNames(p.SchemaAt(reference))
	if !slices.Contains(fields, "kind") || !slices.Contains(fields, "name") || len(fields) > 3 {
		return nil
	}
	groupPath := reference.Child("apiGroup")
	switch {
	case path.Last() == "namespace":
		return advise(": the target is always in the object's own namespace").offerRemoval(written == p.Object.Namespace, p.Object, path)
	case path.Last() == "apiVersion" && p.Has(groupPath):
		return advise(": apiGroup is enough").offerRemoval(rule.Safe, p.Object, path)
	case path.Last() == "apiVersion":
		group, _ := manifest.SplitAPIVersion(written)
		return advise(": this reference takes apiGroup, and the version comes from the provider's contract").meaning(groupPath).
			fix(rule.Safe, "Change to apiGroup: "+group, rule.Rename(p.Object, path, "apiGroup"), rule.Replace(p.Object, path, group))
	case path.Last() == "apiGroup":
		a := advise(": this reference takes apiVersion, with a group and a version").meaning(reference.Child("apiVersion"))
		if kind := p.Catalog().Kind(written, p.StringAt(reference.Child("kind"))); kind != nil && len(kind.Versions) > 0 {
			newest := kind.Versions[0].APIVersion()
			a.fix(rule.Unsafe, "Change to apiVersion: "+newest, rule.Rename(p.Object, path, "apiVersion"), rule.Replace(p.Object, path, newest))
		}
		return a
	}
	return nil
}

// otherVersion returns the API version that the object is not written in, and the function that brings a path over from it.
func otherVersion(p *rule.Pass) (name string, translate func(kind string, path manifest.Path) (manifest.Path, *model.Move)) {
	if p.View.Old {
		return model.V1Beta2, model.ToV1Beta1
	}
	return model.V1Beta1, model.ToV1Beta2
}

// adviseOtherVersion handles a field that is named as in the other API version.
func adviseOtherVersion(p *rule.Pass, path manifest.Path) *Advice {
	other, translate := otherVersion(p)
	target, moved := translate(p.Object.Kind, path)
	if !p.View.Old && (moved == nil || len(moved.Old) < len(path)) {
		// The field may sit under a parent that is already renamed.
		old, _ := model.ToV1Beta1(p.Object.Kind, path.Parent())
		target, moved = translate(p.Object.Kind, old.Child(path.Last()))
	}
	switch {
	case moved != nil && moved.Change == model.Dropped:
		return advise(": v1beta2 no longer has it").offerRemoval(rule.Unsafe, p.Object, path)
	case moved == nil || target.Equal(path) || p.SchemaAt(target) == nil:
		return adviseDissolved(p, path)
	}
	a := advise(": that is its name in %s; in %s it is %s", other, p.Object.Version(), target).meaning(target)
	title := "Move to " + target[target.Common(path.Parent()):].String()
	if moved.Change != model.ToSeconds {
		return a.fix(rule.Safe, title, rule.Move(p.Object, path, target))
	}
	if converted := convertDuration(p.Get(path), p.View.Old); converted != nil && !p.Has(target) && !p.UsesPlaceholder(p.Object, path) {
		a.fix(rule.Safe, fmt.Sprint(title, ", as ", converted), rule.Exchange(p.Object, path, target, converted))
	}
	return a
}

// convertDuration turns v1beta2's seconds into v1beta1's duration, or the reverse. It returns nil for any other value.
func convertDuration(value any, toV1Beta1 bool) any {
	if seconds, ok := value.(int64); ok && toV1Beta1 {
		return fmt.Sprint(seconds, "s")
	}
	if duration, err := time.ParseDuration(manifest.String(value, nil)); err == nil && !toV1Beta1 {
		return int64(duration.Seconds())
	}
	return nil
}

// adviseDissolved handles a mapping that only the other version has, whose fields each have a place in this one.
func adviseDissolved(p *rule.Pass, path manifest.Path) *Advice {
	other, translate := otherVersion(p)
	var targets []manifest.Path
	var names []string
	for _, key := range manifest.Keys(manifest.Map(p.Object.Value, path)) {
		if target, moved := translate(p.Object.Kind, path.Child(key)); moved != nil && target != nil && p.SchemaAt(target) != nil {
			targets, names = append(targets, target), append(names, target[target.Common(path):].String())
		}
	}
	if targets == nil {
		return nil
	}
	return advise(": it belongs to %s; in %s write %s", other, p.Object.Version(), strings.Join(names, " and ")).meaning(targets...)
}

// adviseOwned handles a field that a control plane has and its template does not.
func adviseOwned(p *rule.Pass, path manifest.Path) *Advice {
	isOwned := func(owned model.OwnedField) bool {
		return contract.TemplateSpec.Child(owned.Path...).Equal(path) && (owned.Always || owned.Path.Last() == "replicas")
	}
	if role, _ := p.TemplateRole(); role != model.ControlPlane || !slices.ContainsFunc(model.OwnedFields, isOwned) {
		return nil
	}
	return advise(": a template does not have it, since the topology sets it from the Cluster and its class").
		offerRemoval(rule.Safe, p.Object, path)
}

// nearestSibling returns the field whose name is most like that of an unknown one. One that is set already counts only if it is nearer
// than any other, as when a patch misspells the field that it means to replace.
func nearestSibling(p *rule.Pass, path manifest.Path) string {
	isWritten := func(name string) bool { return p.HasKey(path.Parent().Child(name)) }
	name, fields := path.Last(), shape.FieldNames(p.SchemaAt(path.Parent()))
	nearest, unwritten := text.Nearest(name, fields), text.Nearest(name, slices.DeleteFunc(slices.Clone(fields), isWritten))
	if unwritten != "" && text.Distance(name, unwritten) <= text.Distance(name, nearest) {
		return unwritten
	}
	return nearest
}

func adviseCase(p *rule.Pass, path manifest.Path) *Advice {
	if !strings.EqualFold(nearestSibling(p, path), path.Last()) {
		return nil
	}
	return adviseSpelling(p, path)
}

func adviseSpelling(p *rule.Pass, path manifest.Path) *Advice {
	near := nearestSibling(p, path)
	if near == "" {
		return nil
	}
	meant := path.Parent().Child(near)
	if p.HasKey(meant) && !p.Object.Unit.IsBuilt() {
		return advise("; did you mean %q, which is set too?", near)
	}
	return advise("; did you mean %q?", near).meaning(meant).
		fix(rule.Risk(strings.EqualFold(near, path.Last()) && !p.HasKey(meant)), fmt.Sprintf("Change to %q", near),
			rule.Rename(p.Object, path, near))
}

// adviseDepth looks outward from the field's parent, up and down, for the nearest place that takes it.
func adviseDepth(p *rule.Pass, path manifest.Path) *Advice {
	const farthest = 3
	frontier, seen := []manifest.Path{path.Parent()}, map[string]bool{}
	for range farthest + 1 {
		var next []manifest.Path
		for _, parent := range frontier {
			if seen[parent.Pointer()] || parent.Under(manifest.P("status")) {
				continue
			}
			seen[parent.Pointer()] = true
			s, target := p.SchemaAt(parent), parent.Child(path.Last())
			takesIt := s != nil && slices.Contains(shape.FieldNames(s), path.Last()) && shape.Fits(p.SchemaAt(target), p.Get(path))
			if takesIt && !p.Has(target) && (p.Has(parent) || !needsMoreThan(s, path.Last())) {
				return advise("; its place may be %s", target).meaning(target).
					fix(rule.Unsafe, "Move to "+target.String(), rule.Move(p.Object, path, target))
			}
			next = append(next, neighbours(parent, s, p.Object.Value)...)
		}
		frontier = next
	}
	return nil
}

// needsMoreThan reports whether a mapping requires other fields than one. Making it for that one would mean inventing the others.
func needsMoreThan(s *shape.Schema, name string) bool {
	return slices.ContainsFunc(shape.FieldNames(s), func(other string) bool { return other != name && shape.Requires(s, other) })
}

// neighbours returns the mappings one step from another, those that are written first.
func neighbours(path manifest.Path, s *shape.Schema, root map[string]any) []manifest.Path {
	var written, others []manifest.Path
	if up := path.Parent(); manifest.IsIndex(path.Last()) {
		written = append(written, up.Parent())
	} else {
		written = append(written, up)
	}
	for _, name := range shape.FieldNames(s) {
		if child := path.Child(name); s.Properties[name].Type == "object" && manifest.Has(root, child) {
			written = append(written, child)
		} else if s.Properties[name].Type == "object" {
			others = append(others, child)
		}
	}
	return append(written, others...)
}
