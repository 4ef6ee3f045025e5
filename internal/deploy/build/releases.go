package build

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/helm"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/chartcache"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// release is a chart with its values, as the workspace installs it. It stays the same value while its inputs do.
type release struct {
	// Release has no Chart if that is not at hand.
	helm.Release
	// key names the release across snapshots, and noun and name in messages.
	key, noun, name string
	// file defines the unit, and definition leads into it.
	file       *workspace.File
	definition origin.Finder
	// reference is set for a chart from a repository.
	reference chartcache.Reference
	// isExample marks a chart that nothing here installs, which is rendered with its defaults or with the values of its tests.
	isExample bool
	// inputs are the files that the release is made from, besides its chart's.
	inputs []*workspace.File
	// unseen describes what the release names and we cannot see, so that a change to it is noticed.
	unseen string
	// deployer is nil unless Flux or Argo CD installs it. postRenderers and metadata are what Flux does to its objects.
	deployer      *gitops.Deployer
	postRenderers []*kustomize.Edits
	metadata      gitops.Metadata
	// settings is the same as text, and place is that of its source among an Application's.
	settings string
	place    int
	// packaging is set for a chart that Flux packages from git. Unless followsRevision, it does so only for a new version.
	packaging       string
	followsRevision bool
	// isOnlyProblems marks one that stands for the faults of its deployer, and isUnlisted such a one that cannot concern a Cluster.
	isOnlyProblems, isUnlisted bool
	// problems are those that were met before rendering.
	problems []origin.Problem
	catalog  *schema.Catalog
	served   func() []string
	ours     classify.Classifier
	// rendered renders the release on first use.
	rendered func() *rendered
	// last is its rendering, and until then that of the nearest earlier release with the same key.
	last    *atomic.Pointer[helm.Rendering]
	reaches func() bool
}

// releases is what a snapshot's charts come to.
type releases struct {
	// charts has every chart that was looked at, by path. It is nil for a path that has none.
	charts map[string]*helm.Chart
	byKey  map[string]*release
	// listed are the releases that may give an object of ours.
	listed []*release
}

// configuredReleases adds those of the configuration.
func (f *finder) configuredReleases() (added []*release) {
	if c := f.snapshot.Releases; c != nil {
		for i := range c.Charts {
			if r := f.configured(c, i); r != nil {
				added = append(added, f.add(r))
			}
		}
	}
	return added
}

func (f *finder) chartAt(path string) *helm.Chart {
	chart, known := f.charts[path]
	if !known {
		if chart = f.before.charts[path]; chart == nil || !chart.HoldsIn(f.snapshot) {
			chart = helm.Load(f.snapshot, path)
		}
		f.charts[path] = chart
	}
	return chart
}

// useFetched gives a release its chart from the cache.
func (r *release) useFetched(reference chartcache.Reference) {
	var err error
	r.reference = reference
	if r.Chart, err = helm.Fetched(chartcache.Lookup(reference)); err != nil {
		r.problems = append(r.problems, helm.NotFetched(r.At(nil), reference, err))
	}
}

func (r *release) addValues(file *workspace.File) {
	r.inputs = append(slices.Clip(r.inputs), file)
	if file.EncryptedBy != "" || strings.Contains(file.WithText().Text, "ENC[AES256_GCM,") {
		r.unseen += file.WithText().Text
		r.lack(origin.InFile(file)(nil), ledger.Encrypted, "these values are encrypted", "decrypt them first")
	} else {
		r.Values = append(r.Values, helm.ValuesIn(file))
	}
}

// lack records values that cannot be seen.
func (r *release) lack(at origin.Origin, reason ledger.Reason, detail, remedy string) {
	r.LacksValues, r.problems = true, append(r.problems, origin.Omission(at, reason, detail, remedy))
}

func (f *finder) configured(c *config.Config, index int) *release {
	entry, file := c.Charts[index], cmp.Or(f.snapshot.Read(c.Path), workspace.Unread(c.Path))
	r := &release{noun: "release", file: file, definition: origin.InFile(file).Under("charts", strconv.Itoa(index))}
	r.Namespace, r.LacksValues, r.inputs = entry.Namespace, entry.Partial, []*workspace.File{file}
	if entry.Path == "" {
		r.At = r.definition.Under("name")
		r.useFetched(chartcache.Reference{Repository: entry.Repository, Name: entry.Name, Version: entry.Version})
	} else if r.At, r.Chart = r.definition.Under("path"), f.chartAt(c.Resolve(entry.Path)); r.Chart == nil {
		return nil // the configuration reports it, and before a change there was no such release
	}
	if r.Name = cmp.Or(entry.Release, entry.Name); r.Name == "" {
		r.Name = r.Chart.Name
	}
	for _, name := range entry.Values {
		values := f.snapshot.Find(c.Resolve(name))
		if values == nil {
			return nil
		}
		r.addValues(values)
	}
	r.name, r.key = r.Name, uniqueKey(f.keys, "release", r.Namespace, r.Name)
	return r
}

// addExamples takes the charts that others include last, since those that the others switch on are judged through them.
func (f *finder) addExamples() {
	var charts []*helm.Chart
	included := map[string]bool{}
	for _, dir := range f.chartFolders() {
		if chart := f.chartAt(dir); chart != nil && !chart.IsLibrary {
			charts = append(charts, chart)
			for _, inner := range chart.SubchartDirs() {
				included[inner] = true
			}
		}
	}
	for _, wantsIncluded := range []bool{false, true} {
		covered := map[*workspace.File]bool{}
		for _, r := range f.byKey {
			if r.Chart != nil {
				covered[r.Chart.File] = true
			}
		}
		for _, used := range parallel.Map(f.listed, func(r *release) []*workspace.File { return r.rendered().chartFiles() }) {
			for _, file := range used {
				covered[file] = true
			}
		}
		for _, chart := range charts {
			if included[chart.Dir] != wantsIncluded || covered[chart.File] || wantsIncluded && !chart.MentionsClusterAPI() {
				continue
			}
			f.add(f.example(chart, nil))
			for _, values := range chart.TestValues() {
				f.add(f.example(chart, values))
			}
		}
	}
}

// chartFolders also looks above the workspace's files, since a template or a values file that is checked alone is still a chart's.
func (f *finder) chartFolders() []string {
	folders := map[string]bool{}
	for _, file := range f.snapshot.Files() {
		dir, name := filepath.Split(file.Path)
		if name == workspace.ChartFile || name == "values.yaml" {
			folders[filepath.Clean(dir)] = filepath.IsAbs(dir)
		} else if chart := f.snapshot.ChartOf(file.Path); chart != "" {
			folders[chart] = true
		}
	}
	return slices.DeleteFunc(manifest.Keys(folders), func(dir string) bool { return !folders[dir] || f.snapshot.Config.Excludes(dir) })
}

func (f *finder) example(chart *helm.Chart, values *workspace.File) *release {
	r := &release{noun: "chart", name: cmp.Or(chart.Name, filepath.Base(chart.Dir)), file: chart.File, isExample: true}
	r.definition = origin.InFile(chart.File)
	r.Release = helm.Release{Name: "example", Chart: chart, LacksValues: true, At: r.definition.Under("name")}
	const longest = 24 // names are made from the release's, and must stay within their limits
	if len(r.name) <= longest && validation.IsDNS1123Label(r.name) == nil {
		r.Name = r.name
	}
	if values != nil {
		r.name += " with ci/" + filepath.Base(values.Path)
		r.addValues(values)
	}
	r.key = uniqueKey(f.keys, "chart", chart.Dir, r.name)
	return r
}

// add keeps a release, or the earlier snapshot's if that is the same, and returns it.
func (f *finder) add(r *release) *release {
	r.catalog, r.served, r.ours = f.snapshot.Catalog(), f.served, f.snapshot.Classifier()
	if earlier := f.before.byKey[r.key]; earlier != nil && earlier.isSame(r) {
		r = earlier
	} else {
		if r.prepare(); earlier != nil {
			r.last.Store(earlier.last.Load())
		}
	}
	f.byKey[r.key] = r
	isUnseen := r.Chart == nil || r.Chart.Unreadable != "" || r.Chart.Absences() != nil
	if !r.isUnlisted && (isUnseen || r.reachesClusterAPI() || r.printsDeployers() && f.mentionsOurs()) {
		f.listed = append(f.listed, r)
	}
	return r
}

func (r *release) prepare() {
	r.rendered, r.last = sync.OnceValue(r.render), new(atomic.Pointer[helm.Rendering])
	r.reaches = sync.OnceValue(func() bool {
		return r.Chart != nil && (r.Chart.MentionsClusterAPI() || r.Values != nil && workspace.MentionsAPIVersion(manifest.JSON(r.Merged())))
	})
}

var deployerKind = regexp.MustCompile(`(?m)^kind: *["']?(Application|ApplicationSet|HelmRelease|Kustomization)["']?\s*$`)

func printsDeployers(chart *helm.Chart) bool { return chart.HasTemplate(deployerKind) }

// printsDeployers is false for an example, whose Applications nobody has.
func (r *release) printsDeployers() bool {
	return r.Chart != nil && !r.isExample && printsDeployers(r.Chart)
}

func (r *release) reachesClusterAPI() bool { return r.reaches() }

func (r *release) isSame(other *release) bool {
	sameProblem := func(a, b origin.Problem) bool { return a.Message == b.Message && a.Quiet == b.Quiet }
	sameFile := func(a, b *workspace.File) bool { return a.Path == b.Path && a.SameText(b) }
	return r.deployer == other.deployer && r.Nulls == other.Nulls && r.Defaults == other.Defaults && r.unseen == other.unseen &&
		r.packaging == other.packaging && r.isUnlisted == other.isUnlisted && slices.Equal(r.Credentials, other.Credentials) &&
		r.Chart == other.Chart && r.catalog == other.catalog && r.Name == other.Name && r.Namespace == other.Namespace &&
		r.reference == other.reference && r.file == other.file && slices.Equal(r.ours, other.ours) && slices.Equal(r.Values, other.Values) &&
		slices.EqualFunc(r.inputs, other.inputs, sameFile) && slices.EqualFunc(r.problems, other.problems, sameProblem)
}

// installsAlike reports whether two releases would render alike, even if neither can be rendered.
func (r *release) installsAlike(other *release) bool {
	files := func(r *release) []*workspace.File {
		if r.Chart == nil {
			return nil
		}
		return r.Chart.Files()
	}
	return r.Name == other.Name && r.Namespace == other.Namespace && r.reference == other.reference && r.unseen == other.unseen &&
		manifest.JSON(r.Merged()) == manifest.JSON(other.Merged()) && slices.EqualFunc(files(r), files(other), (*workspace.File).SameText)
}
