// Package newcluster writes a first Cluster for a ClusterClass, and checks it as any other would be.
//
// It does no I/O.
package newcluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/check/finding"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Request says which Cluster to write.
type Request struct {
	Class *build.Object
	Name  string
	// Namespace is by default the class's. Version is by default the newest that the class lists or that its Clusters run.
	Namespace, Version string
}

// Result is a new Cluster.
type Result struct {
	Text string
	// Findings are the errors and warnings that the Cluster brings, and that no choice of values avoided.
	Findings []finding.Finding
	// Unchecked says why the Cluster's objects were not all generated and checked, or is empty.
	Unchecked string
	// Analysis is that of the workspace with the Cluster in it.
	Analysis *analysis.Analysis
	Cluster  *build.Object
}

// Write returns a Cluster of a class, in the API version of the class.
//
// It starts with the variables that are required. A schema does not tell all that a class needs, since a patch may read an optional
// variable or write to a stricter field. So while the check finds something, each other way to set a variable is tried.
func Write(ctx context.Context, units *build.Units, request Request) (Result, error) {
	if err := request.validate(); err != nil {
		return Result{}, err
	}
	t, err := NewTrials(ctx, units, request.Class)
	if err != nil {
		return Result{}, err
	}
	draft := newDraft(t.cache.Analysis.Analyze(units), request)
	best, err := t.Try(ctx, draft.text())
	for improved := true; improved && err == nil; {
		improved = false
		for _, variable := range draft.variables {
			for _, other := range variable.alternatives {
				if weight(best.Findings) == 0 || err != nil {
					return best, err
				}
				var result Result
				before := variable.value
				variable.value = other
				if result, err = t.Try(ctx, draft.text()); weight(result.Findings) < weight(best.Findings) {
					best, improved = result, true
				} else {
					variable.value = before
				}
			}
		}
	}
	return best, err
}

func (r Request) validate() error {
	for _, name := range []string{r.Name, r.Namespace} {
		// A Cluster's name becomes a label's value, which is why it is held to a namespace's length.
		expanded := placeholder.Expand(name, placeholder.Values{}).Text
		if name != "" && (validation.IsDNS1123Subdomain(expanded) != nil || validation.IsValidLabelValue(expanded) != nil) {
			return fmt.Errorf("%q is not a valid name: use at most 63 lower-case letters, digits, dots and hyphens", name)
		}
	}
	if r.Name == "" {
		return errors.New("the Cluster needs a name")
	}
	return nil
}

// weight ranks findings so that any number of warnings is better than one more error.
func weight(findings []finding.Finding) (sum int) {
	for _, f := range findings {
		if sum++; f.Severity == finding.Error {
			sum += 1 << 16
		}
	}
	return sum
}

// Trials checks made-up Clusters of one class, each in a copy of the workspace.
type Trials struct {
	units *build.Units
	cache engine.Cache
	class *analysis.Class
	// path is the file in which a draft is checked, and before is the text that it follows there.
	path, before string
	// existing is what the check finds without the Cluster.
	existing finding.Report
}

// NewTrials prepares the trials of a class. It fails only if ctx is cancelled.
func NewTrials(ctx context.Context, units *build.Units, class *build.Object) (t *Trials, err error) {
	t = &Trials{units: units}
	t.class = t.cache.Analysis.Analyze(units).Class(class)
	t.placeNear(class)
	t.existing, err = t.check(ctx, units)
	return t, err
}

// placeNear puts the drafts where the class is the nearest of its name: in its own file, or beside the build that gives it.
func (t *Trials) placeNear(class *build.Object) {
	if !class.Unit.IsBuilt() {
		t.path, t.before = class.File.Path, class.File.Text+"\n---\n"
		return
	}
	// No folder that Flux or Argo CD lists takes a file without a manifest's extension.
	t.path = filepath.Join(class.Unit.Folder(), "<new Cluster>")
}

// Try checks the text of one Cluster.
func (t *Trials) Try(ctx context.Context, cluster string) (Result, error) {
	result := Result{Text: cluster}
	units := t.units.With(map[string]string{t.path: t.before + result.Text})
	for _, object := range slices.Backward(units.ObjectsIn(units.File(t.path))) {
		if object.Is("Cluster") && object.Document.Span.End > len(t.before) {
			result.Cluster = object
			break
		}
	}
	if result.Cluster == nil {
		return result, errors.New("the class's names cannot be written in a Cluster; `capi-ls check` says what is wrong with it")
	}
	report, err := t.check(ctx, units)
	for _, skip := range report.Skipped {
		if skip.File.Path == t.path && skip.Span.Start >= len(t.before) {
			result.Unchecked = skip.Detail
		}
	}
	result.Analysis = t.cache.Analysis.Analyze(units)
	result.Findings = slices.DeleteFunc(report.Findings, func(f finding.Finding) bool {
		return f.Severity == finding.Info || slices.ContainsFunc(t.existing.Findings, func(old finding.Finding) bool {
			return old.File.Path == f.File.Path && old.Span == f.Span && old.Rule == f.Rule && old.Severity == f.Severity
		})
	})
	return result, err
}

// check takes the files of the class too, so that each of its faults is a finding of its own.
func (t *Trials) check(ctx context.Context, units *build.Units) (finding.Report, error) {
	paths := []string{t.path, t.class.Object.File.Path}
	for _, template := range t.class.Templates {
		paths = append(paths, template.File.Path)
	}
	var files []*workspace.File
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if file := units.File(path); file != nil {
			files = append(files, file)
		}
	}
	return engine.Check(ctx, units, files, engine.Options{Quick: true, Cache: &t.cache})
}
