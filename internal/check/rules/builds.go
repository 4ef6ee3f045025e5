package rules

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

// buildPass is one rule's look at something that a build could not do.
type buildPass struct {
	*reporter
	build.Problem
}

// CheckBuild runs the rules that word the problems of builds.
func (s Set) CheckBuild(problem build.Problem) Result {
	run := runner{subject: func() string { return problem.At.File.Path }}
	for _, rule := range s {
		if rule.build != nil {
			run.guard(rule, func(r *reporter) { rule.build(&buildPass{r, problem}) })
		}
	}
	return run.finish()
}

func eachBuildProblem(kind origin.ProblemKind) func(*buildPass) {
	return func(p *buildPass) {
		if p.Kind != kind || p.Quiet {
			return
		}
		i := p.report(inText(p.At.File, p.Span()), "%s", p.Message)
		if kind == origin.LeftOut {
			i.rewording("not built, since %s; %s", p.Message, p.Remedy)
		}
		for _, other := range p.At.Others {
			i.relate(inText(other.File, other.Span), "%s", other.Message)
		}
		if p.Suggestion != "" {
			i.adding("; did you mean %q?", p.Suggestion).fix(unsafe, fmt.Sprintf("Change to %q", p.Suggestion), p.respell())
		}
	}
}

func (p *buildPass) respell() edit {
	return edit{make: func() finding.Change {
		at, change := p.At, finding.Change{File: p.At.File}
		switch {
		case !at.Editable || !at.Locate().Found:
		case at.Part != nil:
			change.Edits = respellPart(at, p.Suggestion)
		case p.OnKey:
			change.Edits = yamledit.Rename(at.Written, at.Path, p.Suggestion)
		default:
			change.Edits = yamledit.Replace(at.Written, at.Path, p.Suggestion)
		}
		return change
	}}
}

// respellPart changes a key that is written inside a JSON pointer.
func respellPart(at build.Origin, key string) []text.Edit {
	return []text.Edit{{Span: at.KeySpan(), Text: manifest.Path{key}.Pointer()[1:]}}
}

// keyedList is a list whose items an author takes to be merged by a key.
type keyedList struct{ kind, path, key, noun string }

var keyedLists = []keyedList{
	{"Cluster", "spec.topology.workers.machineDeployments", "name", "MachineDeployment"},
	{"Cluster", "spec.topology.workers.machinePools", "name", "MachinePool"},
	{"Cluster", "spec.topology.variables", "name", "variable"},
	{"Cluster", "spec.topology.controlPlane.variables.overrides", "name", "variable"},
	{"ClusterClass", "spec.workers.machineDeployments", "class", "MachineDeployment class"},
	{"ClusterClass", "spec.workers.machinePools", "class", "MachinePool class"},
	{"ClusterClass", "spec.variables", "name", "variable"},
	{"ClusterClass", "spec.patches", "name", "patch"},
}

func checkReplacedLists(p *pass) {
	if p.object.Resource() == nil {
		return
	}
	for _, list := range keyedLists {
		if p.object.Is(list.kind) {
			p.Pin(p.object) // the same result may come from a base with other items
			checkReplacedList(p, list)
		}
	}
}

func checkReplacedList(p *pass, list keyedList) {
	path, resource := manifest.P(list.path), p.object.Resource()
	for _, patch := range slices.Backward(p.object.Unit.Patches()) {
		given := manifest.List(patch.Value(), path)
		if len(given) == 0 || !slices.ContainsFunc(patch.Writes(), path.Equal) || !patch.Selects(resource) {
			continue
		}
		before := manifest.List(patch.Before(resource), path)
		nameOf := func(item any) string { return manifest.String(item, manifest.Path{list.key}) }
		kept := slices.Concat(given, manifest.List(resource.Value(), path))
		lost := slices.DeleteFunc(slices.Clone(before), func(item any) bool {
			return slices.ContainsFunc(kept, func(other any) bool { return nameOf(other) == nameOf(item) })
		})
		// A patch that only repeats some of the items, or that says $patch, is meant to drop the others.
		isNew := func(item any) bool {
			return !slices.ContainsFunc(before, func(old any) bool { return reflect.DeepEqual(old, item) })
		}
		isDirective := func(item any) bool { return manifest.String(item, manifest.Path{"$patch"}) == "replace" }
		if len(lost) == 0 || !slices.ContainsFunc(given, isNew) || slices.ContainsFunc(given, isDirective) {
			return
		}
		var names []string
		for _, item := range lost {
			names = append(names, nameOf(item))
		}
		dropped := text.List(names, MostClustersNamed)
		// The errors that follow from the loss must not silence their cause, so its scope is a path of its own.
		p.report(p.atKey(path), "Kustomize replaces this list whole, so the patch drops the %s %s; repeat what is to stay, or use a JSON patch",
			plural(list.noun, len(lost)), dropped).about(manifest.Path{"$patch"}.Child(path...)).
			fix(unsafe, "Repeat "+dropped, editOrigin(p.object, path, func(o build.Origin) []text.Edit {
				return yamledit.Append(o.Written, o.Path, lost...)
			}))
		return
	}
}

func plural(noun string, count int) string {
	switch {
	case count == 1:
		return noun
	case strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "ch"):
		return noun + "es"
	}
	return noun + "s"
}

func checkUnsetVariables(p *pass) {
	for _, unset := range p.object.Unset {
		at := p.at(unset.Path)
		written := p.object.Origin(unset.Path)
		var uses []text.Span
		if node := written.Locate(); node.Found {
			source := node.Node.Span.In(written.File.Text)
			for _, match := range regexp.MustCompile(`\$\$|\$\{`+regexp.QuoteMeta(unset.Name)+`\b`).FindAllStringIndex(source, -1) {
				if source[match[0]+1] == '{' {
					uses = append(uses, text.Span{Start: node.Node.Span.Start + match[0], End: node.Node.Span.Start + match[1]})
				}
			}
		}
		if p.Pin(p.object); uses != nil {
			at.exact = &uses[0]
		}
		i := p.report(at, "${%s} has no value in the Flux Kustomization, so Flux makes it empty", unset.Name)
		var respellings, escapes []text.Edit
		for _, use := range uses {
			respellings = append(respellings, text.Edit{Span: use, Text: "${" + unset.Suggestion})
			escapes = append(escapes, text.Edit{Span: text.At(use.Start), Text: "$"})
		}
		if unset.Suggestion != "" {
			i.adding("; did you mean ${%s}?", unset.Suggestion).fix(unsafe, "Change to ${"+unset.Suggestion+"}",
				editText(written.File, respellings...))
		} else {
			i.adding("; give it one, or write $${%s} to leave it for a script", unset.Name).
				fix(unsafe, "Escape it as $${"+unset.Name+"}", editText(written.File, escapes...))
		}
	}
}

var objectNamePath = manifest.P("metadata.name")

// explainRenamed blames the entry that renames an object for the references that keep its old name.
// All that one entry breaks have the same message, and so become one finding.
func explainRenamed(p *pass, ref reference, renamed *build.Object) {
	i := p.report(NameOf(renamed), "this renames %s %q, but not the references to it", renamed.Kind, ref.Name).
		relate(p.at(ref.NamePath), "%s %q still names %s %q", p.object.Kind, p.object.Name, ref.Kind, ref.Name)
	at := renamed.Origin(objectNamePath)
	if field := at.Path.Last(); field != "namePrefix" && field != "nameSuffix" {
		return
	}
	i.rewording("%s renames the objects, but Kustomize does not know Cluster API's references to them, and leaves those as they are",
		at.Path.Last())
	if kustomize.IsKustomization(at.File.Path) {
		i.fix(unsafe, "Add replacements that update the references", edit{renamed, func() finding.Change {
			edits := yamledit.Append(at.Written, manifest.Path{"replacements"}, replacementsFor(renamed.Unit)...)
			return finding.Change{File: at.File, Edits: edits}
		}})
	}
}

// replacementsFor returns Kustomize replacements that copy the name of each renamed object into the references to it.
func replacementsFor(unit *build.Unit) (replacements []any) {
	type use struct {
		from   *build.Object
		fields []any
	}
	uses, names := map[*build.Object][]use{}, map[build.Referent]bool{}
	for _, object := range unit.Objects {
		names[build.Referent{Kind: object.Kind, Name: object.Name}] = true
	}
	for _, object := range unit.Objects {
		for _, ref := range model.Refs(object.Object) {
			renamed := unit.Renamed(ref.Referent)
			if renamed == nil || names[build.Referent{Kind: ref.Kind, Name: ref.Name}] {
				continue
			}
			if known := uses[renamed]; known == nil || known[len(known)-1].from != object {
				uses[renamed] = append(known, use{from: object})
			}
			last := &uses[renamed][len(uses[renamed])-1]
			last.fields = append(last.fields, strings.Join(ref.NamePath, "."))
		}
	}
	selector := func(object *build.Object, name string) manifest.Fields {
		return manifest.Fields{{Key: "kind", Value: object.Kind}, {Key: "name", Value: name}}
	}
	for _, renamed := range unit.Objects {
		var targets []any
		for _, u := range uses[renamed] {
			pattern := strings.NewReplacer("$", `\$`, "{", `\{`, "}", `\}`).Replace(u.from.Resource().Source.Name)
			targets = append(targets, manifest.Fields{{Key: "select", Value: selector(u.from, pattern)}, {Key: "fieldPaths", Value: u.fields}})
		}
		if targets != nil {
			source := selector(renamed, renamed.Resource().Source.Name)
			replacements = append(replacements, manifest.Fields{{Key: "source", Value: source}, {Key: "targets", Value: targets}})
		}
	}
	return replacements
}
