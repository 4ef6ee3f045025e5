package build

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// This file finds the charts and the values of the releases that Flux and Argo CD describe.

// mayInstallOurs judges a deployer as it is written.
func (f *finder) mayInstallOurs(a *Applier) bool {
	answer, isKnown := f.installsOurs[a]
	if !isKnown {
		answer = f.anyChart(a, (*helm.Chart).MentionsClusterAPI)
		f.installsOurs[a] = answer
	}
	return answer
}

// anyChart tests the charts of a deployer and of those that it generates. An overlay may choose another version, so any that is
// fetched counts.
func (f *finder) anyChart(a *Applier, test func(*helm.Chart) bool) bool {
	fits := func(described *gitops.Release) bool {
		choice, _ := f.choose(a, described)
		if choice.Path != "" {
			chart := f.localChart(a, choice)
			return chart != nil && test(chart)
		}
		return slices.ContainsFunc(f.fetchedVersions(choice.Reference), test)
	}
	return slices.ContainsFunc(a.Deployer.Releases, fits) ||
		a.Generated != nil && slices.ContainsFunc(a.Children, func(app *Applier) bool { return f.anyChart(app, test) })
}

func (f *finder) fetchedVersions(reference chartcache.Reference) []*helm.Chart {
	reference.Version = ""
	charts, isKnown := f.fetched[reference]
	if !isKnown {
		for _, digest := range chartcache.Versions(reference) {
			if chart, err := helm.Fetched(digest); err == nil {
				charts = append(charts, chart)
			}
		}
		f.fetched[reference] = charts
	}
	return charts
}

func (f *finder) localChart(a *Applier, choice gitops.ChartChoice) *helm.Chart {
	if path := gitops.ChartPath(f.snapshot, a.from.file.Path, choice.Path); path != "" {
		return f.chartAt(path)
	}
	return nil
}

// choose follows a release's sources, as far as they are in the workspace, and returns those too.
func (f *finder) choose(a *Applier, described *gitops.Release) (choice gitops.ChartChoice, sources []*gitops.Source) {
	choice = described.Chart
	for range 2 { // a HelmChart names a source of its own
		source := f.findSource(a, choice.Source)
		if source == nil {
			break
		}
		if sources = append(sources, source); choice.Path != "" {
			break
		}
		choice = choice.Through(source)
	}
	return choice, sources
}

func (f *finder) newRelease(a *Applier, suffix string) *release {
	r := &release{key: a.key + "\x00release " + suffix, noun: a.Kind, name: placeholder.Restore(a.Name), file: a.from.file}
	r.definition, r.deployer, r.inputs = a.At, a.Deployer, a.describers()
	return r
}

func (f *finder) resolveReleases(a *Applier) {
	for i, described := range a.Deployer.Releases {
		if r := f.resolve(a, described, f.newRelease(a, strconv.Itoa(i))); r != nil {
			a.releases = append(a.releases, f.add(r))
		}
	}
}

// resolve finds the chart and the values of a release. It returns nil for what turns out to be none.
func (f *finder) resolve(a *Applier, described *gitops.Release, r *release) *release {
	r.Name, r.Namespace, r.At, r.SkipsSchema = described.ReleaseName, described.TargetNamespace, described.ChartAt, described.SkipsSchema
	r.postRenderers, r.metadata, r.Nulls = described.PostRenderers, described.Metadata, f.versions().Nulls(a.Tool, a.entry)
	r.settings, r.place = described.Settings, described.Place
	leaveOut := func(detail, remedy string) {
		problem := origin.Omission(r.At(nil), ledger.Remote, placeholder.Restore(detail), remedy)
		problem.Quiet, r.unseen = true, r.unseen+detail
		r.problems = append(r.problems, problem)
	}
	choice, sources := f.choose(a, described)
	for _, source := range sources {
		if a.From = source; source.Kind != "GitRepository" {
			r.inputs = distinct(r.inputs, source.Inputs)
		}
	}
	r.packaging, r.followsRevision = choice.Packaging, choice.FollowsRevision
	switch {
	case choice.Path != "":
		if r.Chart = f.localChart(a, choice); r.Chart == nil && described.MayBeNoChart {
			return nil
		} else if r.Chart == nil {
			leaveOut(fmt.Sprintf("the chart %s is not in this repository", choice.Path), pipeChart)
		}
	case choice.Repository == "":
		leaveOut(fmt.Sprintf("the %s %q of its chart is not in the workspace", choice.Source.Kind, choice.Source.Name),
			"add it, and "+helm.FetchRemedy)
		r.unseen += choice.Name + " " + choice.Version
	case placeholder.IsUnknown(choice.Repository + choice.Name + choice.Version):
		leaveOut(fmt.Sprintf("the chart %s is named with a placeholder", choice.Reference), pipeChart)
	default:
		r.useFetched(choice.Reference)
	}
	if r.Chart == nil || r.Chart.Absences() != nil {
		r.unseen += described.Settings + fmt.Sprint(a.Unseen)
	}
	for _, source := range choice.Defaults {
		f.addFileValues(r, a, source, nil)
	}
	r.Defaults = len(r.Values)
	for _, source := range described.Values {
		switch {
		case source.Inline != nil:
			r.Values = append(r.Values, source.Inline)
		case source.From.Name != "":
			f.addObjectValues(r, a, source)
		default:
			f.addFileValues(r, a, source, described.Values)
		}
	}
	if r.Chart != nil {
		r.Credentials = a.credentialsOf(described)
	}
	return r
}

const pipeChart = "pipe `helm template` of it to `capi-ls check -`"

func (f *finder) addObjectValues(r *release, a *Applier, source gitops.ValuesSource) {
	found, _ := f.findKeyValues(a, source.From)
	var values *helm.Values
	if found != nil {
		values = found.Values(source)
		r.inputs, a.variableFiles = distinct(r.inputs, found.Inputs), distinct(a.variableFiles, found.Inputs)
	}
	name := fmt.Sprintf("%s %q", source.From.Kind, source.From.Name)
	if source.Assign != nil { // the value may stand in an object as unknown
		a.hidden = append(a.hidden, gitops.Unseen{
			What: fmt.Sprintf("the value of %s in %s", source.Key, name), State: found.Fingerprint(source.Key), IsValue: true,
		})
	}
	switch r.unseen += found.Fingerprint(source.Key); {
	case values != nil:
		r.Values = append(r.Values, values)
	case source.Assign != nil:
		r.Values = append(r.Values, source.Unknown)
	case source.From.Kind == "Secret":
		r.unseen += name
		r.lack(source.At(nil), ledger.NotBuilt, "the values in "+name+" are not read", "keep what is not secret in a ConfigMap")
	case !source.Optional || found == nil:
		r.unseen += name
		r.lack(source.At(nil), ledger.NotBuilt, "the values in "+name+" are not in the workspace", "add it")
	}
}

// addFileValues is given all the release's sources, since a pattern passes over a file that another names outright.
func (f *finder) addFileValues(r *release, a *Applier, source gitops.ValuesSource, all []gitops.ValuesSource) {
	name := placeholder.Restore(chartcache.WithoutCredentials(source.File))
	isURL, isUnknown := strings.Contains(source.File, "://"), placeholder.IsUnknown(source.File)
	var files []*workspace.File
	switch {
	case isURL:
	case !source.FromTop && r.Chart == nil:
		r.unseen += source.File
		return
	case !source.FromTop && r.Chart.Dir == "" && !isUnknown:
		if values := r.Chart.ValuesOf(path.Clean(source.File)); values != nil && source.Assign == nil {
			r.Values = append(r.Values, values)
			return
		}
		isUnknown = source.IsPattern || source.Assign != nil
	default:
		files = f.filesNamed(r, a, source)
	}
	for _, file := range files {
		isNamedOutright := func(other gitops.ValuesSource) bool {
			return other.File != "" && !other.IsPattern && other.Assign == nil && slices.Contains(f.filesNamed(r, a, other), file)
		}
		switch {
		case isUnknown: // any of them may be meant
			r.inputs, r.unseen = append(slices.Clip(r.inputs), file), r.unseen+file.WithText().Text
		case source.Assign != nil:
			r.inputs, r.Values = append(slices.Clip(r.inputs), file), append(r.Values, assignedFrom(file, source))
		case !source.IsPattern || !slices.ContainsFunc(all, isNamedOutright):
			r.addValues(file)
		}
	}
	isLocal := !isURL && !isUnknown
	switch {
	case isLocal && (files != nil || source.Optional):
	case isLocal && !source.FromTop && source.IsPattern:
		r.LacksValues, r.problems = true, append(r.problems, origin.Failure(source.At(nil), "no values file matches %q", name))
	case isLocal && !source.FromTop:
		r.LacksValues, r.problems = true, append(r.problems, origin.Failure(source.At(nil), "the chart has no values file %q", name))
	case source.Assign != nil:
		r.Values = append(r.Values, source.Unknown)
	case isUnknown:
		r.unseen += source.File
		r.lack(source.At(nil), ledger.NotBuilt, "the values in "+name+" are not known", pipeChart)
	default:
		r.unseen += source.File
		r.lack(source.At(nil), ledger.NotBuilt, "the values file "+name+" is not in this repository", pipeChart)
	}
}

// filesNamed returns the files that a source names, or with a placeholder in its path may name, in order.
func (f *finder) filesNamed(r *release, a *Applier, source gitops.ValuesSource) (files []*workspace.File) {
	fixed, pattern := source.File, ""
	if source.IsPattern || placeholder.IsUnknown(source.File) {
		fixed = gitops.FixedPart(source.File)
		pattern = strings.TrimPrefix(source.File[len(fixed):], "/")
	}
	var start string
	switch {
	case source.FromTop && pattern == "":
		if file := gitops.FileFromTop(f.snapshot, a.from.file.Path, fixed); file != nil {
			return []*workspace.File{file}
		}
	case source.FromTop:
		start, _ = gitops.FolderFromTop(f.snapshot, a.from.file.Path, fixed)
	case r.Chart != nil && r.Chart.Dir != "":
		start = filepath.Join(r.Chart.Dir, fixed)
	}
	if start == "" || f.snapshot.IsOutside(start) {
		return nil
	}
	names := []string{""}
	if pattern != "" {
		if f.listings[start] == nil {
			f.listings[start], _ = gitops.Below(f.snapshot, start)
		}
		names = slices.DeleteFunc(slices.Clone(f.listings[start]), func(name string) bool {
			return !doublestar.MatchUnvalidated(pattern, name) && !placeholder.MayEqual(pattern, name)
		})
	}
	for _, name := range names {
		if file := f.snapshot.Find(filepath.Join(start, name)); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// assignedFrom returns the one value that a file's whole text gives. The result is the same each time.
func assignedFrom(file *workspace.File, source gitops.ValuesSource) *helm.Values {
	type byName struct{ *sync.Map }
	kept := workspace.Derive(file, func(*workspace.File) byName { return byName{new(sync.Map)} })
	content := strings.ReplaceAll(strings.TrimPrefix(file.WithText().Text, text.BOM), "\r\n", "\n")
	values, _ := kept.LoadOrStore(source.TargetPath, source.Assign(content, origin.AtSpan(file, text.Span{End: len(file.WithText().Text)})))
	return values.(*helm.Values)
}
