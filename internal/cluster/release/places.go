package release

// This file names the places that several rows of the table are about.

const coreDNSTag = "clusterConfiguration.dns.imageTag"

var (
	machineOwners = places{"MachineDeployment": {"spec"}, "MachineSet": {"spec"}, "MachinePool": {"spec"}}

	controlPlaneSpecs   = places{"KubeadmControlPlane": {"spec"}, "KubeadmControlPlaneTemplate": {"spec.template.spec"}}
	controlPlaneConfigs = under(controlPlaneSpecs, "kubeadmConfigSpec")
	kubeadmSpecs        = join(controlPlaneConfigs, places{"KubeadmConfig": {"spec"}, "KubeadmConfigTemplate": {"spec.template.spec"}})

	kubeadmSections = under(places{"KubeadmControlPlane": {"spec.kubeadmConfigSpec"}},
		"clusterConfiguration", "initConfiguration", "joinConfiguration")

	patchOperations = places{"ClusterClass": {"spec.patches.*.definitions.*.jsonPatches.*"}}
	patchSources    = under(patchOperations, "valueFrom.variable")

	healthChecks = join(places{"MachineHealthCheck": {"spec"}}, under(places{
		"ClusterClass": {"spec.controlPlane", classWorkers}, "Cluster": {"spec.topology.controlPlane", topologyWorkers},
	}, "machineHealthCheck"))

	// references are those whose namespace is checked. That of a MachineDeployment or a MachineSet is checked in its Machines.
	references = join(under(healthChecks, "remediationTemplate"), places{
		"Cluster": {"spec.infrastructureRef", "spec.controlPlaneRef"},
		"ClusterClass": {
			"spec.infrastructure.ref", "spec.controlPlane.ref", "spec.controlPlane.machineInfrastructure.ref",
			"spec.workers.*.*.template.bootstrap.ref", "spec.workers.*.*.template.infrastructure.ref",
		},
		"Machine":             {"spec.infrastructureRef", "spec.bootstrap.configRef"},
		"MachinePool":         {"spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap.configRef"},
		"KubeadmControlPlane": {"spec.machineTemplate.infrastructureRef"},
	})
)

// inMachines returns the places of a field of a Machine's spec, in a Machine and in the kinds that make Machines.
func inMachines(field string) places {
	return under(join(places{"Machine": {"spec"}}, under(machineOwners, "template.spec")), field)
}

// under returns the places of some fields below each of some others.
func under(parents places, fields ...string) places {
	children := places{}
	for kind, patterns := range parents {
		for _, parent := range patterns {
			for _, field := range fields {
				children[kind] = append(children[kind], parent+"."+field)
			}
		}
	}
	return children
}

func join(all ...places) places {
	joined := places{}
	for _, some := range all {
		for kind, patterns := range some {
			joined[kind] = append(joined[kind], patterns...)
		}
	}
	return joined
}
