package ide

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// valuesSite is a place among a chart's values: in a values file, in a HelmRelease, an Application or a ConfigMap, or in a template.
type valuesSite struct {
	units *build.Units
	unit  *build.Unit
	*helm.Usage
	rendering *helm.Rendering
	// path has "*" for each item of a list.
	path manifest.Path
	key  text.Span
}

// valuesInObject matches the path of the values in an object that holds some.
var valuesInObject = regexp.MustCompile(`^(/spec/values|/.*/helm/values(Object)?|/data/[^/]+)(/|$)`)

// outlineAt returns the path of a line's key by the indentation above it, since a text that is being typed is seldom YAML.
// siblings are the other keys of its mapping.
func outlineAt(source string, lineStart int, lead, key string) (path manifest.Path, siblings []string) {
	var outline helm.Outline
	var paths []manifest.Path
	for at := len(source) - len(strings.TrimPrefix(source, text.BOM)); ; at = text.NextLine(source, at) {
		line := source[at:text.LineEnd(source, at)]
		match := helm.KeyLine.FindStringSubmatch(line)
		switch isOwn := at >= lineStart && path == nil; {
		case isOwn:
			match = []string{line, lead, key}
			path = outline.Enter(lead, key)
		case strings.HasPrefix(line, "---") && path == nil:
			outline, paths = nil, nil
		case match != nil:
			paths = append(paths, outline.Enter(match[1], match[2]))
		}
		// A dash starts another item, whose keys are not this one's.
		if match != nil && strings.Contains(match[1], "-") && len(match[1]) <= len(lead) {
			if path == nil || at <= lineStart {
				paths = paths[max(0, len(paths)-min(1, lineStart-at)):]
			} else {
				paths = paths[:len(paths)-1]
				break
			}
		}
		if at+len(line) >= len(source) || path != nil && strings.HasPrefix(line, "---") {
			break
		}
	}
	for _, other := range paths {
		if other.Parent().Equal(path.Parent()) {
			siblings = append(siblings, other.Last())
		}
	}
	return path, siblings
}

// valuesSiteOf returns the site of a key by its path in a file, or nil if the file has no values there.
func valuesSiteOf(units *build.Units, file *workspace.File, path manifest.Path, offset int) *valuesSite {
	if file.IsParsed() && !file.Mentions(workspace.Releases) || len(path) == 0 {
		return nil
	}
	if inObject := valuesInObject.FindStringSubmatch(path.Parent().Pointer()); inObject != nil && strings.Contains(file.Text, "apiVersion:") {
		path = path[len(manifest.ParsePointer(inObject[1])):]
	} else if file.Mentions(workspace.Releases) && strings.Contains(file.Text, "\nspec:") {
		return nil
	}
	var found *valuesSite
	for _, unit := range append(slices.Clip(units.BuildsWith(file.Path)), units.ChartThatFits(file)) {
		s := siteInRelease(units, unit)
		if s == nil {
			continue
		}
		scope, isChartsOwn := s.ScopeOf(filepath.Dir(file.Path))
		isFromFile := func(values *helm.Values) bool { return values.At != nil && values.At(nil).File.Path == file.Path }
		definition := unit.Definition()
		isDefinedHere := definition.File.Path == file.Path && definition.Written.Document.Span.Touches(offset) && !unit.IsExample()
		switch s.path = path; {
		case isChartsOwn && filepath.Base(file.Path) == "values.yaml":
			s.path = scope.Child(path...)
			return s
		case isDefinedHere:
			return s
		case found == nil && (slices.ContainsFunc(unit.Values(), isFromFile) || units.BuildsWith(file.Path) == nil):
			found = s
		}
	}
	return found
}

func siteInRelease(units *build.Units, unit *build.Unit) *valuesSite {
	if unit == nil || unit.Rendering() == nil {
		return nil
	}
	return &valuesSite{units: units, unit: unit, Usage: unit.Chart().Usage(), rendering: unit.Rendering()}
}

// valuesSitesAt returns the site of the key at an offset. In a template there is one for each release, and each value that it may be.
func valuesSitesAt(units *build.Units, file *workspace.File, offset int) (sites []*valuesSite) {
	if units.ChartOf(file.Path) != "" {
		for _, unit := range units.BuildsWith(file.Path) {
			if s := siteInRelease(units, unit); s != nil {
				paths, key := s.ReadAt(file.Path, offset)
				for _, path := range paths {
					sites = append(sites, &valuesSite{units, unit, s.Usage, s.rendering, path, key})
				}
			}
		}
		return sites
	}
	start := max(text.LineStart(file.Text, offset), len(file.Text)-len(strings.TrimPrefix(file.Text, text.BOM)))
	line := file.Text[start:max(start, text.LineEnd(file.Text, offset))]
	match := helm.KeyLine.FindStringSubmatchIndex(line)
	if match == nil || !(text.Span{Start: match[4], End: match[5]}).Touches(offset-start) {
		return nil
	}
	path, _ := outlineAt(file.Text, start, line[:match[3]], line[match[4]:match[5]])
	if s := valuesSiteOf(units, file, path, offset); s != nil {
		s.key = text.Span{Start: start + match[4], End: start + match[5]}
		return []*valuesSite{s}
	}
	return nil
}

// schemaOf returns the schema of a field that the release prints, or nil.
func (s *valuesSite) schemaOf(field helm.Field) *shape.Schema {
	if version := s.units.Catalog().Version(field.Object.APIVersion, field.Object.Kind); version != nil && version.Err() == nil {
		return shape.At(version.Schema(), field.Path)
	}
	return nil
}

// describeDefault gives the comment and the default that the chart has for a value.
func (s *valuesSite) describeDefault(path manifest.Path) Markdown {
	const longest = 200
	found, has := s.DefaultAt(path)
	if !has {
		return ""
	}
	hidden, _ := secret.Disguised(map[string]any{path.Field(): found.Value}, func(at manifest.Path, written string) string {
		return secret.Replace(written, secret.InAuthored(nil, at, written), func(string) string { return secret.Hidden })
	})
	shown := manifest.JSON(manifest.Map(hidden, nil)[path.Field()])
	if len(shown) > longest {
		return prose(found.Comment)
	}
	return paragraphs(prose(found.Comment), "Default: "+code(shown))
}

func (s *valuesSite) hover() Markdown {
	const mostFields = 6
	parts := []Markdown{code(s.path.String()), s.describeDefault(s.path)}
	if !s.IsRead(s.path) {
		return paragraphs(append(parts, "No template reads it.")...)
	}
	var sets []Markdown
	var description Markdown
	for _, field := range s.rendering.FieldsSetBy(s.path) {
		item := "- " + prose(field.Object.Kind) + " " + code(field.Path.String())
		// A changed template often gets a new name, which says nothing of the value.
		isName := field.Path.Last() == "name" && !strings.HasSuffix(strings.ToLower(s.path.Field()), "name")
		if s.units.Classifier().Takes(field.Object) && !isName && !slices.Contains(sets, item) && !slices.Contains(field.Path, "annotations") {
			sets, description = append(sets, item), cmp.Or(description, describe(s.schemaOf(field)))
		}
	}
	if sets != nil {
		parts = append(parts, "It sets:", join("\n", sets[:min(len(sets), mostFields)]...))
	}
	if len(sets) == 1 {
		parts = append(parts, description)
	}
	return paragraphs(parts...)
}

func (s *valuesSite) readers() (locations []Location) {
	for _, place := range s.Readers(s.path) {
		locations = append(locations, Location{place.File.Path, place.Span})
	}
	return locations
}

// givers returns the keys that give the value: the chart's default, and with all those of the release too.
func (s *valuesSite) givers(all bool) (locations []Location) {
	if found, _ := s.DefaultAt(s.path); found.At.File != nil {
		locations = append(locations, Location{found.At.File.Path, found.At.KeySpan()})
	}
	for _, values := range s.unit.Values() {
		for _, path := range manifest.Expand(values.Value, s.path) {
			if values.At != nil && manifest.Has(values.Value, path) && (all || locations == nil) {
				locations = append(locations, Location{values.At(path).File.Path, values.At(path).KeySpan()})
			}
		}
	}
	return locations
}

// valueLocations leads from a template to what gives a value, and from a value to its readers. With all, it gives both.
func valueLocations(units *build.Units, file *workspace.File, offset int, all bool) (locations []Location) {
	isTemplate := units.ChartOf(file.Path) != ""
	for _, s := range valuesSitesAt(units, file, offset) {
		var found []Location
		if all || isTemplate {
			found = s.givers(all)
		}
		if all || !isTemplate {
			found = append(found, s.readers()...)
		}
		for _, at := range found {
			if !slices.Contains(locations, at) {
				locations = append(locations, at)
			}
		}
	}
	return locations
}

var (
	keyBeingTyped  = regexp.MustCompile(`^\x{FEFF}?( *(?:- +)*)[\w./-]*$`)
	valueBeingRead = regexp.MustCompile(`\{\{[^}]*\.Values((?:\.\w+)*)\.\w*$`)
)

// chartValues offers the keys of a chart's values. It is false where the cursor is not among them.
func (c *completer) chartValues(units *build.Units, file *workspace.File) (completions []Completion, applies bool) {
	line := text.Span{Start: text.LineStart(file.Text, c.offset), End: text.LineEnd(file.Text, c.offset)}
	withoutLine := func() *build.Units {
		source := []byte(file.Text)
		blankOut(source, line)
		return units.With(map[string]string{file.Path: string(source)})
	}
	if dir := units.ChartOf(file.Path); dir != "" {
		read := valueBeingRead.FindStringSubmatch(c.linePrefix())
		if read == nil {
			return nil, false
		}
		s := &valuesSite{Usage: helm.Load(withoutLine().Snapshot, dir).Usage()}
		for _, completion := range s.keys(strings.Split(read[1], ".")[1:], c.word(allPunctuation)) {
			if identifier.MatchString(completion.Label) {
				completions = append(completions, completion)
			}
		}
		return completions, true
	}
	typed := keyBeingTyped.FindStringSubmatch(c.linePrefix())
	if typed == nil || file.IsParsed() && !file.Mentions(workspace.Releases) || !units.HasCharts() {
		return nil, false
	}
	span := c.word(yamlPunctuation)
	hasColon := followedByColon.MatchString(c.source[span.End:])
	if !hasColon {
		units = withoutLine()
	}
	path, siblings := outlineAt(file.Text, line.Start, typed[1], "")
	s := valuesSiteOf(units, units.Read(file.Path), path, c.offset)
	if s == nil {
		return nil, false
	}
	completions = s.keys(s.path.Parent(), span)
	for _, field := range s.rendering.PrintedWhole(s.path.Parent()) {
		completions = append(completions, fieldsOf(s.schemaOf(field), span)...)
	}
	completions = slices.DeleteFunc(completions, func(completion Completion) bool { return slices.Contains(siblings, completion.Label) })
	for i := range completions {
		if !hasColon {
			completions[i].Edit.Text += ": "
		}
	}
	return completions, true
}

func (s *valuesSite) keys(parent manifest.Path, span text.Span) (completions []Completion) {
	for _, key := range s.KeysUnder(parent) {
		completion := offer(Field, span, key, "")
		if found, has := s.DefaultAt(parent.Child(key)); has && found.Value != nil {
			completion.Detail = manifest.TypeName(found.Value)
		}
		completion.Documentation = s.describeDefault(parent.Child(key))
		completions = append(completions, completion)
	}
	return completions
}
