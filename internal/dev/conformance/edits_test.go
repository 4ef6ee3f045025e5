//go:build conformance

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// editor changes a topology as its authors do, rightly or wrongly.
type editor struct {
	*rand.Rand
	topology
	catalog *schema.Catalog
}

// edits are chosen from evenly, so one that is listed twice is twice as likely.
var edits = []func(editor){
	editor.addPatch, editor.addPatch, editor.addPatch, editor.addPatch, editor.addPatch, editor.addPatch, editor.dropPatch,
	editor.setVariable, editor.setVariable, editor.setVariable, editor.redeclareVariable, editor.redeclareVariable,
	editor.mutateClass, editor.mutateClass, editor.mutateCluster, editor.mutateCluster, editor.mutateTemplate, editor.replaceTemplate,
	editor.setVersion, editor.addWorker, editor.changeWorker, editor.renameWorkerClass, editor.setNaming, editor.moveToNewClass,
}

// edited returns a topology with a few changes, of which the controllers can be asked without any provider.
func (r *run) edited(random *rand.Rand, original topology, isUpdate bool) topology {
	for catalog := original.units(r.settings).Catalog(); ; {
		e := editor{random, original.clone(), catalog}
		for range pick(random, []int{1, 1, 2, 2, 3}) {
			if pick(random, edits)(e); !e.isFit() {
				break
			}
		}
		if e.isFit() && len(e.changedFrom(original)) > 0 && (!isUpdate || !e.hasPools() || running().Has(release.V1Beta2)) {
			return e.topology
		}
	}
}

// isFit leaves out what a schema refuses, which TestSingleObjects tries at less cost, and what the tests cannot follow.
func (e editor) isFit() bool {
	isFit := e.class() != nil
	for _, o := range e.topology {
		version := e.catalog.Version(o.GetAPIVersion(), o.GetKind())
		decoded, unknown := version.Decode(o.Object)
		isFit = isFit && o.Object["status"] == nil && unknown == nil && len(version.Validate(decoded)) == 0
		isTemplate := strings.HasSuffix(o.GetKind(), "Template")
		manifest.Walk(o.Object, nil, func(path manifest.Path, value any) {
			// A server-side apply refuses a null, and other ways of applying drop it.
			isFit = isFit && value != nil && (isTemplate || !path.Under(manifest.P("spec")) || e.canFollow(path, value))
		})
	}
	return isFit
}

// canFollow is false for a field of a class or a Cluster that brings a pause, an extension, an absent object, or Machines.
func (e editor) canFollow(path manifest.Path, value any) bool {
	switch {
	case slices.Contains([]string{"paused", "external", "classNamespace", "namespace"}, path.Last()):
		return false
	case path.Matches(manifest.P("spec.topology.workers.machineDeployments.*")):
		return manifest.JSON(manifest.Map(value, nil)["replicas"]) == "0"
	}
	isReference := manifest.Has(value, manifest.P("kind")) && path.Last() != "selector" && path.Last() != "value"
	return !isReference || e.has(value)
}

// has reports whether a reference leads to one of the topology's objects.
func (e editor) has(reference any) bool {
	get := func(key string) string { return manifest.String(reference, manifest.Path{key}) }
	target := e.topology[fileOf(get("kind"), get("name"))]
	return target != nil && target.GetAPIVersion() == get("apiVersion")
}

// in returns the path, in an object's own version, of a field that is given in v1beta2.
func in(o *object, hub string) manifest.Path { return model.ViewOf(o.Object).Path(model.Hub(hub)) }

func set(o *object, path manifest.Path, value any) {
	manifest.Set(o.Object, path, runtime.DeepCopyJSONValue(value))
}

func appendTo(o *object, path manifest.Path, item any) {
	set(o, path, append(manifest.List(o.Object, path), item))
}

// remove takes a key or an item out, and the list too if it is left empty.
func (e editor) remove(o *object, path manifest.Path) {
	drop(newSite(e.Rand, o.Object, nil, path))
	if list := manifest.List(o.Object, path.Parent()); list != nil && len(list) == 0 {
		manifest.Delete(o.Object, path.Parent())
	}
}

// anyOf returns one of the places that match a pattern, or nil.
func (e editor) anyOf(o *object, pattern string) manifest.Path {
	if paths := manifest.Expand(o.Object, manifest.P(pattern)); len(paths) > 0 {
		return pick(e.Rand, paths)
	}
	return nil
}

// mutate makes one of the mutations of TestSingleObjects in an object's spec. It tries several, since most break the schema.
func (e editor) mutate(o *object) {
	before := o.DeepCopy()
	for range 20 {
		paths := slices.DeleteFunc(sites(o.Object), func(path manifest.Path) bool { return path[0] != "spec" })
		name := pick(e.Rand, append(manifest.Keys(mutations), "add", "add", "add beside", "add beside"))
		mutations[name](newSite(e.Rand, o.Object, e.catalog.Version(o.GetAPIVersion(), o.GetKind()).Described(), pick(e.Rand, paths)))
		if textOf(o) != textOf(before) && e.isFit() {
			return
		}
		o.Object = before.DeepCopy().Object
	}
}

func (e editor) mutateClass() { e.mutate(e.class()) }

func (e editor) mutateCluster() { e.mutate(e.cluster()) }

// anyTemplate returns one of the templates that the class refers to, and the places where it does.
func (e editor) anyTemplate() (template *object, references []manifest.Path) {
	byFile := map[string][]manifest.Path{}
	for _, path := range sites(e.class().Object) {
		if value, _ := manifest.Get(e.class().Object, path); e.has(value) {
			file := fileOf(manifest.String(value, manifest.P("kind")), manifest.String(value, manifest.P("name")))
			byFile[file] = append(byFile[file], path)
		}
	}
	file := pick(e.Rand, manifest.Keys(byFile))
	return e.topology[file], byFile[file]
}

func (e editor) mutateTemplate() {
	template, _ := e.anyTemplate()
	e.mutate(template)
}

// replaceTemplate adds a copy under a new name, which is mostly changed.
func (e editor) replaceTemplate() {
	template, references := e.anyTemplate()
	template = template.DeepCopy()
	template.SetName(template.GetName() + "-next")
	if e.add(template); e.IntN(4) > 0 {
		e.mutate(template)
	}
	for _, path := range references {
		set(e.class(), path.Child("name"), template.GetName())
	}
}

func (e editor) moveToNewClass() {
	class := e.class().DeepCopy()
	class.SetName(class.GetName() + "-next")
	e.add(class)
	set(e.cluster(), model.ViewOf(e.cluster().Object).Path(model.ClassNamePath), class.GetName())
	pick(e.Rand, []func(editor){editor.redeclareVariable, editor.renameWorkerClass, editor.addPatch, editor.mutateClass})(e)
}

func (e editor) setVersion() {
	versions := []any{"v1.31.9", "v1.32.1", "v1.32.4+b2", "v1.32.4+b1", "v1.32.7", "v1.33.2", "v1.33.2", "v1.33.0-rc.1", "v1.34.1", "1.33.2"}
	set(e.cluster(), manifest.P("spec.topology.version"), pick(e.Rand, versions))
	if e.IntN(3) == 0 {
		set(e.class(), manifest.P("spec.kubernetesVersions"), pick(e.Rand, [][]any{
			{"v1.32.4", "v1.33.2", "v1.34.1"}, {"v1.32.1", "v1.32.4", "v1.32.7"}, {"v1.32.4", "v1.34.1"}, {"v1.33.2", "v1.34.1"},
		}))
	}
}

var workerNames = []string{"second", "second", "third", "general", "Capital", "dot.ted", "under_score", strings.Repeat("long", 14)}

func (e editor) addWorker() {
	list := pick(e.Rand, []string{"machineDeployments", "machineDeployments", "machinePools"})
	if declared := e.anyOf(e.class(), "spec.workers."+list+".*.class"); declared != nil {
		appendTo(e.cluster(), manifest.P("spec.topology.workers."+list), map[string]any{
			"class": manifest.String(e.class().Object, declared), "name": pick(e.Rand, workerNames), "replicas": int64(0),
		})
	}
}

func (e editor) changeWorker() {
	worker := e.anyOf(e.cluster(), "spec.topology.workers.*.*")
	switch choice := e.IntN(4); {
	case worker == nil:
	case choice == 0:
		e.remove(e.cluster(), worker)
	case choice == 1:
		set(e.cluster(), worker.Child("name"), pick(e.Rand, workerNames))
	case choice == 2:
		set(e.cluster(), worker.Child("class"), pick(e.Rand, []string{"worker", "watched"}))
	default:
		set(e.cluster(), worker.Child("failureDomain"), pick(e.Rand, []string{"zone-a", "zone-b"}))
	}
}

// renameWorkerClass renames or removes one, and may move the Cluster's workers along.
func (e editor) renameWorkerClass() {
	declared := e.anyOf(e.class(), "spec.workers.machineDeployments.*.class")
	if declared == nil {
		return
	}
	old, name := manifest.String(e.class().Object, declared), pick(e.Rand, []string{"renamed", "watched"})
	if name == "renamed" {
		set(e.class(), declared, name)
	} else {
		e.remove(e.class(), declared.Parent())
	}
	for _, used := range manifest.Expand(e.cluster().Object, manifest.P("spec.topology.workers.machineDeployments.*.class")) {
		if manifest.String(e.cluster().Object, used) == old && e.IntN(4) > 0 {
			set(e.cluster(), used, name)
		}
	}
}

func (e editor) setNaming() {
	part := pick(e.Rand, []string{"spec.controlPlane", "spec.infrastructure", "spec.workers.machineDeployments.0"})
	template := pick(e.Rand, []string{
		"{{ .cluster.name }}", "{{ .cluster.name }}-x-{{ .random }}", "fixed", "{{ .cluster.name }}-{{ .machineDeployment.topologyName }}",
		"{{ .cluster.name }}-" + strings.Repeat("long", 15), `{{ slice .cluster.name 0 6 }}-{{ .random }}`,
	})
	set(e.class(), in(e.class(), part+".naming.template"), template)
}

// variableValues fit the declared types, and mostly the fields that patches put them in.
var variableValues = map[string][]any{
	"region":   {"north", "south", "east"},
	"image":    {"toy-linux", "other", "", "1.10", "yes", "a: b"},
	"note":     {"plain", "", "two words", "v1.12.1", "v1.10.1", "large", "[", "registry.example.com", "7"},
	"spot":     {true, false},
	"commands": {[]any{}, []any{"sync"}, []any{"a", "b: c"}, []any{"a", "a"}, []any{""}},
	"tags":     {map[string]any{}, map[string]any{"team": "db"}, map[string]any{"count": "3", "empty": ""}},
	"disk": {
		map[string]any{}, map[string]any{"size": int64(30)}, map[string]any{"size": int64(50), "label": "logs"},
		map[string]any{"size": int64(5)}, map[string]any{"label": ""}, map[string]any{"size": int64(2000000)},
	},
}

// setVariable gives a variable a value, or takes it away, in the Cluster or in one of its overrides.
func (e editor) setVariable() {
	list := manifest.P("spec.topology.variables")
	part := e.anyOf(e.cluster(), pick(e.Rand, []string{"spec.topology.controlPlane", "spec.topology.workers.*.*"}))
	if e.IntN(3) == 0 && part != nil {
		list = part.Dot("variables.overrides")
	}
	name := pick(e.Rand, manifest.Keys(variableValues))
	hasName := func(entry any) bool { return manifest.String(entry, manifest.P("name")) == name }
	at := slices.IndexFunc(manifest.List(e.cluster().Object, list), hasName)
	switch value := pick(e.Rand, variableValues[name]); {
	case at < 0:
		appendTo(e.cluster(), list, map[string]any{"name": name, "value": value})
	case e.IntN(3) == 0:
		e.remove(e.cluster(), list.Index(at))
	default:
		set(e.cluster(), list.Index(at).Child("value"), value)
	}
}

func (e editor) redeclareVariable() {
	class := e.class()
	variable := e.anyOf(class, "spec.variables.*")
	values := variableValues[manifest.String(class.Object, variable.Child("name"))]
	if values == nil {
		return
	}
	definition := variable.Dot("schema.openAPIV3Schema")
	if size := definition.Dot("properties.size"); manifest.Has(class.Object, size) && e.IntN(4) > 0 {
		definition, values = size, []any{int64(30), int64(40), int64(50)}
	}
	switch value := pick(e.Rand, values); e.IntN(7) {
	case 0:
		e.remove(class, variable)
	case 1:
		set(class, variable.Child("required"), !manifest.Bool(class.Object, variable.Child("required")))
	case 2:
		manifest.Delete(class.Object, definition.Child("default"))
	case 3:
		set(class, definition.Child("enum"), []any{value})
		fallthrough
	default:
		set(class, definition.Child("default"), value)
	}
}

func (e editor) dropPatch() {
	if patch := e.anyOf(e.class(), "spec.patches.*"); patch != nil {
		e.remove(e.class(), patch)
	}
}

func (e editor) addPatch() {
	template, _ := e.anyTemplate()
	patch := map[string]any{
		"name": fmt.Sprint("added-", e.IntN(1000)),
		"definitions": []any{map[string]any{
			"selector": map[string]any{
				"apiVersion": template.GetAPIVersion(), "kind": template.GetKind(), "matchResources": e.resourcesOf(template.GetKind()),
			},
			"jsonPatches": []any{e.operation(template)},
		}},
	}
	if e.IntN(4) == 0 {
		patch["enabledIf"] = pick(e.Rand, conditions)
	}
	appendTo(e.class(), manifest.P("spec.patches"), patch)
}

func (e editor) resourcesOf(kind string) map[string]any {
	names := map[string]any{"names": []any{pick(e.Rand, []string{"*", "*", "worker", "w*"})}}
	switch {
	case kind == "ToyClusterTemplate":
		return map[string]any{"infrastructureCluster": true}
	case kind == "ToyMachinePoolTemplate":
		return map[string]any{"machinePoolClass": map[string]any{"names": []any{"*"}}}
	case kind == "KubeadmControlPlaneTemplate", kind == "ToyMachineTemplate" && e.IntN(2) == 0:
		return map[string]any{"controlPlane": true}
	case kind == "KubeadmConfigTemplate" && e.IntN(3) == 0:
		return map[string]any{"machineDeploymentClass": names, "machinePoolClass": map[string]any{"names": []any{"*"}}}
	}
	return map[string]any{"machineDeploymentClass": names}
}
