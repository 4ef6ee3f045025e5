package classtest

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/credential"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/cluster/model"
	"github.com/capi-ls/capi-ls/internal/cluster/topology"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/feature/describe"
	"github.com/capi-ls/capi-ls/internal/feature/newcluster"
	"github.com/capi-ls/capi-ls/internal/input/contract"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/provider"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Suite is the result of one file.
type Suite struct {
	File *workspace.File
	// Mistakes keep all of its tests from running.
	Mistakes []finding.Finding
	Class    *build.Object
	Tests    []Test
}

// Test is the result of one test. It has passed if it has no failures.
type Test struct {
	Name     string
	Span     text.Span
	Failures []finding.Finding
	// run is what its Cluster has set and generated, or nil.
	run *exercise
}

// Findings returns the mistakes and the failures.
func (s Suite) Findings() []finding.Finding {
	all := slices.Clone(s.Mistakes)
	for _, test := range s.Tests {
		all = append(all, test.Failures...)
	}
	return all
}

// ClassOf finds the class that a file of tests names. Of several different ones it takes that in the nearest folder.
func ClassOf(units *build.Units, file *workspace.File, name string) (*build.Object, error) {
	groups, err := describe.Find(units.OfKind(contract.CoreGroup, "ClusterClass"), name)
	if err != nil {
		return nil, err
	}
	for dir := filepath.Dir(file.Path); len(groups) > 1 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		isNear := func(class *build.Object) bool { return workspace.Within([]string{dir}, class.Unit.File.Path) }
		if near := slices.DeleteFunc(slices.Clone(groups),
			func(g []*build.Object) bool { return !slices.ContainsFunc(g, isNear) }); len(near) > 0 {
			groups = near
			break
		}
	}
	if len(groups) > 1 {
		return nil, fmt.Errorf("%d different ClusterClasses are named %q; put the tests beside one, or give NAMESPACE/NAME", len(groups), name)
	}
	return groups[0][0], nil
}

// Run runs the tests of a file. It fails only if ctx is cancelled.
func Run(ctx context.Context, units *build.Units, file *workspace.File) (Suite, error) {
	r := &runner{units: units, Suite: Suite{File: file.WithText()}}
	if r.document, r.Mistakes = read(r.File); r.Mistakes != nil {
		return r.Suite, nil
	}
	var err error
	if r.Class, err = ClassOf(units, file, r.text(manifest.P("class"))); err == nil {
		r.trials, err = newcluster.NewTrials(ctx, units, r.Class)
	}
	if err != nil {
		r.Mistakes = []finding.Finding{r.failure(manifest.P("class"), "%v", err)}
		return r.Suite, ctx.Err()
	}
	r.fresh = sync.OnceValues(func() (newcluster.Result, error) {
		return newcluster.Write(ctx, units, newcluster.Request{Class: r.Class, Name: "example"})
	})
	for _, path := range manifest.Expand(r.document.Value, manifest.P("tests.*")) {
		r.Tests = append(r.Tests, r.run(ctx, path))
	}
	return r.Suite, ctx.Err()
}

type runner struct {
	Suite
	units    *build.Units
	document *manifest.Document
	trials   *newcluster.Trials
	fresh    func() (newcluster.Result, error)
}

func (r *runner) text(path manifest.Path) string { return manifest.String(r.document.Value, path) }

func (r *runner) failure(path manifest.Path, format string, args ...any) finding.Finding {
	return failureAt(r.File, r.document.Locate(path).ValueSpan(), format, args...)
}

// start returns the Cluster that a test starts from.
func (r *runner) start(test manifest.Path) (*build.Object, error) {
	name := r.text(test.Child("cluster"))
	if name == "" {
		result, err := r.fresh()
		return result.Cluster, err
	}
	if file := r.units.File(filepath.Join(filepath.Dir(r.File.Path), filepath.FromSlash(name))); file != nil {
		for _, object := range r.units.AppliedFrom(file) {
			if analysis.HasTopology(object) && model.ViewOf(object.Value).String(model.ClassNamePath) == r.Class.Name {
				return object, nil
			}
		}
	}
	return nil, fmt.Errorf("%s is no file of the workspace with a Cluster of the class %q", name, r.Class.Name)
}

func (r *runner) run(ctx context.Context, path manifest.Path) Test {
	test := Test{Name: r.text(path.Child("name")), Span: r.document.Locate(path.Child("name")).ValueSpan()}
	fail := func(key, format string, args ...any) Test {
		test.Failures = append(test.Failures, r.failure(manifest.Present(r.document.Value, path.Child(key)), format, args...))
		return test
	}
	start, err := r.start(path)
	if err != nil {
		return fail("cluster", "%v", err)
	}
	tried, err := r.trials.Try(ctx,
		newcluster.Varied(start, manifest.Map(r.document.Value, path.Child("variables")), r.text(path.Child("kubernetesVersion"))))
	if err != nil {
		return fail("name", "%v", err)
	}
	errs := slices.DeleteFunc(tried.Findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
	simulation, wanted := tried.Analysis.Simulate(tried.Cluster), r.text(path.Child("refused"))
	test.run = exerciseOf(tried.Cluster, simulation)
	switch {
	case wanted != "" && slices.ContainsFunc(errs, func(f finding.Finding) bool { return strings.Contains(f.Message, wanted) }):
		return test
	case wanted != "" && len(errs) > 0:
		return fail("refused", "the Cluster is refused for another reason: %s", errs[0].Message)
	case wanted != "":
		return fail("refused", "the Cluster draws no error")
	case len(errs) > 0:
		fail("name", "the Cluster draws an error: %s", errs[0].Message)
		if own := r.units.File(errs[0].File.Path); own != nil && errs[0].Span.End <= len(own.Text) {
			test.Failures[0].Related = []finding.Related{{File: own, Span: errs[0].Span, Message: "the error is here"}}
		}
		return test
	case !simulation.IsChecked():
		return fail("name", "the Cluster's objects cannot be generated, since %s", simulation.Detail)
	}
	hidden := &credential.Set{}
	hidden.Add(tried.Analysis, tried.Cluster)
	hidden.AddGenerated(simulation.Class, simulation.Result)
	for _, expectation := range manifest.Expand(r.document.Value, path.Dot("expect.*")) {
		test.Failures = append(test.Failures, r.hold(expectation, simulation, hidden)...)
	}
	return test
}

// hold returns a failure for each generated object of which an expectation is not true, or one if it matches none.
func (r *runner) hold(path manifest.Path, simulation *analysis.Simulation, hidden *credential.Set) (failures []finding.Finding) {
	kind, worker, that := r.text(path.Child("kind")), r.text(path.Child("workerClass")), r.text(path.Child("that"))
	var kinds []string
	hasMatch := false
	for _, object := range simulation.Objects {
		if kinds = append(kinds, object.Kind()); object.Kind() != kind || worker != "" && object.Worker != worker {
			continue
		}
		hasMatch = true
		holds, err := provider.Holds(that, object.Value)
		if holds && !object.Empty {
			continue
		}
		name, verdict := "the "+kind, "is false"
		if object.Worker != "" {
			name += fmt.Sprintf(" of worker class %q", object.Worker)
		}
		if object.Empty {
			verdict = "cannot be judged, since its template is not known"
		} else if err != nil {
			verdict = "fails: " + hidden.InMessage(err.Error(), false)
		}
		failure := r.failure(path.Child("that"), "for %s, this %s", name, verdict)
		r.showFields(&failure, that, object, simulation.Class, hidden)
		failures = append(failures, failure)
	}
	if !hasMatch && slices.Contains(kinds, kind) {
		return []finding.Finding{r.failure(path.Child("workerClass"), "no worker of the class %q has a %s", worker, kind)}
	} else if !hasMatch {
		return []finding.Finding{r.failure(path.Child("kind"), "the Cluster generates no %s; it generates %s",
			kind, text.List(slices.Compact(slices.Sorted(slices.Values(kinds))), len(kinds)))}
	}
	return failures
}

var (
	fieldRead = regexp.MustCompile(`\bobject((?:\.\w+|\[\d+\]|\[["'][^"']*["']\])+)(\(?)`)
	segment   = regexp.MustCompile(`\.(\w+)|\[["']?([^"'\]]*)`)
)

// showFields adds the value of each field that an expression reads, and points to the patches that wrote it, or else to the template.
func (r *runner) showFields(failure *finding.Finding, expression string, object *topology.Object, class *analysis.Class,
	hidden *credential.Set) {
	const longest = 400
	var shown []manifest.Path
	for _, read := range fieldRead.FindAllStringSubmatch(expression, -1) {
		var path manifest.Path
		for _, part := range segment.FindAllStringSubmatch(read[1], -1) {
			path = append(path, part[1]+part[2])
		}
		if read[2] != "" { // the last name is a function's
			path = path.Parent()
		}
		if slices.ContainsFunc(shown, path.Equal) {
			continue
		}
		shown = append(shown, path)
		actual := []rune("not set")
		if value, _ := hidden.Shown(object.Value, path); value != nil {
			actual = []rune(placeholder.Restore(manifest.JSON(value)))
		}
		failure.Message += fmt.Sprintf("; %s is %s%s", path, string(actual[:min(len(actual), longest)]),
			strings.Repeat("…", min(len(actual)/longest, 1)))
		failure.Related = append(failure.Related, writersOf(object, path, class)...)
	}
}

func writersOf(object *topology.Object, path manifest.Path, class *analysis.Class) (places []finding.Related) {
	template := class.Templates[object.Slot]
	if template == nil {
		return nil
	}
	for _, write := range object.Writes {
		if write.Path.Overlaps(object.ToTemplate(path)) {
			at := class.Object.KeyOrigin(write.Operation.Path)
			places = append(places, finding.Related{File: at.File, Span: at.KeySpan(),
				Message: fmt.Sprintf("patch %q writes it", write.Operation.Patch.Name)})
		}
	}
	if at := template.KeyOrigin(object.ToTemplate(path)); places == nil {
		return []finding.Related{{File: at.File, Span: at.KeySpan(), Message: "no patch writes it, so it is as in the template"}}
	}
	return places
}
