// Package providers has the rules about what providers' rule packs and a cluster's admission policies object to.
package providers

import "github.com/capi-ls/capi-ls/internal/check/rule"

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Providers and policies",
	providerRule, providerFeatureGate, providerNeeds, providerRef, secretKey, providerContract, packMistake, admissionPolicy,
)
