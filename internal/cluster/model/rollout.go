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
	// KubeadmChangesInPlace are those of them that it applies to the running cluster. The others reach only new Machines.
	KubeadmChangesInPlace = hubPaths("", "clusterConfiguration.dns")
	// ReachesNewMachines are the fields of any owner of Machines that are read only when a Machine is created.
	ReachesNewMachines = hubPaths("spec", "machineNaming")
	// TopologyEntryRollsOn are the settings of a topology's control plane or worker that replace Machines under some class.
	TopologyEntryRollsOn = hubPaths("", "version", "class", "failureDomain", "failureDomains", "variables", "rollout.after")
	// ClusterFeedsPatches are the other fields of a Cluster that choose its templates, or that patches commonly write into them.
	ClusterFeedsPatches = hubPaths("spec", "topology.classRef", "topology.variables", "clusterNetwork")
	// KubeadmRolloutDefaults gives, by key, the value that a KubeadmControlPlane takes to be the same as none.
	KubeadmRolloutDefaults = map[string]string{"format": "cloud-config", "imagePullPolicy": "IfNotPresent"}
)
