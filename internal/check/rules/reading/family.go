// Package reading has the rules about a file's text: its syntax, its placeholders and its ignore comments.
package reading

import (
	"github.com/capi-ls/capi-ls/internal/check/rule"
)

// Family lists the rules, in the order of the manual.
var Family = rule.Family("Reading",
	yamlSyntax, duplicateField, inputLimit, templateSkipped, placeholderSyntax, shellVariable, InvalidConfig, staleIgnore,
)
