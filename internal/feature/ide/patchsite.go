package ide

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// patchPlace is a text that may be a Kustomize patch, with what its entry says about the objects that it is for.
// That is read from the entry, and not from the build, since a patch that is being typed seldom applies.
type patchPlace struct {
	span   text.Span
	target map[string]any
	// isPatch is false for a file that no build names as one.
	isPatch bool
}

// patchPlaceAt returns the inline patch at an offset of a file's text, or else the whole text.
func patchPlaceAt(units *build.Units, file *workspace.File, source string, offset int) patchPlace {
	whole := patchPlace{span: text.Span{End: len(source)}}
	if (kustomize.IsKustomization(file.Path) || file.Mentions(workspace.GitOps) || !file.IsParsed()) && inlineKey.MatchString(source) {
		if place, found := inlinePatchAt(source, offset); found {
			return place
		}
	}
	for _, unit := range units.BuildsWith(file.Path) {
		for _, patch := range unit.Patches() {
			if patch.File() != nil && patch.File().Path == file.Path {
				target, _ := patch.Entry().At("target").Value()
				whole.target, whole.isPatch = manifest.Map(target, nil), true
				return whole
			}
		}
	}
	return whole
}

var inlineKey = regexp.MustCompile(`\b(patch|jsonOp|patchesStrategicMerge):`)

func inlinePatchAt(source string, offset int) (place patchPlace, found bool) {
	document := manifest.ParseToLocate(source, placeholder.Values{}).DocumentAt(offset)
	if document == nil || document.Root() == nil {
		return place, false
	}
	document.Root().Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
		entry := manifest.Map(document.Value, path.Parent())
		isEntry := path.Last() == "patch" && (strings.HasPrefix(path.Parent().Field(), "patches") || entry["apiVersion"] == any("builtin")) ||
			path.Last() == "jsonOp" || path.Parent().Last() == "patchesStrategicMerge"
		if isKey || !isEntry || node.Style != manifest.Block {
			return
		}
		span := text.Span{Start: text.NextLine(source, node.Span.Start), End: text.LineEnd(source, node.Span.End)}
		if span.Start <= offset && offset <= span.End {
			place, found = patchPlace{span, manifest.Map(entry, manifest.Path{"target"}), true}, true
		}
	})
	return place, found
}

// builtFor returns an object of the builds that read a file, which a patch or a resource in it is for, or nil.
func builtFor(units *build.Units, file *workspace.File, kind, name string) (found *build.Object) {
	matches := func(pattern, value string) bool {
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", value)
		return matched || pattern == value
	}
	for _, unit := range units.BuildsWith(file.Path) {
		for _, object := range unit.Objects {
			switch isNamed := name != "" && (matches(name, object.Source().Name) || matches(name, object.Name)); {
			case isNamed && (kind == "" || matches(kind, object.Kind)):
				return object
			case found == nil && kind != "" && matches(kind, object.Kind):
				found = object
			}
		}
	}
	return found
}

// subject returns the object that a patch is for. If no build has it, as when its base is remote, it is an empty one of the kind.
func (p patchPlace) subject(units *build.Units, file *workspace.File, own map[string]any) *build.Object {
	field := func(key string) string { return manifest.String(p.target, manifest.Path{key}) }
	kind, name := cmp.Or(field("kind"), manifest.String(own, manifest.P("kind"))), cmp.Or(field("name"), manifest.String(own, namePath))
	if built := builtFor(units, file, kind, name); built != nil {
		return built
	}
	for _, known := range units.Catalog().Kinds() {
		if known.Name != kind || !classify.IsClusterAPIGroup(known.Group) || !isOrUnset(field("group"), known.Group) {
			continue
		}
		for _, version := range known.Versions {
			apiVersion := version.APIVersion()
			if _, name := manifest.SplitAPIVersion(apiVersion); isOrUnset(field("version"), name) {
				return units.Plain(file).Adopt(&manifest.Object{APIVersion: apiVersion, Kind: kind, Value: map[string]any{}})
			}
		}
	}
	return nil
}

// retype makes a site in a merge patch one in an object of the kind that it patches, whatever the patch itself says.
func (p patchPlace) retype(s *site) {
	if p.target == nil && s.object.APIVersion != "" {
		return
	}
	if subject := p.subject(s.units, s.object.File, s.object.Value); subject != nil {
		written := *s.object.Object
		written.APIVersion, written.Kind = subject.APIVersion, subject.Kind
		s.object, s.built = &build.Object{Object: &written, Unit: subject.Unit, File: s.object.File}, subject
	}
}

// operationSite turns a site in a JSON patch into one in the patched object, if it lies in an operation's value.
// Any other stays as it is, and gets that object as its own.
func (p patchPlace) operationSite(s *site, operations []any) *site {
	subject := p.subject(s.units, s.object.File, nil)
	if subject == nil || len(s.path) < 2 && s.isKey || len(s.path) == 0 {
		return nil
	}
	patched := *subject.Object
	patched.Document, patched.Value = s.object.Document, runtime.DeepCopyJSON(subject.Value)
	s.object, s.built = &build.Object{Object: &patched, Unit: subject.Unit, File: s.object.File}, subject
	if len(s.path) < 2 || s.path[1] != "value" || len(s.path) == 2 && s.isKey {
		s.operation, s.inOperation = manifest.Map(operations, s.path[:1]), true
		return s
	}
	target := manifest.ParsePointer(manifest.String(operations, s.path[:1].Child("path")))
	if len(target) == 0 {
		return nil
	}
	value, _ := manifest.Get(operations, s.path[:2])
	if target.Last() == "-" || manifest.IsIndex(target.Last()) && !manifest.Has(patched.Value, target) {
		list := manifest.List(patched.Value, target.Parent())
		manifest.Set(patched.Value, target.Parent(), append(list, nil))
		target = target.Parent().Index(len(list))
	}
	manifest.Set(patched.Value, target, value)
	s.valueAt, s.target, s.path = slices.Clone(s.path[:2]), target, target.Child(s.path[2:]...)
	return s
}

// locate returns where a path of the site's object is written.
func (s *site) locate(path manifest.Path) manifest.Location {
	if s.valueAt != nil && path.Under(s.target) {
		return s.object.Document.Locate(s.valueAt.Child(path[len(s.target):]...))
	}
	return s.object.Locate(path)
}

// inPointer reports whether the site is the path or the from of a Kustomize JSON patch's operation.
func (s *site) inPointer() bool {
	return s.inOperation && !s.isKey && (s.path.Last() == "path" || s.path.Last() == "from")
}

var operationSchema = shape.Object("An operation of a JSON patch.", shape.Properties{
	"op":    shape.OneOf("What the operation does.", "add", "remove", "replace", "move", "copy", "test"),
	"path":  shape.Scalar("string", "The field, as a JSON pointer. A last - is the end of a list."),
	"from":  shape.Scalar("string", "The field that move or copy takes, as a JSON pointer."),
	"value": shape.Anything("What add or replace writes, or test expects."),
}, "op", "path")

// operationParts offers the keys of a JSON patch's operation, and the values of all but its value.
func (c *completer) operationParts() (completions []Completion) {
	switch {
	case c.inPointer():
		return c.objectSegments()
	case !c.isKey:
		return c.listedValues(shape.At(&operationSchema, c.path[1:]))
	}
	span := c.word(yamlPunctuation)
	for _, completion := range fieldsOf(&operationSchema, span) {
		if _, written := c.operation[completion.Label]; written {
			continue
		}
		if !followedByColon.MatchString(c.source[span.End:]) && c.node.Style == manifest.Plain {
			completion.Edit.Text, completion.Continues = completion.Label+": ", true
		}
		completions = append(completions, completion)
	}
	return completions
}

// objectSegments offers the next segment of a pointer into the patched object. An index says which item it is.
func (c *completer) objectSegments() (completions []Completion) {
	if !strings.HasPrefix(c.typed(), "/") {
		for _, top := range []string{"/spec/", "/metadata/"} {
			start := c.value(Field, top, "")
			start.Continues, completions = true, append(completions, start)
		}
		return completions
	}
	parent, span := manifest.ParsePointer(c.typed()).Parent(), c.word(yamlPunctuation+"/")
	schema := c.schemaAt(parent)
	if schema == nil || schema.Type != "array" {
		completions = fieldsOf(schema, span)
		for _, key := range manifest.Keys(manifest.Map(c.object.Value, parent)) {
			completions = append(completions, offer(Field, span, manifest.Path{placeholder.Restore(key)}.Pointer()[1:], ""))
		}
		return slices.DeleteFunc(completions, func(field Completion) bool { return len(parent) == 0 && field.Label == "status" })
	}
	for i, item := range manifest.List(c.object.Value, parent) {
		label := cmp.Or(manifest.String(item, manifest.P("name")), manifest.String(item, manifest.P("class")),
			manifest.String(item, manifest.P("path")))
		completions = append(completions, offer(Value, span, parent.Index(i).Last(), placeholder.Restore(label)))
	}
	return append(completions, offer(Value, span, "-", "append to the list"))
}

// pointerUpTo returns the site's JSON pointer as far as the segment at an offset, and that segment's span.
func (s *site) pointerUpTo(offset int) (manifest.Path, text.Span) {
	for _, match := range pointerSegment.FindAllStringIndex(s.node.Text, -1) {
		if span := s.node.SpanOf(match[0], match[1]); span.Touches(offset) {
			return manifest.ParsePointer(s.node.Text[:match[1]]), span
		}
	}
	return nil, text.Span{}
}
