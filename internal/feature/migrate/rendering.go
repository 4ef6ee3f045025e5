package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/admission"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// sameRendering checks that the Clusters of a file, and every Cluster of its classes, real or made up, generate what they did.
func (p proof) sameRendering(file *workspace.File) (v verdict) {
	for _, object := range p.ObjectsIn(file) {
		switch {
		case !p.needsMigration(object) || object.Fragment:
		case object.Is("ClusterClass"):
			v.add(p.sameForClass(object))
		case object.Is("Cluster"):
			if class := p.ClassOf(object); class == nil || p.after.File(class.Object.File.Path) == class.Object.File {
				for _, change := range p.compareCluster(object).changes {
					v.failures = append(v.failures, remarkAt(object, manifest.P("spec.topology"), "%s", change.text))
				}
			}
		}
	}
	return v
}

// comparison is the outcome of rendering one Cluster before and after.
type comparison struct {
	cluster string // how to name it in a sentence
	changes []change
	// reordered holds the lists of arguments that a patch now appends to, where conversion used to sort them.
	reordered []change
	// failed holds the operations that did not work before, and worked holds those that did.
	failed, worked []*model.Operation
}

// change is a difference in a generated object, with the operation of the old class that is nearest to it, if any.
type change struct {
	text      string
	operation *model.Operation
}

func (p proof) sameForClass(object *build.Object) (v verdict) {
	class, migrated := p.Class(object), p.after.Class(p.migrated(object))
	if class.Blueprint == nil {
		return v // it has no patch to migrate, or it would have been left
	}
	if migrated.Blueprint == nil {
		return verdict{failures: []Remark{remarkAt(object, nil, "it could no longer be used: %s", migrated.Outcome.Detail)}}
	}
	comparisons := slices.Concat(parallel.Map(p.Users(object), p.compareCluster),
		parallel.Map(p.settings(class), func(s setting) comparison {
			before, _ := p.ProbeWith(class, s.values) // a made-up value may break a rule of its variable; that proves nothing either way
			after, err := p.after.ProbeWith(migrated, s.values)
			if err != nil {
				return p.compare("a Cluster with "+s.name, before, nil, admission.Plain(err))
			}
			return p.compare("a Cluster with "+s.name, before, after, "")
		}))
	reported, worked, failed := map[*model.Operation]bool{}, map[*model.Operation]bool{}, map[*model.Operation]bool{}
	for _, c := range comparisons {
		for _, operation := range c.worked {
			worked[operation] = true
		}
		for _, operation := range c.failed {
			failed[operation] = true
		}
		for _, change := range c.changes {
			if !reported[change.operation] {
				reported[change.operation] = true
				v.failures = append(v.failures, remarkAt(object, change.path(), "for %s, %s; %s", c.cluster, change.text, change.advice()))
			}
		}
		for _, change := range c.reordered {
			v.notes = append(v.notes, remarkAt(object, patchesPath,
				"%s, since patches now append to it; that may roll Machines once", change.text))
		}
	}
	for _, operation := range p.oldOperations(object) {
		if failed[operation] && !worked[operation] {
			v.failures = append(v.failures, remarkAt(object, operation.Path,
				"patch %q fails as it is; correct that first, as `capi-ls check` explains", operation.Patch.Name))
		}
	}
	return v
}

func (c change) path() manifest.Path {
	if c.operation == nil {
		return patchesPath
	}
	return c.operation.Path
}

func (c change) advice() string {
	if c.operation == nil {
		return "write that field in a form that both versions take"
	}
	return fmt.Sprintf("have patch %q set single fields, and give it an enabledIf so that it never writes an empty value",
		c.operation.Patch.Name)
}

func (p proof) compareCluster(cluster *build.Object) comparison {
	after := p.after.Simulate(p.migrated(cluster))
	return p.compare(fmt.Sprintf("Cluster %q", cluster.Name), p.Simulate(cluster).Result, after.Result, after.Detail)
}

// compare takes what a Cluster generates before and after. whyNot explains an after that is nil.
func (p proof) compare(cluster string, before, after *topology.Result, whyNot string) comparison {
	c := comparison{cluster: cluster}
	if before == nil {
		return c
	}
	if after == nil || len(after.Objects) != len(before.Objects) {
		c.changes = []change{{text: fmt.Sprintf("other objects would be generated (%s)", cmp.Or(whyNot, "their number differs"))}}
		return c
	}
	for i, was := range before.Objects {
		failed := failuresOf(before, was)
		for _, event := range failed {
			c.failed = append(c.failed, event.Operation)
		}
		for _, write := range was.Writes {
			c.worked = append(c.worked, write.Operation)
		}
		if len(failed) > 0 || was.Empty {
			continue
		}
		is := after.Objects[i]
		var differences []difference
		for _, event := range failuresOf(after, is) {
			differences = append(differences, difference{
				path: is.FromTemplate(event.Path), text: fmt.Sprintf("patch %q would fail: %s",
					event.Patch.Name, cmp.Or(event.Detail, event.Path.Pointer()+" is missing")),
			})
		}
		if differences == nil {
			differences = p.compareGenerated(was, is)
		}
		for _, d := range differences {
			found := change{fmt.Sprintf("in the generated %s, %s", was.Kind(), d.text), writerOf(was, d.path)}
			if d.onlyOrder {
				c.reordered = append(c.reordered, found)
			} else {
				c.changes = append(c.changes, found)
			}
		}
	}
	return c
}

func failuresOf(result *topology.Result, object *topology.Object) []topology.Event {
	return slices.DeleteFunc(slices.Clone(result.Events), func(e topology.Event) bool {
		return e.Object != object || !e.Kind.Fails() && e.Kind != topology.PastLimit
	})
}

func writerOf(object *topology.Object, hub manifest.Path) *model.Operation {
	if object.Slot == nil {
		return nil
	}
	path, _ := model.ToV1Beta1(object.Kind(), hub)
	if write := object.NearestWrite(object.ToTemplate(path)); write != nil {
		return write.Operation
	}
	return nil
}

func (p proof) compareGenerated(was, is *topology.Object) []difference {
	if was.APIVersion() == is.APIVersion() && !model.IsUpstream(groupOf(was), was.Kind()) || was.Slot == nil {
		return differ(was.Kind(), was.Value, is.Value, nil)
	}
	var unsure []manifest.Path
	for _, path := range was.Unknown {
		unsure = append(unsure, was.FromTemplate(path))
	}
	differences := p.compareAdmitted(groupOf(was), was.Kind(), admit(p.Analysis, was), admit(p.after, is))
	// A patch that depends on an unknown value is applied on neither side. The made-up Clusters try it.
	return slices.DeleteFunc(differences, func(d difference) bool {
		old, _ := model.ToV1Beta1(was.Kind(), d.path)
		return slices.ContainsFunc(unsure, old.Overlaps)
	})
}

func groupOf(object *topology.Object) string {
	group, _ := manifest.SplitAPIVersion(object.APIVersion())
	return group
}

func admit(a *analysis.Analysis, object *topology.Object) *admission.Result {
	return a.Target.Create(admission.Request{
		Object: object.Value, Version: a.Catalog().Version(object.APIVersion(), object.Kind()), Untyped: anyPath,
	})
}

// anyPath lets a placeholder have any type, in a value whose paths are no longer the written ones.
func anyPath(manifest.Path) bool { return true }
