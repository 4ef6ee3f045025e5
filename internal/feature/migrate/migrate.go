// Package migrate moves Cluster API's own kinds from v1beta1 to v1beta2 as text edits, and proves that a cluster would see no difference.
//
// A file is migrated whole or not at all. The package knows nothing of the disk or of LSP.
package migrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/check/analysis"
	"github.com/capi-ls/capi-ls/internal/cluster/release"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// Result is a proven migration, and what it leaves undone.
type Result struct {
	// Texts holds the new text of each migrated file, by path.
	Texts map[string]string
	// Leftovers say why the other files are not migrated, and what to do.
	Leftovers []Remark
	// Notes point out what the migrated files lose or set off, and need no action.
	Notes []Remark
}

// Remark is a message about a place in a file as it is before the migration.
type Remark struct {
	File    *workspace.File
	Span    text.Span
	Message string
}

func remarkAt(object *build.Object, path manifest.Path, format string, args ...any) Remark {
	message := fmt.Sprintf("%s %q: ", object.Kind, object.Name) + fmt.Sprintf(format, args...)
	return Remark{object.File, object.Locate(path).KeySpan(), placeholder.Restore(message)}
}

// Options are what only the user can vouch for.
type Options struct {
	// ExtensionsReady says that the runtime extensions behind external patches take v1beta2 kubeadm templates.
	ExtensionsReady bool
	// IsNamed reports whether the user has asked for a file of another workspace too. It may be nil.
	IsNamed func(path string) bool
}

type migration struct {
	// Analysis is of the objects as they are written, and built has what the builds make of them.
	*analysis.Analysis
	built *build.Units
	Options
	overlays     func() overlays
	overlayEdits func() map[string]*overlayEdits
	// distrustsDefaults marks a snapshot in which every defaulted placeholder is unknown.
	distrustsDefaults bool
}

func newMigration(written *analysis.Analysis, built *build.Units, options Options) *migration {
	m := &migration{Analysis: written, built: built, Options: options}
	m.overlays, m.overlayEdits = sync.OnceValue(m.findOverlays), sync.OnceValue(m.findOverlayEdits)
	return m
}

func (o Options) migrationOf(a *analysis.Analysis, units *build.Units) *migration {
	return newMigration(a.On(units.AsWritten()), units, o)
}

// Companions returns a file and those that must be migrated with it, in order of path: a class and its kubeadm templates,
// or an object and its kustomize patches.
func Companions(a *analysis.Analysis, file *workspace.File) []*workspace.File {
	return Options{}.migrationOf(a, a.Units).withLinked([]*workspace.File{a.Find(file.Path)})
}

// Plan migrates some of a snapshot's files. Its error is that of a cancelled context.
func Plan(ctx context.Context, a *analysis.Analysis, files []*workspace.File) (*Result, error) {
	return Options{}.Plan(ctx, a, files)
}

// Plan is the package's Plan, with options.
func (o Options) Plan(ctx context.Context, a *analysis.Analysis, files []*workspace.File) (*Result, error) {
	if running := a.Target.Release; !running.Has(release.V1Beta2) {
		return nil, fmt.Errorf("the management cluster runs Cluster API %s, which does not serve v1beta2; "+
			"upgrade it first, and then change clusterAPI or --capi-version", running)
	}
	if len(files) > 0 {
		a = a.On(a.Next(a.WholeRepository(files[0].Path)))
	}
	m, withoutDefaults := o.migrationOf(a, a.Units), o.migrationOf(a, a.WithoutDefaultsIn(a.Files()))
	files = m.withNamedCompanions(files)
	withoutDefaults.distrustsDefaults = true
	inCharts := linesToChange(a.Units, files)
	files, reparsed := splitByDefaults(files, m, withoutDefaults)
	result := m.plan(ctx, files)
	if reparsed != nil {
		other := withoutDefaults.plan(ctx, reparsed)
		maps.Copy(result.Texts, other.Texts)
		result.Leftovers, result.Notes = append(result.Leftovers, other.Leftovers...), append(result.Notes, other.Notes...)
	}
	result.Leftovers, result.Notes = inOrder(append(result.Leftovers, inCharts...)), inOrder(result.Notes)
	return result, ctx.Err()
}

// withNamedCompanions returns the snapshot's own version of some files, with those that must move with them and that the user has named.
func (m *migration) withNamedCompanions(files []*workspace.File) []*workspace.File {
	isAsked, own := map[string]bool{}, make([]*workspace.File, len(files))
	for i, file := range files {
		isAsked[file.Path], own[i] = true, m.Find(file.Path)
	}
	return slices.DeleteFunc(m.withLinked(own), func(file *workspace.File) bool {
		return !isAsked[file.Path] && (m.IsNamed == nil || !m.IsNamed(file.Path))
	})
}

// splitByDefaults sets aside the files that are YAML only once a placeholder's default is overridden, and those tied to them.
// It returns them as they read with every defaulted placeholder unknown.
func splitByDefaults(files []*workspace.File, m, withoutDefaults *migration) (rest, reparsed []*workspace.File) {
	for _, file := range files {
		other := withoutDefaults.File(file.Path)
		if m.Plain(file).Problems() != nil && withoutDefaults.Plain(other).Problems() == nil {
			reparsed = append(reparsed, other)
		}
	}
	if reparsed == nil {
		return files, nil
	}
	tied := withoutDefaults.withLinked(reparsed)
	reparsed = nil
	for _, file := range files {
		if other := withoutDefaults.File(file.Path); slices.Contains(tied, other) {
			reparsed = append(reparsed, other)
		} else {
			rest = append(rest, file)
		}
	}
	return rest, reparsed
}

func (m *migration) plan(ctx context.Context, files []*workspace.File) *Result {
	files = slices.DeleteFunc(slices.Clone(files), func(file *workspace.File) bool { return !m.isPending(file) })
	result := &Result{Texts: map[string]string{}}
	for i, r := range parallel.Map(files, m.rewriteFile) {
		result.Texts[files[i].Path] = r.text
		result.Leftovers, result.Notes = append(result.Leftovers, r.leftovers...), append(result.Notes, r.notes...)
	}
	// Holding a file back changes what the others render to, so the proof runs until it finds nothing.
	for links := m.links(); ctx.Err() == nil; {
		result.holdBack(files, links)
		v := m.prove(result.Texts)
		if len(v.failures) == 0 {
			result.Notes = append(result.Notes, v.notes...)
			break
		}
		result.Leftovers = append(result.Leftovers, v.failures...)
	}
	result.Notes = slices.DeleteFunc(result.Notes, func(note Remark) bool { return !result.migrates(note.File) })
	return result
}

func (r *Result) migrates(file *workspace.File) bool {
	_, found := r.Texts[file.Path]
	return found
}

// holdBack takes out the files that have a leftover, and those tied to a file that stays as it is.
func (r *Result) holdBack(files []*workspace.File, links map[*workspace.File][]link) {
	for _, leftover := range r.Leftovers {
		delete(r.Texts, leftover.File.Path)
	}
	for before := -1; before != len(r.Texts); {
		before = len(r.Texts)
		for _, file := range files {
			i := slices.IndexFunc(links[file], func(l link) bool { return !r.migrates(l.to) })
			if i < 0 || !r.migrates(file) {
				continue
			}
			link, advice := links[file][i], "name that file too"
			if slices.Contains(files, link.to) {
				advice = "settle what is left there"
			}
			other, _ := filepath.Rel(filepath.Dir(file.Path), link.to.Path)
			r.Leftovers = append(r.Leftovers, remarkAt(link.from, apiVersionPath,
				"it can only be migrated together with %s; %s", cmp.Or(other, link.to.Path), advice))
			delete(r.Texts, file.Path)
		}
	}
}

func inOrder(remarks []Remark) []Remark {
	slices.SortStableFunc(remarks, func(a, b Remark) int {
		return cmp.Or(strings.Compare(a.File.Path, b.File.Path), a.Span.Start-b.Span.Start, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(remarks)
}
