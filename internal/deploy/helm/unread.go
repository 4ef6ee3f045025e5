package helm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/secret"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Unread returns the outermost keys of some of the release's values that nothing can read.
func (r *Release) Unread(values *Values) (paths []manifest.Path) {
	u := r.Chart.Usage()
	var inTexts []manifest.Path
	manifest.Walk(r.Merged(), nil, func(_ manifest.Path, value any) {
		for _, scoped := range u.scopes {
			inTexts = append(inTexts, readsInText(manifest.String(value, nil), scoped.scope)...)
		}
	})
	var visit func(path manifest.Path, value any)
	visit = func(path manifest.Path, value any) {
		// A mapping of which no key is read may still be tested for being empty.
		hasReadKeys := func(above *explore.Value) bool { return above.Keys != nil }
		if u.isWhole(path) || len(path) > 0 && !slices.ContainsFunc(u.at(path), hasReadKeys) {
			return
		}
		for _, segment := range manifest.Segments(value) {
			child, _ := manifest.Get(value, manifest.Path{segment})
			switch at := path.Child(segment); {
			case child == nil || placeholder.IsUnknown(segment) || slices.ContainsFunc(inTexts, at.Under):
			case u.IsRead(at) || slices.ContainsFunc(inTexts, at.Overlaps):
				visit(at, child)
			case manifest.Map(value, nil) != nil && !holdsAnchor(values.At(at)) && u.misreading(at) == "":
				paths = append(paths, at)
			}
		}
	}
	if values.At != nil && values.Problem == nil {
		visit(nil, values.Value)
	}
	return paths
}

// holdsAnchor reports whether YAML may copy a value, or a part of it, to where a template reads it.
func holdsAnchor(at origin.Origin) (holds bool) {
	if found := at.Locate(); found.Found {
		found.Node.Walk(nil, func(_ manifest.Path, node *manifest.Node, _ bool) { holds = holds || node.Anchor != "" })
	}
	return holds
}

// misreading returns the key that a template reads where it means the declared one at a path, or "".
func (u *Usage) misreading(path manifest.Path) string {
	for _, slip := range u.slips() {
		if slip.meant == path.Last() && slices.ContainsFunc(slip.values,
			func(v *explore.Value) bool { return path.Parent().Matches(v.Path.Parent()) }) {
			return slip.values[0].Path.Last()
		}
	}
	return ""
}

// ExplainUnread returns the problem of a key that nothing reads, with the key or the level that it was probably meant to have.
func (r *Release) ExplainUnread(values *Values, path manifest.Path) origin.Problem {
	u := r.Chart.Usage()
	problem := origin.Problem{Kind: origin.Unread, At: values.At(path), OnKey: true, Sensitive: secret.IsName(path.Last()),
		Message: fmt.Sprintf("no template of the chart %s reads %s, so it has no effect", r.Chart.Name, path)}
	siblings := slices.DeleteFunc(u.KeysUnder(path.Parent()), func(key string) bool { return !u.IsRead(path.Parent().Child(key)) })
	near, level := text.Nearest(path.Last(), siblings), u.levelFor(path, valueAt(values.Value, path))
	if near != "" && (level == nil || text.IsSlip(path.Last(), near)) {
		problem.Suggestion = near
	} else if level != nil {
		problem.Message += "; its place may be " + level.String()
		problem.MoveBy = &origin.Move{Up: len(path) - path.Common(level), Down: level[path.Common(level):]}
	}
	return problem
}

// levelFor returns the nearest other place at which a key is read, with all the keys in it.
func (u *Usage) levelFor(path manifest.Path, value any) (best manifest.Path) {
	const farthest = 3
	distance := func(other manifest.Path) int {
		return len(path) + len(other) - 2*path.Parent().Common(other.Parent()) - 2
	}
	u.Values.Walk(func(candidate *explore.Value) {
		other := slices.Clone(candidate.Path)
		for i := 0; i < min(len(other), len(path)) && (other[i] == explore.Each || other[i] == path[i]); i++ {
			other[i] = path[i]
		}
		isUnread := func(key string) bool { return !u.IsRead(other.Child(key)) }
		if candidate.Path.Last() == path.Last() && !slices.Contains(other, explore.Each) && distance(other) <= farthest &&
			(best == nil || distance(other) < distance(best)) && !slices.ContainsFunc(manifest.Keys(manifest.Map(value, nil)), isUnread) {
			best = other
		}
	})
	return best
}

// slip is a key in a template that nothing declares, beside a declared one that is spelled almost alike.
type slip struct {
	explore.Reader
	values []*explore.Value
	meant  string
}

func (u *Usage) findSlips() (slips []slip) {
	var declared strings.Builder // a comment that shows a key declares it too
	for _, scoped := range u.scopes {
		for _, p := range scoped.chart.parts {
			if p.name == valuesFile || p.name == schemaFile || isTestValues(p.name) {
				declared.WriteString(p.text() + "\n")
			}
		}
	}
	isDeclared := map[string]bool{}
	for _, name := range word.FindAllString(declared.String(), -1) {
		isDeclared[name] = true
	}
	for reader, values := range u.byReader {
		name := values[0].Path.Last()
		if isDeclared[name] || word.FindString(name) != name || slices.ContainsFunc(values, func(v *explore.Value) bool { return v.IsSet }) {
			continue
		}
		var siblings []string
		for _, value := range values {
			siblings = append(siblings, u.declaredUnder(value.Path.Parent())...)
		}
		// A chart that reads both spellings, as a singular and a plural, means both.
		meant := text.Nearest(name, siblings)
		isPair := strings.EqualFold(strings.TrimSuffix(name, "s"), strings.TrimSuffix(meant, "s")) &&
			u.at(values[0].Path.Parent().Child(meant)) != nil
		if meant != "" && text.IsSlip(name, meant) && !isPair {
			slips = append(slips, slip{reader, values, meant})
		}
	}
	slices.SortFunc(slips, func(a, b slip) int {
		return cmp.Or(strings.Compare(a.File.Name, b.File.Name), a.Span.Start-b.Span.Start)
	})
	return slips
}

// Misreadings returns a problem for each key that a template reads, and that neither the chart nor any of some releases has.
func (c *Chart) Misreadings(releases []*Release) (problems []origin.Problem) {
	u := c.Usage()
	for _, found := range u.slips() {
		isGiven := func(r *Release) bool {
			return slices.ContainsFunc(found.values, func(v *explore.Value) bool {
				return slices.ContainsFunc(manifest.Expand(r.Merged(), v.Path), func(at manifest.Path) bool { return manifest.Has(r.Merged(), at) })
			})
		}
		if file := u.templates[found.File].file; file != nil && !slices.ContainsFunc(releases, isGiven) {
			problems = append(problems, origin.Problem{
				Kind: origin.NeverGiven, At: origin.AtSpan(file, found.Span)(nil), Suggestion: found.meant,
				Message: fmt.Sprintf("neither the chart nor a release has the value %s, so it is always empty", found.values[0].Path.Last()),
			})
		}
	}
	return problems
}
