package build

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// describedRelease is a release of Flux or Argo CD, with the file that describes it and the root whose build gave it, if one did.
type describedRelease struct {
	*gitops.Release
	file     *workspace.File
	parent   *root
	resource *kustomize.Resource
}

// describedReleases takes each release from the builds that apply it, and as it is written only if none does.
func (f *releaseFinder) describedReleases() (found []describedRelease) {
	written := map[string][]describedRelease{}
	for _, file := range f.snapshot.Files() {
		if !file.Mentions(workspace.Releases) || f.snapshot.ChartOf(file.Path) != "" {
			continue
		}
		described := gitops.ReleasesIn(file)
		f.sources = append(f.sources, described.Sources...)
		for _, r := range described.Releases {
			written[file.Path] = append(written[file.Path], describedRelease{Release: r, file: file.WithText()})
		}
	}
	if len(written) == 0 {
		return nil
	}
	taken := map[string]bool{}
	for _, r := range f.tops {
		for _, file := range r.tree.Patches {
			taken[file.Path] = true
		}
		var own []describedRelease
		for _, file := range r.tree.Resources {
			own = append(own, written[file.Path]...)
		}
		isOurs := slices.ContainsFunc(own, f.mayBeOurs)
		if isOurs {
			f.installers = append(f.installers, r)
		}
		if own != nil && (isOurs || f.buildsAll) {
			found = append(found, r.output().releases...)
			for _, d := range own {
				taken[d.file.Path] = true
			}
		}
	}
	for _, path := range manifest.Keys(written) {
		if !taken[path] {
			found = append(found, written[path]...)
		}
	}
	return found
}

// mayBeOurs judges a release as it is written. An overlay may choose another version, so any that is fetched counts.
func (f *releaseFinder) mayBeOurs(d describedRelease) bool {
	choice := f.choose(d)
	if choice.Path != "" {
		chart := f.localChart(d, choice)
		return chart != nil && chart.MentionsClusterAPI()
	}
	return slices.ContainsFunc(chartcache.Versions(choice.Reference), func(digest string) bool {
		chart, err := helm.Fetched(digest)
		return err == nil && chart.MentionsClusterAPI()
	})
}

func (f *releaseFinder) localChart(d describedRelease, choice gitops.ChartChoice) *helm.Chart {
	if path := gitops.ChartPath(f.snapshot, d.file.Path, choice.Path); path != "" {
		return f.chartAt(path)
	}
	return nil
}

// choose follows a release's sources, as far as they are in the workspace.
func (f *releaseFinder) choose(d describedRelease) gitops.ChartChoice {
	choice := d.Chart
	var sources []*gitops.Source
	for above := d.parent; above != nil; above = above.parent {
		sources = append(sources, above.output().sources...)
	}
	sources = append(sources, f.sources...)
	for range 2 { // a HelmChart names a source of its own
		at := slices.IndexFunc(sources, func(s *gitops.Source) bool {
			return s.Kind == choice.Source.Kind && s.Name == choice.Source.Name && SameNamespace(s.Namespace, choice.Source.Namespace)
		})
		if at < 0 {
			break
		}
		choice = choice.Through(sources[at])
	}
	return choice
}

// resolve finds the chart and the values of a release. It returns nil for what turns out to be none.
func (f *releaseFinder) resolve(d describedRelease) *release {
	r := &release{noun: d.Kind, name: placeholder.Restore(d.Name), file: d.file, definition: d.At, patchedKinds: d.PatchedKinds}
	r.Name, r.Namespace, r.At, r.inputs = d.ReleaseName, d.TargetNamespace, d.ChartAt, []*workspace.File{d.file}
	const longestName, hashLength = 53, 12
	if d.Tool == gitops.Flux && len(r.Name) > longestName { // Flux shortens the name that it makes, where Helm would refuse it
		sum := sha256.Sum256([]byte(r.Name))
		r.Name = r.Name[:longestName-hashLength-1] + "-" + hex.EncodeToString(sum[:])[:hashLength]
	}
	top := ""
	if d.parent != nil {
		top = d.parent.top().tree.Dir
		r.inputs = slices.Concat(r.inputs, d.parent.output().build.Inputs(d.resource), d.parent.describers())
	}
	leaveOut := func(detail, remedy string) {
		problem := origin.Omission(r.At(nil), ledger.Remote, placeholder.Restore(detail), remedy)
		problem.Quiet, r.unseen = true, r.unseen+detail
		r.problems = append(r.problems, problem)
	}
	switch choice := f.choose(d); {
	case choice.Path != "":
		if r.Chart = f.localChart(d, choice); r.Chart == nil && d.MayBeNoChart {
			return nil
		} else if r.Chart == nil {
			r.unseen = d.Revision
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
	for _, source := range d.Values {
		f.addSource(r, d, source)
	}
	if r.Chart != nil {
		r.Credentials = d.credentialsFromFlux()
	}
	r.key = uniqueKey(f.keys, d.Kind, top, d.file.Path, d.Namespace, d.Name)
	return r
}

const pipeChart = "pipe `helm template` of it to `capi-ls check -`"

func (f *releaseFinder) addSource(r *release, d describedRelease, source gitops.ValuesSource) {
	switch {
	case source.Inline != nil:
		r.Values = append(r.Values, source.Inline)
	case source.From.Name != "":
		f.addObjectValues(r, d, source)
	default:
		f.addFileValues(r, d, source)
	}
}

func (f *releaseFinder) addObjectValues(r *release, d describedRelease, source gitops.ValuesSource) {
	found, _ := f.findKeyValues(d.file, d.parent, d.Namespace, source.From)
	var values *helm.Values
	if found != nil {
		if values = found.Values(source); found.File != nil {
			r.inputs = append(r.inputs, found.File)
		}
		r.inputs = append(r.inputs, found.Inputs...)
	}
	switch name := fmt.Sprintf("%s %q", source.From.Kind, source.From.Name); {
	case values != nil:
		r.Values = append(r.Values, values)
	case source.TargetPath != "":
		r.Values = append(r.Values, source.Unknown)
	case source.From.Kind == "Secret":
		r.unseen += name + found.Fingerprint()
		r.lack(source.At(nil), ledger.NotBuilt, "the values in "+name+" are not read", "keep what is not secret in a ConfigMap")
	case !source.Optional || found == nil:
		r.unseen += name
		r.lack(source.At(nil), ledger.NotBuilt, "the values in "+name+" are not in the workspace", "add it")
	}
}

func (f *releaseFinder) addFileValues(r *release, d describedRelease, source gitops.ValuesSource) {
	var file *workspace.File
	isLocal := !strings.Contains(source.File, "://") && !placeholder.IsUnknown(source.File)
	switch {
	case !isLocal:
	case source.FromTop:
		file = gitops.FileFromTop(f.snapshot, d.file.Path, source.File)
	case r.Chart == nil:
		r.unseen += source.File
		return
	case r.Chart.Dir == "":
		if values := r.Chart.ValuesOf(path.Clean(source.File)); values != nil {
			r.Values = append(r.Values, values)
			return
		}
	default:
		if path := filepath.Join(r.Chart.Dir, source.File); !f.snapshot.IsOutside(path) {
			file = f.snapshot.Find(path)
		}
	}
	name := placeholder.Restore(chartcache.WithoutCredentials(source.File))
	switch {
	case file != nil:
		r.addValues(file)
	case source.Optional && isLocal:
	case isLocal && !source.FromTop:
		r.LacksValues, r.problems = true, append(r.problems, origin.Failure(source.At(nil), "the chart has no values file %q", name))
	default:
		r.unseen += source.File
		r.lack(source.At(nil), ledger.NotBuilt, "the values file "+name+" is not in this repository", pipeChart)
	}
}
