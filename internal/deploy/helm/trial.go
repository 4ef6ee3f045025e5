package helm

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Trial is one template of a release, rendered with some values changed so that it takes another branch. Nobody deploys it.
// Its Problems are only those that no choice of values explains.
type Trial struct {
	*Rendering
	// Start is the release whose values were changed, and Plan says how.
	Start *Rendering
	Plan  explore.Plan

	// name is Helm's for the template.
	name  string
	took  map[mark]int
	steps int
	// obstacle says why it has printed nothing of use, as a clause.
	obstacle  string
	isStopped bool
}

// MadeUp stands for the file of the values that a trial has made up. What is traced to it is nobody's fault.
var MadeUp = workspace.Unread("<made-up values>")

// with returns the release with a plan's values, not yet rendered.
func (r *Rendering) with(plan explore.Plan) *Rendering {
	release := *r.Release
	release.LacksValues = true
	changed := &Rendering{
		Release: &release, chart: r.chart, values: maps.Clone(r.values), templates: r.templates, names: r.names, byFile: r.byFile,
		defaults: r.defaults, failed: map[string]bool{}, madeUp: plan.Changes, findsObjects: plan.FindsObjects,
	}
	changed.values["Values"] = common.Values(plan.Values)
	return changed
}

// try renders one template with a plan's values. The result is kept for as long as the release is.
func (r *Rendering) try(name string, plan explore.Plan) *Trial {
	var changes []any
	for _, change := range plan.Changes {
		changes = append(changes, change.Path.Pointer(), change.Value)
	}
	entry, _ := r.trials.LoadOrStore(manifest.JSON(append(changes, name, plan.FindsObjects)), sync.OnceValue(func() *Trial {
		t := &Trial{Rendering: r.with(plan), Start: r, Plan: plan, name: name}
		t.render(name)
		return t
	}))
	return entry.(func() *Trial)()
}

// foundObject returns what lookup finds in a trial that asks for it: an object whose data has any key that a template may ask for.
func (r *Rendering) foundObject() map[string]any {
	data := map[string]any{}
	for _, t := range r.templates {
		if strings.Contains(t.source, "lookup") {
			for _, match := range quotedWord.FindAllStringSubmatch(t.source, -1) {
				data[match[1]] = ""
			}
		}
	}
	return map[string]any{"metadata": map[string]any{}, "data": data, "spec": map[string]any{}, "status": map[string]any{}}
}

// isIncluded reports whether a template may print another as a whole.
func (r *Rendering) isIncluded(name string) bool {
	return slices.ContainsFunc(r.names, func(other string) bool {
		source := r.templates[other].source
		return strings.Contains(source, ".Template.BasePath") && strings.Contains(source, path.Base(name))
	})
}

func (t *Trial) render(name string) {
	includesFiles := t.includesFiles()
	for _, other := range t.names {
		t.failed[other] = other != name && (t.Start.failed[other] || !includesFiles || !t.isIncluded(other))
	}
	const mostRepairs = 8
	for range mostRepairs {
		attempt := &run{mutes: func(name string) bool { return t.failed[name] }}
		output, err := t.run(attempt)
		t.took, t.steps = attempt.passed[t.templates[name].id], t.steps+attempt.work.Steps()
		if err == nil {
			t.obstacle = ""
			t.read(name, output[name], t.Plan.IsGuess || attempt.hasFailed)
			return
		}
		f := t.readFailure(err.Error())
		t.obstacle = "Helm fails on the values that were tried: " + placeholder.Restore(plainly(f.cause))
		switch {
		case strings.Contains(f.cause, gotemplate.ErrLimit.Error()):
			t.obstacle, t.isStopped = "it was stopped: "+plainly(gotemplate.Reason(err)), true
			return
		case f.calls == nil:
			return
		case t.isOwnMistake(f) && !t.Start.failed[name]:
			t.fail(t.problemOf(f))
			return
		case attempt.lookedUp && !t.findsObjects:
			t.findsObjects = true
		case t.absentMapping(f) != nil:
			values := copyOf(t.topValues()).(map[string]any)
			manifest.Set(values, t.absentMapping(f), map[string]any{})
			t.values["Values"] = common.Values(values)
		default:
			if !givenType.MatchString(f.cause) && !strings.Contains(f.cause, "wrong type") { // any other cause may quote a value
				t.obstacle = "Helm fails on the values that were tried"
			}
			return
		}
	}
}

// isOwnMistake passes over a template that is not defined, if its name comes from the values, or a missing subchart may have it.
func (t *Trial) isOwnMistake(f failure) bool {
	if undefinedTemplate.MatchString(f.cause) {
		return t.Chart.Absences() == nil && strings.Contains(f.operand, `"`+quotedIn(f.cause)+`"`)
	}
	return ownMistake.MatchString(f.cause)
}

func (t *Trial) read(name, printed string, mayBeOurFault bool) {
	t.collect(map[string]string{name: printed})
	if strings.Contains(printed, "error converting YAML to JSON") || strings.Contains(printed, "error unmarshaling JSON") {
		t.obstacle, mayBeOurFault = "it gives fromYaml no mapping with the values that were tried", true // which returns its error as one
	} else if t.Problems != nil {
		t.obstacle = "it prints no YAML with the values that were tried"
	}
	mayBeOurFault = mayBeOurFault || t.Problems != nil && t.printsMadeUpLine(printed)
	isKnown := func(p origin.Problem) bool {
		return slices.ContainsFunc(t.Start.Problems, func(known origin.Problem) bool {
			return known.At.File == p.At.File && known.At.ValueSpan() == p.At.ValueSpan()
		})
	}
	if slices.ContainsFunc(t.Problems, func(p origin.Problem) bool { return mayBeOurFault || p.Kind != origin.Failed || isKnown(p) }) {
		t.Problems = nil
	}
}

// printsMadeUpLine reports whether a made-up string stands alone on a line, where its user would have written some YAML.
func (t *Trial) printsMadeUpLine(printed string) (prints bool) {
	lines := map[string]bool{}
	for line := range strings.Lines(printed) {
		lines[strings.TrimSpace(line)] = true
	}
	for _, change := range t.Plan.Changes {
		manifest.Walk(change.Value, nil, func(_ manifest.Path, value any) {
			written := strings.TrimSpace(manifest.String(value, nil))
			prints = prints || written != "" && lines[written]
		})
	}
	return prints
}

// Novelties picks what trials print and no release does, so that a fault is found once, and only in the chart's own text.
type Novelties struct {
	// seen has each field, by its kind and its path without indexes, and again with each value that it has had.
	seen map[string]bool
	// written has each key of the chart's text and of its values, and again with each value that is written out after it.
	written map[string]bool
	given   map[any]bool
}

// NoveltiesTo returns the novelties to some releases of one chart.
func NoveltiesTo(releases []*Rendering, isWanted func(*manifest.Object) bool) *Novelties {
	n := &Novelties{seen: map[string]bool{}, written: map[string]bool{}, given: map[any]bool{}}
	templates := map[*template]bool{}
	for _, r := range releases {
		for _, object := range r.Printed() {
			if isWanted(object) {
				n.note(object.APIVersion+" "+object.Kind, object.Value)
			}
		}
		for _, t := range r.templates {
			templates[t] = true
		}
		if r.values != nil {
			manifest.Walk(r.topValues(), nil, func(path manifest.Path, value any) {
				if n.written[path.Last()] = true; textOf(value) != "" && textOf(value) != "0" {
					n.given[manifest.JSON(value)] = true
				}
			})
		}
	}
	for t := range templates {
		for _, l := range t.literals() {
			if value, found := l.written(); found {
				n.written[l.name+": "+manifest.JSON(value)] = true
			}
			n.written[l.name] = true
		}
		for _, match := range quotedWord.FindAllStringSubmatch(t.source, -1) { // as in a call of dict
			n.written[match[1]] = true
		}
	}
	return n
}

func (n *Novelties) note(field string, value any) {
	switch n.seen[field] = true; value := value.(type) {
	case map[string]any:
		for key, child := range value {
			n.note(field+"/"+key, child)
		}
	case []any:
		for _, item := range value {
			n.note(field+"/*", item)
		}
	default:
		n.seen[field+": "+manifest.JSON(value)] = true
	}
}

// In returns the wanted objects of a trial that have something new. Each has only that and its header, and is no whole object.
// What the made-up values may have decided is unknown in it.
func (n *Novelties) In(t *Trial, isWanted func(*manifest.Object) bool) (objects []*Object) {
	if t.obstacle != "" {
		return nil
	}
	madeUp := map[string]bool{}
	for _, change := range t.Plan.Changes {
		manifest.Walk(change.Value, nil, func(_ manifest.Path, value any) { madeUp[manifest.JSON(value)] = true })
	}
	for _, output := range t.Outputs {
		for _, written := range output.Objects {
			if !isWanted(written) {
				continue
			}
			value, isNew := n.reduce(written.APIVersion+" "+written.Kind, "", written.Value, madeUp)
			if !isNew {
				continue
			}
			reduced := *written
			reduced.Value, reduced.Untyped = map[string]any{}, nil
			maps.Copy(reduced.Value, manifest.Map(value, nil))
			reduced.Value["apiVersion"], reduced.Value["kind"] = written.APIVersion, written.Kind
			if manifest.Map(reduced.Value, manifest.P("metadata")) == nil {
				reduced.Value["metadata"] = map[string]any{}
			}
			reduced.Name = placeholder.StandIn("<the name of " + written.Kind + ">")
			manifest.Set(reduced.Value, manifest.P("metadata.name"), reduced.Name)
			objects = append(objects, t.traceable(output, reduced.Unquoted(), written.Value))
		}
	}
	return objects
}

// reduce returns what is new of a value, and notes it as seen. key is the last key above it.
func (n *Novelties) reduce(field, key string, value any, madeUp map[string]bool) (reduced any, isNew bool) {
	isNew, n.seen[field] = !n.seen[field], true
	hidden := func(index int) string { return placeholder.StandIn("<" + key + strings.Repeat("'", index) + ">") }
	switch value := value.(type) {
	case map[string]any:
		fields := map[string]any{}
		for _, key := range manifest.Keys(value) {
			if !n.written[key] {
				continue
			}
			if child, isChildNew := n.reduce(field+"/"+key, key, value[key], madeUp); isChildNew {
				fields[key] = child
			}
		}
		if len(fields) > 0 {
			return fields, true
		}
	case []any:
		items, hasNew := make([]any, len(value)), false
		for i, item := range value {
			child, isChildNew := n.reduce(field+"/*", key, item, madeUp)
			if written, _ := child.(string); !isChildNew || placeholder.IsWhollyUnknown(written) {
				items[i] = hidden(i)
			} else {
				items[i], hasNew = child, true
			}
		}
		if hasNew {
			return items, true
		}
	default:
		printed := manifest.JSON(value)
		if isOwn := n.written[key+": "+printed] || n.given[printed] && !madeUp[printed]; isOwn && !n.seen[field+": "+printed] {
			n.seen[field+": "+printed] = true
			return value, true
		}
	}
	return hidden(0), isNew
}
