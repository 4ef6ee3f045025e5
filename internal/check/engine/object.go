package engine

import (
	"cmp"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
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
	return c.results.Get(a, object, func(reader *analysis.Reader) rule.Result { return checkWithEachClass(rules.All(), reader, object) })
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

func checkWithEachClass(s rule.Set, reader *analysis.Reader, object *build.Object) rule.Result {
	var results []rule.Result
	for _, alternative := range reader.Alternatives(object) {
		results = append(results, runOn(s, alternative, object))
	}
	own := runOn(s, reader, object)
	if results == nil {
		return own
	}
	return agreed(results, own)
}

func runOn(s rule.Set, reader *analysis.Reader, object *build.Object) rule.Result {
	return s.CheckObject(rule.NewPass(reader, object), func(p *rule.Pass, result *rule.Result) {
		result.Skipped = subject.Skipped(p, result.Issues)
		result.Unchecked = reader.Schema(object) == nil && object.Kind != "" && !subject.OwnType(p).IsCertain()
	})
}

// agreed returns what a Cluster draws whichever of several classes is its own. undecided is its result with no class.
func agreed(results []rule.Result, undecided rule.Result) rule.Result {
	type point struct {
		rule     *rule.Rule
		severity finding.Severity
		kind, at string
	}
	pointOf := func(i *rule.Issue) point { return point{i.Rule, i.Severity, i.At.Object.Kind, i.At.Path.Pointer()} }
	common, allAgree := rule.Result{Unchecked: undecided.Unchecked}, true
	for n, result := range results {
		common.Failures, common.Skipped = append(common.Failures, result.Failures...), cmp.Or(common.Skipped, result.Skipped)
		for _, i := range result.Issues {
			isSame := func(other *rule.Issue) bool { return pointOf(other) == pointOf(i) }
			lacksIt := func(other rule.Result) bool { return !slices.ContainsFunc(other.Issues, isSame) }
			if slices.ContainsFunc(results, lacksIt) {
				allAgree = false
			} else if n == 0 || !i.At.Object.Is("Cluster") { // each class has its own copy of a shared fault
				common.Issues = append(common.Issues, i)
			}
		}
	}
	if !allAgree {
		common.Skipped = undecided.Skipped
	}
	return common
}
