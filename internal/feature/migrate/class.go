package migrate

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/patches"
	"github.com/capi-ls/capi-ls/internal/feature/migrate/reshape"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/yamledit"
)

var patchesPath = manifest.P("spec.patches")

// oldOperations returns the operations of a class that patch a kubeadm template at v1beta1.
func (m *migration) oldOperations(class *build.Object) []*model.Operation {
	operations := slices.Clone(m.Written(class).Operations())
	return slices.DeleteFunc(operations, func(o *model.Operation) bool { return !isOldType(o.Definition.APIVersion, o.Definition.Kind) })
}

// rewriteClass makes a class refer to its kubeadm templates as v1beta2, and patch them in that shape.
func (m *migration) rewriteClass(object *build.Object, root *yamledit.Node) (notes []Remark, obstacles []*reshape.Obstacle) {
	class, slots := m.Class(object), m.oldSlots(object)
	if obstacles = m.classObstacles(class); obstacles != nil {
		return nil, obstacles
	}
	templates := map[*model.Slot]patches.Template{}
	for _, slot := range slots {
		written := root.At(slot.Hub.Child("apiVersion").InHub())
		if written == nil || written.Substituted {
			return nil, append(obstacles, reshape.Obstaclef(slot.Path,
				"the apiVersion of its %s comes from a placeholder; write it out", slot.Kind))
		}
		written.Set(slot.Group + "/" + model.V1Beta2)
		templates[slot] = m.template(class, slot)
	}
	dropped, obstacles := patches.Rewrite(patches.Class{
		Class: class.Class, Tree: root, Catalog: m.Catalog(), Templates: templates, Blank: m.blankVariables(object),
	})
	for _, operation := range dropped {
		notes = append(notes, remarkAt(object, operation.Path,
			"patch %q no longer sets %s: v1beta2 does not have it", operation.Patch.Name, operation.Target.Field()))
	}
	return notes, obstacles
}

// blankVariables returns the paths of the variables that some Cluster of a class sets to "".
func (m *migration) blankVariables(class *build.Object) map[string]bool {
	blank := map[string]bool{}
	for _, cluster := range m.Users(class) {
		for _, entry := range model.VariableEntries(cluster.Value) {
			value, _ := manifest.Get(cluster.Value, entry.Child("value"))
			manifest.Walk(value, manifest.Path{manifest.String(cluster.Value, entry.Child("name"))}, func(path manifest.Path, value any) {
				blank[path.String()] = blank[path.String()] || value == any("")
			})
		}
	}
	return blank
}

func (m *migration) classObstacles(class *analysis.Class) (obstacles []*reshape.Obstacle) {
	for _, patch := range class.Patches {
		if !m.ExtensionsReady && (patch.External || class.View.Has(model.HubPath(patch.Path).Dot("external.validateTopologyExtension"))) {
			obstacles = append(obstacles, reshape.Obstaclef(patch.Path.Child("external"),
				"the runtime extension of patch %q would get its kubeadm templates as v1beta2; "+
					"once it takes those, run `capi-ls migrate --extensions-ready`", patch.Name))
		}
	}
	operations := m.oldOperations(class.Object)
	if len(operations) > 0 && class.Blueprint == nil {
		return append(obstacles, reshape.Obstaclef(patchesPath,
			"its patches cannot be tried out, since %s; see `capi-ls check`", class.Outcome.Detail))
	}
	for _, operation := range operations {
		if class.Refused[operation] {
			obstacles = append(obstacles, reshape.Obstaclef(operation.Path,
				"a cluster refuses patch %q; correct that first, as `capi-ls check` explains", operation.Patch.Name))
		}
	}
	return obstacles
}

// template returns what the patches find in a slot, before and after.
func (m *migration) template(class *analysis.Class, slot *model.Slot) patches.Template {
	object, version := class.Templates[slot], m.newVersion(slot.Group, slot.Kind)
	if gap := class.Gaps[slot]; gap != "" || class.Blueprint == nil || version == nil || m.Admit(object).Result == nil {
		return patches.Template{Gap: gap}
	}
	migrated := m.newShape(object)
	if migrated == nil {
		return patches.Template{Gap: "it cannot be migrated"}
	}
	request := m.Request(object)
	request.Object, request.Version, request.Untyped = manifest.Map(migrated.Value(), nil), version, anyPath
	served, err := m.Target.Create(request).Served(version)
	if err != nil {
		return patches.Template{Gap: err.Error()}
	}
	return patches.Template{Old: class.Blueprint.Templates[slot].Value, New: served, Tree: migrated, Overlaid: object.Unknown}
}
