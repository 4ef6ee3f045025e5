// Package upgrades has the rules about Kubernetes' versions, and about the flags and gates that each has.
package upgrades

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Versions and upgrades",
	versionSkew, kubeadmSkew, kubeadmVersion, controlPlaneStep, imageVersion, componentFlag, flagValue, componentGate,
	deprecatedFlag,
)
