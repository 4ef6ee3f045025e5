package engine

import (
	"context"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// branchIssues enters the branches of the reported charts in the ledger, and returns the faults in those that no release takes.
func (c *checker) branchIssues(ctx context.Context) []located {
	if c.Quick || ctx.Err() != nil {
		return nil
	}
	explored := c.Explore(c.files)
	for _, branch := range explored.Branches {
		if c.reported[branch.File.Path] || c.File(branch.File.Path) == nil {
			c.ledger.Open(ledger.Branch, entry{file: branch.File, span: branch.Span}).Close(branch.Outcome, ledger.Build)
		}
	}
	var issues []*rule.Issue
	for i, result := range c.checkObjects(ctx, explored.Objects) {
		issues = append(issues, c.take(result)...)
		for _, gap := range result.Account.Gaps() {
			if gap.Reason == ledger.NoCRD { // a branch owes only the schema, since its other stages depend on the values
				c.ledger.Open(ledger.Branch, entry{object: explored.Objects[i]}).Close(gap, ledger.Build)
			}
		}
	}
	found := slices.DeleteFunc(locateAll(issues), func(l located) bool {
		return l.File == build.MadeUp || c.Config.Excludes(l.File.Path) || !c.reported[l.File.Path] && c.File(l.File.Path) != nil
	})
	return append(found, c.buildIssues(explored.Problems)...)
}
