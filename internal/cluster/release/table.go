package release

import (
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// comparedWith names the release of each minor whose webhooks, patch engine and CRDs were compared with the next one's.
var comparedWith = map[config.Release]string{
	10: "v1.10.10", 11: "v1.11.10", 12: "v1.12.10", 13: "v1.13.6", config.NewestRelease: crd.UpstreamVersion,
}

const (
	invalid   = field.ErrorTypeInvalid
	required  = field.ErrorTypeRequired
	forbidden = field.ErrorTypeForbidden

	classWorkers    = "spec.workers.machineDeployments.*"
	topologyWorkers = "spec.topology.workers.machineDeployments.*"
)

// table lists every difference, the newest first. Fields that a release lacks are not here: its CRDs say that.
var table = sync.OnceValue(func() []difference {
	return []difference{
		{before: 14, lacks: PatchedMetadata},
		// They take such a version in a new topology too, and then refuse every change to it, the controller's included.
		{before: 14, allows: &rule{
			at:        join(inMachines("version"), places{"KubeadmControlPlane": {"spec.version"}}),
			errorType: invalid, when: isOnlyLooselyAVersion,
		}},

		{before: 13, lacks: RestoredRolloutAfter},
		{before: 13, lacks: IdleWebhooks},
		{before: 13, allows: &rule{
			at:        under(places{"ClusterClass": {"spec"}, "Cluster": {"spec"}}, "controlPlane.machineInfrastructure.templateRef.*"),
			errorType: forbidden, when: addsOrRemovesMachines,
		}},
		{before: 13, refuses: upgradesCoreDNSPast("1.14.3")},
		{before: 13, allows: &rule{
			at: places{"KubeadmControlPlane": {"spec.kubeadmConfigSpec.clusterConfiguration"}}, errorType: forbidden, when: isV1Beta1,
		}},

		{before: 12, lacks: UpgradePlans},
		{before: 12, lacks: OmittedTimestamps},
		{before: 12, lacksGate: "MachineTaintPropagation"},
		{before: 12, refuses: upgradesCoreDNSPast("1.14.1")},

		{before: 11, lacks: V1Beta2},
		{before: 11, lacks: EmptyTemplates},
		{before: 11, lacks: MaxInFlightInHealthCheck},
		{before: 11, lacksBuiltin: "builtin.cluster.topology.classRef"},
		{before: 11, hasBuiltin: "builtin.cluster.network.ipFamily"},
		{before: 11, allows: &rule{at: patchSources, errorType: invalid, when: isText("builtin.cluster.network.ipFamily")}},
		{before: 11, refuses: &rule{
			at: patchSources, when: startsWith("builtin.cluster.topology.classRef"), reason: "is not a builtin variable",
		}},
		{before: 11, refuses: &rule{
			at: under(patchOperations, "path"), when: isBesideSpec, reason: `must start with "/spec/"`,
		}},

		{before: 11, allows: &rule{at: places{"Cluster": {"spec"}}, errorType: forbidden}},
		{before: 11, allows: &rule{
			at: places{"KubeadmControlPlane": {"spec.machineTemplate.spec.infrastructureRef.apiGroup"}}, errorType: invalid, when: isNotEmpty,
		}},
		{before: 11, allows: &rule{
			at:        places{"MachineDeployment": {"spec.template.spec.bootstrap"}, "MachineSet": {"spec.template.spec.bootstrap"}},
			errorType: required,
		}},
		{before: 11, allows: &rule{at: under(machineOwners, "clusterName"), errorType: invalid}},
		{before: 11, allows: &rule{at: places{"MachineDeployment": {"spec.rollout.strategy.rollingUpdate"}}, errorType: invalid}},
		{before: 11, allows: &rule{
			at: under(places{"Cluster": {topologyWorkers}, "ClusterClass": {classWorkers}}, "rollout.strategy.rollingUpdate",
				"rollout.strategy.rollingUpdate.*", "healthCheck.remediation.maxInFlight"),
			errorType: invalid,
		}},
		{before: 11, allows: &rule{
			at:        under(under(kubeadmSpecs, "joinConfiguration.discovery.file"), "kubeconfig.user", "kubeConfig.user"),
			errorType: invalid,
		}},
		{before: 11, allows: &rule{at: under(controlPlaneConfigs, coreDNSTag), when: isLooselyACoreDNSTag}},
		{before: 11, allows: &rule{at: places{"KubeadmControlPlane": {"spec.version"}}, when: isOnlyLooselyAVersion}},
		// Conversion makes these sections come and go with a timeout. A later row refuses their removal.
		{before: 11, allows: &rule{at: kubeadmSections, errorType: forbidden}},
		{before: 11, allows: &rule{
			at:        places{"KubeadmControlPlane": {"spec.kubeadmConfigSpec.clusterConfiguration.etcd.external"}},
			errorType: forbidden, when: hadNoEtcdSection,
		}},

		{before: 11, refuses: &rule{at: under(references, "namespace"), when: isOtherNamespace, reason: "must be the object's own namespace"}},
		{before: 11, refuses: &rule{
			at: under(places{"Cluster": {
				"spec.topology.variables.*", "spec.topology.controlPlane.variables.overrides.*",
				"spec.topology.workers.*.*.variables.overrides.*",
			}}, "definitionFrom"),
			when: isNotEmpty, reason: "must not be set",
		}},
		{before: 11, refuses: &rule{
			at: places{"Cluster": {"spec.topology.workers.*.*.name"}}, when: isNoLabelValue,
			reason: "must be a label value: at most 63 letters, digits, '-', '_' and '.', with a letter or a digit at each end",
		}},
		{before: 11, refuses: &rule{at: under(healthChecks, "nodeStartupTimeout"), when: isUnderASecond, reason: "must be at least 30s"}},
		{before: 11, refuses: &rule{
			at: under(controlPlaneSpecs, "rolloutBefore.certificatesExpiryDays"), when: isBelow(7), reason: "must be at least 7",
		}},
		{before: 11, refuses: &rule{
			at: under(controlPlaneConfigs, coreDNSTag), when: isNoFullCoreDNSTag, reason: "must be a full version, such as v1.12.1",
		}},
		{before: 11, refuses: &rule{
			at: under(controlPlaneConfigs, "clusterConfiguration.etcd.local"), when: isEmptyBesideExternal,
			reason: "cannot be set beside external",
		}},
		{before: 11, refuses: &rule{
			at: under(kubeadmSpecs, "useExperimentalRetryJoin"), when: isOnWithIgnition, reason: "cannot be used with the format ignition",
		}},
		{before: 11, refuses: &rule{at: under(kubeadmSpecs, "ignition"), when: isEmptyWithoutIgnition, reason: "needs the format ignition"}},
		{before: 11, refuses: &rule{
			at: under(places{"IPAddressClaim": {"spec"}, "IPAddress": {"spec"}}, "poolRef"), when: lacksGroup, reason: "needs an apiGroup",
		}},
		{before: 11, refuses: &rule{at: places{"IPAddressClaim": {"kind"}}, when: lacksSpec, reason: "needs a spec with a poolRef"}},
		{before: 11, refuses: upgradesCoreDNSPast("1.13.1")},
		{before: 11, refuses: &rule{at: places{"KubeadmControlPlaneTemplate": {"spec.template.spec"}}, when: isChanged}},
		{before: 11, refuses: &rule{
			at: under(places{"KubeadmControlPlane": {"spec"}}, "machineTemplate.readinessGates",
				"kubeadmConfigSpec.clusterConfiguration.networking", "kubeadmConfigSpec.clusterConfiguration.clusterName",
				"kubeadmConfigSpec.clusterConfiguration.kubernetesVersion", "kubeadmConfigSpec.clusterConfiguration.etcd.local.extraEnvs"),
			when: isChanged,
		}},
		{before: 11, refuses: &rule{
			at: join(under(kubeadmSections, "apiVersion", "kind"),
				under(places{"KubeadmControlPlane": {"spec.machineTemplate.infrastructureRef"}}, "uid", "resourceVersion", "fieldPath")),
			when: isChanged,
		}},
		{before: 11, refuses: &rule{
			at:   join(kubeadmSections, places{"KubeadmControlPlane": {"spec.kubeadmConfigSpec.clusterConfiguration.etcd.local"}}),
			when: isRemoved,
		}},

		{before: 11, fills: &filling{kubeadmSpecs, "format", constant("cloud-config")}},
		{before: 11, fills: &filling{
			under(kubeadmSpecs, "initConfiguration.nodeRegistration", "joinConfiguration.nodeRegistration"),
			"imagePullPolicy", constant("IfNotPresent"),
		}},
		{before: 11, fills: &filling{
			under(kubeadmSpecs, "joinConfiguration.discovery.file.kubeConfig.user.exec"),
			"apiVersion", constant("client.authentication.k8s.io/v1"),
		}},
		{before: 11, fills: &filling{controlPlaneSpecs, "rolloutStrategy", mapping}},
		{before: 11, fills: &filling{under(controlPlaneSpecs, "rolloutStrategy"), "type", constant("RollingUpdate")}},
		{before: 11, fills: &filling{under(controlPlaneSpecs, "rolloutStrategy"), "rollingUpdate", mapping}},
		{before: 11, fills: &filling{under(controlPlaneSpecs, "rolloutStrategy.rollingUpdate"), "maxSurge", constant(int64(1))}},
		// An empty health check of a class is one too, and gets this default once it is generated. v1beta2 cannot say that it is there.
		{before: 11, fills: &filling{places{"ClusterClass": healthChecks["ClusterClass"]}, "nodeStartupTimeout", constant("10m0s")}},
	}
})

func constant[T string | int64](value T) func() any { return func() any { return value } }

func mapping() any { return map[string]any{} }
