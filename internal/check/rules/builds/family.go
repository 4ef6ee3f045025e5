// Package builds has the rules about Kustomize, Helm, Flux and Argo CD.
package builds

import "github.com/capi-ls/capi-ls/internal/check/rule"

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Kustomize, Helm, Flux and Argo CD",
	buildFailed, buildSkipped, overlayMatchesNothing,
	overlayOperationKey, overlayReplacesList, fluxVariableUnset, fluxNamespaceMissing, clusterDeleted,
	valueUnread, valueNeverGiven, valuesNotNamed, renderedTwice,
)
