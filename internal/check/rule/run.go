package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
)

// Result is what the rules make of one object or one file.
type Result struct {
	Issues []*Issue
	// Failures are internal errors. Each has cost one rule on one object.
	Failures []string
	// Account has the stages that have run.
	Account ledger.Account
}

// With returns the sum of two results for one subject. Neither is changed.
func (r Result) With(other Result) Result {
	r.Issues, r.Failures = slices.Concat(r.Issues, other.Issues), slices.Concat(r.Failures, other.Failures)
	r.Account.Merge(other.Account)
	return r
}

// CheckObject runs the rules that look at an object. account says how the stages have ended that the rules have asked for.
func (s Set) CheckObject(p *Pass, account func(*Pass) ledger.Account) Result {
	run := runner{subject: nameInFailure(p.Object)}
	for _, rule := range s {
		for _, look := range rule.Objects {
			run.guard(rule, func(r *Reporter) {
				p.Reporter = r
				look(p)
			})
		}
	}
	run.guard(nil, func(*Reporter) { run.Account = account(p) })
	for _, i := range run.Issues {
		for _, involved := range i.objects() {
			p.Pin(involved)
		}
	}
	return run.finish()
}

// CheckText runs the rules that read the text of a unit's file.
func (s Set) CheckText(unit *build.Unit) Result {
	run := runner{subject: func() string { return unit.File.Path }}
	p := &TextPass{memo: memo{}, Unit: unit, File: unit.File}
	for _, rule := range s {
		if rule.Text != nil {
			run.guard(rule, func(r *Reporter) {
				p.Reporter = r
				rule.Text(p)
			})
		}
	}
	return run.finish()
}

// CheckUpdate runs the rules that hold an object against the one that it replaces, and then a function that completes their result.
func (s Set) CheckUpdate(update Update, complete func(*UpdatePass, *Result)) Result {
	run := runner{subject: nameInFailure(update.Object)}
	p := &UpdatePass{memo: memo{}, Update: update}
	for _, rule := range s {
		if rule.Update != nil {
			run.guard(rule, func(r *Reporter) {
				p.Reporter = r
				rule.Update(p)
			})
		}
	}
	run.guard(nil, func(*Reporter) { complete(p, &run.Result) })
	return run.finish()
}

// CheckIgnore runs the rules that judge an ignore comment.
func (s Set) CheckIgnore(comment Ignore) Result {
	run := runner{subject: func() string { return comment.File.Path }}
	for _, rule := range s {
		if rule.Ignore != nil {
			run.guard(rule, func(r *Reporter) { rule.Ignore(&IgnorePass{r, comment, s}) })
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
	reporter Reporter
}

// guard runs one rule, or with nil what all rules share. A panic costs only that.
func (r *runner) guard(rule *Rule, run func(*Reporter)) {
	defer func() {
		if cause := recover(); cause != nil {
			where := "its analysis"
			if rule != nil {
				where = fmt.Sprintf("rule %q", rule.ID)
			}
			r.Failures = append(r.Failures, fmt.Sprintf("%s: internal error in %s: %v; other results are complete", r.subject(), where, cause))
		}
	}()
	r.reporter = Reporter{rule: rule}
	run(&r.reporter)
	r.Issues = append(r.Issues, r.reporter.Issues...)
}

// finish puts the issues in an order that does not depend on that of the rules.
func (r *runner) finish() Result {
	slices.SortStableFunc(r.Issues, func(a, b *Issue) int { return cmp.Or(a.Step-b.Step, strings.Compare(a.Rule.ID, b.Rule.ID)) })
	numberRepeats(r.Issues)
	for _, i := range r.Issues {
		i.Fixes = sync.OnceValue(i.resolveFixes)
	}
	return r.Result
}
