package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// version is the tag or the commit, which make and the release build set. Without it, Go's own record of the build serves.
var version string

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return cmp.Or(strings.Trim(info.Main.Version, "()"), "devel")
	}
	return version
}

func versionLine() string {
	return fmt.Sprintf("capi-ls %s (Cluster API %s)", ownVersion(), crd.UpstreamVersion)
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and the Cluster API release whose rules are built in",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), versionLine())
			return err
		},
	}
}
