package rules

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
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

func checkUnusedVariables(p *pass) {
	if !p.showsAllVariables() || !p.object.IsWholeAt(patchesPath) || !showsAllReads(p.class()) {
		return
	}
	// A patch with one of these faults may have been meant to read the variable.
	isUnrendered := func(o operation) bool { return o.fault == templateInLiteral }
	if p.isRefusedFor(unknownField, aboutPatch, patchReadsUndeclared) || slices.ContainsFunc(p.operations(), isUnrendered) {
		return
	}
	class := p.class()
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
			p.report(p.at(variable.Path.Child("name")), "no patch reads the variable %q, so setting it changes nothing", variable.Name).
				about(variable.Path)
		}
	}
}

// checkOverrides finds an override of a variable that only the patches of other parts read.
func checkOverrides(p *pass) {
	class := p.class()
	if class == nil || class.Blueprint == nil {
		return
	}
	for _, entry := range model.VariableEntries(p.object.Value) {
		if entry.Parent().Last() != "overrides" || !showsAllReads(class) {
			continue
		}
		name := p.stringAt(entry.Child("name"))
		part, worker := p.partAt(entry[:len(entry)-len(manifest.P("variables.overrides.*"))])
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
			p.report(p.at(entry.Child("name")), "no patch reads %q%s, so this override changes nothing", name, forPart(part, worker)).
				about(entry).relate(valueOf(class.Object, class.Variable(name).Path.Child("name")), "the variable is declared here").
				offerRemoval(unsafe, entry)
		}
	}
}

// partAt returns which part of a Cluster's topology is at a path, and its worker class if it is a worker.
func (f *facts) partAt(path manifest.Path) (part model.TopologyPart, worker string) {
	for _, part := range model.WorkerParts {
		if path.Parent().Last() == part.List().Last() {
			return part, f.stringAt(path.Child("class"))
		}
	}
	return model.ControlPlanePart, ""
}
