package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

type diffCommand struct {
	workspaceFlags
	format choice
	base   baseFlags
	failOn []string
	cache  analysis.Cache
}

// diffGates holds the test for each word that --fail-on takes.
var diffGates = map[string]func(impact.Result) bool{
	"rolls":        impact.Result.Rolls,
	"deletes":      impact.Result.Deletes,
	"not-compared": func(r impact.Result) bool { return !r.IsComplete() },
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{format: choice{"text", manifest.Keys(report.ImpactFormats)}}
	cmd := &cobra.Command{
		Use:   "diff (--base REF | --base-path OLD) [PATH...|-]",
		Short: "Show what a change does to each Cluster, and whose Machines roll",
		Long: `Render each affected Cluster before the change and as it is now. Show what is deleted, the changed fields,
the control planes, deployments and pools that will replace their Machines, and what could not be compared.

Exit codes: 0 compared, 1 a changed file cannot be read or --fail-on applies, 2 could not run.`,
		Example: `  capi-ls diff --base origin/main --format markdown > comment.md
  capi-ls diff --base origin/main --fail-on deletes,not-compared
  helm template . | capi-ls diff --base-path deployed.yaml -`,
		RunE: c.run,
	}
	c.register(cmd)
	c.format.register(cmd, "format", "the output format")
	c.base.register(cmd, "compare with")
	gates := manifest.Keys(diffGates)
	cmd.Flags().StringSliceVar(&c.failOn, "fail-on", nil, "exit with 1 on any in this `LIST`, of "+strings.Join(gates, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(gates, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (c *diffCommand) validate() error {
	if !c.base.isSet() {
		return errors.New("diff needs --base REF, the git revision to compare with, such as origin/main or HEAD, or else --base-path OLD")
	}
	for i, gate := range c.failOn {
		if c.failOn[i] = strings.TrimSpace(gate); diffGates[c.failOn[i]] == nil {
			return fmt.Errorf("--fail-on takes %s, not %q", strings.Join(manifest.Keys(diffGates), ", "), gate)
		}
	}
	return nil
}

func (c *diffCommand) run(cmd *cobra.Command, paths []string) error {
	if err := c.validate(); err != nil {
		return err
	}
	workspaces, err := c.load(cmd, paths)
	if err != nil {
		return err
	}
	if workspaces, err = c.base.open(cmd, paths, workspaces); err != nil {
		return err
	}
	var all impact.Result
	for _, w := range workspaces {
		result, err := c.compare(cmd, w)
		if err != nil {
			return err
		}
		all.Add(result)
	}
	if err := report.ImpactFormats[c.format.value](cmd.OutOrStdout(), all); err != nil {
		return err
	}
	if all.Broken || slices.ContainsFunc(c.failOn, func(gate string) bool { return diffGates[gate](all) }) {
		return errFindings
	}
	return nil
}

func (c *diffCommand) compare(cmd *cobra.Command, w *workspace.Workspace) (impact.Result, error) {
	base, err := c.base.past.Load(w)
	if err != nil {
		return impact.Result{}, err
	}
	now := build.Of(w.Snapshot)
	now.All() // built first, so that the base shares the units of the files that have not changed
	result, err := impact.Compare(cmd.Context(), impact.Input{
		Before: now.Next(base.Snapshot), After: now, Asked: slices.Concat(w.Asked, base.OwnPaths),
		Unknown: base.NotCompared, Generators: base.Generators, History: base.History, Cache: &c.cache,
	})
	result.NotCompared = append(result.NotCompared, w.Exclusions()...)
	return result, err
}
