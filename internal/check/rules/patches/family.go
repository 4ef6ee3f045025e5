// Package patches has the rules about a ClusterClass's patches, and about the objects that they generate.
package patches

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Patches and generated objects",
	patchPath, patchDropped, patchValue, templateInValue, patchTemplate, patchNoValue, templateFormat, patchOverwrites,
	generatedInvalid, unknownVariablePath, builtinUnavailable, variableUnset, templateComparison, patchNeverEnabled,
	variableUnused, overrideUnused,
)
