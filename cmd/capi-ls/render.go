package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/feature/newcluster"
	"github.com/capi-ls/capi-ls/internal/feature/render"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

type renderCommand struct {
	workspaceFlags
	cluster, class string
	render.Options
	// hasHidden is set once an output has hidden a credential.
	hasHidden bool
}

func newRenderCommand() *cobra.Command {
	c := &renderCommand{}
	cmd := &cobra.Command{
		Use:   "render [PATH...|-]",
		Short: "Print the objects that each Cluster's topology generates",
		Long: `Print the objects that each Cluster's topology generates, with its class's patches applied.
For a Helm release whose Cluster has no topology, print the release's Cluster API objects.
If the files hold no such Cluster, render for each ClusterClass the Cluster that "capi-ls new cluster" would print.
Credentials are hidden, unless --show-secrets is given. Standard error says so, and what could not be applied.

Exit codes: 0 rendered, 1 a Cluster could not be rendered or would fail to reconcile, 2 could not run.`,
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().StringVar(&c.cluster, "cluster", "", "render only the Cluster with this `NAME`, or NAMESPACE/NAME")
	cmd.Flags().StringVar(&c.class, "class", "", "render only a new Cluster of the ClusterClass with this `NAME`, or NAMESPACE/NAME")
	cmd.MarkFlagsMutuallyExclusive("cluster", "class")
	cmd.Flags().BoolVar(&c.Explain, "explain", false, "comment each patched field with its patch, file and line")
	cmd.Flags().BoolVar(&c.ShowSecrets, "show-secrets", false, "print credentials too, as a cluster would get them")
	return cmd
}

func (c *renderCommand) run(cmd *cobra.Command, paths []string) error {
	workspaces, err := c.load(cmd, paths)
	if err != nil {
		return err
	}
	if c.class != "" {
		units, copies, err := findClass(cmd, workspaces, c.class)
		if err != nil {
			return err
		}
		return c.renderExamples(cmd, []classIn{{units, copies[0]}}, nil)
	}
	var cache analysis.Cache
	var classes []classIn
	var names []string
	var result error
	rendered := 0
	for _, w := range workspaces {
		a := cache.Analyze(build.Of(w.Snapshot))
		var clusters []*build.Object
		if printUnreadable(cmd, a.Units, w.Reported()) {
			result = errFindings
		}
		for _, object := range a.AppliedFrom(w.Reported()...) {
			if describe.IsClass(object) {
				classes = append(classes, classIn{a.Units, object})
			}
			if name := placeholder.Restore(object.Name); isRendered(object) {
				if names = append(names, name); c.cluster == "" || c.cluster == name || c.cluster == object.Namespace+"/"+name {
					clusters = append(clusters, object)
				}
			}
		}
		clusters = withOnePerRelease(clusters)
		renderCluster := func(cluster *build.Object) render.Output {
			if analysis.HasTopology(cluster) {
				return render.Cluster(a, cluster, c.Options)
			}
			return render.Objects(a, cluster.Unit.Objects, c.Options)
		}
		for i, output := range parallel.Map(clusters, renderCluster) {
			if rendered++; output.Err != nil || output.Failed {
				result = errFindings
			}
			subject := fmt.Sprintf("%s: Cluster %q", report.Path(clusters[i].Unit.File.Path), placeholder.Restore(clusters[i].Name))
			if err := c.print(cmd, subject, output); err != nil {
				return err
			}
		}
	}
	switch {
	case rendered > 0:
		return result
	case names != nil:
		return fmt.Errorf("no Cluster with a topology is named %q; there is %s", c.cluster, text.List(names, 10))
	case classes != nil && c.cluster == "":
		return c.renderExamples(cmd, classes, result)
	}
	return errors.New("there is no Cluster with a topology in these files")
}

// classIn is a class with the units of its workspace.
type classIn struct {
	units *build.Units
	class *build.Object
}

// renderExamples renders a new Cluster of each class. result is the command's so far.
func (c *renderCommand) renderExamples(cmd *cobra.Command, classes []classIn, result error) error {
	const name = "example"
	for _, each := range classes {
		example, err := newcluster.Write(cmd.Context(), each.units, newcluster.Request{Class: each.class, Name: name})
		output := render.Output{Err: err}
		if err == nil {
			output = render.Cluster(example.Analysis, example.Cluster, c.Options)
		}
		if output.Err != nil || output.Failed {
			result = errFindings
		}
		output.Notes = slices.Insert(output.Notes, 0, "rendered for the made-up Cluster that `capi-ls new cluster "+name+"` prints")
		subject := fmt.Sprintf("%s: ClusterClass %q", report.Path(each.class.Unit.File.Path), placeholder.Restore(each.class.Name))
		if err := c.print(cmd, subject, output); err != nil {
			return err
		}
	}
	return result
}

// isRendered reports whether an object is a Cluster whose objects a topology or a chart makes.
func isRendered(object *build.Object) bool {
	return !object.Fragment && analysis.HasTopology(object) || object.Is("Cluster") && object.Unit.IsRelease()
}

// withOnePerRelease keeps the first of a release's Clusters without a topology, since all its objects are printed with that.
func withOnePerRelease(clusters []*build.Object) []*build.Object {
	printed := map[*build.Unit]bool{}
	return slices.DeleteFunc(clusters, func(cluster *build.Object) bool {
		if analysis.HasTopology(cluster) {
			return false
		}
		isRepeated := printed[cluster.Unit]
		printed[cluster.Unit] = true
		return isRepeated
	})
}

// printUnreadable names what cannot be read or built of some files, and reports whether any of that is a fault.
func printUnreadable(cmd *cobra.Command, units *build.Units, files []*workspace.File) (isFault bool) {
	for _, file := range files {
		if problem := unreadablePart(units.Plain(file)); problem != "" {
			cmd.PrintErrln(report.Printable(problem))
			isFault = true
		}
	}
	for _, problem := range buildProblems(units, files) {
		cmd.PrintErrln(report.Printable(describeProblem(problem)))
		isFault = isFault || problem.Kind == origin.Failed
	}
	return isFault
}

func unreadablePart(unit *build.Unit) string {
	file := unit.File
	if file.Err != nil {
		return fmt.Sprintf("%s cannot be read: %v", report.Path(file.Path), file.Err)
	}
	for _, problem := range unit.Problems() {
		if problem.Kind != manifest.DuplicateKey {
			line := file.Lines().Position(problem.Span.Start).Line
			return fmt.Sprintf("%s:%d: a document cannot be read; `capi-ls check` says why", report.Path(file.Path), line)
		}
	}
	return ""
}

// buildProblems returns the entries that fail or are left out, in the builds that read some files.
func buildProblems(units *build.Units, files []*workspace.File) []build.Problem {
	return slices.DeleteFunc(units.ProblemsWith(files), func(problem build.Problem) bool {
		return problem.Kind == origin.Unmatched || problem.Quiet
	})
}

func describeProblem(problem build.Problem) string {
	file, words := problem.At.File, "this entry does not build; `capi-ls check` says why"
	if problem.Kind == origin.LeftOut {
		words = "not built, since " + problem.Message
	}
	return fmt.Sprintf("%s:%d: %s", report.Path(file.Path), file.Lines().Position(problem.Span().Start).Line, words)
}

func (c *renderCommand) print(cmd *cobra.Command, subject string, output render.Output) error {
	if output.HidesCredentials && !c.hasHidden {
		c.hasHidden = true
		cmd.PrintErrln("note: credentials are printed as " + credential.Hidden + "; --show-secrets gives the real objects")
	}
	notes := output.Notes
	if output.Err != nil {
		notes = []string{"not rendered: " + output.Err.Error()}
	}
	for _, note := range notes {
		cmd.PrintErrln(report.Printable(subject + ": " + note))
	}
	_, err := io.WriteString(cmd.OutOrStdout(), output.YAML)
	return err
}
