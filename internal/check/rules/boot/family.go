// Package boot has the rules about the files and the commands that a node boots with.
package boot

import "github.com/capi-ls/capi-ls/internal/check/rule"

// Family lists the rules, in the order of the manual.
var Family = rule.Family("A node's boot",
	fileContent, kubeadmPatchUnused, unmountedFile, kubeVIPAdminConf, shellSyntax, jinjaRule, kubeadmNetwork, cloudConfig,
	userDataSize, ignitionConfig, talosConfig, distributionConfig, addOnContent,
)
