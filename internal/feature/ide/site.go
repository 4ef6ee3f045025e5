package ide

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/classtest"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// site is the key or the scalar that a cursor is in.
type site struct {
	units *build.Units
	// object may be of no known kind, and in a document being begun has no kind at all.
	object *build.Object
	path   manifest.Path
	node   *manifest.Node
	isKey  bool
	// class is the object itself or the class of a Cluster. It is nil otherwise.
	class *model.Class
	// built is what a build makes of the object, or of the one that it patches. It may be nil.
	built *build.Object

	// inOperation marks a site in a Kustomize JSON patch, outside a value. Its path then leads through the patch.
	inOperation bool
	operation   map[string]any
	// In an operation's value, path leads through the patched object: what is at target there is written at valueAt.
	target, valueAt manifest.Path

	// inText is the schema of another program's document, for a site inside the string that holds it. If that is a JSON patch,
	// operations has it, and inText is the schema of what it patches.
	inText     *shape.Schema
	operations []any
}

// findSite returns the last key or scalar of a document that is wanted, or nil.
func findSite(units *build.Units, file *workspace.File, place patchPlace, document *manifest.Document,
	wanted func(*manifest.Node) bool) *site {
	fields, isMapping := document.Value.(map[string]any)
	operations := manifest.List(document.Value, nil)
	if !isMapping && (operations == nil || !place.isPatch) {
		return nil
	}
	objects := slices.DeleteFunc(slices.Clone(document.File.Objects), func(o *manifest.Object) bool { return o.Document != document })
	if len(objects) == 0 {
		objects = []*manifest.Object{{Document: document, Value: fields}}
	}
	var found *site
	for _, object := range objects {
		object.Locate(nil).Node.Walk(nil, func(path manifest.Path, node *manifest.Node, isKey bool) {
			if (node.Kind == manifest.Scalar || node.Kind == manifest.Alias) && wanted(node) {
				found = &site{units: units, object: units.Plain(file).Adopt(object), path: slices.Clone(path), node: node, isKey: isKey}
			}
		})
	}
	switch {
	case found == nil:
	case !isMapping:
		found = place.operationSite(found, operations)
	case place.isPatch:
		place.retype(found)
	}
	if found != nil {
		if class := found.classObject(); class != nil {
			found.class = model.ReadClass(class.Object)
		}
	}
	return found
}

// classObject returns the object itself if it is a class, or the class of a Cluster, or nil.
func (s *site) classObject() *build.Object {
	object := s.object
	if object.Is("ClusterClass") {
		return object
	}
	if !object.Is("Cluster") {
		return nil
	}
	// The class may be named in a base, and overlays may give it another name.
	if built := cmp.Or(s.built, builtFor(s.units, object.File, object.Kind, object.Name)); built != nil {
		if class := model.ClassOf(s.units, built).Object; class != nil {
			return class
		}
	}
	resolved := model.ClassOf(s.units, object)
	if len(resolved.Candidates) > 0 && !isAmbiguous(resolved.Candidates) {
		return resolved.Candidates[0]
	}
	return resolved.Object
}

// isAmbiguous reports whether some objects are more than the copies that overlays make of one.
func isAmbiguous(objects []*build.Object) bool {
	return slices.ContainsFunc(objects, func(o *build.Object) bool { return o.Source() != objects[0].Source() })
}

// siteAt returns what is written at an offset, or nil.
func siteAt(units *build.Units, file *workspace.File, offset int) *site {
	if isChartTemplate(units, file) {
		return siteInTemplate(units, file, offset)
	}
	if units.Plain(file).Templating != "" {
		return nil
	}
	parsed, place := file.File, patchPlaceAt(units, file, file.Text, offset)
	if isConfig(file) || classtest.IsPath(file.Path) {
		parsed = manifest.ParseToLocate(file.Text, placeholder.Values{})
	} else if place.span.Start > 0 || place.isPatch && !file.IsParsed() {
		parsed = manifest.ParseInPlace(file.Text, place.span, placeholder.Values{Set: units.Variables})
	}
	for _, document := range parsed.Documents {
		if document.Span.Touches(offset) {
			return findSite(units, file, place, document, func(node *manifest.Node) bool { return node.Span.Touches(offset) && !node.IsEmpty() })
		}
	}
	return nil
}

// marker stands for the cursor while half-typed text is parsed. It is a word in YAML and in Go templates.
const marker = "capiLsCursor"

// startsKey matches the start of a line up to a cursor that may be in a key.
var startsKey = regexp.MustCompile(`^ *(- +)*[\w./-]*$`)

// typingSite finds where a cursor is in text that may not parse yet: it marks the cursor,
// finishes the line in each likely way, and failing that blanks other lines that are broken.
func typingSite(units *build.Units, file *workspace.File, typed string, offset int) *site {
	marked := typed[:offset] + marker + typed[offset:]
	place := patchPlaceAt(units, file, marked, offset)
	return parseTyped(place.span.In(marked), offset-place.span.Start, placeholder.Values{Set: units.Variables},
		func(document *manifest.Document) *site { return findSite(units, file, place, document, holdsMarker) })
}

func holdsMarker(node *manifest.Node) bool { return strings.Contains(node.Text, marker) }

// parseTyped gives the document with the marker, which is at an offset, to a function that finds its site.
func parseTyped(marked string, offset int, values placeholder.Values, find func(*manifest.Document) *site) *site {
	spans := manifest.Split(marked)
	i := slices.IndexFunc(spans, func(span text.Span) bool { return span.Touches(offset) })
	if i < 0 {
		return nil
	}
	start, end := max(text.LineStart(marked, offset), spans[i].Start), min(text.LineEnd(marked, offset), spans[i].End)
	for _, parses := range []int{1, maxBlankedLines} {
		for _, line := range finishedLines(marked[start:end], offset-start) {
			source := marked[spans[i].Start:start] + line + marked[end:spans[i].End]
			for try := 0; try < parses && strings.Contains(source, marker); try++ {
				parsed := manifest.ParseToLocate(source, values)
				if len(parsed.Documents) == 1 && parsed.Documents[0].Value != nil {
					return find(parsed.Documents[0])
				}
				source = withoutBrokenLines(parsed)
			}
		}
	}
	return nil
}

func finishedLines(line string, cursor int) []string {
	if startsKey.MatchString(line[:cursor]) && !followedByColon.MatchString(line[cursor:]) {
		return []string{line[:cursor] + marker + ":", line}
	}
	quote, brackets := unclosed(line)
	return slices.Compact([]string{line + quote + brackets, line + quote, line, line + quote + ","})
}

var followedByColon = regexp.MustCompile(`^[\w./-]*["']?:(\s|$)`)

// unclosed returns what closes the quote and the brackets that a line leaves open.
func unclosed(line string) (quote, brackets string) {
	startsValue := true
	for i := 0; i < len(line); i++ {
		switch c := line[i : i+1]; {
		case quote == `"` && c == `\`, quote == "'" && strings.HasPrefix(line[i:], "''"):
			i++
		case quote != "":
			quote = strings.TrimPrefix(quote, c)
		case c == " ":
		case startsValue && (c == `"` || c == "'"):
			quote, startsValue = c, false
		case startsValue && c == "[":
			brackets = "]" + brackets
		case startsValue && c == "{":
			brackets = "}" + brackets
		default:
			brackets = strings.TrimPrefix(brackets, c)
			startsValue = c == ":" || c == "-" && startsValue || c == "," && brackets != ""
		}
	}
	return quote, brackets
}

// typed returns the site's text before the cursor.
func (s *site) typed() string {
	before, _, _ := strings.Cut(s.node.Text, marker)
	return before
}

// sibling returns the string beside the site's value, under another key.
func (s *site) sibling(key string) string {
	return manifest.String(s.object.Value, s.path.Parent().Child(key))
}

// inClass reports whether the site is in a ClusterClass, at a dotted pattern.
func (s *site) inClass(pattern string) bool {
	return s.object.Is("ClusterClass") && s.path.Matches(manifest.P(pattern))
}

// The places in a ClusterClass.
const (
	patchPattern     = "spec.patches.*"
	selectorPattern  = patchPattern + ".definitions.*.selector"
	operationPattern = patchPattern + ".definitions.*.jsonPatches.*"
)

func (s *site) inTemplate() bool {
	return !s.isKey && (s.inClass(patchPattern+".enabledIf") || s.inClass(operationPattern+".valueFrom.template"))
}

// definitions returns the class's definitions that hold the site, or all those of a patch for its own fields.
func (s *site) definitions() (definitions []*model.Definition) {
	if !s.object.Is("ClusterClass") {
		return nil
	}
	for _, patch := range s.class.Patches {
		for _, definition := range patch.Definitions {
			if s.path.Under(definition.Path) || s.path.Parent().Equal(patch.Path) {
				definitions = append(definitions, definition)
			}
		}
	}
	return definitions
}

// reference returns the reference that the site is, or is a field of.
func (s *site) reference() (model.Ref, bool) {
	for _, ref := range model.Refs(s.object.Object) {
		if s.path.Equal(ref.NamePath) || s.path.Parent().Equal(ref.Path) {
			return ref, true
		}
	}
	return model.Ref{}, false
}
