package diagnostics

import (
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/shape"
)

const (
	variableUnused = "variable-unused"
	overrideUnused = "override-unused"
)

// isExtended reports whether a class names a runtime extension, which may read any variable.
func isExtended(class *analysis.Class) bool {
	return slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool { return manifest.Has(class.Object.Value, patch.Path.Child("external")) })
}

func (p *pass) checkUnused(class *analysis.Class, used map[string]bool) {
	// A patch with one of these faults may have been meant to read the variable.
	faults := []string{templateInValue, unknownField, invalidPatch, variableUndeclared}
	if isExtended(class) || slices.ContainsFunc(p.issues, func(i *issue) bool { return slices.Contains(faults, i.rule) }) {
		return
	}
	for _, variable := range class.Variables {
		withoutBraces := slices.ContainsFunc(class.Patches, func(patch *model.Patch) bool { return strings.TrimPrefix(patch.EnabledIf, ".") == variable.Name })
		if !used[variable.Name] && variable.Name != "" && !withoutBraces {
			p.warnf(variableUnused, p.value(variable.Path.Child("name")), "no patch reads the variable %q, so setting it changes nothing", variable.Name).about(variable.Path)
		}
	}
}

// checkOverrides finds an override of a variable that only the patches of other parts read.
func checkOverrides(p *pass) {
	if !p.Is("Cluster") || p.class() == nil || p.class().Blueprint == nil {
		return
	}
	class := p.class()
	for _, entry := range model.VariableEntries(p.Value) {
		if entry.Parent().Last() != "overrides" {
			continue
		}
		name, part := manifest.String(p.Value, entry.Child("name")), entry[:len(entry)-3]
		holder, worker := model.ControlPlaneHolder, manifest.String(p.Value, part.Child("class"))
		for _, other := range model.WorkerHolders {
			if part.Parent().Last() == other.List().Last() {
				holder = other
			}
		}
		readFor := p.slotsReading.Get(class, func() map[string][]*model.Slot { return slotsReading(class) })[name]
		if slot := class.Slot(holder, worker, model.Bootstrap); readFor != nil && (slot != nil || holder == model.ControlPlaneHolder) &&
			!slices.ContainsFunc(readFor, func(slot *model.Slot) bool { return slot.Holder == holder && slot.Worker == worker }) {
			p.warnf(overrideUnused, p.value(entry.Child("name")), "no patch reads %q%s, so this override changes nothing", name, forPart(holder, worker)).
				about(entry).relate(valueOf(class.Object, class.Variable(name).Path.Child("name")), "the variable is declared here").remove(unsafe, entry)
		}
	}
}

// slotsReading gives the slots for which each declared variable is read, or nil if that cannot be known.
func slotsReading(class *analysis.Class) map[string][]*model.Slot {
	readers, complete := readersOf(class)
	if !complete || isExtended(class) {
		return nil
	}
	slots := map[string][]*model.Slot{}
	for _, r := range readers {
		for _, read := range r.reads {
			if len(read.Path) == 0 || read.Path[0] == shape.Element {
				return nil
			} else if class.Variable(read.Path[0]) != nil {
				slots[read.Path[0]] = append(slots[read.Path[0]], r.slots...)
			}
		}
	}
	return slots
}
