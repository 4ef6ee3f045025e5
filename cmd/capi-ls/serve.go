package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/server"
)

func newServeCommand() *cobra.Command {
	var flags workspaceFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the language server on standard input and output",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			err = server.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), server.Options{
				CRDs: options.CRDs, Variables: options.Variables, Environment: options.Environment, Version: ownVersion(),
				Exclude: options.Exclude, ClusterAPI: options.ClusterAPI,
			})
			if errors.Is(err, server.ErrNoShutdown) {
				return errFindings // for its exit code
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().Bool("stdio", true, "talk over standard input and output, which is the only transport")
	return cmd
}
