package kustomize

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Origin returns the last thing that wrote a field of an object, with the earlier ones as its others. For a field that is absent,
// that is what removed it, or else what made the mapping that lacks it.
func (b *Build) Origin(r *Resource, path manifest.Path) origin.Origin {
	return b.trace(r, r.Value(), path, len(b.steps), false)
}

// KeyOrigin is Origin for the field's key. A replacement or a setting that gives a field another value does not write its key.
func (b *Build) KeyOrigin(r *Resource, path manifest.Path) origin.Origin {
	return b.trace(r, r.Value(), path, len(b.steps), true)
}

// tracer follows one field back through the steps of a build.
type tracer struct {
	*Build
	resource *Resource
	ofKey    bool
	// path is where the field is after the step that is being looked at. Steps move it when they add or remove a list's items.
	path manifest.Path
	// absent counts the keys at the end of path that the result does not have.
	absent int
	value  any
	// writers are the places that wrote the field, the last one first. parts are those that wrote inside it after the last.
	writers []origin.Origin
	parts   []origin.Contribution
	// isDone marks a field that was not there before its latest writer.
	isDone bool
}

// maxWriters bounds the related places of one finding.
const maxWriters = 5

// trace starts from an object's value after the step of some order.
func (b *Build) trace(r *Resource, object map[string]any, path manifest.Path, last int, ofKey bool) origin.Origin {
	// Most fields are not changed by any setting, and asking whether one was takes two builds for each. So they are asked last.
	found := b.traceThrough(r, object, path, last, ofKey, false)
	value, present := manifest.Get(object, path)
	if !present || holds(found, value, ofKey) {
		return found
	}
	// What still differs was changed at the end of the build, as a var or the name in a reference is.
	if found = b.traceThrough(r, object, path, last, ofKey, true); !holds(found, value, ofKey) {
		found.Editable = false
	}
	return found
}

// holds reports whether the text at an origin is a value, as far as can be told without substituting placeholders.
func holds(found origin.Origin, value any, ofKey bool) bool {
	written, present := found.Value()
	s, isString := value.(string)
	if !present || ofKey || !isString || found.Part != nil {
		return present && (ofKey || found.Part != nil || !isScalar(value) || written == value)
	}
	node := found.Locate().Node.Resolved()
	return node.Text == s || written == value || strings.Contains(s, "$") && strings.Contains(node.Span.In(found.File.Text), "$") &&
		strings.Contains(strings.Join(strings.Fields(node.Span.In(found.File.Text)), ""), strings.Join(strings.Fields(s), ""))
}

func isScalar(value any) bool {
	name := manifest.TypeName(value)
	return name != "object" && name != "array"
}

func (b *Build) traceThrough(r *Resource, object map[string]any, path manifest.Path, last int, ofKey, settings bool) origin.Origin {
	t := &tracer{Build: b, resource: r, ofKey: ofKey, path: path, absent: len(path) - len(manifest.Present(object, path))}
	t.value, _ = manifest.Get(object, path)
	for _, s := range slices.Backward(b.steps[:last]) {
		switch {
		case t.isDone || len(t.writers) >= maxWriters || b.dropped[s] || !s.reaches(r.from):
		case s.patch != nil && s.patch.isJSON():
			t.throughOperations(s)
		case s.patch != nil:
			t.throughMerge(s)
		case s.replacement != nil:
			t.throughReplacement(s)
		case s.setting != nil && settings:
			t.throughSetting(s)
		}
	}
	if written := t.inSource(); len(t.writers) == 0 || !t.isDone && written.Locate().Found {
		t.writers = append(t.writers, written)
	}
	found := t.writers[0]
	found.Others = slices.Concat(found.Others, t.parts[:min(len(t.parts), maxWriters)])
	for _, earlier := range t.writers[1:] {
		found.Others = append(found.Others, earlier.As("the value before that"))
	}
	return found
}

func (t *tracer) inSource() origin.Origin {
	from := t.resource.from
	if from.generator == nil {
		return t.resource.Source.At(t.path)
	}
	// A generator may merge its keys into an earlier object of the same name.
	for _, s := range slices.Backward(t.steps[:from.order]) {
		for _, source := range s.sources() {
			if len(t.path) < 2 || !isDataPath(t.path) || source.Kind != t.resource.Kind || source.Name != t.resource.Source.Name {
				continue
			}
			if s.generator == nil && source.At(t.path).Locate().Found {
				return source.At(t.path)
			} else if s.generator != nil {
				if found, has := s.dataOrigin(t.path[1]); has {
					return found
				}
			}
		}
	}
	return t.resource.Source.At(t.path)
}

func (t *tracer) valueAt(at moment) map[string]any { return t.stateAt(at).valueOf(t.resource) }

// wrote records a writer. existed says whether the field may have had an earlier one.
func (t *tracer) wrote(found origin.Origin, existed bool) {
	t.writers, t.isDone = append(t.writers, found), !existed
}

func (t *tracer) wroteInside(found origin.Origin) {
	if len(t.writers) == 0 && t.absent == 0 && len(t.path) > 1 {
		t.parts = append(t.parts, origin.Contribution{File: found.File, Span: found.KeySpan(), Message: "a patch changes a part of it"})
	}
}

// presentPart returns the path as far as the result has it.
func (t *tracer) presentPart() manifest.Path { return t.path[:max(len(t.path)-t.absent, 0)] }

func (t *tracer) throughMerge(s *step) {
	p := s.patch
	if slices.ContainsFunc(identityPaths, func(identity manifest.Path) bool { return identity.Under(t.path) }) && !t.isRenamedBy(p) {
		return
	}
	// Follow the path through the patch's mappings. They are merged, and anything else replaces what was there.
	value, depth := p.value(), 0
	for depth < len(t.path) && manifest.Map(value, nil) != nil && !manifest.Has(value, manifest.Path{directive}) {
		child, has := manifest.Get(value, t.path[depth:depth+1])
		if !has {
			break
		}
		value, depth = child, depth+1
	}
	isMerged := manifest.Map(value, nil) != nil && !manifest.Has(value, manifest.Path{directive})
	if isMerged && depth < len(t.presentPart()) || !t.selects(s, t.resource) {
		return
	}
	switch list := manifest.List(value, nil); {
	case list != nil && depth < len(t.path) && t.mergesLists():
		t.throughList(s, list, depth)
	case !isMerged:
		t.wrote(p.body(t.path), depth == len(t.path))
	case !manifest.Has(t.valueAt(s.before()), t.path[:depth]):
		t.wrote(p.body(t.path), false)
	default:
		t.wroteInside(p.body(t.path))
	}
}

func (t *tracer) isRenamedBy(p *patch) bool {
	return p.Options != nil && (p.Options.AllowNameChange && t.path.Last() == "name" || p.Options.AllowKindChange && t.path.Last() == "kind")
}

// mergesLists reports whether a schema may tell Kustomize to merge a custom resource's lists, item by item.
func (t *tracer) mergesLists() bool {
	return slices.ContainsFunc(t.steps, func(s *step) bool { return s.layer.settings.OpenAPI != nil })
}

// throughList follows a path into a list of a merge patch. Items are paired by what they have in common, whatever the schema's key is.
func (t *tracer) throughList(s *step, written []any, depth int) {
	listPath, rest := t.path[:depth], t.path[depth+1:]
	merged, _ := manifest.Get(t.valueAt(s.after()), t.path[:depth+1])
	if i := likest(written, merged); i >= 0 && manifest.Has(written[i], rest[:max(len(rest)-t.absent, 0)]) && (t.absent == 0 ||
		likest(manifest.List(t.valueAt(s.before()), listPath), merged) < 0) {
		t.wrote(s.patch.body(listPath.Index(i).Child(rest...)), false)
	} else if i := likest(manifest.List(t.valueAt(s.before()), listPath), merged); i >= 0 {
		t.path = listPath.Index(i).Child(rest...)
	}
}

// likest returns the index of the item that is the same one as another, by its name if it has one, or -1.
func likest(items []any, wanted any) int {
	return slices.IndexFunc(items, func(candidate any) bool {
		for _, key := range []string{"name", "class", "path", "key"} {
			if name := manifest.String(wanted, manifest.Path{key}); name != "" {
				return manifest.String(candidate, manifest.Path{key}) == name
			}
		}
		return reflect.DeepEqual(candidate, wanted)
	})
}

func (t *tracer) throughOperations(s *step) {
	operations := s.patch.operations()
	mayTouch := func(pointer manifest.Path) bool {
		inList := pointer.Last() == "-" || manifest.IsIndex(pointer.Last())
		return len(pointer) > 0 && (pointer.Overlaps(t.path) || inList && t.path.Under(pointer.Parent()))
	}
	if !slices.ContainsFunc(operations, func(o operation) bool { return mayTouch(o.path) || mayTouch(o.from) }) || !t.selects(s, t.resource) {
		return
	}
	values, _ := s.patch.applyOperations(t.valueAt(s.before())) // it has been applied once already
	for i := min(len(operations), len(values)-1) - 1; i >= 0 && !t.isDone; i-- {
		t.throughOperation(operations[i], s.patch.body.Under(strconv.Itoa(i)), values[i], values[i+1])
	}
}

func (t *tracer) throughOperation(o operation, at origin.Finder, before, after map[string]any) {
	list := manifest.List(after, o.path.Parent())
	target := o.path
	if list != nil && strings.HasPrefix(o.path.Last(), "-") { // "-" is the end of a list, and a negative index counts from there
		back, _ := strconv.Atoi(o.path.Last())
		target = o.path.Parent().Index(len(list) + min(back, -1))
	}
	isInside, isAbove := t.path.Under(target) && len(target) > 0, target.Under(t.path)
	switch {
	case o.op == "test":
	case o.op == "remove" && isInside && t.absent > 0 && list == nil:
		t.wrote(uneditable(pointerPart(at.At("path"), o.path, len(o.path)-1)), true)
	case o.op == "remove" && isAbove && !isInside:
		t.wroteInside(at.At("path"))
	case o.op == "remove":
		t.shift(target, list != nil, +1)
	case isInside && len(t.path) == len(target) && t.ofKey && list == nil:
		t.wrote(pointerPart(at.At("path"), o.path, len(o.path)-1), manifest.Has(before, t.path))
	case isInside && (o.op == "move" || o.op == "copy"):
		t.parts = append(t.parts, at.At("path").As("a JSON patch puts it here"))
		t.path = o.from.Child(t.path[len(target):]...)
	case isInside:
		existed := manifest.Has(before, t.path) && (list == nil || o.op == "replace")
		t.wrote(at.Under("value")(t.path[len(target):]), existed)
	case isAbove:
		t.wroteInside(at.At("path"))
	case o.op == "move" && t.absent > 0 && t.path.Under(o.from) && !manifest.IsIndex(o.from.Last()):
		t.wrote(uneditable(at.At("from")), true)
	default:
		t.shift(target, list != nil && o.op != "replace", -1)
		t.shift(o.from, o.op == "move" && manifest.List(before, o.from.Parent()) != nil, +1)
	}
}

func uneditable(o origin.Origin) origin.Origin {
	o.Editable = false
	return o
}

// shift moves the path to where its item was, before an operation added or removed one at or in front of it.
func (t *tracer) shift(changed manifest.Path, isItem bool, by int) {
	if !isItem || len(t.path) < len(changed) || !t.path.Under(changed.Parent()) {
		return
	}
	depth := len(changed) - 1
	own, _ := strconv.Atoi(t.path[depth])
	if index, err := strconv.Atoi(changed.Last()); err == nil && index >= 0 && own >= index {
		t.path = t.path[:depth].Index(own + by).Child(t.path[depth+1:]...)
	}
}

func (t *tracer) throughReplacement(s *step) {
	for i, target := range s.replacement.Targets {
		if target == nil || !mayMatch(target.Select, t.resource) {
			continue
		}
		for j, written := range fieldPathsOf(target) {
			field := parseFieldPath(written)
			if t.isDone || !field.plainPart().Overlaps(t.path) || !t.isReplacedBy(s, target, t.resource) {
				continue
			}
			before, after := t.valueAt(s.before()), t.valueAt(s.after())
			for _, replaced := range field.in(after) {
				entry := item(item(s.at, "targets", i), "fieldPaths", j)(nil)
				if t.path.Under(replaced) && (len(t.path) > len(replaced) || !t.ofKey) {
					t.fromSource(s, target, entry, t.path[len(replaced):])
					t.isDone = !manifest.Has(before, t.path)
					return
				}
				if made := t.presentPart(); replaced.Under(made) && len(made) > 0 && !manifest.Has(before, made) {
					t.wrote(uneditable(keyInFieldPath(entry, written, made.Last())), false)
					return
				}
			}
		}
	}
}

func keyInFieldPath(entry origin.Origin, written, key string) origin.Origin {
	if start := strings.LastIndex(written, key); start >= 0 {
		entry.Part = &text.Span{Start: start, End: start + len(key)}
	}
	return entry
}

func (b *Build) isReplacedBy(s *step, target *types.TargetSelector, built *Resource) bool {
	r := b.stateAt(s.before()).find(built)
	rejects := func(reject *types.Selector) bool {
		return reject != nil && *reject != types.Selector{} && matches(reject, r)
	}
	return r != nil && matches(target.Select, r) && !slices.ContainsFunc(target.Reject, rejects)
}

// fromSource records the writer of the value that a replacement copies. rest leads on into that value.
func (t *tracer) fromSource(s *step, target *types.TargetSelector, entry origin.Origin, rest manifest.Path) {
	found := s.at.At("sourceValue")
	isWhole := target.Options == nil || target.Options.Delimiter == ""
	if selector := s.replacement.Source; selector != nil {
		found = uneditable(s.at.At("source"))
		if source := sourceIn(t.stateAt(s.before()), selector); source != nil {
			for _, path := range parseFieldPath(selector.FieldPath).in(source.Value()) {
				found = t.trace(source, source.Value(), path.Child(rest...), s.order-1, t.ofKey)
			}
		}
		isWhole = isWhole && (selector.Options == nil || selector.Options.Delimiter == "")
	}
	// A scalar takes the type of the field that it replaces, so only a string is sure to arrive as it is written.
	_, isString := t.value.(string)
	found.Editable = found.Editable && isWhole && (isString || len(rest) > 0)
	found.Others = append([]origin.Contribution{entry.As("a replacement copies it here")}, found.Others...)
	t.wrote(found, true)
}

func (t *tracer) throughSetting(s *step) {
	old, existed := manifest.Get(t.valueAt(s.before()), t.path)
	value, exists := manifest.Get(t.valueAt(s.after()), t.path)
	if exists && !existed || exists && !t.ofKey && isScalar(value) && old != value {
		t.wrote(s.settingOrigin(t.path, value), existed)
	}
}
