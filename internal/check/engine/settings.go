package engine

import (
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rules"
)

// settingsIssues returns what the rules find in the configuration and in the packs that it names. Every result rests on those, so their
// issues are reported whichever files were asked for, and whatever the base has.
func (c *checker) settingsIssues() []located {
	for _, mistake := range c.PackMistakes() {
		c.ledger.Open(ledger.Document, entry{file: mistake.Source, span: mistake.Span}).
			Close(ledger.Skip(ledger.DeadRule, mistake.Message, "correct the pack"), ledger.Classify)
	}
	issues := c.take(rules.All().CheckSettings(c.Analysis, slices.Collect(maps.Keys(c.accounts))))
	return c.withSeverities(c.withoutIgnored(locateAll(issues)))
}

// noteAssumptions names the releases whose built-in CRDs have judged the reported objects, where nothing pins the cluster's own.
func (c *checker) noteAssumptions() {
	for object := range c.accounts {
		if assumed := c.Target.Catalog.Kind(object.Group(), object.Kind).Assumption(); assumed != nil && !assumed.IsUnfetched {
			c.report.Assume(assumed.String())
		}
	}
}
