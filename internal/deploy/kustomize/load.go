package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// Edits are what a deployer, such as Flux, writes into a kustomization before it builds it.
// Its lists are added to the kustomization's own, and its namespace, prefix and suffix replace the kustomization's.
type Edits struct {
	types.Kustomization
	// At leads from the fields of the kustomization above to the deployer's text, and from the empty path to the folder's name.
	At origin.Finder
	// IsFlux makes a kustomization of all that is in a folder that has none, and leaves out the files that Source ignores.
	IsFlux bool
	Source FluxSource
	// Plain is set where a folder with no kustomization is applied as it is.
	Plain *Plain
	// IgnoreMissingComponents passes over the deployer's components that are not there.
	IgnoreMissingComponents bool
}

type loader struct {
	snapshot *workspace.Snapshot
	tree     *Tree
	// repository is the top of the git work tree, or "".
	repository string
	plugins    map[pluginID]bool
	// ignores is nil unless Flux is the deployer.
	ignores *ignores
}

// Load reads the kustomization in a folder, and all that it includes. It returns nil if there is nothing to build. edits may be nil.
func Load(snapshot *workspace.Snapshot, dir string, edits *Edits) *Tree {
	l := &loader{snapshot: snapshot, tree: &Tree{Dir: dir, size: &size{copies: map[string]int{}}}, repository: snapshot.TopAbove(dir)}
	l.plugins, edits = map[pluginID]bool{}, cmp.Or(edits, &Edits{})
	if edits.IsFlux {
		l.ignores = newIgnores(edits.Source)
	}
	files := l.kustomizationsIn(dir)
	if edits.Plain != nil && (files == nil || edits.Plain.Always) {
		return l.loadPlain(edits)
	}
	if files == nil && !edits.IsFlux || files != nil && kustomizationIn(files[0]).isForeign {
		return nil
	}
	if files != nil {
		l.tree.File = files[0].WithText()
		l.tree.IsComponent = kustomizationIn(files[0]).Kind == types.ComponentKind
	}
	l.tree.top = l.loadLayer(&layer{dir: dir}, files, edits)
	return l.tree
}

func (l *loader) report(problem origin.Problem) { l.tree.problems = append(l.tree.problems, problem) }

func (l *loader) add(in *layer, s *step) {
	s.layer, s.order = in, len(l.tree.steps)+1
	in.steps, l.tree.steps = append(in.steps, s), append(l.tree.steps, s)
}

// noteGap records that objects may be missing from a layer, from its next step on.
func (l *loader) noteGap(in *layer) {
	for ; in != nil && in.firstGap == 0; in = in.parent {
		in.firstGap = len(l.tree.steps) + 1
	}
}

func item(at origin.Finder, list string, index int) origin.Finder {
	return at.Under(list, strconv.Itoa(index))
}

// loadLayer adds the steps of one kustomization, in Kustomize's order.
func (l *loader) loadLayer(in *layer, files []*workspace.File, edits *Edits) *layer {
	in.first = len(l.tree.steps) + 1
	k := &kustomization{}
	if files == nil {
		l.loadFolder(in, edits.At)
	} else {
		k = kustomizationIn(files[0])
		in.file, in.at = files[0], k.at
		l.tree.Kustomizations, l.tree.problems = append(l.tree.Kustomizations, files...), append(l.tree.problems, k.problems...)
	}
	if len(files) > 1 {
		l.report(origin.Failure(k.at(nil), "Kustomize refuses a folder with both %s and %s",
			filepath.Base(files[0].Path), filepath.Base(files[1].Path)))
	}
	if k.isPartial {
		isBlank := k.isEmpty || k.at(nil).Written.Value == nil && !templated.MatchString(files[0].WithText().Text)
		l.tree.IsUnreadable = l.tree.IsUnreadable || isBlank
		for _, entry := range k.unread {
			l.tree.Missing = append(l.tree.Missing, filepath.Join(in.dir, entry))
		}
		l.noteGap(in)
	}
	l.loadEach(in, k.at, "resources", k.Resources, l.loadResource)
	l.loadEach(in, k.at, "bases", k.Bases, l.loadResource)
	l.loadSettings(in, k)
	l.loadGenerators(in, k)
	l.loadEach(in, k.at, "components", k.Components, l.loadComponent)
	l.loadEach(in, edits.At, "components", edits.Components, func(in *layer, entry string, at origin.Finder) {
		if !edits.IgnoreMissingComponents || l.kustomizationsIn(filepath.Join(in.dir, entry)) != nil {
			l.loadComponent(in, entry, at)
		}
	})
	l.loadTransformers(in, k, edits)
	if in.parent == nil {
		l.tree.problems = append(l.tree.problems, k.outputProblems()...)
	}
	in.last = len(l.tree.steps)
	return in
}

func (l *loader) loadEach(in *layer, at origin.Finder, list string, entries []string, load func(*layer, string, origin.Finder)) {
	for i, entry := range entries {
		load(in, entry, item(at, list, i))
	}
}

// loadFolder lists a folder as Flux does.
func (l *loader) loadFolder(in *layer, at origin.Finder) {
	dir := in.dir
	l.tree.knowsIgnores = l.ignores.IsKnown
	files := slices.DeleteFunc(slices.Clone(l.filesUnder(dir)), func(file *workspace.File) bool { return l.isLeftOut(file.Path) })
	for _, entry := range listFolder(files, dir) {
		path := filepath.Join(dir, entry)
		if file := l.snapshot.File(path); file != nil && file.EncryptedBy != "" {
			l.noteGap(in)
		} else if file != nil {
			l.tree.Resources = append(l.tree.Resources, file)
			l.add(in, &step{stage: resourceStage, at: origin.InFile(file), file: file})
		} else if files := l.kustomizationsIn(path); files != nil && kustomizationIn(files[0]).Kind != types.ComponentKind {
			l.include(in, entry, at.Whole(), resourceStage)
		}
	}
}

func (l *loader) loadResource(in *layer, entry string, at origin.Finder) {
	file := l.findEntry(in, entry)
	if file == nil {
		l.include(in, entry, at, resourceStage)
	} else if l.readable(file, entry, at) == nil {
		l.noteGap(in)
	} else {
		l.tree.Resources = append(l.tree.Resources, file)
		l.add(in, &step{stage: resourceStage, at: at, file: file})
	}
}

func (l *loader) loadComponent(in *layer, entry string, at origin.Finder) {
	l.include(in, entry, at, componentStage)
}

func (l *loader) include(in *layer, entry string, at origin.Finder, as stage) {
	included, files := l.layerFor(in, entry, at, as == componentStage)
	if included == nil {
		l.noteGap(in)
		return
	}
	l.add(in, &step{stage: as, at: at, included: l.loadLayer(included, files, &Edits{})})
}

// layerFor returns an empty layer for the folder that an entry names, and its kustomizations. If it cannot, it reports why.
func (l *loader) layerFor(in *layer, entry string, at origin.Finder, asComponent bool) (*layer, []*workspace.File) {
	dir := workspace.RealFolder(filepath.Join(in.dir, entry))
	var files []*workspace.File
	if !IsRemote(entry) && !filepath.IsAbs(entry) {
		files = l.kustomizationsIn(dir)
	}
	var includers []string
	for above := in; above != nil; above = above.parent {
		includers = append(includers, above.dir)
	}
	switch {
	case files == nil && entry != "" && !l.leavesOutEntry(dir) &&
		ask(l, func(s *workspace.Snapshot) bool { return len(s.FilesUnder(dir)) > 0 }) &&
		!l.isOutside(in, entry):
		l.tree.Missing = append(l.tree.Missing, dir)
		l.report(origin.Failure(at(nil), "the folder %q has no kustomization.yaml; add one, or list its files", entry))
	case files == nil:
		l.report(l.explainAbsence(in, entry, at(nil), "there is no file, and no folder with a kustomization, named %q"))
	case kustomizationIn(files[0]).isForeign:
		l.report(origin.Failure(at(nil), "the kustomization.yaml in %q is a Flux object, which Kustomize refuses; rename that file", entry))
	case slices.ContainsFunc(includers, func(includer string) bool { return workspace.Within([]string{dir}, includer) }):
		l.report(origin.Failure(at(nil), "Kustomize refuses %q as a cycle, since that folder holds a kustomization that includes it", entry))
	case !l.tree.size.admits(dir, entry, at):
	default:
		k := kustomizationIn(files[0])
		isComponent := k.Kind == types.ComponentKind
		if isComponent && !asComponent {
			l.report(origin.Failure(at(nil), "%q is a Component, so it belongs under components", entry))
		} else if !isComponent && asComponent && !k.isPartial {
			l.report(origin.Failure(at(nil), "%q is listed under components, so its kustomization needs `kind: Component`", entry))
		}
		return &layer{dir: dir, parent: in, isComponent: asComponent}, files
	}
	return nil, nil
}

// loadSettings reads the files that configure a layer's transformers.
func (l *loader) loadSettings(in *layer, k *kustomization) {
	in.files = map[string]string{}
	serve := func(entry string, at origin.Finder) (names []string) {
		file := l.open(in, entry, at)
		if file == nil {
			return nil
		}
		l.tree.Others = append(l.tree.Others, file)
		if err := withinLimits(file.Text); err != nil {
			l.report(origin.Failure(at(nil), "%s cannot be read: %s", entry, plainly(err)))
			return nil
		}
		name := "setting-" + strconv.Itoa(len(in.files))
		in.files[name] = file.Text
		return []string{name}
	}
	for i, entry := range k.Configurations {
		in.settings.Configurations = append(in.settings.Configurations, serve(entry, item(k.at, "configurations", i))...)
	}
	for i, entry := range k.Crds {
		in.settings.Crds = append(in.settings.Crds, serve(entry, item(k.at, "crds", i))...)
	}
	if entry, custom := k.OpenAPI["path"]; custom {
		for _, name := range serve(entry, k.at.Under("openapi", "path")) {
			in.settings.OpenAPI = map[string]string{"path": name}
		}
	}
}
