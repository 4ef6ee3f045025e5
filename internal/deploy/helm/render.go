package helm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/helm/explore"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Rendering is what a release comes to. It never changes, and is safe for concurrent use.
type Rendering struct {
	*Release
	// Outputs have every document that the release prints, whoever's it is, in order of their templates.
	Outputs  []*Output
	Problems []origin.Problem
	// Used has the template files of the charts that the release does not switch off.
	Used []*workspace.File

	// chart is as Helm renders it, with its subcharts chosen and named, and values are what its templates get.
	chart  *helmchart.Chart
	values common.Values
	// templates are by Helm's name for them, such as parent/charts/alias/templates/a.yaml.
	templates map[string]*template
	names     []string
	byFile    map[*common.File]*template
	// defaults are the values files of the chart and its subcharts, the strongest first.
	defaults []scopedValues
	// failed has the templates that Helm fails on, which are left out of every later run.
	failed map[string]bool
	// usesLookup marks a release that asks the cluster for something, and here gets nothing.
	usesLookup bool
	// passed has the branches that the release takes.
	passed marksPassed
	// madeUp are the values that a trial has changed. findsObjects makes its lookup find an object with nothing in it.
	madeUp       []explore.Change
	findsObjects bool
	// trials keeps those that start from the release, each a func() *Trial.
	trials sync.Map
	// disguise keeps the run with other credentials.
	disguise disguisedRun
	// probes keeps the results of the runs that trace fields, each a func() *manifest.File.
	probes sync.Map
}

// scopedValues are a chart's defaults. scope is where its values lie among those of the top chart.
type scopedValues struct {
	chart *Chart
	scope manifest.Path
}

// maxFailures bounds the runs that look for more templates that fail.
const maxFailures = 40

func newRendering(release *Release) *Rendering {
	return &Rendering{Release: release, templates: map[string]*template{}, byFile: map[*common.File]*template{}}
}

// Render runs the release's templates. One that fails is reported and left out.
func Render(release *Release) *Rendering { return RenderAfter(release, nil) }

// RenderAfter is Render, and takes the output of an earlier rendering if its templates got the same. That one may be nil.
func RenderAfter(release *Release, earlier *Rendering) *Rendering {
	r := newRendering(release)
	if !r.prepare() {
		release.Chart.walk(func(c *Chart) { r.Used = append(r.Used, c.templateFiles()...) })
		return r
	}
	r.failed = map[string]bool{}
	if earlier != nil && earlier.Problems == nil && r.printsLike(earlier) {
		r.Outputs, r.usesLookup, r.passed = earlier.Outputs, earlier.usesLookup, earlier.passed
		for key, probe := range earlier.probes.Range {
			r.probes.Store(key, probe)
		}
		return r
	}
	known, steps := len(r.Problems), 0
	for range maxFailures {
		attempt := &run{mutes: func(name string) bool { return r.failed[name] }}
		output, err := r.run(attempt)
		if err == nil {
			r.usesLookup, r.passed = attempt.usedLookup, attempt.passed
			r.collect(output)
			return r
		}
		if steps += attempt.work.Steps(); !r.recoverFrom(err, attempt) || steps > gotemplate.MaxChartSteps {
			break
		}
	}
	if len(r.Problems) == known {
		r.fail(origin.Omission(r.At(nil), ledger.NotBuilt, "it needs many values that the chart leaves to its user", GiveValues))
	}
	return r
}

func (r *Rendering) printsLike(other *Rendering) bool {
	return r.Chart == other.Chart && r.LacksValues == other.LacksValues && slices.Equal(r.APIVersions, other.APIVersions) &&
		slices.Equal(r.names, other.names) && reflect.DeepEqual(r.values["Release"], other.values["Release"]) &&
		reflect.DeepEqual(r.topValues(), other.topValues())
}

func (c *Chart) templateFiles() (files []*workspace.File) {
	for _, p := range c.parts {
		if p.isTemplate() && p.file != nil {
			files = append(files, p.file)
		}
	}
	return files
}

// ChartFiles returns the Chart.yaml of each chart that the release does not switch off.
func (r *Rendering) ChartFiles() (files []*workspace.File) {
	for _, defaults := range r.defaults {
		files = append(files, defaults.chart.File)
	}
	return files
}

func (r *Rendering) fail(problem origin.Problem) {
	if problem.At.File == nil {
		problem.At = r.At(nil)
	}
	r.Problems = append(r.Problems, problem)
}

// prepare does all that Helm does before it runs a template, and reports whether it would get that far.
func (r *Rendering) prepare() bool {
	for _, values := range r.Values {
		if values.Problem != nil {
			r.fail(*values.Problem)
		}
	}
	own := map[*common.File]*Chart{}
	if r.chart = r.assemble(r.Chart, own); r.Problems != nil {
		return false
	}
	if r.Chart.countWithAliases() > maxCharts {
		r.fail(stopped(r.At(nil), fmt.Sprintf("its aliases make more than %d subcharts", maxCharts)))
		return false
	}
	given := Merge(r.Values[r.Defaults:])
	if r.Defaults > 0 {
		r.chart.Values = copyOf(Merge(r.Values[:r.Defaults])).(map[string]any)
	}
	topDefaults := r.chart.Values
	err := chartutil.ProcessDependencies(r.chart, given)
	if err == nil {
		capabilities := common.DefaultCapabilities.Copy()
		capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.APIVersions)
		options := common.ReleaseOptions{Name: r.Name, Namespace: cmp.Or(r.Namespace, "default"), Revision: 1, IsInstall: true}
		if r.IsUpgrade {
			options.Revision, options.IsInstall, options.IsUpgrade = 2, false, true
		}
		// Helm's own check of the schema would follow its references over the network.
		r.values, err = util.ToRenderValuesWithSchemaValidation(r.chart, given, options, capabilities, true)
	}
	if err != nil {
		name, _, _ := strings.Cut(err.Error(), ": ") // the rest quotes a value
		r.fail(origin.Failure(r.At(nil), "Helm cannot merge the values: %s", name))
		return false
	}
	r.index(r.chart, nil, own)
	r.names = manifest.Keys(r.templates)
	r.adjustNulls(topDefaults, given)
	if r.checkInstallable(); !r.SkipsSchema {
		r.checkSchemas()
	}
	return true
}

// assemble returns a copy of a chart for Helm to change. own leads from the first file of each copy to its chart.
func (r *Rendering) assemble(c *Chart, own map[*common.File]*Chart) *helmchart.Chart {
	if c.limit != "" {
		r.fail(stopped(origin.InFile(c.File).At("name"), c.limit))
		return nil
	}
	if p := c.tooLarge(); p != nil {
		r.fail(origin.Failure(r.At(nil), "Helm cannot load the chart %s: its %s is larger than %d MiB", c.Name, p.name,
			archive.MaxDecompressedFileSize>>20))
		return nil
	}
	for _, p := range c.parts {
		if slices.Contains(ownFiles, p.name) && gotemplate.ExpandsTooFar(p.text()) {
			at := r.At(nil)
			if p.file != nil {
				at = origin.AtSpan(p.file.WithText(), text.Span{End: text.LineEnd(p.text(), 0)})(nil)
			}
			r.fail(stopped(at, "the aliases in its "+p.name+" expand to more than 4 MiB"))
			return nil
		}
	}
	read, err := c.read()
	if err != nil {
		r.fail(c.explainUnreadable(err))
		return nil
	}
	copied, metadata := *read.Chart, *read.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, nil
	for _, dependency := range read.Metadata.Dependencies {
		metadata.Dependencies = append(metadata.Dependencies, new(*dependency))
	}
	own[copied.Raw[0]] = c
	maps.Copy(r.byFile, read.templates)
	for _, subchart := range c.subcharts {
		if inner := r.assemble(subchart, own); inner != nil {
			copied.AddDependency(inner)
		}
	}
	return &copied
}

func (c *Chart) explainUnreadable(cause error) origin.Problem {
	if values := c.ValuesOf(valuesFile); values != nil && values.Problem != nil {
		return *values.Problem
	}
	problem := origin.Failure(origin.Origin{}, "Helm cannot load the %s: %s", strings.TrimSpace("chart "+c.Name), plainly(cause.Error()))
	if c.File != nil {
		problem.At = origin.InFile(c.File)(nil)
	}
	return problem
}

// index notes what is left of a chart and its subcharts, once Helm has applied their conditions and aliases.
func (r *Rendering) index(c *helmchart.Chart, scope manifest.Path, own map[*common.File]*Chart) {
	source := own[c.Raw[0]]
	r.defaults, r.Used = append(r.defaults, scopedValues{source, scope}), append(r.Used, source.templateFiles()...)
	for _, file := range c.Templates {
		r.templates[path.Join(c.ChartFullPath(), file.Name)] = r.byFile[file]
	}
	for _, fault := range source.faults {
		r.fail(fault)
	}
	for _, absent := range source.absent {
		isWanted := func(d *helmchart.Dependency) bool { return nameOf(d) == absent.name }
		// Helm wants each dependency of the top chart at hand before it asks which are switched on. It can fetch only the remote ones.
		if absent.name == "" || scope == nil && absent.problem.Reason != ledger.Remote ||
			slices.ContainsFunc(c.Metadata.Dependencies, isWanted) {
			absent.problem.Quiet = false // the chart is known to be about Cluster API
			r.fail(absent.problem)
		}
	}
	for _, subchart := range c.Dependencies() {
		r.index(subchart, scope.Child(subchart.Name()), own)
	}
}

// run is one pass of Helm's engine over the release, or over a variant of it.
type run struct {
	// mutes picks the templates of which only the named templates are read.
	mutes func(name string) bool
	// insertions returns what is put into a template. It may be nil.
	insertions func(*template) []text.Edit
	// change alters the values. It may be nil.
	change func(values map[string]any)
	// lenient goes on past a call of fail, by which a template may refuse the changed values.
	lenient bool

	work   *gotemplate.ChartRun
	passed marksPassed
	// printing is the id of the template that is being printed.
	printing int
	// excused is set if a template has asked for a value that is lacking.
	excused    bool
	usedLookup bool
	// lookedUp and hasFailed say that the template which is being printed has called lookup, and fail.
	lookedUp, hasFailed bool
}

func (r *Rendering) run(attempt *run) (map[string]string, error) {
	values := maps.Clone(r.values)
	// Templates can change their values.
	own := copyOf(r.topValues()).(map[string]any)
	if values["Values"] = common.Values(own); attempt.change != nil {
		attempt.change(own)
	}
	attempt.work, attempt.passed = gotemplate.NewChartRun(), marksPassed{}
	functions := attempt.work.Functions()
	functions[markFunction] = attempt.pass
	functions["required"] = func(message string, value any) (any, error) {
		if value != nil && value != "" {
			return value, nil
		}
		if attempt.excused = r.LacksValues; attempt.excused {
			return placeholder.StandIn("<required: " + message + ">"), nil
		}
		return nil, errors.New(message)
	}
	functions["fail"] = func(message string) (string, error) {
		if attempt.excused, attempt.hasFailed = r.LacksValues || attempt.lenient, true; attempt.excused {
			return "", nil
		}
		return "", errors.New(message)
	}
	functions["lookup"] = func(_, _, _, _ string) map[string]any {
		if attempt.usedLookup, attempt.lookedUp = true, true; r.findsObjects {
			return r.foundObject()
		}
		return map[string]any{}
	}
	functions[orUnknown] = func(standIn string, value any) any {
		if value == nil || value == "" {
			return standIn
		}
		return value
	}
	return engine.Engine{CustomTemplateFuncs: functions}.Render(r.variant(r.chart, attempt), values)
}

func (r *Rendering) topValues() map[string]any { return r.values["Values"].(common.Values) }

// copyOf copies values, which unlike JSON may hold any type that YAML or --set gives.
func copyOf(value any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, child := range value {
			copied[key] = copyOf(child)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = copyOf(item)
		}
		return copied
	}
	return value
}

// variant returns a chart with the texts that a run gives its templates.
func (r *Rendering) variant(c *helmchart.Chart, attempt *run) *helmchart.Chart {
	copied := *c
	copied.Templates = make([]*common.File, len(c.Templates))
	for i, file := range c.Templates {
		t := r.byFile[file]
		isMuted := !t.isPartial() && attempt.mutes(path.Join(c.ChartFullPath(), file.Name))
		copied.Templates[i] = &common.File{Name: file.Name}
		switch {
		case attempt.insertions != nil:
			copied.Templates[i].Data = t.with(attempt.insertions(t), isMuted)
		case isMuted:
			copied.Templates[i].Data = t.definitions()
		default:
			copied.Templates[i].Data = t.limited()
		}
	}
	if r.madeUp != nil {
		empty := &common.File{Name: "templates/_" + explore.EmptyTemplate,
			Data: []byte(`{{ define "` + explore.EmptyTemplate + `" }}{{ end }}`)}
		copied.Templates = append(copied.Templates, empty)
	}
	copied.SetDependencies()
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(r.variant(subchart, attempt))
	}
	return &copied
}
