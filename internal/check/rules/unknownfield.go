package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// advice is a guess at what an unknown field was meant to be.
type advice struct {
	// words continue the message that the field is unknown.
	words string
	fixes []fix
	// meant are the fields that the unknown one stands for. That they are missing needs no finding of its own.
	meant []manifest.Path
}

func advise(format string, args ...any) *advice { return &advice{words: fmt.Sprintf(format, args...)} }

func (a *advice) meaning(paths ...manifest.Path) *advice {
	a.meant = paths
	return a
}

func (a *advice) fix(risk risk, title string, edits ...edit) *advice {
	a.fixes = append(a.fixes, fix{risk, title, edits})
	return a
}

func (a *advice) offerRemoval(risk risk, object *build.Object, path manifest.Path) *advice {
	return a.fix(risk, "Remove "+label(path), remove(object, path))
}

func explainUnknownField(p *pass, r refusal) {
	i := p.report(p.atKey(r.Path), "unknown field %q", r.Path.Last())
	if len(r.Path) > 1 {
		i.adding(" in %s", r.Path.Parent())
	}
	i.adding("%s", r.advice.words).fixes = r.advice.fixes
}

// adviseOnField returns the first guess that fits, from the most certain to the least.
func adviseOnField(f *facts, path manifest.Path) advice {
	for _, guess := range []func(*facts, manifest.Path) *advice{
		adviseReference, adviseOtherVersion, adviseOwned, adviseCase, adviseDepth, adviseSpelling,
	} {
		if found := guess(f, path); found != nil {
			return *found
		}
	}
	return advice{}
}

// adviseReference handles a v1beta1 object reference where v1beta2 takes a smaller one.
func adviseReference(f *facts, path manifest.Path) *advice {
	reference, written := path.Parent(), f.stringAt(path)
	fields := shape.FieldNames(f.schemaAt(reference))
	if !slices.Contains(fields, "kind") || !slices.Contains(fields, "name") || len(fields) > 3 {
		return nil
	}
	groupPath := reference.Child("apiGroup")
	switch {
	case path.Last() == "namespace":
		return advise(": the target is always in the object's own namespace").offerRemoval(written == f.object.Namespace, f.object, path)
	case path.Last() == "apiVersion" && f.has(groupPath):
		return advise(": apiGroup is enough").offerRemoval(safe, f.object, path)
	case path.Last() == "apiVersion":
		group, _ := manifest.SplitAPIVersion(written)
		return advise(": this reference takes apiGroup, and the version comes from the provider's contract").meaning(groupPath).
			fix(safe, "Change to apiGroup: "+group, rename(f.object, path, "apiGroup"), replace(f.object, path, group))
	case path.Last() == "apiGroup":
		a := advise(": this reference takes apiVersion, with a group and a version").meaning(reference.Child("apiVersion"))
		if kind := f.Catalog().Kind(written, f.stringAt(reference.Child("kind"))); kind != nil && len(kind.Versions) > 0 {
			newest := kind.Versions[0].APIVersion()
			a.fix(unsafe, "Change to apiVersion: "+newest, rename(f.object, path, "apiVersion"), replace(f.object, path, newest))
		}
		return a
	}
	return nil
}

// otherVersion returns the API version that the object is not written in, and the function that brings a path over from it.
func (f *facts) otherVersion() (name string, translate func(kind string, path manifest.Path) (manifest.Path, *model.Move)) {
	if f.view.Old {
		return model.V1Beta2, model.ToV1Beta1
	}
	return model.V1Beta1, model.ToV1Beta2
}

// adviseOtherVersion handles a field that is named as in the other API version.
func adviseOtherVersion(f *facts, path manifest.Path) *advice {
	other, translate := f.otherVersion()
	target, moved := translate(f.object.Kind, path)
	if !f.view.Old && (moved == nil || len(moved.Old) < len(path)) {
		// The field may sit under a parent that is already renamed.
		old, _ := model.ToV1Beta1(f.object.Kind, path.Parent())
		target, moved = translate(f.object.Kind, old.Child(path.Last()))
	}
	switch {
	case moved != nil && moved.Change == model.Dropped:
		return advise(": v1beta2 no longer has it").offerRemoval(unsafe, f.object, path)
	case moved == nil || target.Equal(path) || f.schemaAt(target) == nil:
		return adviseDissolved(f, path)
	}
	a := advise(": that is its name in %s; in %s it is %s", other, f.object.Version(), target).meaning(target)
	title := "Move to " + target[target.Common(path.Parent()):].String()
	if moved.Change != model.ToSeconds {
		return a.fix(safe, title, move(f.object, path, target))
	}
	if converted := convertDuration(f.get(path), f.view.Old); converted != nil && !f.has(target) && !f.usesPlaceholder(f.object, path) {
		a.fix(safe, fmt.Sprint(title, ", as ", converted), exchange(f.object, path, target, converted))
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
func adviseDissolved(f *facts, path manifest.Path) *advice {
	other, translate := f.otherVersion()
	var targets []manifest.Path
	var names []string
	for _, key := range manifest.Keys(manifest.Map(f.object.Value, path)) {
		if target, moved := translate(f.object.Kind, path.Child(key)); moved != nil && target != nil && f.schemaAt(target) != nil {
			targets, names = append(targets, target), append(names, target[target.Common(path):].String())
		}
	}
	if targets == nil {
		return nil
	}
	return advise(": it belongs to %s; in %s write %s", other, f.object.Version(), strings.Join(names, " and ")).meaning(targets...)
}

// adviseOwned handles a field that a control plane has and its template does not.
func adviseOwned(f *facts, path manifest.Path) *advice {
	isOwned := func(owned model.OwnedField) bool {
		return contract.TemplateSpec.Child(owned.Path...).Equal(path) && (owned.Always || owned.Path.Last() == "replicas")
	}
	if role, _ := f.templateRole(); role != model.ControlPlane || !slices.ContainsFunc(model.OwnedFields, isOwned) {
		return nil
	}
	return advise(": a template does not have it, since the topology sets it from the Cluster and its class").
		offerRemoval(safe, f.object, path)
}

// nearestSibling returns the field, of those that are not written, whose name is most like that of an unknown one.
func nearestSibling(f *facts, path manifest.Path) string {
	isWritten := func(name string) bool { return f.hasKey(path.Parent().Child(name)) }
	return text.Nearest(path.Last(), slices.DeleteFunc(shape.FieldNames(f.schemaAt(path.Parent())), isWritten))
}

func adviseCase(f *facts, path manifest.Path) *advice {
	if !strings.EqualFold(nearestSibling(f, path), path.Last()) {
		return nil
	}
	return adviseSpelling(f, path)
}

func adviseSpelling(f *facts, path manifest.Path) *advice {
	near := nearestSibling(f, path)
	if near == "" {
		return nil
	}
	return advise("; did you mean %q?", near).meaning(path.Parent().Child(near)).
		fix(risk(strings.EqualFold(near, path.Last())), fmt.Sprintf("Change to %q", near), rename(f.object, path, near))
}

// adviseDepth looks outward from the field's parent, up and down, for the nearest place that takes it.
func adviseDepth(f *facts, path manifest.Path) *advice {
	const farthest = 3
	frontier, seen := []manifest.Path{path.Parent()}, map[string]bool{}
	for range farthest + 1 {
		var next []manifest.Path
		for _, parent := range frontier {
			if seen[parent.Pointer()] || parent.Under(manifest.P("status")) {
				continue
			}
			seen[parent.Pointer()] = true
			s, target := f.schemaAt(parent), parent.Child(path.Last())
			takesIt := s != nil && slices.Contains(shape.FieldNames(s), path.Last()) && shape.Fits(f.schemaAt(target), f.get(path))
			if takesIt && !f.has(target) && (f.has(parent) || !needsMoreThan(s, path.Last())) {
				return advise("; its place may be %s", target).meaning(target).
					fix(unsafe, "Move to "+target.String(), move(f.object, path, target))
			}
			next = append(next, neighbours(parent, s, f.object.Value)...)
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
