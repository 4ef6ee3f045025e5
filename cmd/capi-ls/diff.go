package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/impact"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/report"
	"github.com/capi-ls/capi-ls/internal/revision"
)

type diffCommand struct {
	workspaceFlags
	format choice
	base   string
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{format: choice{"text", manifest.Keys(report.ImpactFormats)}}
	cmd := &cobra.Command{
		Use:   "diff --base REF [PATH...]",
		Short: "Show what a change does to each Cluster, and whose Machines roll",
		Long: `Render each affected Cluster at a git revision and as it is now, and show the changed fields
and the control planes, deployments and pools that will replace their Machines.

Exit codes: 0 compared, 1 a file has a document that cannot be read, 2 could not run.`,
		Example: "  capi-ls diff --base origin/main --format markdown > comment.md",
		RunE:    c.run,
	}
	c.register(cmd)
	c.format.register(cmd, "format", "the output format")
	cmd.Flags().StringVar(&c.base, "base", "", "compare with the git revision `REF`")
	return cmd
}

func (c *diffCommand) run(cmd *cobra.Command, paths []string) error {
	if c.base == "" {
		return errors.New("diff needs --base REF, the git revision to compare with, such as origin/main or HEAD")
	}
	workspaces, err := c.load(cmd, paths)
	if err != nil {
		return err
	}
	var all []impact.Cluster
	var result error
	for _, w := range workspaces {
		before, err := revision.Load(cmd.Context(), w, c.base)
		if err != nil {
			return err
		}
		// A Cluster in a broken document would look deleted, so such a file counts as unchanged.
		now, restored := build.Of(w.Snapshot), map[string]string{}
		for _, file := range w.Files() {
			old := before.File(file.Path)
			if problem := unreadablePart(now.Plain(file)); problem != "" && (old == nil || !old.SameText(file)) {
				cmd.PrintErrln(report.Printable(problem))
				if result = errFindings; old != nil {
					restored[file.Path] = before.Read(file.Path).Text
				}
			}
		}
		clusters, err := impact.Compare(cmd.Context(), now.Next(before), now.With(restored), w.Asked)
		if err != nil {
			return err
		}
		all = append(all, clusters...)
	}
	if err := report.ImpactFormats[c.format.value](cmd.OutOrStdout(), all); err != nil {
		return err
	}
	return result
}
