package settings

import (
	"net/netip"
	"slices"
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// eachSetting makes a check that looks at one group of settings, wherever a core kind keeps it.
func eachSetting(group func(model.SettingPlaces) []model.HubPath, look func(*rule.Pass, model.HubPath)) rule.Check {
	return func(p *rule.Pass) {
		if p.Object.Group() != workspace.CoreGroup {
			return
		}
		for _, path := range wholeAt(p, group(model.SettingsOf(p.Object.Kind))...) {
			look(p, path)
		}
	}
}

var healthCheckDisabled = &rule.Rule{
	ID:       "health-check-disabled",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachSetting(healthChecks, checkDisabledHealthCheck)},
	Doc: rule.Doc{
		Summary: "A health check is disabled, and yet has settings.",
		Details: "The settings are accepted and ignored, so unhealthy Machines are never replaced.",
		Example: `
 kind: Cluster
 spec:
   topology:
     controlPlane:
       healthCheck:
-        enabled: false
+        enabled: true
         checks: {nodeStartupTimeoutSeconds: 600}
`,
	},
}

var settingIgnored = &rule.Rule{
	ID:       "setting-ignored",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachSetting(healthChecks, checkRemediationLimits), rule.ForKind("Cluster", checkRolloutAfter)},
	Doc: rule.Doc{
		Summary: "A setting has no effect, by itself or beside another.",
		Details: "It is accepted and ignored. `unhealthyInRange` beats `unhealthyLessThanOrEqualTo`, and v1beta1's " +
			"`topology.rolloutAfter`\n" +
			"does nothing.",
		Example: `
 kind: MachineHealthCheck
 spec:
   remediation:
     triggerIf:
-      unhealthyLessThanOrEqualTo: 40%
       unhealthyInRange: "[0-3]"
`,
	},
}

func healthChecks(places model.SettingPlaces) []model.HubPath { return places.HealthChecks }

var rollingUpdateIgnored = &rule.Rule{
	ID:       "rolling-update-ignored",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachSetting(deployments, checkRollingUpdate)},
	Doc: rule.Doc{
		Summary: "A strategy of type `OnDelete` has `rollingUpdate` limits.",
		Details: "The limits are accepted and ignored: Machines are replaced only as you delete them.",
		Example: `
 kind: MachineDeployment
 spec:
   rollout:
     strategy:
-      type: OnDelete
+      type: RollingUpdate
       rollingUpdate: {maxSurge: 2}
`,
	},
}

func deployments(places model.SettingPlaces) []model.HubPath { return places.Deployments }

var autoscalerRange = &rule.Rule{
	ID:       "autoscaler-range",
	Severity: finding.Warning,
	Objects:  []rule.Check{eachSetting(scaledMetadata, checkAutoscalerRange)},
	Doc: rule.Doc{
		Summary: "The autoscaler's minimum size is above its maximum.",
		Details: "The annotations are accepted, and the autoscaler leaves the group alone.",
		Example: `
 kind: MachineDeployment
 metadata:
   annotations:
     cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "5"
-    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "3"
+    cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "8"
`,
	},
}

func scaledMetadata(places model.SettingPlaces) []model.HubPath { return places.Scaled }

// wholeAt returns the paths that match some patterns, where the object shows all that a cluster will get.
func wholeAt(p *rule.Pass, patterns ...model.HubPath) (paths []model.HubPath) {
	for _, pattern := range patterns {
		for _, path := range p.View.Each(pattern) {
			if p.Object.IsWholeAt(p.View.Path(path)) {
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

func checkDisabledHealthCheck(p *rule.Pass, healthCheck model.HubPath) {
	if !isDisabled(p.View, healthCheck) {
		return
	}
	enabled := p.View.Path(healthCheck.Child("enabled"))
	if written := writtenAmong(p.View, healthCheck, model.HealthCheckFields...); written != nil {
		p.Report(p.At(enabled), "the health check is disabled, so its settings are ignored").
			About(p.View.Path(healthCheck)).Relate(p.AtKey(written[0]), "this has no effect").
			Fix(rule.Unsafe, "Enable the health check", rule.Replace(p.Object, enabled, true))
	}
}

func checkRemediationLimits(p *rule.Pass, healthCheck model.HubPath) {
	if limits := writtenAmong(p.View, healthCheck, model.RemediationLimits...); len(limits) == 2 && !isDisabled(p.View, healthCheck) {
		p.Report(p.AtKey(limits[0]), "%s is ignored, since %s is set too", limits[0].Last(), limits[1].Last()).
			OfferRemoval(rule.Safe, limits[0])
	}
}

func checkRolloutAfter(p *rule.Pass) {
	if path := manifest.P("spec.topology.rolloutAfter"); p.View.Old && p.Has(path) {
		p.Report(p.AtKey(path), "topology.rolloutAfter has never had an effect; set rollout.after on the control plane or on a worker").
			OfferRemoval(rule.Safe, path)
	}
}

var rollingLimits = []model.HubPath{model.Hub("rollingUpdate.maxSurge"), model.Hub("rollingUpdate.maxUnavailable")}

func checkRollingUpdate(p *rule.Pass, deployment model.HubPath) {
	strategy := deployment.Dot("rollout.strategy")
	if p.View.String(strategy.Child("type")) != string(clusterv1.OnDeleteMachineDeploymentStrategyType) {
		return
	}
	limits := writtenAmong(p.View, strategy, rollingLimits...)
	if limits == nil {
		return
	}
	rolling, typePath := limits[0].Parent(), p.View.Path(strategy.Child("type"))
	removal := rule.Remove(p.Object, rolling)
	if len(manifest.Map(p.Object.Value, rolling)) > len(limits) { // v1beta1's deletePolicy is there too, and does apply
		removal = rule.Remove(p.Object, limits...)
	}
	p.Report(p.AtKey(rolling), "rollingUpdate is ignored under type OnDelete, where Machines are replaced only as you delete them").
		Relate(p.At(typePath), "the type").Fix(rule.Safe, "Remove rollingUpdate", removal).
		Fix(rule.Unsafe, "Change the type to RollingUpdate", rule.Replace(p.Object, typePath, "RollingUpdate"))
}

func checkAutoscalerRange(p *rule.Pass, metadata model.HubPath) {
	size := func(annotation string) (manifest.Path, int, error) {
		path := p.View.Path(metadata.Child("annotations", annotation))
		n, err := strconv.Atoi(p.StringAt(path))
		return path, n, err
	}
	minPath, least, minErr := size(clusterv1.AutoscalerMinSizeAnnotation)
	maxPath, most, maxErr := size(clusterv1.AutoscalerMaxSizeAnnotation)
	if minErr == nil && maxErr == nil && least > most {
		p.Report(p.At(minPath), "the autoscaler's minimum size %d is above its maximum %d, so it leaves this group alone", least, most).
			Relate(p.At(maxPath), "the maximum")
	}
}

var sharedProviderID = &rule.Rule{
	ID:       "shared-provider-id",
	Severity: finding.Warning,
	Objects:  []rule.Check{checkSharedProviderID},
	Doc: rule.Doc{
		Summary: "The template of a pool, a set or a deployment has a `providerID`.",
		Details: "It is accepted, since these kinds reuse the Machine's spec. The ID names one Machine, and the provider sets it.",
		Example: `
 kind: MachinePool
 spec:
   template:
     spec:
       clusterName: dev
-      providerID: toy://north/42
`,
	},
}

func checkSharedProviderID(p *rule.Pass) {
	spec := model.MachineSpec(p.Object)
	if spec == nil || p.Object.Is("Machine") || p.StringAt(spec.Child("providerID")) == "" {
		return
	}
	path := spec.Child("providerID")
	i := p.Report(p.AtKey(path), "providerID names one Machine, and means nothing in a %s's template", p.Object.Kind).
		OfferRemoval(rule.Unsafe, path)
	if p.Object.Is("MachinePool") {
		i.Adding("; the provider fills in spec.providerIDList")
	}
}

var networkOverlap = &rule.Rule{
	ID:       "network-overlap",
	Severity: finding.Warning,
	Objects:  []rule.Check{rule.ForKind("Cluster", checkNetworks)},
	Doc: rule.Doc{
		Summary: "The pod network and the service network overlap.",
		Details: "The Cluster is accepted, and a Service and a Pod can then get one address.",
		Example: `
 kind: Cluster
 spec:
   clusterNetwork:
     pods: {cidrBlocks: [10.0.0.0/8]}
-    services: {cidrBlocks: [10.96.0.0/12]}
+    services: {cidrBlocks: [172.20.0.0/16]}
`,
	},
}

func checkNetworks(p *rule.Pass) {
	for _, service := range wholeAt(p, subject.ServiceBlocks) {
		for _, pod := range wholeAt(p, subject.PodBlocks) {
			services, serviceErr := netip.ParsePrefix(p.View.String(service))
			pods, podErr := netip.ParsePrefix(p.View.String(pod))
			if serviceErr == nil && podErr == nil && services.Overlaps(pods) {
				p.Report(p.At(p.View.Path(service)),
					"the service network %s overlaps the pod network %s, so a Service and a Pod can get one address", services, pods).
					Relate(p.At(p.View.Path(pod)), "the pod network")
			}
		}
	}
}

var classSettingDropped = &rule.Rule{
	ID:       "class-setting-dropped",
	Severity: finding.Warning,
	Objects:  []rule.Check{rule.ForKind("Cluster", checkAgainstClass)},
	Doc: rule.Doc{
		Summary: "A Cluster sets part of a health check or a rollout, and so loses the rest of its class's.",
		Details: "The topology's group replaces the class's whole; the two are not merged.",
		Example: `
 kind: ClusterClass
 spec:
   controlPlane:
     healthCheck:
       checks: {nodeStartupTimeoutSeconds: 900}
 ---
 kind: Cluster
 spec:
   topology:
     controlPlane:
       healthCheck:
+        checks: {nodeStartupTimeoutSeconds: 900}
         remediation:
           triggerIf: {unhealthyLessThanOrEqualTo: 1}
`,
	},
}

// checkAgainstClass finds the settings of a topology that replace a whole group of the class's, where the author meant to add one.
func checkAgainstClass(p *rule.Pass) {
	class := p.OwnClass()
	if class == nil {
		return
	}
	for _, plane := range wholeAt(p, model.TopologyPath.Child("controlPlane")) {
		checkDroppedSettings(p, plane, model.Hub("spec.controlPlane"))
	}
	for _, entry := range wholeAt(p, model.SettingsOf("Cluster").Deployments...) {
		name := p.View.String(entry.Child("class"))
		for _, worker := range class.Workers {
			if worker.TopologyPart == model.DeploymentPart && worker.Name == name {
				checkDroppedSettings(p, entry, worker.Hub())
			}
		}
	}
}

func checkDroppedSettings(p *rule.Pass, inCluster, inClass model.HubPath) {
	class := p.OwnClass()
	ownCheck, classCheck := inCluster.Child("healthCheck"), inClass.Child("healthCheck")
	defining := model.HealthCheckFields
	if p.Target().Release.Has(release.MaxInFlightInHealthCheck) {
		defining = append(slices.Clip(defining), model.Hub("remediation.maxInFlight"))
	}
	if own := writtenAmong(p.View, ownCheck, defining...); own != nil && !isDisabled(p.View, ownCheck) &&
		writtenAmong(p.View, ownCheck, model.HealthCheckConditions...) == nil &&
		writtenAmong(class.View, classCheck, model.HealthCheckConditions...) != nil {
		p.Report(p.AtKey(own[0]),
			"a health check in the topology replaces the class's whole, so with %s alone the class's checks are dropped", own[0].Last()).
			Relate(rule.KeyOf(class.Object, class.View.Path(classCheck)), "the class's health check")
	}
	after, classStrategy := inCluster.Dot("rollout.after"), inClass.Dot("rollout.strategy")
	if p.View.Has(after) && !p.View.Has(inCluster.Dot("rollout.strategy")) && class.View.Has(classStrategy) {
		p.Report(p.AtKey(p.View.Path(after)),
			"a rollout in the topology replaces the class's whole, so with after alone the class's strategy is dropped").
			Relate(rule.KeyOf(class.Object, class.View.Path(classStrategy)), "the class's strategy")
	}
}
