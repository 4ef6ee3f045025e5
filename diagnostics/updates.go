package diagnostics

import (
	"reflect"
	"slices"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/admission"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	immutableField = "immutable-field"
	versionChange  = "version-change"
	updateRefused  = "update-refused"
	templateEdited = "template-edited"
	removedInUse   = "removed-in-use"
)

// updateRules arise only against a base.
var updateRules = []string{immutableField, versionChange, updateRefused, templateEdited, removedInUse}

// checkUpdate holds a changed object against the one that it replaces.
func checkUpdate(p *pass) {
	if p.base == nil || p.IsFragment(p.Object) {
		return
	}
	old := p.Base.Counterpart(p.Object, p.Snapshot)
	if old == nil {
		return
	}
	if p.Is("Cluster") && model.ClassOf(p.Snapshot, p.Object).Missing && p.base.ClassOf(old) != nil && p.base.ClassOf(old).Object.Name == p.view.String(manifest.P("spec.topology.classRef.name")) {
		p.errorf(removedInUse, p.value(classNamePath(p.Object)), "this change removes ClusterClass %q, which a cluster refuses while this Cluster uses it", p.base.ClassOf(old).Object.Name)
	}
	if reflect.DeepEqual(old.Value, p.Value) {
		return
	}
	before := len(p.issues)
	p.admitUpdate(old)
	if p.Is("ClusterClass") {
		p.checkRemovedVariables(old)
	} else if len(p.issues) == before {
		p.checkTemplateEdit(old)
	}
}

func (p *pass) admitUpdate(old *workspace.Object) {
	request, previous := p.Request(p.Object), admission.Previous{Object: p.base.Admit(old)}
	// An object that was refused never reached the cluster, so mending it is a creation.
	if request.Version == nil || previous.Object == nil || len(previous.Object.Faults) > 0 {
		return
	}
	if class := p.base.ClassOf(old); class != nil {
		previous.Class = class.Admitted
	}
	for _, cluster := range p.unreportedUsers(p.Object) { // the reported ones speak for themselves
		if result := p.Admit(cluster); result != nil && result.Hub != nil {
			previous.Clusters = append(previous.Clusters, *result.Hub.(*clusterv1.Cluster))
		}
	}
	for _, fault := range admission.Update(p.Context(), request, previous) {
		rule, detail := updateRefused, fault.Detail
		switch oldValue, _ := manifest.Get(old.Value, fault.Path); {
		case manifest.HoldsUnknown(oldValue) && isScalar(oldValue):
			continue
		case strings.Contains(detail, "immutable") || strings.Contains(detail, "cannot be modified"):
			rule, fault.Detail = immutableField, "cannot be changed on an existing "+p.Kind
			if changed := firstDifference(old.Value, p.Value, fault.Path); changed != nil && old.APIVersion == p.APIVersion {
				fault.Path = changed
			}
		case fault.Path.Last() == "version":
			rule, fault.Detail = versionChange, strings.Replace(detail, "version cannot be increased", "cannot skip a minor version, as", 1)
		case strings.Contains(detail, "used by Cluster"):
			rule = removedInUse
		}
		p.errorf(rule, p.value(fault.Path), "%s", describe(label(fault.Path), fault, p.Value))
	}
}

// firstDifference returns the innermost first path, at or below path, at which two values differ, or nil.
func firstDifference(old, current any, path manifest.Path) manifest.Path {
	before, _ := manifest.Get(old, path)
	after, _ := manifest.Get(current, path)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	for _, segment := range manifest.Segments(after) {
		if changed := firstDifference(old, current, path.Child(segment)); changed != nil && before != nil {
			return changed
		}
	}
	return path
}

// checkTemplateEdit covers the providers' webhooks, which cannot be run. By Cluster API's contract they keep machine templates immutable.
func (p *pass) checkTemplateEdit(old *workspace.Object) {
	role, isTemplate := model.RoleOf(p.Group(), p.Kind)
	if !isTemplate || model.IsUpstream(p.Group(), p.Kind) || old.APIVersion != p.APIVersion || role != model.InfraMachine && role != model.InfraCluster {
		return
	}
	if changed := firstDifference(old.Value, p.Value, templateSpec); changed != nil {
		p.warnf(templateEdited, p.value(changed), "providers refuse changes to the spec of an existing %s; add the changed template under a new name, and refer to that", p.Kind)
	}
}

func (p *pass) checkRemovedVariables(old *workspace.Object) {
	class := p.class()
	for _, variable := range p.base.Class(old).Variables {
		if class.Variable(variable.Name) != nil || class.DiscoversVariables() {
			continue
		}
		var setting, defaulted []string
		for _, cluster := range p.Users(p.Object) {
			sets := slices.ContainsFunc(model.VariableEntries(cluster.Value), func(entry manifest.Path) bool {
				return manifest.String(cluster.Value, entry.Child("name")) == variable.Name
			})
			if before := p.Base.Counterpart(cluster, p.Snapshot); sets && !p.reported[cluster.File] {
				setting = append(setting, cluster.Name)
			} else if !sets && before != nil && reflect.DeepEqual(before.Value, cluster.Value) && variable.Schema != nil && variable.Schema.Default.Object != nil {
				defaulted = append(defaulted, cluster.Name)
			}
		}
		at, scope := p.key(manifest.P("spec.variables")), manifest.Path{"spec", "variables", variable.Name}
		if setting != nil {
			p.errorf(removedInUse, at, "this change removes the variable %q, which is still set by %s", variable.Name, text.List(setting, maxClustersNamed)).about(scope)
		} else if defaulted != nil {
			p.warnf(removedInUse, at, "this change removes the variable %q, whose default a cluster has stored in %s; they stop reconciling until it is removed there too",
				variable.Name, text.List(defaulted, maxClustersNamed)).about(scope)
		}
	}
}
