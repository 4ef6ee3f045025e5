package rewrite

import (
	"maps"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// Check returns the findings that are to be fixed in some units.
type Check func(*build.Units) (finding.Report, error)

// Guarded returns a check whose findings have no fix for a file that must not be written.
func Guarded(check Check, guard atomicfile.Guard) Check {
	isRefused := func(change finding.Change) bool { return guard(change.File.Path) != nil }
	return func(units *build.Units) (finding.Report, error) {
		report, err := check(units)
		for i, f := range report.Findings {
			if slices.ContainsFunc(f.Fixes, func(fix finding.Fix) bool { return slices.ContainsFunc(fix.Changes, isRefused) }) {
				report.Findings[i].Fixes = nil
			}
		}
		return report, err
	}
}

// Result is what fixing does to a workspace.
type Result struct {
	// Changes are in order of path.
	Changes []atomicfile.Change
	// Fixed counts the findings that they mend, and Withdrawn the unsafe fixes that were left out since more errors would follow.
	Fixed, Withdrawn int
	// Before and After are the reports without the changes and with them.
	Before, After finding.Report
}

// FixAll applies safe fixes until none is left, since one can uncover the next.
//
// With unsafe, it then applies the other fixes of the findings that are there by then, and none of what those uncover: a guess is
// not stacked on a guess. The guesses in a document are withdrawn if it would have more errors with them.
func FixAll(units *build.Units, check Check, unsafe bool) (Result, error) {
	before, err := check(units)
	if err != nil {
		return Result{}, err
	}
	s, withdrawn := state{units: units, report: before}, 0
	if s, err = s.settle(check); err == nil && unsafe {
		s, withdrawn, err = s.guess(check)
	}
	return Result{Changes(units, s.texts), s.fixed, withdrawn, before, s.report}, err
}

// state is the workspace after some fixes.
type state struct {
	units  *build.Units
	report finding.Report
	// texts holds the files that have changed, by path.
	texts map[string]string
	fixed int
}

// apply makes the fixes of some findings, and checks the result. It returns false if they change nothing.
func (s state) apply(findings []finding.Finding, unsafe bool, check Check) (next state, changed bool, err error) {
	texts, fixed := Fixed(findings, unsafe)
	if len(texts) == 0 {
		return s, false, nil
	}
	next = state{units: s.units.With(texts), texts: map[string]string{}, fixed: s.fixed + fixed}
	maps.Copy(next.texts, s.texts)
	maps.Copy(next.texts, texts)
	next.report, err = check(next.units)
	return next, true, err
}

// maxRounds bounds how often safe fixes are applied, in case two undo each other.
const maxRounds = 10

func (s state) settle(check Check) (_ state, err error) {
	for round, changed := 0, true; changed && err == nil && round < maxRounds; round++ {
		s, changed, err = s.apply(s.report.Findings, false, check)
	}
	return s, err
}

func (s state) guess(check Check) (guessed state, withdrawn int, err error) {
	guesses := slices.DeleteFunc(slices.Clone(s.report.Findings), func(f finding.Finding) bool { return f.Fixes == nil })
	errorsBefore := errorsByDocument(s.report)
	for range maxRounds {
		if guessed, _, err = s.apply(guesses, true, check); err == nil {
			guessed, err = guessed.settle(check)
		}
		errorsAfter, tried := errorsByDocument(guessed.report), len(guesses)
		guesses = slices.DeleteFunc(guesses, func(f finding.Finding) bool { return errorsAfter[documentOf(f)] > errorsBefore[documentOf(f)] })
		if err != nil || len(guesses) == tried {
			break
		}
		withdrawn += tried - len(guesses)
	}
	return guessed, withdrawn, err
}

// document names a YAML document across fixes, by the kind and name of its object. A fix seldom changes those, and often moves it.
type document struct{ path, name string }

func documentOf(f finding.Finding) document {
	named := document{path: f.File.Path}
	if d := f.File.DocumentAt(f.Span.Start); d != nil {
		named.name = manifest.String(d.Value, manifest.P("kind")) + " " + manifest.String(d.Value, manifest.P("metadata.name"))
	}
	return named
}

func errorsByDocument(report finding.Report) map[document]int {
	counts := map[document]int{}
	for _, f := range report.Findings {
		if f.Severity == finding.Error {
			counts[documentOf(f)]++
		}
	}
	return counts
}
