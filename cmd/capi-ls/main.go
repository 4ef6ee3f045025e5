// Command capi-ls is a language server and CI checker for Cluster API YAML.
//
// It holds flags and wiring, one file for each command, and knows nothing of how anything is checked.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/feature/report"
)

// The exit codes, besides 0.
const (
	exitFindings  = 1
	exitCannotRun = 2
)

// errFindings ends a command that ran, and has already said what it found.
var errFindings = errors.New("findings")

var commands = []func() *cobra.Command{
	newServeCommand, newCheckCommand, newTestCommand, newRenderCommand, newMigrateCommand, newDiffCommand,
	newInitCommand, newDescribeCommand, newNewCommand,
	newExplainCommand, newSchemasCommand, newFetchCommand, newVersionCommand,
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "capi-ls",
		Short:         "Find offline what a Cluster API management cluster would refuse",
		Version:       versionLine(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

func main() {
	paceCollector(slices.Contains(os.Args, "serve"))
	slog.SetDefault(slog.New(slog.DiscardHandler)) // Helm logs the values that it cannot merge, which may be credentials
	err := newRootCommand().ExecuteContext(context.Background())
	if errors.Is(err, errFindings) {
		os.Exit(exitFindings)
	} else if err != nil {
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(os.Stderr, "capi-ls:", report.Printable(strings.TrimRight(line, "\n")))
		}
		os.Exit(exitCannotRun)
	}
}
