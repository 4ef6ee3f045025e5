package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type describeCommand struct {
	workspaceFlags
	format choice
}

func newDescribeCommand() *cobra.Command {
	c := &describeCommand{format: choice{"text", manifest.Keys(report.ClassFormats)}}
	cmd := &cobra.Command{
		Use:   "describe CLASS [PATH...|-]",
		Short: "Explain a ClusterClass: its templates, variables, patches and Clusters",
		Long: `Explain the ClusterClass named CLASS, or NAMESPACE/CLASS: its workers and templates, each variable with the patches that read
it and the fields that they write, and its Clusters. With no path, look in the working directory.

Exit codes: 0 described, 2 could not run.`,
		Example: `  capi-ls describe standard
  capi-ls describe standard classes/ --format markdown > docs/standard.md`,
		Args: needsArgument("the name of a ClusterClass"),
		RunE: c.run,
	}
	c.register(cmd)
	c.format.register(cmd, "format", "the output format")
	return cmd
}

func needsArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("give %s; see `%s --help`", what, cmd.CommandPath())
		}
		return nil
	}
}

func (c *describeCommand) run(cmd *cobra.Command, args []string) error {
	workspaces, err := c.load(cmd, args[1:])
	if err != nil {
		return err
	}
	units, copies, err := findClass(cmd, workspaces, args[0])
	if err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), report.ClassFormats[c.format.value](describe.Of(analysis.New(units), copies), report.Path))
	return err
}

// findClass returns the one class of a name in the paths asked for, with its equal copies, and the units of its workspace.
// Standard error names the files that cannot be read, since the class or a part of it may be in one.
func findClass(cmd *cobra.Command, workspaces []*workspace.Workspace, name string) (*build.Units, []*build.Object, error) {
	var objects []*build.Object
	unitsOf := map[*build.Unit]*build.Units{}
	for _, w := range workspaces {
		units := build.Of(w.Snapshot)
		printUnreadable(cmd, units, w.Reported())
		for _, object := range units.AppliedFrom(w.Reported()...) {
			objects, unitsOf[object.Unit] = append(objects, object), units
		}
	}
	groups, err := describe.Find(objects, name)
	if err != nil {
		return nil, nil, err
	}
	if len(groups) > 1 {
		var places []string
		for _, group := range groups {
			places = append(places, report.Path(group[0].Unit.File.Path))
		}
		return nil, nil, fmt.Errorf("%d different ClusterClasses are named %q, in %s; give the path of one, or NAMESPACE/NAME",
			len(groups), name, text.List(slices.Compact(places), 10))
	}
	units := unitsOf[groups[0][0].Unit]
	return units, slices.DeleteFunc(groups[0], func(class *build.Object) bool { return unitsOf[class.Unit] != units }), nil
}
