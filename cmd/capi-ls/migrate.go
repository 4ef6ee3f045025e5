package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/rewrite"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/migrate"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type migrateCommand struct {
	workspaceFlags
	migrate.Options
	write bool
}

func newMigrateCommand() *cobra.Command {
	c := &migrateCommand{}
	cmd := &cobra.Command{
		Use:   "migrate [PATH...|-]",
		Short: "Move core and kubeadm objects from v1beta1 to v1beta2, patches included",
		Long: `Move core and kubeadm objects from v1beta1 to v1beta2, with the patches of ClusterClasses, and print the change as a diff.
A file is migrated only if its objects, and all that its Clusters generate, are proven to stay the same.
Standard error lists what is left, and what to do about it.

Exit codes: 0 nothing is left, 1 a file could not be migrated, 2 could not run.`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().BoolVar(&c.write, "write", false, "change the files, and print no diff")
	cmd.Flags().BoolVar(&c.ExtensionsReady, "extensions-ready", false,
		"the runtime extensions behind external patches take v1beta2 kubeadm templates")
	return cmd
}

func (c *migrateCommand) run(cmd *cobra.Command, paths []string) error {
	if c.write && slices.Contains(paths, "-") {
		return errors.New("--write cannot write to standard input; without it, migrate prints the diff")
	}
	workspaces, err := c.load(cmd, paths)
	if err != nil {
		return err
	}
	results, err := c.planAll(cmd, workspaces)
	if err != nil {
		return err
	}
	migrated, left := 0, map[*workspace.File]bool{}
	for i, result := range results {
		units := build.Of(workspaces[i].Snapshot)
		if err := deliver(cmd, units, rewrite.Changes(units, result.Texts), c.write); err != nil {
			return err
		}
		migrated += len(result.Texts)
		for _, note := range result.Notes {
			printRemark(cmd, "note", note)
		}
		for _, leftover := range result.Leftovers {
			left[leftover.File] = true
			printRemark(cmd, "not migrated", leftover)
		}
	}
	cmd.PrintErrln(c.summary(migrated, len(left)))
	if len(left) > 0 {
		return errFindings
	}
	return nil
}

// planAll plans every workspace before any is written, since one may have an overlay of another's base.
func (c *migrateCommand) planAll(cmd *cobra.Command, workspaces []*workspace.Workspace) (results []*migrate.Result, _ error) {
	var cache analysis.Cache
	isPending := map[string]bool{}
	for _, w := range workspaces {
		for _, file := range w.Reported() {
			isPending[file.Path] = true
		}
	}
	c.IsNamed = func(path string) bool { return isPending[path] }
	for _, w := range workspaces {
		files := slices.DeleteFunc(w.Reported(), func(file *workspace.File) bool { return !isPending[file.Path] })
		result, err := c.Plan(cmd.Context(), cache.Analyze(build.Of(w.Snapshot)), files)
		if err != nil {
			return nil, err
		}
		for path := range result.Texts {
			delete(isPending, path)
		}
		for _, leftover := range result.Leftovers {
			delete(isPending, leftover.File.Path)
		}
		results = append(results, result)
	}
	return results, nil
}

func printRemark(cmd *cobra.Command, label string, remark migrate.Remark) {
	at := remark.File.Lines().Position(remark.Span.Start)
	cmd.PrintErrln(report.Printable(fmt.Sprintf("%s:%d:%d: %s: %s", report.Path(remark.File.Path), at.Line, at.Column, label,
		remark.Message)))
}

func (c *migrateCommand) summary(migrated, left int) string {
	summary := "would migrate " + text.Count(migrated, "file")
	switch {
	case migrated+left == 0:
		return "nothing to migrate"
	case c.write:
		summary = "migrated " + text.Count(migrated, "file")
	case migrated > 0:
		summary += " with --write"
	}
	if left > 0 {
		summary += fmt.Sprintf("; %s left unchanged", text.Count(left, "file"))
	}
	return summary
}
