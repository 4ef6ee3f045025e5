package migrate

import (
	"maps"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capi-ls/capi-ls/internal/analysis"
	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/target/admission"
	"github.com/capi-ls/capi-ls/internal/yamledit"
)

// overlayObstacles returns the kustomize patches that would stop fitting an object, and that are not migrated with it.
func (m *migration) overlayObstacles(object *build.Object) (obstacles []*reshape.Obstacle) {
	for _, overlay := range m.Overlays(object) {
		folder, _ := filepath.Rel(filepath.Dir(object.File.Path), overlay.Kustomization)
		name := filepath.Join(folder, "kustomization.yaml")
		if isOld(object) && overlay.Version == object.Version() {
			obstacles = append(obstacles, reshape.Obstaclef(apiVersionPath,
				"%s selects it as %s; give that patch a target of kind and name alone", name, overlay.Version))
		}
		for _, path := range overlay.Paths {
			moved, move := model.ToV1Beta2(object.Kind, path)
			changes := !moved.Equal(path) || reshape.Reaches(object.Kind, path) || move != nil && move.Change == model.ToArgs ||
				move != nil && path.Last() == "apiVersion"
			if overlay.Fragment == nil && isOld(object) && changes {
				obstacles = append(obstacles, reshape.Obstaclef(path,
					"%s patches %s, which v1beta2 changes; make that patch a partial object in a file of its own", name, path))
			} else if len(m.oldSlots(object)) > 0 && path.Overlaps(patchesPath) {
				obstacles = append(obstacles, reshape.Obstaclef(path,
					"%s changes its patches; migrate the class that kustomize builds", name))
			}
		}
	}
	return obstacles
}

// application is a fragment as a patch of one object.
type application struct {
	build.Overlay
	base *build.Object
}

func (m *migration) applications(fragment *build.Object) (found []application) {
	for _, base := range m.OfKind(fragment.Group(), fragment.Kind) {
		for _, overlay := range m.Overlays(base) {
			if overlay.Fragment == fragment.Object {
				found = append(found, application{overlay, base})
			}
		}
	}
	return found
}

// inheritArgs repeats in a fragment the arguments of the object that it patches: kustomize merges two maps, but replaces a list.
func (m *migration) inheritArgs(fragment *build.Object, root *yamledit.Node, field reshape.Field) *reshape.Obstacle {
	const replaces = "kustomize merged %s as a map, but replaces it as a list"
	applications := m.applications(fragment)
	if len(applications) == 0 {
		return reshape.Obstaclef(field.Old,
			replaces+", and the object that this patches is not in the workspace; name its file too", field.Old.Last())
	}
	for _, a := range applications {
		for _, other := range m.Overlays(a.base) {
			if other.Fragment != fragment.Object && other.Meets(a.Overlay) && slices.ContainsFunc(other.Paths, field.Old.Overlaps) {
				return reshape.Obstaclef(field.Old,
					replaces+", and another patch sets it too; put the arguments of both into the later patch", field.Old.Last())
			}
		}
	}
	inherited, list := m.newShape(applications[0].base), root.At(field.Places[0])
	if inherited == nil || inherited.At(field.Places[0]) == nil || list == nil {
		return nil
	}
	for _, item := range inherited.At(field.Places[0]).Children {
		if _, own := manifest.Get(field.Value, manifest.Path{manifest.String(item.Value.Value(), manifest.Path{"name"})}); !own {
			list.Append("", item.Value.Copy())
		}
	}
	return nil
}

// compareMerged compares, before and after, each object that a fragment patches with the fragment applied.
func (p proof) compareMerged(fragment *build.Object) (differences []difference) {
	admit := func(a *analysis.Analysis, base, patch *build.Object) *admission.Result {
		request := a.Request(base)
		request.Object = runtime.DeepCopyJSON(base.Value)
		request.Untyped = anyPath
		if spec, found := manifest.Get(patch.Value, specPath); found {
			request.Object["spec"] = merge(request.Object["spec"], spec)
		}
		return a.Target.Create(request)
	}
	for _, a := range p.applications(fragment) {
		if p.Admit(a.base).Result != nil && isOld(a.base) {
			before, after := admit(p.Analysis, a.base, fragment), admit(p.after, p.migrated(a.base), p.migrated(fragment))
			differences = append(differences,
				p.compareAdmitted(fragment.Group(), fragment.Kind, before, after, p.meantToDiffer(a.base)...)...)
		}
	}
	return differences
}

// merge applies a patch as kustomize does to a custom resource: mappings merge, null deletes, and all else replaces.
func merge(base, patch any) any {
	fields, isMap := patch.(map[string]any)
	if !isMap {
		return patch
	}
	merged := map[string]any{}
	maps.Copy(merged, manifest.Map(base, nil))
	for key, value := range fields {
		if merged[key] = merge(merged[key], value); value == nil {
			delete(merged, key)
		}
	}
	return merged
}
