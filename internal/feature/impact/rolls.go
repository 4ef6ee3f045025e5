package impact

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// The rules here restate upstream's, whose packages would link an etcd client into every start. Tests hold them equal to it.

// verdict is the effect of one changed field.
type verdict struct {
	effect Effect
	// cause names what changed, and condition says why a roll is not certain.
	cause, condition string
}

const (
	upToProvider  = "depends on the provider"
	firstMachine  = "only the Machine that ran kubeadm init, if it is still there"
	onDelete      = "under OnDelete, only as you delete them"
	upToClass     = "depends on the class"
	ifBehind      = "if its version is behind the Cluster's"
	afterThatTime = "once that time has passed"
)

var kubeadmSpec = manifest.P("spec.kubeadmConfigSpec")

// within reports whether a path of a stored object, which is v1beta2, lies under one of some fields.
func within(path manifest.Path, fields []model.HubPath) bool {
	return model.HubPath(path).UnderAny(fields)
}

func judge(before, after *part, r role, path manifest.Path) verdict {
	v := verdict{effect: Rolls, cause: path.String()}
	switch {
	case after.origin == topologyEntry:
		return judgeEntry(after, path)
	case after.partKind == model.ClusterPart || r == healthCheck:
		v.effect = InPlace
	case r != owner:
		v = judgeReferenced(before, after, r, path)
	case path[0] != "spec":
		v.effect = InPlace
	case within(path, model.ReachesNewMachines):
		v.effect = NewMachines
	case after.partKind == "":
		if v.effect = InPlace; after.kind() == "MachineSet" && within(path, model.WorkerRollsOn) {
			v.effect = NewMachines
		}
	case path.Equal(manifest.P("spec.rollout.after")):
		if v.condition = afterThatTime; !manifest.Has(after.objects[owner], path) {
			v.effect = InPlace
		}
	case after.partKind != model.ControlPlanePart:
		if !within(path, model.WorkerRollsOn) {
			v.effect = InPlace
		}
	case within(path, model.ControlPlaneRollsOn):
	case after.kind() == "KubeadmControlPlane":
		v.effect, v.condition = judgeKubeadm(before.objects[owner], after.objects[owner], path)
	case within(path, model.ControlPlaneChangesInPlace):
		v.effect = InPlace
	}
	return qualified(v, after)
}

// judgeReferenced is judge for the bootstrap or the infrastructure object of a part. Except in a pool, that is a template.
func judgeReferenced(before, after *part, r role, path manifest.Path) verdict {
	old, current := before.objects[r], after.objects[r]
	v := verdict{effect: Rolls, cause: "the " + manifest.String(current, kindPath)}
	switch isReplaced := before.references[r] != after.references[r]; {
	case path[0] != "spec" && after.partKind == model.PoolPart:
		v.effect = InPlace
	case path[0] != "spec":
		v.effect = NoEffect // a Machine gets only what lies in a template's spec
	case after.partKind == "":
		v.effect = NewMachines
	case isReplaced:
	case after.origin == generated && manifest.String(current, kindPath) == "KubeadmConfigTemplate" && isOnlyADefault(old, current, path):
		v.effect = NoEffect // the template's webhook fills it in on both sides of the controller's comparison
	case after.origin == writtenOut && after.partKind != model.PoolPart:
		v.effect = NewMachines // only a topology gives a changed template a new name
	case manifest.String(old, apiVersionPath) != manifest.String(current, apiVersionPath):
		v.condition = upToProvider // its conversion may give the same object
	}
	return v
}

// isOnlyADefault reports whether a change does no more than write out, or leave out, a default of a kubeadm spec.
func isOnlyADefault(before, after map[string]any, path manifest.Path) bool {
	def, hasDefault := model.KubeadmRolloutDefaults[path.Last()]
	return hasDefault && cmp.Or(manifest.String(before, path), def) == cmp.Or(manifest.String(after, path), def)
}

// qualified adds the conditions that hold for a whole part.
func qualified(v verdict, p *part) verdict {
	switch {
	case !v.effect.replacesMachines():
		return v
	case p.partKind == model.PoolPart, p.partKind == model.ControlPlanePart && p.kind() != "KubeadmControlPlane":
		v.condition = upToProvider
	case manifest.String(p.objects[owner], manifest.P("spec.rollout.strategy.type")) == "OnDelete":
		v.condition = onDelete
	}
	if v.condition != "" {
		v.effect = MayRoll
	}
	return v
}

func judgeKubeadm(before, after map[string]any, path manifest.Path) (effect Effect, condition string) {
	if !path.Under(kubeadmSpec) {
		return InPlace, ""
	}
	old, current, inSpec := manifest.Map(before, kubeadmSpec), manifest.Map(after, kubeadmSpec), path[len(kubeadmSpec):]
	switch {
	case within(inSpec, model.KubeadmChangesInPlace):
		return InPlace, ""
	case within(inSpec, model.KubeadmRolloutIgnores):
		return NewMachines, ""
	case !differs(old, current, inSpec):
		return NoEffect, ""
	case inSpec[0] != "initConfiguration":
		return Rolls, ""
	}
	// The first Machine is up to date as long as it looks like one that joins today.
	asJoined := map[string]any{}
	for _, name := range []string{"timeouts", "patches", "skipPhases", "nodeRegistration"} {
		value, _ := manifest.Get(old, manifest.Path{"initConfiguration", name})
		asJoined[name] = value
	}
	if endpoint := manifest.Map(old, manifest.P("initConfiguration.localAPIEndpoint")); endpoint != nil {
		asJoined["controlPlane"] = map[string]any{"localAPIEndpoint": endpoint}
	}
	join := manifest.P("joinConfiguration")
	first := map[string]any{join[0]: asJoined}
	if slices.ContainsFunc(changedFields(join, asJoined, current[join[0]]), func(f field) bool {
		return len(f.path) > 1 && f.path.Last() != "caCertPath" && differs(first, current, f.path)
	}) {
		return Rolls, firstMachine
	}
	return NoEffect, ""
}

// differs reports whether two kubeadm specs differ at a path in a way that the control plane acts on.
func differs(before, after map[string]any, path manifest.Path) bool {
	meaning := func(spec map[string]any) any {
		value, _ := manifest.Get(spec, path)
		isEmpty := manifest.List(value, nil) != nil && len(manifest.List(value, nil)) == 0 ||
			manifest.Map(value, nil) != nil && len(manifest.Map(value, nil)) == 0
		def, ok := model.KubeadmRolloutDefaults[path.Last()]
		if ok && value == any(def) || isEmpty && path.Last() != "taints" { // no taints is not the default taints
			return nil
		}
		return value
	}
	return !within(path, model.KubeadmRolloutIgnores) && !reflect.DeepEqual(meaning(before), meaning(after))
}

// rollOf sums up a part's verdicts. Certain causes make the uncertain ones beside the point.
func rollOf(p *part, verdicts []verdict) (Roll, bool) {
	const mostNamed = 3
	roll := Roll{Kind: p.kind(), Name: placeholder.Restore(p.name)}
	roll.Certain = slices.ContainsFunc(verdicts, func(v verdict) bool { return v.effect == Rolls })
	var causes, conditions []string
	for _, v := range verdicts {
		if !v.effect.replacesMachines() || roll.Certain && v.effect != Rolls {
			continue
		}
		if !slices.Contains(causes, v.cause) {
			causes = append(causes, v.cause)
		}
		if v.condition != "" && !slices.Contains(conditions, v.condition) {
			conditions = append(conditions, v.condition)
		}
	}
	if len(causes) > mostNamed {
		causes = append(causes[:mostNamed], "more")
	}
	roll.Reason = strings.Join(slices.Insert(conditions, 0, "a change to "+strings.Join(causes, " and ")), "; ")
	return roll, causes != nil
}
