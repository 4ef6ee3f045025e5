package helm

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// A chart leaves values empty for its user to fill. Filling them ourselves would take other branches than its defaults do, and those may
// exclude each other. So the objects keep the shape that the defaults give, and a second run only shows which scalars are unfinished.

// runWithUnknowns renders some templates with a stand-in for each empty value, and returns what leads to the output of each.
// That is empty if the release lacks no values, or if the run fails.
func (r *Rendering) runWithUnknowns(templates map[string]bool) func(name string) *manifest.File {
	var printed map[string]string
	if r.LacksValues && len(templates) > 0 {
		printed = r.printWithUnknowns(templates)
	}
	return func(name string) *manifest.File {
		if !templates[name] {
			return manifest.Unparsed("")
		}
		return parseOutput(printed[name])
	}
}

func (r *Rendering) printWithUnknowns(templates map[string]bool) map[string]string {
	isAlone := !r.includesFiles()
	// A null may as well stand for a mapping, and a template may parse a string. It then fails on the stand-in.
	for _, empty := range slices.CompactFunc([][]manifest.Path{r.emptyValues(true), r.emptyValues(false), nil}, sameLength) {
		other, err := r.run(&run{
			mutes:      func(name string) bool { return r.failed[name] || isAlone && !templates[name] },
			insertions: (*template).printsUnknown,
			change: func(values map[string]any) {
				for _, path := range empty {
					manifest.Set(values, path, placeholder.StandIn("{{ .Values."+path.String()+" }}"))
				}
			},
		})
		if err == nil {
			return other
		}
	}
	return nil
}

func sameLength(a, b []manifest.Path) bool { return len(a) == len(b) }

const orUnknown = "capiLsOrUnknown"

var printedValue = regexp.MustCompile(`^\s*[$\w]*(\.Values(\.\w+)+)`)

// printsUnknown returns the insertions that print a stand-in for a value which is empty, or which the chart does not even declare.
func (t *template) printsUnknown() (insertions []text.Edit) {
	for _, action := range t.actions {
		body := action.Body.In(t.source)
		if match := printedValue.FindStringSubmatch(body); match != nil && strings.TrimSpace(body[len(match[0]):]) == "" {
			call := fmt.Sprintf("|%s %q", orUnknown, placeholder.StandIn("{{ "+match[1]+" }}"))
			insertions = append(insertions, text.Edit{Span: text.At(action.Body.End), Text: call})
		}
	}
	return insertions
}

// includesFiles reports whether one template may print another as a whole, which must then not be muted.
func (r *Rendering) includesFiles() bool {
	for _, t := range r.templates {
		if strings.Contains(t.source, ".Template.BasePath") {
			return true
		}
	}
	return false
}

func (r *Rendering) emptyValues(withNulls bool) (paths []manifest.Path) {
	manifest.Walk(r.topValues(), nil, func(path manifest.Path, value any) {
		if value == "" {
			paths = append(paths, slices.Clone(path))
		}
	})
	if !withNulls {
		return paths
	}
	// Helm drops the nulls among a chart's defaults.
	for _, defaults := range r.defaults {
		read, _ := defaults.chart.read()
		manifest.Walk(read.Values, defaults.scope.Child(), func(path manifest.Path, value any) {
			if given, _ := manifest.Get(r.topValues(), path); value == nil && given == nil && manifest.Map(r.topValues(), path.Parent()) != nil {
				paths = append(paths, slices.Clone(path))
			}
		})
	}
	return paths
}

func isEmpty(value any) bool {
	kind := manifest.TypeName(value)
	return value == nil || value == "" || (kind == "object" || kind == "array") && len(manifest.Segments(value)) == 0
}

// markUnknowns puts a stand-in for each part of an object that a lacking value has left empty or unfinished.
func (r *Rendering) markUnknowns(o *Object, withUnknowns *manifest.File) {
	other, _ := manifest.Get(o.counterpart(withUnknowns), o.PathInDocument())
	literals, marked := r.templates[o.template].literals(), *o.Object
	marked.Value = copyOf(o.Value).(map[string]any)
	manifest.Walk(o.Value, nil, func(path manifest.Path, value any) {
		filled := manifest.String(other, path)
		isWrittenOut := func(l *literal) bool {
			written, found := l.written()
			return found && l.name == path.Last() && reflect.DeepEqual(written, value)
		}
		switch {
		case placeholder.IsUnknown(filled) && (isEmpty(value) || isUnfinished(value, filled)):
			manifest.Set(marked.Value, path, filled)
		case isEmpty(value) && !slices.ContainsFunc(literals, isWrittenOut) && path.Last() != "namespace":
			manifest.Set(marked.Value, path, placeholder.StandIn("<"+path.String()+" of "+o.Kind+", which the chart leaves empty>"))
		default:
			return
		}
		isOwnKey := slices.ContainsFunc(literals, func(l *literal) bool { return l.mayLieAt(path) })
		if !isOwnKey && len(path) > 1 && !slices.ContainsFunc(o.Blanks, path.Parent().Equal) {
			o.Blanks = append(o.Blanks, slices.Clone(path.Parent()))
		}
	})
	marked.Name = manifest.String(marked.Value, manifest.P("metadata.name"))
	marked.Namespace = manifest.String(marked.Value, manifest.P("metadata.namespace"))
	o.Object = &marked
	o.Unknown = switchedOff(o, literals, other)
}

// mayLieAt reports whether the key can be the one that an object has at a path.
func (l *literal) mayLieAt(path manifest.Path) bool {
	return l.name == path.Last() && (l.path == nil || len(l.path) == len(path) && path.Under(l.path))
}

var standIns = regexp.MustCompile(`\{\{ \.Values\..*? \}\}`)

// isUnfinished reports whether a value is what is left of a text without its stand-ins, as "v" is of "v{{ .Values.version }}".
func isUnfinished(value any, filled string) bool {
	written, isString := value.(string)
	if !isString {
		return false
	}
	rest := standIns.ReplaceAllString(placeholder.Restore(filled), "")
	return strings.Trim(rest, "-. ") == strings.Trim(written, "-. ")
}

// switchedOff returns the fields that an object lacks, and that its template writes once it has other values.
func switchedOff(o *Object, literals []*literal, withUnknowns any) (paths []manifest.Path) {
	add := func(parent manifest.Path, key string) {
		fields := manifest.Map(o.Value, parent)
		if _, has := fields[key]; fields != nil && !has && !slices.ContainsFunc(paths, parent.Child(key).Equal) {
			paths = append(paths, parent.Child(key))
		}
	}
	for _, l := range literals {
		if l.path != nil && l.block > 0 {
			for _, parent := range manifest.Expand(o.Value, l.path.Parent()) {
				add(parent, l.name)
			}
		}
	}
	manifest.Walk(withUnknowns, nil, func(path manifest.Path, _ any) {
		if len(path) > 0 {
			add(path.Parent(), path.Last())
		}
	})
	slices.SortFunc(paths, slices.Compare)
	return paths
}
