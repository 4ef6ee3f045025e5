// Package rules lists every rule. Each folder below it is one family, in which a rule's value stands beside its function.
//
// To add a rule, write its value and its function in a family's folder, and name it in that folder's family.go.
package rules

import (
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules/admissions"
	"github.com/capi-ls/capi-ls/internal/check/rules/boot"
	"github.com/capi-ls/capi-ls/internal/check/rules/builds"
	"github.com/capi-ls/capi-ls/internal/check/rules/controllers"
	"github.com/capi-ls/capi-ls/internal/check/rules/patches"
	"github.com/capi-ls/capi-ls/internal/check/rules/providers"
	"github.com/capi-ls/capi-ls/internal/check/rules/reading"
	"github.com/capi-ls/capi-ls/internal/check/rules/references"
	"github.com/capi-ls/capi-ls/internal/check/rules/schemas"
	"github.com/capi-ls/capi-ls/internal/check/rules/settings"
	"github.com/capi-ls/capi-ls/internal/check/rules/updates"
	"github.com/capi-ls/capi-ls/internal/check/rules/upgrades"
)

// All returns every rule, family by family. The caller must not change the list.
func All() rule.Set { return all }

var all = slices.Concat(reading.Family, schemas.Family, admissions.Family, providers.Family, references.Family, patches.Family,
	settings.Family, upgrades.Family, boot.Family, controllers.Family, builds.Family, updates.Family)

// Summaries returns each rule's summary by its ID. The caller must not change it.
func Summaries() map[string]string { return summaries() }

var summaries = sync.OnceValue(func() map[string]string {
	byID := map[string]string{}
	for _, rule := range all {
		byID[rule.ID] = rule.Summary
	}
	return byID
})
