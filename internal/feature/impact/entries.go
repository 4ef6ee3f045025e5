package impact

import (
	"maps"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// ownParts returns what the Cluster itself says of its parts, for when its objects cannot be generated.
func (s *source) ownParts() []*part {
	if !s.hasTopology() {
		return s.writtenParts(s.written())
	}
	// The class may be known on one side only, and its defaults would then look like changes.
	request := s.Request(s.cluster)
	request.Class = nil
	own := s.writtenPart(s.cluster, nil)
	if request.Version != nil {
		own = s.writtenPart(s.cluster, s.Target.Create(request))
	}
	own.origin = topologyEntry
	settings := manifest.Map(own.objects[owner], model.TopologyPath.InHub())
	entry := func(kind model.TopologyPart, objectKind, name string, written any) *part {
		p, fields := newPart(kind, name, topologyEntry), map[string]any{"kind": objectKind, "version": settings["version"]}
		maps.Copy(fields, manifest.Map(written, nil))
		delete(fields, "name")
		p.objects[owner], p.workerClass = fields, manifest.String(written, manifest.P("class"))
		keyVariablesByName(fields, manifest.P("variables.overrides"))
		return p
	}
	parts := []*part{own, entry(model.ControlPlanePart, unknownControlPlane, controlPlaneName, settings["controlPlane"])}
	for _, kind := range model.WorkerParts {
		for _, worker := range manifest.List(settings, kind.List()) {
			parts = append(parts, entry(kind, kind.Kind(), manifest.String(worker, manifest.P("name")), worker))
		}
	}
	markHeld(parts, settings)
	for _, shownByParts := range []string{"version", "controlPlane", "workers"} {
		delete(settings, shownByParts)
	}
	keyVariablesByName(own.objects[owner], variablesPath)
	return append(parts, s.writtenParts(s.members)...)
}

// keyVariablesByName turns a list of variables into a mapping, so that a change is named by its variable and order does not count.
func keyVariablesByName(object map[string]any, at manifest.Path) {
	byName := map[string]any{}
	for _, variable := range manifest.List(object, at) {
		name := manifest.String(variable, manifest.P("name"))
		byName[name], _ = manifest.Get(variable, manifest.P("value"))
	}
	if len(byName) > 0 {
		manifest.Set(object, at, byName)
	}
}

// judgeEntry says what a setting of a topology does, whatever the class is.
func judgeEntry(p *part, path manifest.Path) verdict {
	rollsOn := model.TopologyEntryRollsOn
	if p.partKind == model.ClusterPart {
		rollsOn = model.ClusterFeedsPatches
	}
	if within(path, rollsOn) {
		return verdict{MayRoll, path.String(), upToClass}
	}
	return verdict{effect: InPlace}
}
