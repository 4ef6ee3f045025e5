package builds

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var buildFailed = &rule.Rule{
	ID:       "build-failed",
	Severity: finding.Error,
	Build:    eachBuildProblem(origin.Failed),
	Doc: rule.Doc{
		Summary: "A kustomization does not build, a Helm release does not render, or Flux cannot substitute its variables.",
		Details: "Nothing of it is applied. capi-ls builds the rest without the faulty entry or template, and checks that.",
		Example: `
 # kustomization.yaml
-resources: [bsae.yaml]
+resources: [base.yaml]
`,
	},
}

var buildSkipped = &rule.Rule{
	ID:       "build-skipped",
	Severity: finding.Info,
	NamesGap: true,
	Build:    eachBuildProblem(origin.LeftOut),
	Doc: rule.Doc{
		Summary: "A part of a build was left out, such as a URL or a plugin of a kustomization, or values that a release keeps in a Secret.",
		Details: "Checking uses no network and runs no program. The rest is built and checked. To check all of it, pipe the build:\n" +
			"`kustomize build . | capi-ls check -`.",
		Example: `
 # kustomization.yaml
 resources:
 - base.yaml
-- https://example.org/addons.yaml
`,
	},
}

var overlayMatchesNothing = &rule.Rule{
	ID:       "overlay-matches-nothing",
	Severity: finding.Warning,
	Build:    eachBuildProblem(origin.Unmatched),
	Doc: rule.Doc{
		Summary: "The target of a Kustomize patch selects no object, in any build that uses it.",
		Details: "Kustomize passes over such a patch in silence, so the cluster gets the object without the change.",
		Example: `
 # kustomization.yaml
 resources: [base.yaml]
 patches:
-- target: {kind: MachineDeploymnet}
+- target: {kind: MachineDeployment}
   patch: '[{"op": "add", "path": "/spec/replicas", "value": 4}]'
`,
	},
}

var overlayOperationKey = &rule.Rule{
	ID:       "overlay-operation-key",
	Severity: finding.Warning,
	Build:    eachBuildProblem(origin.Mistaken),
	Doc: rule.Doc{
		Summary: "An operation of a Kustomize JSON patch has a key that is misspelled, absent, repeated or of no effect.",
		Details: "Kustomize passes over a key that it does not know, and takes an absent `value` for null, which deletes the field.",
		Example: `
 # kustomization.yaml
 resources: [base.yaml]
 patches:
 - target: {kind: MachineDeployment}
-  patch: '[{"op": "add", "path": "/spec/replicas", "vaule": 4}]'
+  patch: '[{"op": "add", "path": "/spec/replicas", "value": 4}]'
`,
	},
}

func eachBuildProblem(kind origin.ProblemKind) func(*rule.BuildPass) {
	return func(p *rule.BuildPass) {
		if p.Kind != kind || p.Quiet {
			return
		}
		i := p.Report(rule.InText(p.At.File, p.Span()), "%s", p.Message)
		if kind == origin.LeftOut {
			i.Rewording("not built, since %s; %s", p.Message, p.Remedy)
		}
		for _, other := range p.At.Others {
			i.Relate(rule.InText(other.File, other.Span), "%s", other.Message)
		}
		if p.MoveBy != nil {
			i.Fix(rule.Unsafe, "Move to "+p.MoveBy.Down.String(), p.Move())
		}
		if p.Suggestion != "" {
			i.Adding("; did you mean %q?", p.Suggestion).Fix(rule.Unsafe, fmt.Sprintf("Change to %q", p.Suggestion), p.Respell(p.Suggestion))
		}
	}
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

var overlayReplacesList = &rule.Rule{
	ID:       "overlay-replaces-list",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkReplacedLists},
	Doc: rule.Doc{
		Summary: "A merge patch replaces a whole list of workers, variables or class patches, and so drops the items that it omits.",
		Details: "Kustomize merges the lists of Kubernetes' own kinds by name, and replaces those of a custom resource. A dropped worker\n" +
			"is deleted with its Machines. Repeat the other items, or change one item with a JSON patch.",
		Example: `
 # kustomization.yaml
 resources: [base.yaml]
 patches:
 - target: {kind: Cluster, name: dev}
   patch: |
-    kind: Cluster
-    metadata: {name: dev}
-    spec:
-      topology:
-        workers:
-          machineDeployments:
-          - {class: worker, name: extra}
+    - op: add
+      path: /spec/topology/workers/machineDeployments/-
+      value: {class: worker, name: extra}
`,
	},
}

func checkReplacedLists(p *rule.Pass) {
	if p.Object.Resource() == nil {
		return
	}
	for _, list := range keyedLists {
		if p.Object.Is(list.kind) {
			p.Pin(p.Object) // the same result may come from a base with other items
			checkReplacedList(p, list)
		}
	}
}

func checkReplacedList(p *rule.Pass, list keyedList) {
	path, resource := manifest.P(list.path), p.Object.Resource()
	for _, patch := range slices.Backward(p.Object.Unit.Patches()) {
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
		dropped := text.List(names, rule.MostClustersNamed)
		// The errors that follow from the loss must not silence their cause, so its scope is a path of its own.
		p.Report(p.AtKey(path), "Kustomize replaces this list whole, so the patch drops the %s %s; repeat what is to stay, or use a JSON patch",
			plural(list.noun, len(lost)), dropped).About(manifest.Path{"$patch"}.Child(path...)).
			Fix(rule.Unsafe, "Repeat "+dropped, rule.EditOrigin(p.Object, path, func(o build.Origin) []text.Edit {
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
