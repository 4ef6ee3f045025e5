package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/capi-ls/capi-ls/internal/check/rules"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// workspaceFlags are the flags of every command that reads manifests.
type workspaceFlags struct {
	crds, variables, exclude []string
	environment              bool
	release                  string
}

func (f *workspaceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.crds, "crds", nil, "read provider CRDs from `PATH`, a file or a folder (repeatable)")
	cmd.Flags().StringArrayVar(&f.variables, "var", nil, "give a ${NAME} placeholder a value, as `NAME=VALUE` (repeatable)")
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "leave out `PATH`, a file or a folder (repeatable)")
	cmd.Flags().BoolVar(&f.environment, "env", false, "take the values of placeholders from the environment too")
	cmd.Flags().StringVar(&f.release, "capi-version", "",
		fmt.Sprintf("the management cluster's `RELEASE` of Cluster API, from %s on (default %s)", config.OldestRelease, config.NewestRelease))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("capi-version",
		cobra.FixedCompletions(config.KnownReleases(), cobra.ShellCompDirectiveNoFileComp)))
}

func (f *workspaceFlags) options() (workspace.Options, error) {
	options := workspace.Options{CRDs: f.crds, Variables: map[string]string{}, Environment: map[string]string{}, Rules: rules.Summaries()}
	options.Exclude, options.ClusterAPI = f.exclude, f.release
	if _, err := config.ParseRelease(f.release); f.release != "" && err != nil {
		return options, fmt.Errorf("--capi-version: %w", err)
	}
	for _, assignment := range f.variables {
		name, value, found := strings.Cut(assignment, "=")
		if !found || name == "" {
			return options, fmt.Errorf("--var takes NAME=VALUE, not %q", assignment)
		}
		options.Variables[name] = value
	}
	if f.environment {
		for _, assignment := range os.Environ() {
			name, value, _ := strings.Cut(assignment, "=")
			options.Environment[name] = value
		}
	}
	return options, nil
}

// load reads the workspaces of some paths, or of the working directory. A mistake in a configuration is an error.
func (f *workspaceFlags) load(cmd *cobra.Command, paths []string) ([]*workspace.Workspace, error) {
	workspaces, err := f.loadAnyway(cmd, paths)
	for _, w := range workspaces {
		err = errors.Join(err, w.Config.Err())
	}
	return workspaces, err
}

// loadAnyway is load for a command that can work with a faulty configuration.
func (f *workspaceFlags) loadAnyway(cmd *cobra.Command, paths []string) ([]*workspace.Workspace, error) {
	options, err := f.options()
	if err != nil {
		return nil, err
	}
	if options.Stdin = cmd.InOrStdin(); len(paths) == 0 {
		paths = []string{"."}
	}
	workspaces, err := workspace.Load(paths, options)
	noteUnknownReleases(cmd, workspaces)
	return workspaces, err
}

// noteUnknownReleases says, once for each, where the nearest known release of Cluster API stands in for the one that is stated.
func noteUnknownReleases(cmd *cobra.Command, workspaces []*workspace.Workspace) {
	noted := map[config.Release]bool{}
	for _, w := range workspaces {
		if stated, isStated := w.Config.Release(); isStated && stated != stated.Known() && !noted[stated] {
			noted[stated] = true
			cmd.PrintErrf("note: Cluster API %s is treated as %s, the nearest release whose rules capi-ls knows\n", stated, stated.Known())
		}
	}
}

// choice is a flag with a fixed set of values, which the shell completes.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }

func (c *choice) Type() string { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("it takes %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func (c *choice) register(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Var(c, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func hasColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
