package provider

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Mistake is something that a pack names and no object can have, so that its entry never does what it is meant to.
type Mistake struct {
	// Place leads to the key of the entry that holds the mistake.
	pack.Place
	// Written is the name that does not exist, and Meant the one that it may be a slip for, or "".
	Written, Meant string
	Message        string
}

// Mistakes holds a pack against the CRDs of its kinds. A list may serve several kinds and API versions, so a name in it is a mistake
// only if it fits none of them.
func Mistakes(p *pack.Pack, catalog *schema.Catalog) (found []Mistake) {
	l := &linter{catalog: catalog, fits: map[string]bool{}, mistakes: map[string]Mistake{}, visited: map[visit]bool{}}
	for _, l.kind = range p.Kinds {
		known := catalog.Kind(l.kind.Group, l.kind.Name)
		if known == nil {
			l.unknownKind()
			l.excuse(slices.Concat(l.kind.Rules, l.kind.Needs), l.kind.Defaults)
			continue
		}
		for _, l.version = range known.Versions {
			if pool := l.kind.ManagedPool; pool != nil {
				l.paths(l.kind.Place, nil, pool.Unless, "managedPool", "unless")
			}
			l.rules(l.kind.Rules, nil)
			l.defaults(l.kind.Defaults, nil)
			l.controlled()
		}
	}
	for _, key := range slices.Sorted(maps.Keys(l.mistakes)) {
		if mistake := l.mistakes[key]; !l.fits[key] && !slices.ContainsFunc(l.excused, mistake.liesIn) {
			found = append(found, mistake)
		}
	}
	return found
}

func (m Mistake) liesIn(entry pack.Place) bool {
	return m.File == entry.File && m.Entry.Under(entry.Entry)
}

// linter goes through a pack once for each API version of each kind.
type linter struct {
	catalog *schema.Catalog
	kind    *pack.Kind
	version *schema.Version
	// fits and mistakes are keyed by a place in the pack and a name that is written there.
	fits     map[string]bool
	mistakes map[string]Mistake
	// excused are the entries that also serve a kind without a CRD, which may have any field.
	excused []pack.Place
	// visited keeps lists of paths in nested entries from multiplying the work.
	visited map[visit]bool
	// inGraph is set for needs and facts, where an object also has its facts as fields.
	inGraph bool
}

type visit struct {
	scope   *pack.Scope
	version *schema.Version
	from    string
}

func (l *linter) excuse(rules []*pack.Rule, defaults []*pack.Default) {
	for _, rule := range rules {
		l.excused = append(l.excused, rule.Place)
		l.excuse(rule.Rules, nil)
	}
	for _, step := range defaults {
		l.excused = append(l.excused, step.Place)
		l.excuse(nil, step.Defaults)
	}
}

func below(entry pack.Place, keys ...string) pack.Place {
	return pack.Place{File: entry.File, Entry: entry.Entry.Child(keys...)}
}

// judge notes whether a name that is written at a place fits here. Of several mistakes for one name, the first is kept.
func (l *linter) judge(at pack.Place, name string, mistake *Mistake) {
	key := at.File + at.Entry.Pointer() + " " + name
	if _, isKnown := l.mistakes[key]; mistake == nil {
		l.fits[key] = true
	} else if !isKnown {
		if mistake.Place = at; mistake.Meant != "" {
			mistake.Message += fmt.Sprintf("; did you mean %q?", mistake.Meant)
		}
		l.mistakes[key] = *mistake
	}
}

// unknownKind finds a kind that no CRD has, while one nearly does. Any other may be of a provider whose CRDs are not at hand.
func (l *linter) unknownKind() {
	if strings.HasPrefix(l.kind.Name, "*") || builtin.Of(l.kind.Name).Pack().Kind(l.kind.Group, l.kind.Name) != nil {
		return
	}
	for _, known := range l.catalog.Kinds() {
		switch {
		case known.Name == l.kind.Name:
			l.judge(below(l.kind.Place, "kind"), "", &Mistake{
				Written: l.kind.Group, Meant: known.Group, Message: fmt.Sprintf("the group %s has no kind %s", l.kind.Group, known.Name),
			})
		case known.Group == l.kind.Group && text.IsSlip(l.kind.Name, known.Name) && strings.EqualFold(l.kind.Name[:1], known.Name[:1]):
			l.judge(below(l.kind.Place, "kind"), "", &Mistake{
				Written: l.kind.Name, Meant: known.Name, Message: fmt.Sprintf("no known CRD defines %q", l.kind.Name),
			})
		}
	}
}

// lacking returns the mistake in a path that a schema does not allow, or nil.
func (l *linter) lacking(root *shape.Schema, of string, path manifest.Path) *Mistake {
	parent, depth := shape.Descend(root, path)
	if depth == len(path) {
		return nil
	}
	if assumption := l.version.Kind.Assumption(); assumption != nil {
		of += " of " + assumption.String()
	}
	return &Mistake{
		Written: path[depth], Meant: text.Nearest(path[depth], shape.FieldNames(parent)),
		Message: fmt.Sprintf("no %s can have %s", of, path[:depth+1]),
	}
}

// path reports whether a path below a scope exists.
func (l *linter) path(at pack.Place, scope, path manifest.Path) bool {
	mistake := l.lacking(l.version.Schema(), l.kind.Name, scope.Child(path...))
	l.judge(at, path.Pointer(), mistake)
	return mistake == nil
}

func (l *linter) paths(entry pack.Place, scope manifest.Path, paths pack.Paths, keys ...string) (existing []manifest.Path) {
	for _, path := range paths {
		if l.path(below(entry, keys...), scope, path) {
			existing = append(existing, scope.Child(path...))
		}
	}
	return existing
}

// enter returns the scopes of an entry, for the API version at hand.
func (l *linter) enter(scope *pack.Scope, from manifest.Path) []manifest.Path {
	here := visit{scope, l.version, from.Pointer()}
	if l.visited[here] || scope.Releases.Excludes(l.version.Kind.BuiltinRelease()) {
		return nil
	}
	l.visited[here] = true
	if scope.Versions != nil {
		var mistake *Mistake
		if !slices.Contains(scope.Versions, l.version.Name) {
			mistake = &Mistake{Message: fmt.Sprintf("%s is served in none of these versions", l.kind.Name)}
		}
		if l.judge(below(scope.Place, "versions"), "", mistake); mistake != nil {
			return nil
		}
	}
	scopes := []manifest.Path{from}
	if scope.At != nil {
		scopes = l.paths(scope.Place, from, scope.At, "at")
	}
	for _, path := range scopes {
		l.expression(below(scope.Place, "when"), path, scope.When.Text)
	}
	return scopes
}

func (l *linter) rules(rules []*pack.Rule, from manifest.Path) {
	for _, rule := range rules {
		start := from
		if rule.In == pack.InMetadata {
			start = manifest.Path{"metadata"}
		} else if rule.In != "" || rule.Referring != "" { // that depends on the Cluster, or on other packs
			continue
		}
		for _, scope := range l.enter(&rule.Scope, start) {
			l.paths(rule.Place, scope, rule.Immutable, "immutable")
			l.paths(rule.Place, scope, rule.Except, "except")
			l.expression(below(rule.Place, "refuse"), scope, rule.Refuse.Text)
			l.braces(below(rule.Place, "message"), scope, rule.Message.Text)
			if l.path(below(rule.Place, "field"), scope, manifest.Path(rule.Field)) && rule.Fix != nil {
				l.fix(rule, scope)
			}
			l.rules(rule.Rules, scope)
		}
	}
}

func (l *linter) controlled() {
	l.inGraph = true
	defer func() { l.inGraph = false }()
	spec := manifest.Path{"spec"}
	l.rules(l.kind.Needs, spec)
	for name, fact := range l.kind.Facts {
		l.expression(below(l.kind.Place, "facts", name), spec, fact.Text)
	}
	if inner := l.kind.Bootstrap; inner != nil {
		l.path(below(l.kind.Place, "bootstrap", "at"), spec, manifest.Path(inner.At))
	}
	for i, row := range l.kind.References {
		entry := below(l.kind.Place, "references", strconv.Itoa(i))
		for _, name := range l.paths(entry, spec, row.At, "at") {
			l.paths(entry, name.Parent(), row.KeysFrom, "keysFrom")
			l.path(below(entry, "namespaceFrom"), name.Parent(), manifest.Path(row.NamespaceFrom))
			for field := range row.Where {
				l.path(below(entry, "where", field), name.Parent(), manifest.P(field))
			}
		}
	}
}

func (l *linter) fix(rule *pack.Rule, scope manifest.Path) {
	key, from, path := "field", scope, manifest.Path(rule.Field)
	if rule.Fix.Field != nil {
		path = manifest.Path(rule.Fix.Field)
	} else if rule.Fix.Sibling != "" {
		key, from, path = "sibling", scope.Parent(), manifest.Path{rule.Fix.Sibling}
	}
	if l.path(below(rule.Place, "fix", key), from, path) && rule.Fix.Value != nil {
		l.value(below(rule.Place, "fix", "value"), scope, from.Child(path...), rule.Fix.Value.JSON)
	}
}

func (l *linter) defaults(steps []*pack.Default, from manifest.Path) {
	for _, step := range steps {
		for _, scope := range l.enter(&step.Scope, from) {
			for key, assignments := range map[string]pack.Assignments{"set": step.Set, "overwrite": step.Overwrite, "append": step.Append} {
				for _, a := range assignments {
					at, target := below(step.Place, key, a.Key), scope.Child(a.Path...)
					if key == "append" {
						target = target.Child(shape.Element)
					}
					if l.path(at, scope, a.Path) {
						l.value(at, scope, target, a.Value.JSON)
					}
				}
			}
			l.paths(step.Place, scope, step.Remove, "remove")
			l.defaults(step.Defaults, scope)
		}
	}
}

// value looks at the keys and the expressions of a value that is written to a field.
func (l *linter) value(at pack.Place, scope, target manifest.Path, value any) {
	l.braces(at, scope, manifest.String(value, nil))
	for _, segment := range manifest.Segments(value) {
		if child, _ := manifest.Get(value, manifest.Path{segment}); l.path(below(at, segment), target, manifest.Path{segment}) {
			l.value(below(at, segment), scope, target.Child(segment), child)
		}
	}
}

func (l *linter) braces(at pack.Place, scope manifest.Path, written string) {
	for _, match := range betweenBraces.FindAllStringSubmatch(written, -1) {
		l.expression(at, scope, match[1])
	}
}

func specOf(kind string) manifest.Path {
	if contract.GeneratedKind(kind) != kind {
		return contract.TemplateSpec
	}
	return manifest.Path{"spec"}
}
