// Package diagnostics lets a Go program check Cluster API files as `capi-ls check` does. It never uses the network.
package diagnostics

import (
	"context"
	"errors"
	"slices"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Settings are what the flags of `capi-ls check` add to each folder's .capi-ls.yaml.
type Settings struct {
	// CRDs are files or folders with the providers' CRDs.
	CRDs []string
	// Variables are the values of ${NAME} placeholders.
	Variables map[string]string
}

// Result is what CheckPaths finds.
type Result struct {
	Findings []Finding
	// Skipped lists what was not checked. A result without findings is clean only as far as this is empty.
	Skipped []Skipped
}

// Finding is one problem, at the text that causes it.
type Finding struct {
	Position
	// Rule is an ID that `capi-ls explain` describes. Severity is "error", "warning" or "info".
	Rule, Severity, Message string
}

// Skipped is a file or an object that was not checked, or only in part.
type Skipped struct {
	Position
	// Reason is one of the fixed words of the JSON report. Detail and Remedy are for people.
	Reason, Detail, Remedy string
}

// Position is a place in a file. Path is absolute. Line and Column count from 1, and Column counts characters.
type Position struct {
	Path         string
	Line, Column int
}

// CheckPaths checks files and folders as `capi-ls check` does. With an error, the result holds what could be checked all the same.
func CheckPaths(ctx context.Context, paths []string, settings Settings) (Result, error) {
	if slices.Contains(paths, "-") {
		return Result{}, errors.New("CheckPaths reads files and folders, not standard input")
	}
	var result Result
	workspaces, err := workspace.Load(paths, workspace.Options{CRDs: settings.CRDs, Variables: settings.Variables, Rules: rules.Summaries()})
	problems, options := []error{err}, engine.Options{Cache: new(engine.Cache)}
	for _, w := range workspaces {
		if err := w.Config.Err(); err != nil {
			problems = append(problems, err)
			continue
		}
		options.LeftOut = w.Exclusions()
		report, err := engine.Check(ctx, build.Of(w.Snapshot), w.Reported(), options)
		if err != nil {
			return Result{}, err
		}
		for _, f := range report.Findings {
			result.Findings = append(result.Findings, Finding{positionOf(f.File, f.Span), f.Rule, string(f.Severity), f.Message})
		}
		for _, s := range report.Skipped {
			result.Skipped = append(result.Skipped, Skipped{positionOf(s.File, s.Span), string(s.Reason), s.Detail, s.Remedy})
		}
		for _, failure := range report.Failures {
			problems = append(problems, errors.New(failure))
		}
	}
	return result, errors.Join(problems...)
}

func positionOf(file *workspace.File, span text.Span) Position {
	at := file.Lines().Position(span.Start)
	return Position{file.Path, at.Line, at.Column}
}
