package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/classtest"
	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

type testCommand struct {
	workspaceFlags
	format   choice
	coverage bool
}

func newTestCommand() *cobra.Command {
	c := &testCommand{format: choice{"text", manifest.Keys(report.TestFormats)}}
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run the tests of ClusterClasses",
		Long: `Run the *` + classtest.Suffix + ` files, which state what a ClusterClass must generate or refuse for some variables.
With no path, look in the working directory.
Exit codes: 0 all passed, 1 a test failed, 2 could not run.`,
		RunE: c.run,
	}
	c.register(cmd)
	c.format.register(cmd, "format", "the output format")
	cmd.Flags().BoolVar(&c.coverage, "coverage", false, "name the patches, conditions and variables that no test or Cluster exercises")
	return cmd
}

func (c *testCommand) run(cmd *cobra.Command, paths []string) error {
	// A file's class lies beside it, so its folder is read too.
	var folders, asked []string
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if _, absent := os.Stat(path); cmp.Or(err, absent) != nil {
			return cmp.Or(err, absent)
		}
		if asked = append(asked, absolute); !workspace.IsFolder(path) {
			path = filepath.Dir(path)
		}
		folders = append(folders, path)
	}
	workspaces, err := c.load(cmd, folders)
	if err != nil {
		return err
	}
	var all report.Tests
	for _, w := range workspaces {
		files := slices.DeleteFunc(w.Reported(), func(file *workspace.File) bool { return asked != nil && !workspace.Within(asked, file.Path) })
		if err := c.runIn(cmd, w, files, &all); err != nil {
			return err
		}
	}
	if all.Suites == nil && all.Coverage == nil {
		return errors.New("there is no *" + classtest.Suffix + " file in these paths")
	}
	err = report.TestFormats[c.format.value](cmd.OutOrStdout(), all, report.Options{Color: hasColor(cmd.OutOrStdout())})
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(all.Suites, func(s classtest.Suite) bool { return s.Mistakes != nil }):
		return errors.New("a file of tests has a mistake, so its tests did not run")
	case slices.ContainsFunc(all.Suites, func(s classtest.Suite) bool { return s.Findings() != nil }):
		return errFindings
	}
	return nil
}

func (c *testCommand) runIn(cmd *cobra.Command, w *workspace.Workspace, files []*workspace.File, all *report.Tests) error {
	units := build.Of(w.Snapshot)
	if w.Config.Path == "" && len(files) > 0 { // without settings to mark the workspace, the class may be anywhere in the repository
		units = build.Of(w.WholeRepository(files[0].Path))
	}
	var suites []classtest.Suite
	var classes []*build.Object
	for _, file := range files {
		if !classtest.IsPath(file.Path) {
			continue
		}
		suite, err := classtest.Run(cmd.Context(), units, file)
		if err != nil {
			return err
		}
		if suites = append(suites, suite); suite.Class != nil {
			classes = append(classes, suite.Class)
		}
	}
	if all.Suites = append(all.Suites, suites...); !c.coverage {
		return nil
	}
	a, seen := analysis.New(units), map[digest.Sum]bool{}
	for _, class := range append(classes, units.AppliedFrom(files...)...) {
		if describe.IsClass(class) && !seen[class.Digest()] {
			seen[class.Digest()], all.Coverage = true, append(all.Coverage, classtest.CoverageOf(a, class, suites))
		}
	}
	return nil
}
