package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

type initCommand struct {
	workspaceFlags
	downloadFlags
	cluster                    source.Options
	fetch, fromCluster, dryRun bool
}

func newInitCommand() *cobra.Command {
	c := &initCommand{}
	cmd := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write or extend .capi-ls.yaml from what the repository shows",
		Long: `Write or extend .capi-ls.yaml from what the repository shows: providers and their versions, the release of Cluster API,
feature gates, charts and their values, and the tool that substitutes placeholders. Each addition is listed with its reason.
A setting that is there is never changed. Only --fetch and --from-cluster use the network.

Exit codes: 0 written, 2 could not run, or something could not be fetched.`,
		Example: `  capi-ls init --fetch && capi-ls check
  capi-ls init --from-cluster --context management`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.workspaceFlags.register(cmd)
	c.downloadFlags.register(cmd)
	registerClusterFlags(cmd, &c.cluster)
	cmd.Flags().BoolVar(&c.fetch, "fetch", false, "download the schemas and the charts too")
	cmd.Flags().BoolVar(&c.fromCluster, "from-cluster", false, "take the CRDs and the feature gates from a management cluster")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "print the configuration, and write nothing")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "fetch")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "from-cluster")
	return cmd
}

func (c *initCommand) run(cmd *cobra.Command, args []string) error {
	if !c.fromCluster && c.cluster.Kubeconfig+c.cluster.KubeContext != "" {
		return errors.New("--kubeconfig and --context go with --from-cluster")
	}
	options, err := c.options()
	if err == nil {
		err = c.start(cmd)
	}
	if err != nil {
		return err
	}
	defer c.meter.clear()
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	cmd.SetContext(ctx)
	dir := append(args, ".")[0]
	if c.fromCluster {
		c.cluster.Dir, c.cluster.Timeout, c.cluster.Progress = dir, c.fetcher.Timeout, c.meter.show
		pins, err := source.AddFromCluster(ctx, c.cluster)
		if err != nil {
			return err
		}
		c.fetcher.Report(pins[0].String())
	}
	if c.fetch {
		return c.fetcher.Init(ctx, dir, options, func(plan setup.Plan) { c.explain(cmd.OutOrStdout(), plan) })
	}
	if c.dryRun {
		return c.print(cmd, dir, options)
	}
	plan, err := setup.Init(ctx, dir, options)
	if err != nil {
		return err
	}
	c.explain(cmd.OutOrStdout(), plan)
	next := "Next: `capi-ls check`."
	if plan.NeedsFetch {
		next = "Next: `capi-ls init --fetch` to download what it names, then `capi-ls check`."
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), next)
	return err
}

func (c *initCommand) print(cmd *cobra.Command, dir string, options workspace.Options) error {
	w, err := setup.Load(dir, options)
	if err != nil {
		return err
	}
	plan, err := setup.Survey(cmd.Context(), w)
	if err != nil {
		return err
	}
	c.explain(cmd.ErrOrStderr(), plan)
	_, err = io.WriteString(cmd.OutOrStdout(), plan.After)
	return err
}

func (c *initCommand) explain(out io.Writer, plan setup.Plan) {
	c.meter.clear()
	lines := plan.Explanation()
	if !c.dryRun {
		lines = append(lines, plan.Summary(report.Path(plan.Path)))
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(out, report.Printable(line))
	}
}
