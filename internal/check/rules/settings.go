package rules

import (
	"net/netip"
	"slices"
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The rules in this file find settings that a cluster accepts and then ignores.

// eachSetting makes a check that looks at one group of settings, wherever a core kind keeps it.
func eachSetting(group func(model.SettingPlaces) []model.HubPath, look func(*pass, model.HubPath)) check {
	return func(p *pass) {
		if p.object.Group() != workspace.CoreGroup {
			return
		}
		for _, path := range p.wholeAt(group(model.SettingsOf(p.object.Kind))...) {
			look(p, path)
		}
	}
}

func healthChecks(places model.SettingPlaces) []model.HubPath { return places.HealthChecks }

func deployments(places model.SettingPlaces) []model.HubPath { return places.Deployments }

func scaledMetadata(places model.SettingPlaces) []model.HubPath { return places.Scaled }

// wholeAt returns the paths that match some patterns, where the object shows all that a cluster will get.
func (f *facts) wholeAt(patterns ...model.HubPath) (paths []model.HubPath) {
	for _, pattern := range patterns {
		for _, path := range f.view.Each(pattern) {
			if f.object.IsWholeAt(f.view.Path(path)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// writtenAmong returns where an object has those of some v1beta2 fields that it sets.
func writtenAmong(view model.View, parent model.HubPath, fields ...model.HubPath) (paths []manifest.Path) {
	for _, field := range fields {
		if path := parent.Child(field...); view.Has(path) {
			paths = append(paths, view.Path(path))
		}
	}
	return paths
}

func isDisabled(view model.View, healthCheck model.HubPath) bool {
	return view.Get(healthCheck.Child("enabled")) == false
}

func checkDisabledHealthCheck(p *pass, healthCheck model.HubPath) {
	if !isDisabled(p.view, healthCheck) {
		return
	}
	enabled := p.view.Path(healthCheck.Child("enabled"))
	if written := writtenAmong(p.view, healthCheck, model.HealthCheckFields...); written != nil {
		p.report(p.at(enabled), "the health check is disabled, so its settings are ignored").
			about(p.view.Path(healthCheck)).relate(p.atKey(written[0]), "this has no effect").
			fix(unsafe, "Enable the health check", replace(p.object, enabled, true))
	}
}

func checkRemediationLimits(p *pass, healthCheck model.HubPath) {
	if limits := writtenAmong(p.view, healthCheck, model.RemediationLimits...); len(limits) == 2 && !isDisabled(p.view, healthCheck) {
		p.report(p.atKey(limits[0]), "%s is ignored, since %s is set too", limits[0].Last(), limits[1].Last()).offerRemoval(safe, limits[0])
	}
}

func checkRolloutAfter(p *pass) {
	if path := manifest.P("spec.topology.rolloutAfter"); p.view.Old && p.has(path) {
		p.report(p.atKey(path), "topology.rolloutAfter has never had an effect; set rollout.after on the control plane or on a worker").
			offerRemoval(safe, path)
	}
}

var rollingLimits = []model.HubPath{model.Hub("rollingUpdate.maxSurge"), model.Hub("rollingUpdate.maxUnavailable")}

func checkRollingUpdate(p *pass, deployment model.HubPath) {
	strategy := deployment.Dot("rollout.strategy")
	if p.view.String(strategy.Child("type")) != string(clusterv1.OnDeleteMachineDeploymentStrategyType) {
		return
	}
	limits := writtenAmong(p.view, strategy, rollingLimits...)
	if limits == nil {
		return
	}
	rolling, typePath := limits[0].Parent(), p.view.Path(strategy.Child("type"))
	removal := remove(p.object, rolling)
	if len(manifest.Map(p.object.Value, rolling)) > len(limits) { // v1beta1's deletePolicy is there too, and does apply
		removal = remove(p.object, limits...)
	}
	p.report(p.atKey(rolling), "rollingUpdate is ignored under type OnDelete, where Machines are replaced only as you delete them").
		relate(p.at(typePath), "the type").fix(safe, "Remove rollingUpdate", removal).
		fix(unsafe, "Change the type to RollingUpdate", replace(p.object, typePath, "RollingUpdate"))
}

func checkAutoscalerRange(p *pass, metadata model.HubPath) {
	size := func(annotation string) (manifest.Path, int, error) {
		path := p.view.Path(metadata.Child("annotations", annotation))
		n, err := strconv.Atoi(p.stringAt(path))
		return path, n, err
	}
	minPath, least, minErr := size(clusterv1.AutoscalerMinSizeAnnotation)
	maxPath, most, maxErr := size(clusterv1.AutoscalerMaxSizeAnnotation)
	if minErr == nil && maxErr == nil && least > most {
		p.report(p.at(minPath), "the autoscaler's minimum size %d is above its maximum %d, so it leaves this group alone", least, most).
			relate(p.at(maxPath), "the maximum")
	}
}

func checkSharedProviderID(p *pass) {
	spec := model.MachineSpec(p.object)
	if spec == nil || p.object.Is("Machine") || p.stringAt(spec.Child("providerID")) == "" {
		return
	}
	path := spec.Child("providerID")
	i := p.report(p.atKey(path), "providerID names one Machine, and means nothing in a %s's template", p.object.Kind).
		offerRemoval(unsafe, path)
	if p.object.Is("MachinePool") {
		i.adding("; the provider fills in spec.providerIDList")
	}
}

var (
	serviceBlocks = model.Hub("spec.clusterNetwork.services.cidrBlocks.*")
	podBlocks     = model.Hub("spec.clusterNetwork.pods.cidrBlocks.*")
)

func checkNetworks(p *pass) {
	for _, service := range p.wholeAt(serviceBlocks) {
		for _, pod := range p.wholeAt(podBlocks) {
			services, serviceErr := netip.ParsePrefix(p.view.String(service))
			pods, podErr := netip.ParsePrefix(p.view.String(pod))
			if serviceErr == nil && podErr == nil && services.Overlaps(pods) {
				p.report(p.at(p.view.Path(service)),
					"the service network %s overlaps the pod network %s, so a Service and a Pod can get one address", services, pods).
					relate(p.at(p.view.Path(pod)), "the pod network")
			}
		}
	}
}

// checkAgainstClass finds the settings of a topology that replace a whole group of the class's, where the author meant to add one.
func checkAgainstClass(p *pass) {
	class := p.class()
	if class == nil {
		return
	}
	for _, plane := range p.wholeAt(model.TopologyPath.Child("controlPlane")) {
		checkDroppedSettings(p, plane, model.Hub("spec.controlPlane"))
	}
	for _, entry := range p.wholeAt(model.SettingsOf("Cluster").Deployments...) {
		name := p.view.String(entry.Child("class"))
		for _, worker := range class.Workers {
			if worker.TopologyPart == model.DeploymentPart && worker.Name == name {
				checkDroppedSettings(p, entry, worker.Hub())
			}
		}
	}
}

func checkDroppedSettings(p *pass, inCluster, inClass model.HubPath) {
	class := p.class()
	ownCheck, classCheck := inCluster.Child("healthCheck"), inClass.Child("healthCheck")
	defining := model.HealthCheckFields
	if p.Target().Release.Has(release.MaxInFlightInHealthCheck) {
		defining = append(slices.Clip(defining), model.Hub("remediation.maxInFlight"))
	}
	if own := writtenAmong(p.view, ownCheck, defining...); own != nil && !isDisabled(p.view, ownCheck) &&
		writtenAmong(p.view, ownCheck, model.HealthCheckConditions...) == nil &&
		writtenAmong(class.View, classCheck, model.HealthCheckConditions...) != nil {
		p.report(p.atKey(own[0]),
			"a health check in the topology replaces the class's whole, so with %s alone the class's checks are dropped", own[0].Last()).
			relate(keyOf(class.Object, class.View.Path(classCheck)), "the class's health check")
	}
	after, classStrategy := inCluster.Dot("rollout.after"), inClass.Dot("rollout.strategy")
	if p.view.Has(after) && !p.view.Has(inCluster.Dot("rollout.strategy")) && class.View.Has(classStrategy) {
		p.report(p.atKey(p.view.Path(after)),
			"a rollout in the topology replaces the class's whole, so with after alone the class's strategy is dropped").
			relate(keyOf(class.Object, class.View.Path(classStrategy)), "the class's strategy")
	}
}
