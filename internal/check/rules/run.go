package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Result is what the rules make of one object or one file.
type Result struct {
	Issues []*Issue
	// Failures are internal errors. Each has cost one rule on one object.
	Failures []string
	// Skipped says what was not checked, or only in part. It is nil if all was.
	Skipped *ledger.Outcome
	// Unchecked marks an object whose CRD is not known.
	Unchecked bool
}

// Cache keeps results by content, from one check to the next and from one workspace to another. The zero value is ready.
type Cache struct {
	Analysis analysis.Cache
	results  analysis.Results[Result]
}

// CheckObject runs every rule on an object, unless nothing that they read has changed since they last ran.
func (c *Cache) CheckObject(a *analysis.Analysis, object *build.Object) Result {
	return c.results.Get(a, object, func(reader *analysis.Reader) Result { return all.checkObject(reader, object) })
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

func (s Set) checkObject(reader *analysis.Reader, object *build.Object) Result {
	var results []Result
	for _, alternative := range reader.Alternatives(object) {
		results = append(results, s.runOn(alternative, object))
	}
	own := s.runOn(reader, object)
	if results == nil {
		return own
	}
	return agreed(results, own)
}

func (s Set) runOn(reader *analysis.Reader, object *build.Object) Result {
	shared := newFacts(reader, object)
	run := runner{subject: nameInFailure(object)}
	p := &pass{facts: shared}
	for _, rule := range s {
		for _, look := range rule.objects {
			run.guard(rule, func(r *reporter) {
				p.reporter = r
				look(p)
			})
		}
	}
	run.guard(nil, func(*reporter) {
		run.Skipped = shared.skipped(run.Issues)
		run.Unchecked = reader.Schema(object) == nil && object.Kind != "" && !shared.ownType().isCertain()
	})
	for _, i := range run.Issues {
		for _, involved := range i.objects() {
			reader.Pin(involved)
		}
	}
	return run.finish()
}

// agreed returns what a Cluster draws whichever of several classes is its own. undecided is its result with no class.
func agreed(results []Result, undecided Result) Result {
	type point struct {
		rule     *Rule
		severity finding.Severity
		kind, at string
	}
	pointOf := func(i *Issue) point { return point{i.Rule, i.Severity, i.At.Object.Kind, i.At.Path.Pointer()} }
	common, allAgree := Result{Unchecked: undecided.Unchecked}, true
	for n, result := range results {
		common.Failures, common.Skipped = append(common.Failures, result.Failures...), cmp.Or(common.Skipped, result.Skipped)
		for _, i := range result.Issues {
			isSame := func(other *Issue) bool { return pointOf(other) == pointOf(i) }
			lacksIt := func(other Result) bool { return !slices.ContainsFunc(other.Issues, isSame) }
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

// CheckText runs the rules that read the text of a unit's file.
func (s Set) CheckText(unit *build.Unit) Result {
	run := runner{subject: func() string { return unit.File.Path }}
	p := newTextPass(unit)
	for _, rule := range s {
		if rule.text != nil {
			run.guard(rule, func(r *reporter) {
				p.reporter = r
				rule.text(p)
			})
		}
	}
	return run.finish()
}

// CheckUpdate runs the rules that hold an object against the one that it replaces.
func (s Set) CheckUpdate(update Update) Result {
	run := runner{subject: nameInFailure(update.Object)}
	p := newUpdatePass(update)
	for _, rule := range s {
		if rule.update != nil {
			run.guard(rule, func(r *reporter) {
				p.reporter = r
				rule.update(p)
			})
		}
	}
	return run.finish()
}

// CheckIgnore runs the rules that judge an ignore comment.
func (s Set) CheckIgnore(comment Ignore) Result {
	run := runner{subject: func() string { return comment.File.Path }}
	for _, rule := range s {
		if rule.ignore != nil {
			run.guard(rule, func(r *reporter) { rule.ignore(&ignorePass{r, comment, s}) })
		}
	}
	return run.finish()
}

func nameInFailure(object *build.Object) func() string {
	return func() string { return fmt.Sprintf("%s: %s %q", object.File.Path, object.Kind, object.Name) }
}

// runner gathers the results of the rules on one subject.
type runner struct {
	Result
	subject  func() string
	reporter reporter
}

// guard runs one rule, or with nil what all rules share. A panic costs only that.
func (r *runner) guard(rule *Rule, run func(*reporter)) {
	defer func() {
		if cause := recover(); cause != nil {
			where := "its analysis"
			if rule != nil {
				where = fmt.Sprintf("rule %q", rule.ID)
			}
			r.Failures = append(r.Failures, fmt.Sprintf("%s: internal error in %s: %v; other results are complete", r.subject(), where, cause))
		}
	}()
	r.reporter = reporter{rule: rule}
	run(&r.reporter)
	r.Issues = append(r.Issues, r.reporter.issues...)
}

// finish puts the issues in an order that does not depend on that of the rules.
func (r *runner) finish() Result {
	slices.SortStableFunc(r.Issues, func(a, b *Issue) int { return cmp.Or(a.step-b.step, strings.Compare(a.Rule.ID, b.Rule.ID)) })
	for _, i := range r.Issues {
		i.Fixes = sync.OnceValue(i.resolveFixes)
	}
	return r.Result
}
