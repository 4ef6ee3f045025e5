package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/feature/setup"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
	"github.com/capi-ls/capi-ls/schema/source"
)

const nothingPinned = "No schemas are pinned. Add a provider's with `capi-ls schemas add NAME:VERSION`."

func newSchemasCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schemas",
		Short: "Fetch providers' CRDs, and pin them in .capi-ls.yaml",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSchemasAddCommand(), &cobra.Command{
		Use:   "list",
		Short: "Show what is pinned, and whether it is in the cache",
		Args:  cobra.NoArgs,
		RunE:  listSchemas,
	}, &cobra.Command{
		Use:               "remove NAME...",
		Short:             "Take pins out of .capi-ls.yaml",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completePins,
		RunE:              removeSchemas,
	})
	return cmd
}

type schemasAddCommand struct {
	source.Options
	fromCluster bool
}

func newSchemasAddCommand() *cobra.Command {
	c := &schemasAddCommand{}
	cmd := &cobra.Command{
		Use:   "add [NAME[:VERSION]|URL|PATH]...",
		Short: "Fetch CRDs into the cache and pin them; with no argument, fetch what is pinned",
		Long: `Fetch CRDs into the cache, and pin their version and digest in .capi-ls.yaml.

NAME is clusterctl's name for a provider. clusterctl's configuration file, its overrides and GITHUB_TOKEN apply.
With no argument, fetch what is pinned and missing from the cache.`,
		Example: `  capi-ls schemas add aws:v2.11.1
  capi-ls schemas add ./infrastructure-components.yaml
  capi-ls schemas add --from-cluster --context management
  capi-ls schemas add`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.fromCluster, "from-cluster", false, "take the CRDs and the feature gates from a management cluster")
	registerClusterFlags(cmd, &c.Options)
	flags.StringVar(&c.Name, "name", "", "pin a URL, a file or a cluster under `NAME`")
	flags.StringVar(&c.ClusterctlConfig, "clusterctl-config", "", "clusterctl's configuration `FILE` (default as for clusterctl)")
	flags.DurationVar(&c.Timeout, "timeout", source.DefaultTimeout, "give up on a source after this long")
	return cmd
}

func registerClusterFlags(cmd *cobra.Command, options *source.Options) {
	cmd.Flags().StringVar(&options.Kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` (default as for kubectl)")
	cmd.Flags().StringVar(&options.KubeContext, "context", "", "the kubeconfig's context, by `NAME`")
}

func (c *schemasAddCommand) validate(sources []string) error {
	switch {
	case c.fromCluster && len(sources) > 0:
		return errors.New("--from-cluster takes no argument; --context chooses the cluster")
	case c.Kubeconfig+c.KubeContext != "" && len(sources) > 0:
		return errors.New("--kubeconfig and --context go with --from-cluster")
	case c.Name != "" && !c.fromCluster && len(sources) != 1:
		return errors.New("--name needs exactly one URL, file or cluster")
	case c.Timeout <= 0:
		return errors.New("--timeout must be more than zero")
	}
	return nil
}

func (c *schemasAddCommand) run(cmd *cobra.Command, sources []string) error {
	if err := c.validate(sources); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	meter := &downloadMeter{out: cmd.ErrOrStderr(), live: isTerminal(cmd.ErrOrStderr())}
	c.Progress, c.InUse = meter.show, setup.InUseAround(".", workspace.Options{})
	printPins := func(pins []source.Pin, err error) error {
		meter.clear()
		for _, pin := range pins {
			_, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(pin.String()))
		}
		if pins == nil && err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), nothingPinned)
		}
		return err
	}
	if c.fromCluster {
		return printPins(source.AddFromCluster(ctx, c.Options))
	}
	if len(sources) == 0 {
		return printPins(source.Restore(ctx, c.Options))
	}
	var failures error
	for _, what := range sources {
		failures = errors.Join(failures, printPins(source.Add(ctx, what, c.Options)))
	}
	return failures
}

// downloadMeter names each file once, and on a terminal counts its bytes below.
type downloadMeter struct {
	out  io.Writer
	live bool
	file string
}

func (m *downloadMeter) show(file string, done, total int64) {
	const mebibyte = 1 << 20
	m.clear()
	if file != m.file {
		m.file = file
		_, _ = fmt.Fprintln(m.out, "fetching", report.Printable(file))
	}
	if m.live && total > 0 {
		_, _ = fmt.Fprintf(m.out, "%.1f of %.1f MiB", float64(done)/mebibyte, float64(total)/mebibyte)
	} else if m.live {
		_, _ = fmt.Fprintf(m.out, "%.1f MiB", float64(done)/mebibyte)
	}
}

func (m *downloadMeter) clear() {
	if m.live {
		_, _ = io.WriteString(m.out, clearLine)
	}
}

func listSchemas(cmd *cobra.Command, _ []string) error {
	pins, err := source.List(".")
	if err != nil {
		return err
	}
	if len(pins) == 0 {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), nothingPinned)
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "NAME\tVERSION\tSOURCE\tCACHE")
	for _, pin := range pins {
		state := text.Count(pin.Kinds, "kind")
		if pin.Digest == "" {
			state = "not fetched yet; run `capi-ls fetch`"
		} else if pin.Kinds == 0 {
			state = "missing or damaged; run `capi-ls schemas add`"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
			report.Printable(pin.Name), report.Printable(cmp.Or(pin.Version, "-")), report.Printable(cmp.Or(pin.Source, "release")), state)
	}
	return table.Flush()
}

func removeSchemas(cmd *cobra.Command, names []string) error {
	for _, name := range names {
		if err := source.Remove(cmd.Context(), ".", name); err != nil {
			return err
		}
		_, _ = fmt.Fprintln(cmd.OutOrStdout(), report.Printable(name), "is no longer pinned")
	}
	return nil
}

func completePins(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	pins, _ := source.List(".")
	for _, pin := range pins {
		names = append(names, pin.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
