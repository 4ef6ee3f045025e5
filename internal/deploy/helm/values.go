package helm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// To learn which value a field comes from, the values that look like it are changed one at a time, until the field changes too.

// maxGuesses bounds the runs for one field.
const maxGuesses = 4

// valueOrigin returns the text that gives the value at a path: that of the last source which has it.
func (r *Rendering) valueOrigin(path manifest.Path) (at origin.Origin, found bool) {
	if slices.ContainsFunc(r.madeUp, func(change explore.Change) bool { return path.Under(change.Path) }) {
		return origin.AtSpan(MadeUp, text.Span{})(nil), true
	}
	paths := []manifest.Path{path}
	if global := slices.Index(path, "global"); global > 0 { // Helm copies those into each subchart
		paths = []manifest.Path{path[global:], path}
	}
	for _, path := range paths {
		for _, values := range slices.Backward(r.Values) {
			if _, has := manifest.Get(values.Value, path); has && values.At != nil {
				return values.At(path), true
			}
		}
		for _, defaults := range r.defaults {
			read, _ := defaults.chart.read()
			if !path.Under(defaults.scope) {
				continue
			}
			if _, has := manifest.Get(read.Values, path[len(defaults.scope):]); has && read.Values != nil {
				if file := defaults.chart.part(valuesFile).file; file != nil {
					return inLastDocument(file)(path[len(defaults.scope):]), true
				}
				return origin.Origin{}, false
			}
		}
	}
	return origin.Origin{}, false
}

// guess is a value that a field may come from. A higher rank is tried first.
type guess struct {
	path manifest.Path
	rank int
}

func (r *Rendering) bestGuesses(rank func(path manifest.Path, value any) int) (guesses []guess) {
	manifest.Walk(r.topValues(), nil, func(path manifest.Path, value any) {
		if len(path) > 0 {
			if n := rank(path, value); n > 0 {
				guesses = append(guesses, guess{slices.Clone(path), n})
			}
		}
	})
	slices.SortFunc(guesses, func(a, b guess) int {
		return cmp.Or(b.rank-a.rank, len(a.path)-len(b.path), slices.Compare(a.path, b.path))
	})
	return guesses[:min(len(guesses), maxGuesses)]
}

// sharedEnd counts the segments in which two paths end alike. Any index is like another.
func sharedEnd(a, b manifest.Path) (n int) {
	for ; n < min(len(a), len(b)); n++ {
		x, y := a[len(a)-1-n], b[len(b)-1-n]
		if x != y && (!manifest.IsIndex(x) || !manifest.IsIndex(y)) {
			break
		}
	}
	return n
}

// changed returns an object as it is rendered when one value is changed, or nil if it is not rendered then.
func (r *Rendering) changed(o *Object, key string, change func(values map[string]any)) any {
	other, _ := manifest.Get(o.counterpart(r.probe(o.template, key, run{change: change})), o.PathInDocument())
	return other
}

// keySource returns the path of the value whose key a template has printed at a path, as toYaml does, or nil.
func (r *Rendering) keySource(o *Object, path manifest.Path) manifest.Path {
	rendered, _ := manifest.Get(o.rendered, path)
	guesses := r.bestGuesses(func(candidate manifest.Path, value any) int {
		switch {
		case candidate.Last() != path.Last():
			return 0
		case isEqual(value, rendered):
			return 100 + sharedEnd(candidate, path)
		}
		return sharedEnd(candidate, path)
	})
	if len(guesses) == 1 && guesses[0].rank > 100 {
		return guesses[0].path
	}
	for _, g := range guesses {
		const renamed = "__capi0x0_"
		other := r.changed(o, "key "+g.path.Pointer(), func(values map[string]any) {
			fields := manifest.Map(values, g.path.Parent())
			fields[g.path.Last()+renamed] = fields[g.path.Last()]
			delete(fields, g.path.Last())
		})
		if slices.ContainsFunc(sightings(other, o.rendered, path), func(s sighting) bool { return strings.HasSuffix(s.key, renamed) }) {
			return g.path
		}
	}
	return nil
}

// valueSource returns the path of the value that a template has printed at a path, or nil. actions is the text that printed it.
// isExact says that the field is that value and nothing else.
func (r *Rendering) valueSource(o *Object, path manifest.Path, actions string) (source manifest.Path, isExact bool) {
	rendered, _ := manifest.Get(o.rendered, path)
	printed, words, scope := textOf(rendered), word.FindAllString(actions, -1), r.scopeOf(o.template).scope
	const exact, named, namedInFull = 100, 200, 400
	guesses := r.bestGuesses(func(candidate manifest.Path, value any) (rank int) {
		given := textOf(value)
		switch {
		case isEqual(value, rendered), given == printed && given != "", rendered == nil && value == "":
			rank = exact
		case len(given) > 1 && len(printed) > 1 && (strings.Contains(printed, given) || strings.Contains(given, printed)):
			rank = 1 + min(len(given), len(printed), exact/2)
		case !slices.Contains(words, candidate.Last()) || len(manifest.Segments(value)) > 0:
			return 0
		}
		if candidate.Under(scope) && isRead(actions, candidate[len(scope):]) {
			rank += namedInFull
		} else if slices.Contains(words, candidate.Field()) {
			rank += named
		}
		return rank + sharedEnd(candidate, path)
	})
	for i, g := range guesses {
		value, _ := manifest.Get(r.topValues(), g.path)
		isExact = isEqual(value, rendered) || textOf(value) == printed && printed != ""
		isOnlyOneNamed := g.rank >= namedInFull+exact && i == 0 && (len(guesses) == 1 || guesses[1].rank < namedInFull+exact)
		if isOnlyOneNamed {
			return g.path, isExact
		}
		other := r.changed(o, "value "+g.path.Pointer(), func(values map[string]any) { manifest.Set(values, g.path, another(copyOf(value))) })
		if now, isThere := manifest.Get(other, path); isThere && !isEqual(now, rendered) {
			return g.path, isExact
		}
	}
	return nil, false
}

// isRead reports whether some actions name a value by its whole path.
func isRead(actions string, path manifest.Path) bool {
	_, rest, found := strings.Cut(actions+" ", ".Values."+strings.Join(path, "."))
	return found && strings.ContainsAny(rest[:1], " \t\r\n|)}")
}

// textOf returns a scalar as a template prints it, and "" for anything else.
func textOf(value any) string {
	switch value.(type) {
	case nil, map[string]any, []any:
		return ""
	}
	return placeholder.Restore(fmt.Sprint(value))
}

// another returns a value that is like one, so that a template takes the same way, and yet differs.
func another(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case int64:
		return value + 1
	case map[string]any:
		value["another"] = "value"
		return value
	case []any:
		if len(value) > 0 {
			return append(value, value[0])
		}
		return []any{"another"}
	}
	return textOf(value) + "1"
}

var readName = regexp.MustCompile(`\.([A-Za-z_]\w*)`)

// misspelledValue returns the key of a value that some actions would read if it were spelled as they have it. No template names that key.
func (r *Rendering) misspelledValue(actions string) (at origin.Origin, found bool) {
	var read []string
	for _, match := range readName.FindAllStringSubmatch(actions, -1) {
		read = append(read, match[1])
	}
	isNamed := func(key string) bool {
		return slices.ContainsFunc(r.names, func(name string) bool {
			return slices.Contains(word.FindAllString(r.templates[name].source, -1), key)
		})
	}
	var meant string
	guesses := r.bestGuesses(func(path manifest.Path, _ any) int {
		near := text.Nearest(path.Last(), read)
		isClose := near != "" && text.Distance(near, path.Last()) <= 2
		if !isClose || valueAt(r.topValues(), path.Parent().Child(near)) != nil || isNamed(path.Last()) {
			return 0
		}
		meant = near
		return 1
	})
	if len(guesses) != 1 {
		return at, false
	}
	if at, found = r.valueOrigin(guesses[0].path); found {
		at = onlyKey(at)
		at.Note = fmt.Sprintf("the template reads %q, and not %q", meant, guesses[0].path.Last())
	}
	return at, found
}

// blamingValue moves a problem to a misspelled value that some actions read, if there is one.
func (r *Rendering) blamingValue(problem origin.Problem, actions string) origin.Problem {
	if at, found := r.misspelledValue(actions); found {
		at.Others = []origin.Contribution{problem.At.As("the template reads it here")}
		problem.At, problem.Message = at, problem.Message+" ("+at.Note+")"
	}
	return problem
}

// NamesKey reports whether an action of any template has a key as a field or as a string.
func (r *Rendering) NamesKey(key string) bool {
	named := regexp.MustCompile(`[."]` + regexp.QuoteMeta(key) + `\b`)
	for _, t := range r.templates {
		if slices.ContainsFunc(t.actions, func(action gotemplate.Action) bool { return named.MatchString(action.Body.In(t.source)) }) {
			return true
		}
	}
	return false
}

// ValueEqualTo returns the place of the only value of the release that is some string.
func (r *Rendering) ValueEqualTo(word string) (at origin.Origin, found bool) {
	var paths []manifest.Path
	manifest.Walk(r.topValues(), nil, func(path manifest.Path, value any) {
		// Helm copies the global values into each subchart.
		if value == any(word) && slices.Index(path, "global") <= 0 {
			paths = append(paths, slices.Clone(path))
		}
	})
	if len(paths) != 1 {
		return at, false
	}
	return r.valueOrigin(paths[0])
}
