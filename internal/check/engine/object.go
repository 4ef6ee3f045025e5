package engine

import (
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/node"
	"github.com/capi-ls/capi-ls/internal/check/rule"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/check/subject"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Cache keeps results by content, from one check to the next and from one workspace to another. The zero value is ready.
type Cache struct {
	Analysis analysis.Cache
	results  analysis.Results[rule.Result]
}

// CheckObject runs every rule on an object, unless nothing that they read has changed since they last ran.
func (c *Cache) CheckObject(a *analysis.Analysis, object *build.Object) rule.Result {
	return c.results.Get(a, object, func(reader *analysis.Reader) rule.Result { return checkWithEachClass(reader, object) })
}

// Computed returns how many objects have been checked, as opposed to found unchanged.
func (c *Cache) Computed() int { return c.results.Computed() }

// Sweep forgets what has not been used since the last sweep. A process that lives long calls it after each check of everything.
func (c *Cache) Sweep() {
	c.Analysis.Sweep()
	c.results.Sweep()
}

// Trim is analysis.Cache.Trim for all that is kept.
func (c *Cache) Trim() {
	c.Analysis.Trim()
	c.results.Trim()
}

// checkWithEachClass checks an object, and a Cluster whose class may be any of several with each of them.
func checkWithEachClass(reader *analysis.Reader, object *build.Object) rule.Result {
	var results []rule.Result
	for _, alternative := range reader.Alternatives(object) {
		results = append(results, checkWith(alternative, object))
	}
	own := checkWith(reader, object)
	if results == nil {
		return own
	}
	return agreed(results, own)
}

func checkWith(reader *analysis.Reader, object *build.Object) rule.Result {
	return rules.All().CheckObject(rule.NewPass(reader, object), func(p *rule.Pass) ledger.Account {
		account := subject.AccountOf(p)
		account.Merge(node.AccountOf(p))
		return account
	})
}

// agreed returns what a Cluster draws whichever of several classes is its own. undecided is its result with no class.
func agreed(results []rule.Result, undecided rule.Result) (common rule.Result) {
	// The classes have one name, but may lie in different namespaces, and their templates have names of their own.
	pointOf := func(i *rule.Issue) rule.ID {
		id := i.ID()
		id.Object.Namespace, id.Object.Name = "", ""
		return id
	}
	allAgree := true
	for n, result := range results {
		common = common.With(rule.Result{Failures: result.Failures, Account: result.Account})
		for _, i := range result.Issues {
			isSame := func(other *rule.Issue) bool { return other.Severity == i.Severity && pointOf(other) == pointOf(i) }
			lacksIt := func(other rule.Result) bool { return !slices.ContainsFunc(other.Issues, isSame) }
			if slices.ContainsFunc(results, lacksIt) {
				allAgree = false
			} else if n == 0 || !i.At.Object.Is("Cluster") { // each class has its own copy of a shared fault
				common.Issues = append(common.Issues, i)
			}
		}
	}
	if !allAgree {
		common.Account = undecided.Account
	}
	return common
}
