package diagnostics

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
	"github.com/capi-ls/capi-ls/internal/text"
)

const (
	unknownField = "unknown-field"
	missingField = "missing-field"
)

func (p *pass) explainUnknownField(rule string, path manifest.Path) {
	i := p.errorf(rule, p.key(path), "unknown field %q", path.Last())
	if len(path) > 1 {
		i.adding(" in %s", path.Parent())
	}
	for _, advise := range []func(*issue) bool{p.adviseReference, p.adviseOtherVersion, p.adviseOwned, p.adviseCase, p.adviseDepth, p.adviseSpelling} {
		if advise(i) {
			return
		}
	}
}

// adviseReference handles a v1beta1 object reference where v1beta2 takes a smaller one.
func (p *pass) adviseReference(i *issue) bool {
	path, parent := i.at.path, p.schemaAt(i.at.path.Parent())
	fields := shape.FieldNames(parent)
	if !slices.Contains(fields, "kind") || !slices.Contains(fields, "name") || len(fields) > 3 {
		return false
	}
	groupPath := path.Parent().Child("apiGroup")
	switch {
	case path.Last() == "namespace":
		written := manifest.String(p.Value, path)
		i.adding(": the target is always in the object's own namespace").remove(written == p.Namespace, path)
	case path.Last() == "apiVersion" && manifest.Has(p.Value, groupPath):
		i.adding(": apiGroup is enough").remove(safe, path)
	case path.Last() == "apiVersion":
		group, _ := manifest.SplitAPIVersion(manifest.String(p.Value, path))
		p.explained = append(p.explained, groupPath)
		i.adding(": this reference takes apiGroup, and the version comes from the provider's contract").
			fix(safe, "Change to apiGroup: "+group, p.Rename(path, "apiGroup"), p.Replace(path, group))
	case path.Last() == "apiGroup":
		p.explained = append(p.explained, path.Parent().Child("apiVersion"))
		i.adding(": this reference takes apiVersion, with a group and a version")
		if kind := p.Catalog().Kind(manifest.String(p.Value, path), manifest.String(p.Value, path.Parent().Child("kind"))); kind != nil && len(kind.Versions) > 0 {
			apiVersion := kind.Versions[0].APIVersion()
			i.fix(unsafe, "Change to apiVersion: "+apiVersion, p.Rename(path, "apiVersion"), p.Replace(path, apiVersion))
		}
	default:
		return false
	}
	return true
}

// adviseOtherVersion handles a field that is named as in the other API version.
func (p *pass) adviseOtherVersion(i *issue) bool {
	path, other, translate := i.at.path, model.V1Beta1, model.ToV1Beta2
	if p.view.Old {
		other, translate = model.V1Beta2, model.ToV1Beta1
	}
	target, move := translate(p.Kind, path)
	if !p.view.Old && (move == nil || len(move.Old) < len(path)) {
		// The field may sit under a parent that is already renamed.
		old, _ := model.ToV1Beta1(p.Kind, path.Parent())
		target, move = translate(p.Kind, old.Child(path.Last()))
	}
	switch {
	case move != nil && move.Change == model.Dropped:
		i.adding(": v1beta2 no longer has it").remove(unsafe, path)
	case move == nil || target.Equal(path) || p.schemaAt(target) == nil:
		return p.adviseDissolved(i, other, translate)
	default:
		p.explained = append(p.explained, target)
		i.adding(": that is its name in %s; in %s it is %s", other, p.Version(), target)
		p.offerMove(i, target, move)
	}
	return true
}

// adviseDissolved handles a mapping that only the other version has, whose fields each have a place in this one.
func (p *pass) adviseDissolved(i *issue, other string, translate func(string, manifest.Path) (manifest.Path, *model.Move)) bool {
	var places []string
	for _, key := range manifest.Keys(manifest.Map(p.Value, i.at.path)) {
		if target, move := translate(p.Kind, i.at.path.Child(key)); move != nil && target != nil && p.schemaAt(target) != nil {
			p.explained, places = append(p.explained, target), append(places, target[target.Common(i.at.path):].String())
		}
	}
	if places != nil {
		i.adding(": it belongs to %s; in %s write %s", other, p.Version(), strings.Join(places, " and "))
	}
	return places != nil
}

func (p *pass) offerMove(i *issue, target manifest.Path, move *model.Move) {
	path, title := i.at.path, "Move to "+target[target.Common(i.at.path.Parent()):].String()
	if move.Change != model.ToSeconds {
		i.fix(safe, title, p.Move(path, target))
		return
	}
	var converted any
	value, _ := manifest.Get(p.Value, path)
	if seconds, ok := value.(int64); ok && p.view.Old {
		converted = fmt.Sprint(seconds, "s")
	} else if duration, err := time.ParseDuration(manifest.String(value, nil)); err == nil && !p.view.Old {
		converted = int64(duration.Seconds())
	}
	if converted != nil && !manifest.Has(p.Value, target) && len(p.File.Expansion.UsesIn(p.Locate(path).Node.Span)) == 0 {
		i.fix(safe, fmt.Sprint(title, ", as ", converted), p.exchange(path, target, converted)...)
	}
}

// exchange takes out the entry at one path and writes a value at another.
func (p *pass) exchange(from, to manifest.Path, value any) [][]text.Edit {
	at := p.Locate(from)
	if parent := from.Parent(); at.Parent.Style == manifest.Flow && to.Under(parent) && !manifest.Has(p.Value, to[:len(from)]) {
		entry := p.Document.Format().Inline(manifest.Nest(to[len(parent):], value))
		return [][]text.Edit{{{Span: text.Span{Start: at.Key.Span.Start, End: at.Node.Span.End}, Text: entry[1 : len(entry)-1]}}}
	}
	removal := p.Remove(from)
	if to.Under(from.Parent()) {
		removal = p.RemoveAlone(from)
	}
	return [][]text.Edit{removal, p.Insert(to.Parent(), manifest.Fields{{Key: to.Last(), Value: value}})}
}

// adviseOwned handles a field that a control plane has and its template does not.
func (p *pass) adviseOwned(i *issue) bool {
	if role, isTemplate := model.RoleOf(p.Group(), p.Kind); role != model.ControlPlane || !isTemplate {
		return false
	}
	owned := slices.ContainsFunc(model.OwnedFields, func(field model.OwnedField) bool {
		return model.KeptByPatching[0].Child(field.Path...).Equal(i.at.path) && (field.Always || field.Path.Last() == "replicas")
	})
	if owned {
		i.adding(": a template does not have it, since the topology sets it from the Cluster and its class").remove(safe, i.at.path)
	}
	return owned
}

func (p *pass) absentSiblings(path manifest.Path) []string {
	return slices.DeleteFunc(shape.FieldNames(p.schemaAt(path.Parent())), func(name string) bool {
		_, present := manifest.Get(p.Value, path.Parent().Child(name))
		return present
	})
}

func (p *pass) adviseCase(i *issue) bool {
	path := i.at.path
	return strings.EqualFold(text.Nearest(path.Last(), p.absentSiblings(path)), path.Last()) && p.adviseSpelling(i)
}

func (p *pass) adviseSpelling(i *issue) bool {
	path := i.at.path
	near := text.Nearest(path.Last(), p.absentSiblings(path))
	if near != "" {
		p.explained = append(p.explained, path.Parent().Child(near))
		i.adding("; did you mean %q?", near).fix(strings.EqualFold(near, path.Last()), fmt.Sprintf("Change to %q", near), p.Rename(path, near))
	}
	return near != ""
}

// adviseDepth looks outward from the field's parent, up and down, for the nearest place that takes it.
func (p *pass) adviseDepth(i *issue) bool {
	const farthest = 3
	path := i.at.path
	value, _ := manifest.Get(p.Value, path)
	frontier, seen := []manifest.Path{path.Parent()}, map[string]bool{}
	for range farthest + 1 {
		var next []manifest.Path
		for _, parent := range frontier {
			if seen[parent.Pointer()] || parent.Under(manifest.P("status")) {
				continue
			}
			seen[parent.Pointer()] = true
			s, target := p.schemaAt(parent), parent.Child(path.Last())
			if s != nil && slices.Contains(shape.FieldNames(s), path.Last()) && shape.Fits(p.schemaAt(target), value) && !manifest.Has(p.Value, target) {
				p.explained = append(p.explained, target)
				i.adding("; its place may be %s", target).fix(unsafe, "Move to "+target.String(), p.Move(path, target))
				return true
			}
			next = append(next, neighbours(parent, s, p.Value)...)
		}
		frontier = next
	}
	return false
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

// explainMissing reports together all that one mapping lacks.
func (p *pass) explainMissing(fault admission.Fault, all []admission.Fault) {
	parent := fault.Path.Parent()
	var names []string
	var fields manifest.Fields
	for _, other := range all {
		if other.IsMissing() && other.Path.Parent().Equal(parent) && !slices.ContainsFunc(p.explained, other.Path.Overlaps) &&
			p.isAlike(fault.Path, other.Path) {
			p.explained, names = append(p.explained, other.Path), append(names, other.Path.Last())
			fields = append(fields, manifest.Field{Key: other.Path.Last(), Value: p.startingValue(other.Path)})
		}
	}
	i := p.errorf(missingField, p.key(fault.Path), "%s needs %s", label(parent), text.List(names, len(names)))
	isNull := func(name string) bool {
		_, present := manifest.Get(p.Value, parent.Child(name))
		return present
	}
	if !slices.ContainsFunc(names, isNull) {
		i.fix(unsafe, "Add "+strings.Join(names, ", "), p.Insert(parent, fields))
	} else if len(names) == 1 {
		i.adding(", which is empty here")
	}
}

// isAlike reports whether two missing fields can share a finding, which those that a rule of their own explains cannot.
func (p *pass) isAlike(a, b manifest.Path) bool {
	_, supplierA := p.Supplier(p.Object, a)
	_, supplierB := p.Supplier(p.Object, b)
	return a.Equal(b) || b.Last() != "bootstrap" && supplierA == nil && supplierB == nil
}

// toFillIn is the text of a value that only the author knows.
const toFillIn = "change-me"

func (p *pass) startingValue(path manifest.Path) any {
	if path.Last() == "clusterName" {
		for _, twin := range []string{"spec.clusterName", "spec.template.spec.clusterName"} {
			if name := manifest.String(p.Value, manifest.P(twin)); name != "" {
				return name
			}
		}
	}
	return shape.Sampler{Text: toFillIn, Number: 1}.Sample(p.schemaAt(path))
}
