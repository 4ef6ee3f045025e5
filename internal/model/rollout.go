package model

// These tables say which changes replace Machines. They restate Cluster API's controllers, whose packages would link an etcd client
// into every start of capi-ls. The tests of package impact check them against those controllers.
var (
	// WorkerRollsOn are the fields of a MachineDeployment or a MachinePool whose change replaces its Machines.
	WorkerRollsOn = append(
		hubPaths("spec.template.spec", "version", "bootstrap", "infrastructureRef", "failureDomain"), Hub("spec.failureDomains"))
	// ControlPlaneRollsOn are those of any control plane, in the spellings of both contracts.
	ControlPlaneRollsOn = hubPaths("spec", "version", "machineTemplate.spec.infrastructureRef", "machineTemplate.infrastructureRef")
	// ControlPlaneChangesInPlace are the fields that, by the contract, no control plane rolls for, unless ControlPlaneRollsOn has them.
	ControlPlaneChangesInPlace = hubPaths("spec", "replicas", "machineTemplate", "rollout")
	// KubeadmRolloutIgnores are the fields of a kubeadm configuration that a KubeadmControlPlane does not roll for.
	KubeadmRolloutIgnores = hubPaths("",
		"clusterConfiguration.dns", "clusterConfiguration.controlPlaneEndpoint", "joinConfiguration.discovery",
		"initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
		"joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds")
	// KubeadmRolloutDefaults gives, by key, the value that a KubeadmControlPlane takes to be the same as none.
	KubeadmRolloutDefaults = map[string]string{"format": "cloud-config", "imagePullPolicy": "IfNotPresent"}
)
