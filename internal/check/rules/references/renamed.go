package references

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var objectNamePath = manifest.P("metadata.name")

// explainRenamed blames the entry that renames an object for the references that keep its old name.
// All that one entry breaks have the same message, and so become one finding.
func explainRenamed(p *rule.Pass, ref subject.Reference, renamed *build.Object) {
	i := p.Report(rule.NameOf(renamed), "this renames %s %q, but not the references to it", renamed.Kind, ref.Name).
		Relate(p.At(ref.NamePath), "%s %q still names %s %q", p.Object.Kind, p.Object.Name, ref.Kind, ref.Name)
	at := renamed.Origin(objectNamePath)
	if field := at.Path.Last(); field != "namePrefix" && field != "nameSuffix" {
		return
	}
	i.Rewording("%s renames the objects, but Kustomize does not know Cluster API's references to them, and leaves those as they are",
		at.Path.Last())
	if kustomize.IsKustomization(at.File.Path) {
		i.Fix(rule.Unsafe, "Add replacements that update the references", rule.Edit{Object: renamed, Make: func() finding.Change {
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
