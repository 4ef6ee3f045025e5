// Package admissions has the rules about what Cluster API's own webhooks refuse.
package admissions

import "github.com/capi-ls/capi-ls/internal/check/rule"

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Admission",
	featureDisabled, featureGateUnstated, variableSchema, patchSelector, invalidPatch, variableUndeclared, variableMissing, variableValue,
	unknownWorkerClass, clusterNameMismatch, invalidReference, invalidHealthCheck, invalidKubeadmConfig, invalidRollout,
	invalidNaming, invalidTaint, invalidSelector, invalidVersion, invalidNetwork, invalidReplicas, invalidSpec,
)
