package helm

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Usage is what a chart and its subcharts have as values, and what they can read of them in any branch.
// In its paths, "*" stands for any item of a list.
type Usage struct {
	*flow
	// scopes has each chart with the place of its values, the top one first.
	scopes []scopedValues
	// opaque are the values that something besides the templates may read whole: Helm itself, a text for tpl, or an absent subchart.
	opaque []manifest.Path
	// byReader has the values that each key in a template's text may stand for.
	byReader map[explore.Reader][]*explore.Value
	slips    func() []slip
}

// Usage returns what the chart does with its values. It runs no template.
func (c *Chart) Usage() *Usage { return c.usage() }

func (c *Chart) readUsage() *Usage {
	u := &Usage{flow: c.flow(), byReader: map[explore.Reader][]*explore.Value{}}
	u.slips = sync.OnceValue(u.findSlips)
	u.add(c, nil)
	u.Values.Walk(func(value *explore.Value) {
		for _, reader := range value.Readers {
			u.byReader[reader] = append(u.byReader[reader], value)
		}
	})
	return u
}

func (u *Usage) add(c *Chart, scope manifest.Path) {
	read, err := c.read()
	if err != nil || c.limit != "" {
		u.opaque = append(u.opaque, scope)
		return
	}
	u.scopes = append(u.scopes, scopedValues{c, scope})
	for _, dependency := range read.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			if condition = strings.TrimSpace(condition); condition != "" {
				u.opaque = append(u.opaque, scope.Dot(condition))
			}
		}
		for _, tag := range dependency.Tags {
			u.opaque = append(u.opaque, manifest.Path{"tags", tag})
		}
		if dependency.ImportValues != nil {
			u.opaque = append(u.opaque, scope.Child(nameOf(dependency)))
		}
	}
	for _, absent := range c.absent {
		if u.opaque = append(u.opaque, scope.Child(absent.name), manifest.Path{"global"}); absent.name == "" {
			u.opaque = append(u.opaque, scope)
		}
	}
	for _, p := range c.parts {
		if !p.isTemplate() && path.Ext(p.name) != ".md" {
			u.opaque = append(u.opaque, readsInText(p.text(), scope)...)
		}
	}
	for _, subchart := range c.subcharts {
		for _, alias := range c.namesOf(subchart) {
			u.add(subchart, scope.Child(alias))
		}
	}
}

var valuesInText = regexp.MustCompile(`\.Values((?:\.\w+)*)(?: +\\?"([\w-]+))?`)

// readsInText returns the values that a text names, in case a template passes it to tpl.
func readsInText(source string, scope manifest.Path) (paths []manifest.Path) {
	if !strings.Contains(source, "{{") {
		return nil
	}
	for _, match := range valuesInText.FindAllStringSubmatch(source, -1) {
		paths = append(paths, scope.Child(strings.FieldsFunc(match[1]+"."+match[2], func(r rune) bool { return r == '.' })...))
	}
	return paths
}

// spellings returns the paths at which templates see a value. Helm copies a global one into each subchart.
func (u *Usage) spellings(path manifest.Path) []manifest.Path {
	paths := []manifest.Path{path}
	if global := slices.Index(path, "global"); global >= 0 {
		for _, inner := range u.scopes {
			if len(inner.scope) > global && inner.scope.Under(path[:global]) {
				paths = append(paths, inner.scope.Child(path[global:]...))
			}
		}
	}
	return paths
}

func (u *Usage) at(path manifest.Path) (values []*explore.Value) {
	for _, spelling := range u.spellings(path) {
		values = append(values, u.Values.At(spelling)...)
	}
	return values
}

// isWhole reports whether all that lies at a path may be read.
func (u *Usage) isWhole(path manifest.Path) bool {
	return u.IsPartial || slices.ContainsFunc(u.spellings(path), func(spelling manifest.Path) bool {
		return u.Values.IsPassedOn(spelling) || slices.ContainsFunc(u.opaque, spelling.Under)
	})
}

// IsRead reports whether anything can read the value at a path, or a part of it.
func (u *Usage) IsRead(path manifest.Path) bool {
	return u.isWhole(path) || u.at(path) != nil || slices.ContainsFunc(u.opaque,
		func(opaque manifest.Path) bool { return opaque.Under(path) })
}

// twins returns a path, and those that the same text of a template reads in its place, as when an item is merged with its defaults.
func (u *Usage) twins(path manifest.Path) []manifest.Path {
	paths := []manifest.Path{path}
	for length := len(path); length > 0; length-- {
		for _, value := range u.at(path[:length]) {
			for _, name := range manifest.Keys(value.Keys) {
				for _, reader := range value.Keys[name].Readers {
					for _, other := range u.byReader[reader] {
						if twin := other.Path.Parent().Child(path[length:]...); !slices.ContainsFunc(paths, twin.Equal) {
							paths = append(paths, twin)
						}
					}
				}
			}
		}
	}
	return paths
}

// Default is a value as a chart's own values.yaml has it.
type Default struct {
	Value any
	// Comment is the text of the comment above its key, or beside it.
	Comment string
	// At has no File in an archive.
	At origin.Origin
}

// DefaultAt returns the default of a value, or of its twin.
func (u *Usage) DefaultAt(path manifest.Path) (found Default, has bool) {
	for _, twin := range u.twins(path) {
		for _, scoped := range u.scopes {
			if values := scoped.chart.ValuesOf(valuesFile); values != nil && twin.Under(scoped.scope) {
				own := FirstItems(twin[len(scoped.scope):])
				if value, isThere := manifest.Get(values.Value, own); isThere && len(own) > 0 {
					if !has {
						found, has = Default{Value: value}, true
						if values.At != nil {
							found.At = values.At(own)
						}
					}
					found.Comment = cmp.Or(found.Comment, commentOn(scoped.chart.part(valuesFile).text(), own))
				}
			}
		}
	}
	return found, has
}

// FirstItems returns a path with the first item of each list.
func FirstItems(path manifest.Path) manifest.Path {
	path = slices.Clone(path)
	for i, segment := range path {
		if segment == explore.Each {
			path[i] = "0"
		}
	}
	return path
}

var commentMark = regexp.MustCompile(`^\s*#+ ?(-- )?`)

func commentOn(source string, path manifest.Path) string {
	var above Outline
	var comment []string
	for line := range strings.Lines(strings.TrimPrefix(source, text.BOM)) {
		line = strings.TrimRight(line, " \t\r\n")
		if commentMark.MatchString(line) {
			comment = append(comment, commentMark.ReplaceAllString(line, ""))
			continue
		}
		if key := KeyLine.FindStringSubmatch(line); key != nil && FirstItems(above.Enter(key[1], key[2])).Equal(path) {
			if _, beside, has := strings.Cut(line, " # "); has && comment == nil {
				return beside
			}
			return strings.Join(comment, "\n")
		}
		comment = nil
	}
	return ""
}

// KeyLine matches a line that starts with a key. Its groups are the spaces and dashes before the key, and the key.
var KeyLine = regexp.MustCompile(`^( *(?:- +)*)["']?([\w./-]+)["']?:(?:\s|$)`)

// KeysUnder returns the keys that the chart has or reads in the mapping at a path, in order.
func (u *Usage) KeysUnder(path manifest.Path) (keys []string) {
	for _, twin := range u.twins(path) {
		for _, value := range u.at(twin) {
			keys = append(keys, manifest.Keys(value.Keys)...)
		}
		keys = append(keys, u.declaredUnder(twin)...)
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(keys))), func(key string) bool { return key == explore.Each })
}

// declaredUnder returns the keys that the defaults and the schemas have at a path.
func (u *Usage) declaredUnder(path manifest.Path) (keys []string) {
	for _, scoped := range u.scopes {
		if len(scoped.scope) > len(path) && scoped.scope.Under(path) {
			keys = append(keys, scoped.scope[len(path)])
		} else if path.Under(scoped.scope) {
			own := FirstItems(path[len(scoped.scope):])
			if values := scoped.chart.ValuesOf(valuesFile); values != nil {
				keys = append(keys, manifest.Keys(manifest.Map(values.Value, own))...)
			}
			if scoped.chart.part(schemaFile) != nil && scoped.chart.schema().at(own) != nil {
				keys = append(keys, manifest.Keys(scoped.chart.schema().at(own).Properties)...)
			}
		}
	}
	return keys
}

// Place is a span of a file.
type Place struct {
	File *workspace.File
	Span text.Span
}

// Readers returns the keys in templates that read a value: its own, or else those of the nearest mapping above it that is used whole.
func (u *Usage) Readers(path manifest.Path) (places []Place) {
	for ; len(path) > 0 && places == nil; path = path.Parent() {
		for _, value := range u.at(path) {
			for _, reader := range value.Readers {
				if place := (Place{u.templates[reader.File].file, reader.Span}); place.File != nil && !slices.Contains(places, place) {
					places = append(places, place)
				}
			}
		}
		if !u.isWhole(path.Parent()) {
			break
		}
	}
	return places
}

// ReadAt returns the values that the key at an offset of a template may stand for, and that key.
func (u *Usage) ReadAt(path string, offset int) (paths []manifest.Path, key text.Span) {
	for reader, values := range u.byReader {
		if file := u.templates[reader.File].file; file != nil && file.Path == path && reader.Span.Touches(offset) {
			for _, value := range values {
				paths, key = append(paths, value.Path), reader.Span
			}
		}
	}
	slices.SortFunc(paths, slices.Compare)
	return paths, key
}

// ScopeOf returns where the values of the chart in a folder lie among those of the top chart.
func (u *Usage) ScopeOf(dir string) (scope manifest.Path, found bool) {
	at := slices.IndexFunc(u.scopes, func(scoped scopedValues) bool { return scoped.chart.Dir == dir })
	if at < 0 {
		return nil, false
	}
	return u.scopes[at].scope, true
}
