package model

import "slices"

// Paths that many parts of capi-ls read.
var (
	// TopologyPath is a Cluster's topology, and ClassNamePath the name of its class.
	TopologyPath  = Hub("spec.topology")
	ClassNamePath = Hub("spec.topology.classRef.name")
)

// SettingPlaces says where a kind keeps each group of settings, so that one rule holds alike for all kinds. Each is a pattern.
type SettingPlaces struct {
	HealthChecks []HubPath
	// Deployments have a rollout strategy.
	Deployments []HubPath
	// Scaled is the metadata whose annotations the autoscaler reads.
	Scaled []HubPath
	// Namings have a naming template under the key "template".
	Namings []HubPath
}

var settingPlaces = map[string]SettingPlaces{
	"Cluster": {
		HealthChecks: hubPaths("spec.topology", "controlPlane.healthCheck", deployments+".healthCheck"),
		Deployments:  hubPaths("spec.topology", deployments),
		Scaled:       hubPaths("spec.topology", deployments+".metadata", pools+".metadata"),
	},
	"ClusterClass": {
		HealthChecks: hubPaths("spec", "controlPlane.healthCheck", deployments+".healthCheck"),
		Deployments:  hubPaths("spec", deployments),
		Scaled:       hubPaths("spec", deployments+".metadata", pools+".metadata"),
		Namings:      hubPaths("spec", "infrastructure.naming", "controlPlane.naming", deployments+".naming", pools+".naming"),
	},
	"MachineHealthCheck":          {HealthChecks: hubPaths("", "spec")},
	"MachineDeployment":           {Deployments: hubPaths("", "spec"), Scaled: hubPaths("", "metadata"), Namings: machineNaming},
	"MachineSet":                  {Scaled: hubPaths("", "metadata"), Namings: machineNaming},
	"MachinePool":                 {Scaled: hubPaths("", "metadata")},
	"KubeadmControlPlane":         {Namings: machineNaming},
	"KubeadmControlPlaneTemplate": {Namings: hubPaths("spec.template.spec", "machineNaming")},
}

var machineNaming = hubPaths("spec", "machineNaming")

// SettingsOf returns where one of Cluster API's own kinds keeps its settings.
func SettingsOf(kind string) SettingPlaces { return settingPlaces[kind] }

// The fields of a health check, relative to it.
var (
	// HealthCheckConditions say when a Machine is unhealthy.
	HealthCheckConditions = hubPaths("checks", "nodeStartupTimeoutSeconds", "unhealthyNodeConditions", "unhealthyMachineConditions")
	// RemediationLimits say how many unhealthy Machines may be replaced. The second wins over the first.
	RemediationLimits = hubPaths("remediation.triggerIf", "unhealthyLessThanOrEqualTo", "unhealthyInRange")
	// HealthCheckFields are all that define a health check.
	HealthCheckFields = slices.Concat(HealthCheckConditions, RemediationLimits, hubPaths("remediation", "templateRef"))
)
