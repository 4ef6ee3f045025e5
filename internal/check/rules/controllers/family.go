// Package controllers has the rules about what controllers need beyond admission.
package controllers

import "github.com/capi-ls/capi-ls/internal/check/rule"

// Family lists the rules, in the order of the manual.
var Family = rule.Family("What controllers need",
	resourceSetSecret, sharedObject, scaleFromZero, sharedPlaceholder, controllerTemplate,
)
