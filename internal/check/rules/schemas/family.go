// Package schemas has the rules about what the API server refuses by a kind's CRD.
package schemas

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Schemas",
	unknownKind, unservedVersion, deprecatedVersion, noSchema, unknownField, missingField, wrongType, invalidValue,
	duplicateItem, invalidMetadata, schemaRule,
)
