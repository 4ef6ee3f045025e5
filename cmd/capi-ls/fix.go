package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type fixFlags struct{ fix, unsafe, diff bool }

func (f *fixFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.fix, "fix", false, "apply the safe fixes, and report what is left")
	cmd.Flags().BoolVar(&f.unsafe, "unsafe", false, "with --fix or --diff, take the fixes that are guesses or may roll Machines too")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the fixes as a unified diff, and change nothing")
}

func (f *fixFlags) validate(paths []string) error {
	switch {
	case f.unsafe && !f.fix && !f.diff:
		return errors.New("--unsafe goes with --fix or --diff")
	case f.fix && !f.diff && slices.Contains(paths, "-"):
		return errors.New("--fix cannot write to standard input; --diff shows the fixes")
	}
	return nil
}

// applyFixes writes or prints the fixes. It returns the findings of the files as they then are on disk.
func (f *fixFlags) applyFixes(cmd *cobra.Command, units *build.Units, check rewrite.Check) (finding.Report, error) {
	refused := map[string]error{}
	guard := func(path string) error {
		if _, isKnown := refused[path]; !isKnown && path != workspace.Stdin {
			refused[path] = units.Boundary.CheckWrite(path)
		}
		return refused[path]
	}
	result, err := rewrite.FixAll(units, rewrite.Guarded(check, guard), f.unsafe)
	if err == nil {
		err = deliver(cmd, units, result.Changes, !f.diff)
	}
	if err != nil {
		return finding.Report{}, err
	}
	verb, onDisk := "fixed", result.After
	if f.diff {
		verb, onDisk = "would fix", result.Before
	}
	cmd.PrintErrf("%s %s in %s\n", verb, text.Count(result.Fixed, "finding"), text.Count(len(result.Changes), "file"))
	for _, path := range manifest.Keys(refused) {
		if refused[path] != nil {
			cmd.PrintErrf("left %s unfixed, since %v; name it to have it fixed\n", report.Printable(report.Path(path)), refused[path])
		}
	}
	if result.Withdrawn > 0 {
		cmd.PrintErrf("left %s unfixed, since more errors would follow; make those changes by hand\n", text.Count(result.Withdrawn, "finding"))
	}
	return onDisk, nil
}

// deliver writes changes to the files, or else prints them as a unified diff.
func deliver(cmd *cobra.Command, units *build.Units, changes []atomicfile.Change, write bool) error {
	if write {
		return atomicfile.RewriteAll(units.Boundary.CheckWrite, changes)
	}
	texts := map[string]string{}
	for _, change := range changes {
		texts[change.Path] = change.After
	}
	// A fix may be just what lets a value be recognised as a password.
	var cache analysis.Cache
	before, after := cache.Analyze(units), cache.Analyze(units.With(texts))
	for _, change := range changes {
		passwords := credential.Of(before, after.Read(change.Path))
		passwords.AddSet(credential.Of(after, after.Read(change.Path)))
		diff, isExact := report.Diff(change.Path, change.Before, change.After, passwords)
		if _, err := io.WriteString(cmd.OutOrStdout(), diff); err != nil {
			return err
		}
		if !isExact {
			cmd.PrintErrf("the diff of %s hides a credential, so it cannot be applied as a patch\n", report.Printable(report.Path(change.Path)))
		}
	}
	return nil
}
