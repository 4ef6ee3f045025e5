// Package references has the rules about references between objects, and about a Machine's bootstrap.
package references

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("References and bootstrap",
	unresolvedRef, unknownCluster, topologyOwnRef, wrongRefKind, bootstrapMissing, bootstrapEmptySecret, bootstrapSecretName,
	classBootstrapMissing,
)
