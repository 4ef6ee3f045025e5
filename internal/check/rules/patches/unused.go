package patches

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// showsAllReads reports whether every use of a class's variables can be seen. A runtime extension may read any of them.
func showsAllReads(class *analysis.Class) bool {
	return class.Inputs().Complete && !slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool {
		return manifest.Has(class.Object.Value, patch.Path.Child("external"))
	})
}

var variableUnused = &rule.Rule{
	ID:       "variable-unused",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkUnusedVariables},
	Doc: rule.Doc{
		Summary: "No patch reads a variable.",
		Details: "Clusters may set it, and nothing changes. A class with an external patch draws nothing, since the " +
			"extension may read any\n" +
			"variable.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string, default: toy-linux}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - op: add
         path: /spec/template/spec/image
-        value: toy-linux
+        valueFrom: {variable: image}
`,
	},
}

func checkUnusedVariables(p *rule.Pass) {
	if !showsAllVariables(p) || !p.Object.IsWholeAt(subject.PatchesPath) || !showsAllReads(p.OwnClass()) {
		return
	}
	// A patch with one of these faults may have been meant to read the variable.
	isUnrendered := func(o subject.Operation) bool { return o.Fault == subject.TemplateInLiteral }
	if isRefusedFor(p, subject.UnknownField, subject.AboutPatch, subject.PatchReadsUndeclared) ||
		slices.ContainsFunc(subject.OperationsOf(p), isUnrendered) {
		return
	}
	class := p.OwnClass()
	meant := map[string]bool{"": true}
	for name := range class.Inputs().ByName {
		if meant[name] = true; class.Variable(name) == nil {
			meant[text.Nearest(name, class.VariableNames())] = true
		}
	}
	for _, patch := range class.Patches {
		meant[strings.TrimPrefix(patch.EnabledIf, ".")] = true // with the braces forgotten
	}
	for _, variable := range class.Variables {
		if !meant[variable.Name] {
			p.Report(p.At(variable.Path.Child("name")), "no patch reads the variable %q, so setting it changes nothing", variable.Name).
				About(variable.Path)
		}
	}
}

var overrideUnused = &rule.Rule{
	ID:       "override-unused",
	Severity: finding.Warning,
	Objects:  []rule.Check{rule.ForKind("Cluster", checkOverrides)},
	Doc: rule.Doc{
		Summary: "A Cluster overrides a variable for a worker, or for the control plane, and only the patches of other parts read it.",
		Details: "The override is accepted, and changes nothing.",
		Example: `
 kind: ClusterClass
 spec:
   variables:
   - name: image
     required: false
     schema: {openAPIV3Schema: {type: string, default: toy-linux}}
   patches:
   - name: example
     definitions:
     - selector:
         apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
         kind: ToyMachineTemplate
         matchResources: {controlPlane: true}
       jsonPatches:
       - {op: add, path: /spec/template/spec/image, valueFrom: {variable: image}}
 ---
 kind: Cluster
 spec:
   topology:
-    workers:
-      machineDeployments:
-      - class: worker
-        name: spot
-        variables: {overrides: [{name: image, value: toy-bsd}]}
+    controlPlane:
+      variables: {overrides: [{name: image, value: toy-bsd}]}
`,
	},
}

// checkOverrides finds an override of a variable that only the patches of other parts read.
func checkOverrides(p *rule.Pass) {
	class := p.OwnClass()
	if class == nil || class.Blueprint == nil {
		return
	}
	for _, entry := range model.VariableEntries(p.Object.Value) {
		if entry.Parent().Last() != "overrides" || !showsAllReads(class) {
			continue
		}
		name := p.StringAt(entry.Child("name"))
		part, worker := partAt(p, entry[:len(entry)-len(manifest.P("variables.overrides.*"))])
		if class.Variable(name) == nil || part != model.ControlPlanePart && class.Slot(part, worker, model.Bootstrap) == nil {
			continue
		}
		isReadAnywhere, isReadHere := false, false
		for _, e := range class.Inputs().ByName[name] {
			for _, slot := range e.Slots {
				isReadAnywhere, isReadHere = true, isReadHere || slot.TopologyPart == part && slot.Worker == worker
			}
		}
		if isReadAnywhere && !isReadHere {
			p.Report(p.At(entry.Child("name")), "no patch reads %q%s, so this override changes nothing", name, forPart(part, worker)).
				About(entry).Relate(rule.ValueOf(class.Object, class.Variable(name).Path.Child("name")), "the variable is declared here").
				OfferRemoval(rule.Unsafe, entry)
		}
	}
}

// partAt returns which part of a Cluster's topology is at a path, and its worker class if it is a worker.
func partAt(p *rule.Pass, path manifest.Path) (part model.TopologyPart, worker string) {
	for _, part := range model.WorkerParts {
		if path.Parent().Last() == part.List().Last() {
			return part, p.StringAt(path.Child("class"))
		}
	}
	return model.ControlPlanePart, ""
}
