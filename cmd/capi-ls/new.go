package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/feature/newcluster"
	"github.com/capi-ls/capi-ls/internal/feature/report"
)

type newClusterCommand struct {
	workspaceFlags
	newcluster.Request
	class string
}

func newNewCommand() *cobra.Command {
	c := &newClusterCommand{}
	cluster := &cobra.Command{
		Use:   "cluster NAME --class CLASS [PATH...|-]",
		Short: "Print a Cluster of a ClusterClass",
		Long: `Print a Cluster of the ClusterClass named CLASS, or NAMESPACE/CLASS, with one worker of each worker class. Required variables
are filled in, and the others are comments. The Cluster is checked, and standard error says what is left to mend.

Exit codes: 0 the Cluster draws no error, 1 it draws one, 2 could not run.`,
		Example: `  capi-ls new cluster staging --class standard > staging.yaml`,
		Args:    needsArgument("a name for the Cluster"),
		RunE:    c.run,
	}
	c.register(cluster)
	cluster.Flags().StringVar(&c.class, "class", "", "the ClusterClass, by `NAME` or NAMESPACE/NAME")
	cluster.Flags().StringVar(&c.Namespace, "namespace", "", "the Cluster's `NAMESPACE` (default the class's)")
	cluster.Flags().StringVar(&c.Version, "kubernetes-version", "",
		"the Cluster's `VERSION` (default the newest that the class lists or runs)")
	cmd := &cobra.Command{
		Use:   "new",
		Short: "Start a Cluster from a ClusterClass",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(cluster)
	return cmd
}

func (c *newClusterCommand) run(cmd *cobra.Command, args []string) error {
	if c.class == "" {
		return errors.New("new cluster needs --class, the name of a ClusterClass")
	}
	workspaces, err := c.load(cmd, args[1:])
	if err != nil {
		return err
	}
	units, copies, err := findClass(cmd, workspaces, c.class)
	if err != nil {
		return err
	}
	c.Class, c.Name = copies[0], args[0]
	result, err := newcluster.Write(cmd.Context(), units, c.Request)
	if err == nil {
		_, err = io.WriteString(cmd.OutOrStdout(), result.Text)
	}
	if err != nil {
		return err
	}
	if result.Unchecked != "" {
		cmd.PrintErrln(report.Printable("not checked in full, since " + result.Unchecked))
	}
	for _, f := range result.Findings {
		if cmd.PrintErrln(report.Printable(fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule))); f.Severity == finding.Error {
			err = errFindings
		}
	}
	return err
}
