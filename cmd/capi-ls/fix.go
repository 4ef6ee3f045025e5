package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/atomicfile"
	"github.com/capi-ls/capi-ls/internal/finding"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/report"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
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

// applyFixes fixes in memory until nothing changes, since one fix can uncover the next, and then writes or prints each file once.
// It returns the findings of the files as they then are on disk.
func (f *fixFlags) applyFixes(cmd *cobra.Command, w *workspace.Workspace, check func() (finding.Report, error)) (finding.Report, error) {
	original, changed, total := w.Snapshot, map[string]string{}, 0
	first, err := check()
	found := first
	for round := 0; round < finding.MaxFixRounds && err == nil; round++ {
		texts, fixed := finding.Fixed(found.Findings, f.unsafe)
		if total += fixed; fixed == 0 {
			break
		}
		for path, content := range texts {
			changed[path] = content
		}
		w.Snapshot = w.With(texts)
		found, err = check()
	}
	for _, path := range manifest.Keys(changed) {
		if before := original.File(path).Text; err != nil {
			break
		} else if f.diff {
			_, err = io.WriteString(cmd.OutOrStdout(), report.Diff(path, before, changed[path]))
		} else {
			err = atomicfile.Rewrite(path, before, changed[path])
		}
	}
	verb := "fixed"
	if f.diff {
		verb, found = "would fix", first
	}
	if err == nil {
		cmd.PrintErrf("%s %s in %s\n", verb, text.Count(total, "finding"), text.Count(len(changed), "file"))
	}
	return found, err
}
