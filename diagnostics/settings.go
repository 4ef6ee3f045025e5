package diagnostics

import (
	"net/netip"
	"slices"
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/model"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

const (
	healthCheckDisabled  = "health-check-disabled"
	rollingUpdateIgnored = "rolling-update-ignored"
	settingIgnored       = "setting-ignored"
	classSettingDropped  = "class-setting-dropped"
	autoscalerRange      = "autoscaler-range"
	sharedProviderID     = "shared-provider-id"
	networkOverlap       = "network-overlap"
)

// settingPlaces says where each kind keeps a group of settings, so that one rule holds alike for all of them.
var settingPlaces = map[string]struct{ healthChecks, workers, scaled []string }{
	"Cluster": {
		healthChecks: []string{"spec.topology.controlPlane.healthCheck", "spec.topology.workers.machineDeployments.*.healthCheck"},
		workers:      []string{"spec.topology.workers.machineDeployments.*"},
		scaled:       []string{"spec.topology.workers.machineDeployments.*.metadata", "spec.topology.workers.machinePools.*.metadata"},
	},
	"ClusterClass": {
		healthChecks: []string{"spec.controlPlane.healthCheck", "spec.workers.machineDeployments.*.healthCheck"},
		workers:      []string{"spec.workers.machineDeployments.*"},
		scaled:       []string{"spec.workers.machineDeployments.*.metadata", "spec.workers.machinePools.*.metadata"},
	},
	"MachineHealthCheck": {healthChecks: []string{"spec"}},
	"MachineDeployment":  {workers: []string{"spec"}, scaled: []string{"metadata"}},
	"MachineSet":         {scaled: []string{"metadata"}},
	"MachinePool":        {scaled: []string{"metadata"}},
}

// checkSettings finds settings that a cluster accepts and then ignores.
func checkSettings(p *pass) {
	if p.Group() != workspace.CoreGroup {
		return
	}
	places := settingPlaces[p.Kind]
	p.atEach(places.healthChecks, p.checkHealthCheck)
	p.atEach(places.workers, p.checkRollout)
	p.atEach(places.scaled, p.checkAutoscaler)
	if path := model.MachineSpec(p.Object).Child("providerID"); !p.Is("Machine") && len(path) > 1 && manifest.String(p.Value, path) != "" {
		i := p.warnf(sharedProviderID, p.key(path), "providerID names one Machine, and means nothing in a %s's template", p.Kind)
		if i.remove(unsafe, path); p.Is("MachinePool") {
			i.adding("; the provider fills in spec.providerIDList")
		}
	}
	if p.Is("Cluster") {
		p.checkNetworks()
		p.checkAgainstClass()
		if path := manifest.P("spec.topology.rolloutAfter"); p.view.Old && manifest.Has(p.Value, path) {
			p.warnf(settingIgnored, p.key(path), "topology.rolloutAfter has never had an effect; set rollout.after on the control plane or on a worker").remove(safe, path)
		}
	}
}

func (p *pass) atEach(patterns []string, check func(hub manifest.Path)) {
	for _, pattern := range patterns {
		for _, hub := range p.view.Each(pattern) {
			if p.isWhole(p.view.Path(hub)) {
				check(hub)
			}
		}
	}
}

// written returns where the object has those of some v1beta2 fields that it sets.
func (p *pass) written(parent manifest.Path, fields ...string) (paths []manifest.Path) {
	for _, field := range fields {
		if p.view.Has(parent.Dot(field)) {
			paths = append(paths, p.view.Path(parent.Dot(field)))
		}
	}
	return paths
}

var (
	checkFields       = []string{"checks.nodeStartupTimeoutSeconds", "checks.unhealthyNodeConditions", "checks.unhealthyMachineConditions"}
	healthCheckFields = slices.Concat(checkFields,
		[]string{"remediation.triggerIf.unhealthyLessThanOrEqualTo", "remediation.triggerIf.unhealthyInRange", "remediation.templateRef"})
)

func (p *pass) checkHealthCheck(check manifest.Path) {
	if enabled := check.Child("enabled"); p.view.Get(enabled) == false {
		if settings := p.written(check, healthCheckFields...); settings != nil {
			p.warnf(healthCheckDisabled, p.value(p.view.Path(enabled)), "the health check is disabled, so its settings are ignored").
				about(p.view.Path(check)).relate(p.key(settings[0]), "this has no effect").
				fix(unsafe, "Enable the health check", p.Replace(p.view.Path(enabled), true))
		}
		return
	}
	if limits := p.written(check.Dot("remediation.triggerIf"), "unhealthyLessThanOrEqualTo", "unhealthyInRange"); len(limits) == 2 {
		p.warnf(settingIgnored, p.key(limits[0]), "%s is ignored, since %s is set too", limits[0].Last(), limits[1].Last()).remove(safe, limits[0])
	}
}

func (p *pass) checkRollout(worker manifest.Path) {
	strategy := worker.Dot("rollout.strategy")
	limits := p.written(strategy, "rollingUpdate.maxSurge", "rollingUpdate.maxUnavailable")
	if limits == nil || p.view.String(strategy.Child("type")) != string(clusterv1.OnDeleteMachineDeploymentStrategyType) {
		return
	}
	rolling, typePath := limits[0].Parent(), p.view.Path(strategy.Child("type"))
	removals := [][]text.Edit{p.Remove(rolling)}
	if len(manifest.Map(p.Value, rolling)) > len(limits) { // v1beta1's deletePolicy is there too, and does apply
		removals = nil
		for _, limit := range limits {
			removals = append(removals, p.Remove(limit))
		}
	}
	p.warnf(rollingUpdateIgnored, p.key(rolling), "rollingUpdate is ignored under type OnDelete, where Machines are replaced only as you delete them").
		relate(p.value(typePath), "the type").fix(safe, "Remove rollingUpdate", removals...).
		fix(unsafe, "Change the type to RollingUpdate", p.Replace(typePath, "RollingUpdate"))
}

func (p *pass) checkAutoscaler(metadata manifest.Path) {
	size := func(annotation string) (manifest.Path, int, error) {
		path := p.view.Path(metadata.Child("annotations", annotation))
		n, err := strconv.Atoi(manifest.String(p.Value, path))
		return path, n, err
	}
	minPath, least, minErr := size(clusterv1.AutoscalerMinSizeAnnotation)
	maxPath, most, maxErr := size(clusterv1.AutoscalerMaxSizeAnnotation)
	if minErr == nil && maxErr == nil && least > most {
		p.warnf(autoscalerRange, p.value(minPath), "the autoscaler's minimum size %d is above its maximum %d, so it leaves this group alone", least, most).
			relate(p.value(maxPath), "the maximum")
	}
}

func (p *pass) checkNetworks() {
	for _, service := range p.view.Each("spec.clusterNetwork.services.cidrBlocks.*") {
		for _, pod := range p.view.Each("spec.clusterNetwork.pods.cidrBlocks.*") {
			services, serviceErr := netip.ParsePrefix(p.view.String(service))
			pods, podErr := netip.ParsePrefix(p.view.String(pod))
			if serviceErr == nil && podErr == nil && services.Overlaps(pods) && p.isWhole(pod) && p.isWhole(service) {
				p.warnf(networkOverlap, p.value(service), "the service network %s overlaps the pod network %s, so a Service and a Pod can get one address", services, pods).
					relate(p.value(pod), "the pod network")
			}
		}
	}
}

// checkAgainstClass finds the settings of a topology that replace a whole group of the class's, where the author surely meant to add one.
func (p *pass) checkAgainstClass() {
	class := p.class()
	if class == nil {
		return
	}
	compare := func(inCluster, inClass manifest.Path) {
		check, classCheck := inCluster.Child("healthCheck"), inClass.Child("healthCheck")
		if own := p.written(check, healthCheckFields...); own != nil && p.written(check, checkFields...) == nil && p.view.Get(check.Child("enabled")) != false &&
			slices.ContainsFunc(checkFields, func(field string) bool { return class.View.Has(classCheck.Dot(field)) }) {
			p.warnf(classSettingDropped, p.key(own[0]), "a health check in the topology replaces the class's whole, so with %s alone the class's checks are dropped", own[0].Last()).
				relate(keyOf(class.Object, class.View.Path(classCheck)), "the class's health check")
		}
		strategy := manifest.P("rollout.strategy")
		if own := p.written(inCluster, "rollout.after"); own != nil && !p.view.Has(inCluster.Child(strategy...)) && class.View.Has(inClass.Child(strategy...)) {
			p.warnf(classSettingDropped, p.key(own[0]), "a rollout in the topology replaces the class's whole, so with after alone the class's strategy is dropped").
				relate(keyOf(class.Object, class.View.Path(inClass.Child(strategy...))), "the class's strategy")
		}
	}
	p.atEach([]string{"spec.topology.controlPlane"}, func(plane manifest.Path) { compare(plane, manifest.P("spec.controlPlane")) })
	p.atEach(settingPlaces["Cluster"].workers, func(entry manifest.Path) {
		for _, worker := range class.Workers {
			if worker.Holder == model.DeploymentHolder && worker.Name == p.view.String(entry.Child("class")) {
				compare(entry, worker.Path)
			}
		}
	})
}
