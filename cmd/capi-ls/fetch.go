package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

// downloadFlags are those of the commands that fetch schemas and charts.
type downloadFlags struct {
	fetcher setup.Fetcher
	meter   *downloadMeter
	// listed counts the lines that were printed.
	listed int
}

func (f *downloadFlags) register(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.fetcher.Timeout, "timeout", source.DefaultTimeout, "give up on a source after this long")
	cmd.Flags().BoolVar(&f.fetcher.PlainHTTP, "plain-http", false, "speak to OCI registries without TLS")
}

// start ties the fetcher to the command's output.
func (f *downloadFlags) start(cmd *cobra.Command) error {
	if f.fetcher.Timeout <= 0 {
		return errors.New("--timeout must be more than zero")
	}
	f.meter = &downloadMeter{out: cmd.ErrOrStderr(), live: isTerminal(cmd.ErrOrStderr())}
	f.fetcher.Progress, f.fetcher.Report = f.meter.show, func(line string) {
		f.meter.clear()
		f.listed++
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(line))
	}
	return nil
}

type fetchCommand struct {
	workspaceFlags
	downloadFlags
	base baseFlags
}

func newFetchCommand() *cobra.Command {
	c := &fetchCommand{}
	cmd := &cobra.Command{
		Use:   "fetch [PATH...]",
		Short: "Download the pinned schemas, and the charts that releases and dependencies name",
		Long: `Download into the cache the schemas that .capi-ls.yaml pins, and each chart that a release or a Chart.yaml takes from a Helm
repository or an OCI registry. Helm's own repositories and registry logins apply. Checking never downloads anything.

Exit codes: 0 all is in the cache, 2 something could not be fetched.`,
		Example: `  capi-ls fetch
  capi-ls fetch --base origin/main`,
		RunE: c.run,
	}
	c.workspaceFlags.register(cmd)
	c.downloadFlags.register(cmd)
	c.base.register(cmd, "also fetch the charts that are named at")
	return cmd
}

func (c *fetchCommand) run(cmd *cobra.Command, paths []string) error {
	if err := c.start(cmd); err != nil {
		return err
	}
	defer c.meter.clear()
	// A pin that is not in the cache yet is a problem of its configuration, so those are not asked for.
	workspaces, err := c.loadAnyway(cmd, paths)
	if err == nil {
		workspaces, err = c.base.open(cmd, paths, workspaces)
	}
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	var failures error
	var wanted []chartcache.Reference
	for _, w := range workspaces {
		units := build.Of(w.Snapshot)
		earlier, err := c.chartsAtBase(w)
		wanted, failures = slices.Concat(wanted, setup.ChartsOf(units), earlier), errors.Join(failures, err)
		if len(w.Config.Providers) == 0 {
			failures = errors.Join(failures, w.Config.Err())
		} else {
			failures = errors.Join(failures, c.fetcher.Schemas(ctx, filepath.Dir(w.Config.Path), units))
		}
	}
	if failures = errors.Join(failures, c.fetcher.Charts(ctx, wanted)); failures == nil && c.listed == 0 {
		c.fetcher.Report("Nothing is pinned, and no chart comes from a repository.")
	}
	return failures
}

func (c *fetchCommand) chartsAtBase(w *workspace.Workspace) ([]chartcache.Reference, error) {
	if !c.base.isSet() {
		return nil, nil
	}
	base, err := c.base.past.Load(w)
	if err != nil {
		return nil, err
	}
	return setup.ChartsOf(build.Of(base.Snapshot)), nil
}
