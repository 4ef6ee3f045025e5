// Package model states each fact about Cluster API once: moved fields, references and roles, classes and their
// variables, builtins, and providers' quirks.
//
// It works on values as written, valid or not, and knows nothing of LSP or of the disk.
package model

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The API versions of Cluster API's own kinds.
const (
	V1Beta1 = "v1beta1"
	V1Beta2 = "v1beta2"
)

// Change is what happens to a field's value when the field moves to v1beta2.
type Change int

// The kinds of Change.
const (
	Unchanged     Change = iota
	ToSeconds            // a Go duration becomes an integer
	ToArgs               // a map becomes a list of name and value
	ToGroupRef           // an object reference keeps apiGroup, kind and name
	ToTemplateRef        // an object reference keeps apiVersion, kind and name
	Dropped              // v1beta2 has no such field
)

// Move is one difference between v1beta1 and v1beta2. "*" in its paths stands for a list's index.
type Move struct {
	Old, New manifest.Path // New is nil for a dropped field
	Change   Change
}

func move(from, to string, change Change) []Move {
	return []Move{{manifest.P(from), manifest.P(to), change}}
}

func rename(from, to string) []Move { return move(from, to, Unchanged) }

func inPlace(path string, change Change) []Move { return move(path, path, change) }

func drop(paths ...string) (moves []Move) {
	for _, path := range paths {
		moves = append(moves, Move{Old: manifest.P(path), Change: Dropped})
	}
	return moves
}

// moved puts groups of moves under a parent that itself moves.
func moved(from, to string, groups ...[]Move) (moves []Move) {
	for _, m := range slices.Concat(groups...) {
		if m.Old = manifest.P(from).Child(m.Old...); m.Change != Dropped {
			m.New = manifest.P(to).Child(m.New...)
		}
		moves = append(moves, m)
	}
	return moves
}

func under(parent string, groups ...[]Move) []Move { return moved(parent, parent, groups...) }

var (
	deletionMoves = slices.Concat(
		move("nodeDrainTimeout", "deletion.nodeDrainTimeoutSeconds", ToSeconds),
		move("nodeVolumeDetachTimeout", "deletion.nodeVolumeDetachTimeoutSeconds", ToSeconds),
		move("nodeDeletionTimeout", "deletion.nodeDeletionTimeoutSeconds", ToSeconds))
	machineMoves = slices.Concat(deletionMoves, inPlace("bootstrap.configRef", ToGroupRef), inPlace("infrastructureRef", ToGroupRef))
	workerMoves  = slices.Concat(under("template.spec", machineMoves), rename("minReadySeconds", "template.spec.minReadySeconds"))
	checkMoves   = slices.Concat(
		move("nodeStartupTimeout", "checks.nodeStartupTimeoutSeconds", ToSeconds),
		rename("unhealthyConditions", "checks.unhealthyNodeConditions"),
		move("unhealthyConditions.*.timeout", "checks.unhealthyNodeConditions.*.timeoutSeconds", ToSeconds),
		rename("unhealthyMachineConditions", "checks.unhealthyMachineConditions"),
		move("unhealthyMachineConditions.*.timeout", "checks.unhealthyMachineConditions.*.timeoutSeconds", ToSeconds),
		rename("maxUnhealthy", "remediation.triggerIf.unhealthyLessThanOrEqualTo"),
		rename("unhealthyRange", "remediation.triggerIf.unhealthyInRange"),
		move("remediationTemplate", "remediation.templateRef", ToTemplateRef))
	healthCheckMoves = slices.Concat(rename("machineHealthCheck", "healthCheck"), moved("machineHealthCheck", "healthCheck", checkMoves))
	strategyMoves    = slices.Concat(rename("strategy", "rollout.strategy"),
		rename("strategy.rollingUpdate.deletePolicy", "deletion.order"))
	deploymentMoves = slices.Concat(deletionMoves, healthCheckMoves, strategyMoves,
		rename("strategy.remediation.maxInFlight", "healthCheck.remediation.maxInFlight"))
	enableMove       = rename("machineHealthCheck.enable", "healthCheck.enabled")
	overrideMoves    = drop("variables.overrides.*.definitionFrom")
	workerClassMoves = slices.Concat(
		rename("namingStrategy", "naming"), rename("template.metadata", "metadata"),
		rename("template.bootstrap", "bootstrap"), move("template.bootstrap.ref", "bootstrap.templateRef", ToTemplateRef),
		rename("template.infrastructure", "infrastructure"),
		move("template.infrastructure.ref", "infrastructure.templateRef", ToTemplateRef))
	kubeadmMoves = slices.Concat(
		under("clusterConfiguration",
			inPlace("apiServer.extraArgs", ToArgs), inPlace("controllerManager.extraArgs", ToArgs),
			inPlace("scheduler.extraArgs", ToArgs), inPlace("etcd.local.extraArgs", ToArgs),
			drop("apiVersion", "kind", "clusterName", "kubernetesVersion", "networking")),
		under("initConfiguration", inPlace("nodeRegistration.kubeletExtraArgs", ToArgs), drop("apiVersion", "kind"),
			move("bootstrapTokens.*.ttl", "bootstrapTokens.*.ttlSeconds", ToSeconds)),
		under("joinConfiguration", inPlace("nodeRegistration.kubeletExtraArgs", ToArgs), drop("apiVersion", "kind"),
			move("discovery.timeout", "timeouts.tlsBootstrapSeconds", ToSeconds)),
		move("clusterConfiguration.apiServer.timeoutForControlPlane",
			"initConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds", ToSeconds),
		move("clusterConfiguration.apiServer.timeoutForControlPlane",
			"joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds", ToSeconds),
		drop("useExperimentalRetryJoin"))
	controlPlaneMoves = slices.Concat(
		under("kubeadmConfigSpec", kubeadmMoves),
		moved("machineTemplate", "machineTemplate.spec", deletionMoves,
			inPlace("infrastructureRef", ToGroupRef), inPlace("readinessGates", Unchanged), inPlace("taints", Unchanged)),
		rename("machineNamingStrategy", "machineNaming"), rename("remediationStrategy", "remediation"),
		move("remediationStrategy.retryPeriod", "remediation.retryPeriodSeconds", ToSeconds),
		move("remediationStrategy.minHealthyPeriod", "remediation.minHealthyPeriodSeconds", ToSeconds),
		rename("rolloutAfter", "rollout.after"), rename("rolloutBefore", "rollout.before"), rename("rolloutStrategy", "rollout.strategy"))
)

var movesByKind = map[string][]Move{
	"Cluster": under("spec",
		inPlace("controlPlaneRef", ToGroupRef), inPlace("infrastructureRef", ToGroupRef),
		under("topology",
			rename("class", "classRef.name"), rename("classNamespace", "classRef.namespace"),
			drop("rolloutAfter", "variables.*.definitionFrom"),
			under("controlPlane", deletionMoves, healthCheckMoves, enableMove, overrideMoves),
			under("workers.machineDeployments.*", deploymentMoves, enableMove, overrideMoves),
			under("workers.machinePools.*", deletionMoves, overrideMoves))),
	"ClusterClass": under("spec",
		move("infrastructure.ref", "infrastructure.templateRef", ToTemplateRef),
		rename("infrastructureNamingStrategy", "infrastructure.naming"),
		under("controlPlane", deletionMoves, healthCheckMoves, rename("namingStrategy", "naming"),
			move("ref", "templateRef", ToTemplateRef),
			move("machineInfrastructure.ref", "machineInfrastructure.templateRef", ToTemplateRef)),
		under("workers.machineDeployments.*", deploymentMoves, workerClassMoves),
		under("workers.machinePools.*", deletionMoves, workerClassMoves),
		rename("variables.*.metadata", "variables.*.deprecatedV1Beta1Metadata"),
		under("patches.*.external", rename("generateExtension", "generatePatchesExtension"),
			rename("validateExtension", "validateTopologyExtension"))),
	"Machine":    under("spec", machineMoves),
	"MachineSet": under("spec", workerMoves, rename("deletePolicy", "deletion.order"), rename("machineNamingStrategy", "machineNaming")),
	"MachineDeployment": under("spec", workerMoves, strategyMoves,
		rename("strategy.remediation", "remediation"), rename("rolloutAfter", "rollout.after"),
		rename("machineNamingStrategy", "machineNaming"), drop("progressDeadlineSeconds", "revisionHistoryLimit")),
	"MachinePool":                 under("spec", workerMoves),
	"MachineHealthCheck":          under("spec", checkMoves),
	"KubeadmConfig":               under("spec", kubeadmMoves),
	"KubeadmConfigTemplate":       under("spec.template.spec", kubeadmMoves),
	"KubeadmControlPlane":         under("spec", controlPlaneMoves),
	"KubeadmControlPlaneTemplate": under("spec.template.spec", controlPlaneMoves),
}

// Moves returns how a core or kubeadm kind differs between v1beta1 and v1beta2.
func Moves(kind string) []Move { return movesByKind[kind] }

// ToV1Beta2 returns where a v1beta1 path is in v1beta2, and the innermost move that applies, if any. A dropped field gives nil.
func ToV1Beta2(kind string, path manifest.Path) (manifest.Path, *Move) {
	return translate(kind, path, func(m *Move) (from, to manifest.Path) { return m.Old, m.New })
}

// ToV1Beta1 returns where a v1beta2 path is in v1beta1, and the innermost move that applies, if any.
func ToV1Beta1(kind string, path manifest.Path) (manifest.Path, *Move) {
	return translate(kind, path, func(m *Move) (from, to manifest.Path) { return m.New, m.Old })
}

func translate(kind string, path manifest.Path, direction func(*Move) (from, to manifest.Path)) (manifest.Path, *Move) {
	var best *Move
	longest, moves := 0, movesByKind[kind]
	for i := range moves {
		if from, _ := direction(&moves[i]); len(from) > longest && path.Under(from) {
			best, longest = &moves[i], len(from)
		}
	}
	if best == nil {
		return path, nil
	}
	from, to := direction(best)
	if to == nil {
		return nil, best
	}
	result, next := to.Child(path[len(from):]...), 0
	for i, segment := range from {
		if segment == "*" {
			next += slices.Index(to[next:], "*") + 1
			result[next-1] = path[i]
		}
	}
	return result, best
}
