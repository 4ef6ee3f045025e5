// Package updates has the rules that hold an object against the one that it replaces.
package updates

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Updates, under check --base",
	immutableField, versionChange, updateRefused, templateEdited, storedDefault, applyOrder, removedInUse,
)
