package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/build"
	"github.com/capi-ls/capi-ls/internal/chartcache"
	"github.com/capi-ls/capi-ls/internal/chartfetch"
	"github.com/capi-ls/capi-ls/internal/report"
	"github.com/capi-ls/capi-ls/internal/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

type fetchCommand struct {
	workspaceFlags
	base   baseFlags
	charts chartfetch.Fetcher
	meter  *downloadMeter
	// listed counts the lines that were printed.
	listed int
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
	c.register(cmd)
	c.base.register(cmd, "also fetch the charts that are named at")
	cmd.Flags().DurationVar(&c.charts.Timeout, "timeout", source.DefaultTimeout, "give up on a source after this long")
	cmd.Flags().BoolVar(&c.charts.PlainHTTP, "plain-http", false, "speak to OCI registries without TLS")
	return cmd
}

func (c *fetchCommand) run(cmd *cobra.Command, paths []string) error {
	if c.charts.Timeout <= 0 {
		return errors.New("--timeout must be more than zero")
	}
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
	c.meter = &downloadMeter{out: cmd.ErrOrStderr(), live: isTerminal(cmd.ErrOrStderr())}
	c.charts.Progress = c.meter.show
	var failures []error
	var wanted []chartcache.Reference
	for _, w := range workspaces {
		references, err := c.chartsOf(w)
		wanted, failures = append(wanted, references...), append(failures, err, c.fetchSchemas(ctx, cmd, w))
	}
	for i, reference := range wanted {
		if !slices.Contains(wanted[:i], reference) && ctx.Err() == nil {
			failures = append(failures, c.fetchChart(ctx, cmd, reference))
		}
	}
	if err = errors.Join(failures...); err == nil && c.listed == 0 {
		c.list(cmd, "Nothing is pinned, and no chart comes from a repository.")
	}
	return err
}

func (c *fetchCommand) list(cmd *cobra.Command, line string) {
	c.meter.clear()
	c.listed++
	_, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(line))
}

func (c *fetchCommand) fetchSchemas(ctx context.Context, cmd *cobra.Command, w *workspace.Workspace) error {
	if len(w.Config.Providers) == 0 {
		return w.Config.Err()
	}
	pins, err := source.Restore(ctx, source.Options{Dir: filepath.Dir(w.Config.Path), Timeout: c.charts.Timeout, Progress: c.meter.show})
	for _, pin := range pins {
		c.list(cmd, pin.String())
	}
	return err
}

func (c *fetchCommand) chartsOf(w *workspace.Workspace) (references []chartcache.Reference, err error) {
	releases := build.Of(w.Snapshot).Releases()
	if c.base.isSet() {
		base, err := c.base.past.Load(w)
		if err != nil {
			return nil, err
		}
		releases = slices.Concat(releases, build.Of(base.Snapshot).Releases())
	}
	for _, release := range releases {
		references = append(references, release.RemoteCharts()...)
	}
	return references, nil
}

func (c *fetchCommand) fetchChart(ctx context.Context, cmd *cobra.Command, reference chartcache.Reference) error {
	result, err := c.charts.Fetch(ctx, reference)
	if err != nil {
		c.meter.clear()
		return err
	}
	state := "fetched"
	if result.WasCached {
		state = "in the cache"
	}
	c.list(cmd, fmt.Sprintf("%s: %s, sha256:%s", reference, state, result.Digest))
	return nil
}
