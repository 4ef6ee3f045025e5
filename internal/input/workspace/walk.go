package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// walker finds a workspace's files.
type walker struct {
	config *config.Config
	tree   Tree
	// ignored is nil if nothing in the tree is ignored.
	ignored ignoredPaths
	// crossesBorders also enters the folders that are workspaces of their own.
	crossesBorders bool

	files       []string
	generators  []string
	folders     []string
	configs     []string // of the folders that are workspaces of their own
	nearConfigs []string // the files whose names are nearly that of a configuration
	unreadable  []*File
	outside     []string // the links that lead out of the repository
	seen        map[string]bool
	links       []string // followed last, so that a folder goes by its real name where it can
	// entered has the name by which each real folder was entered. otherNames are those by which one was reached again.
	entered    map[string]string
	otherNames []otherName
}

// otherName is a path that leads to a folder whose files go by another.
type otherName struct{ path, known string }

func newWalker(settings Settings) *walker {
	w := walkerIn(settings.Disk(), settings.Config)
	w.ignored = ignoredPaths{}
	return w
}

func walkerIn(tree Tree, c *config.Config) *walker {
	return &walker{config: c, tree: tree, seen: map[string]bool{}, entered: map[string]string{}}
}

// withOtherNames adds to some paths the folders that links in them lead to, whose files would otherwise go unreported.
func (w *walker) withOtherNames(paths []string) []string {
	paths = slices.Clip(paths)
	for before := 0; before != len(paths); {
		before = len(paths)
		for _, name := range w.otherNames {
			if Within(paths, name.path) && !Within(paths, name.known) {
				paths = append(paths, name.known)
			}
		}
	}
	return paths
}

// Scan lists the files and the folders that are now under the workspace's roots, and the configurations of workspaces nested in them.
func (w *Workspace) Scan() (files, folders, configs []string) {
	found := newWalker(w.Settings)
	for _, root := range w.Roots {
		found.addRoot(root)
	}
	return found.files, found.folders, found.configs
}

// Listing is the paths that a workspace has in a tree.
type Listing struct {
	Files []string
	// Generators are the sources of tools that make manifests, such as Jsonnet. They are among the files.
	Generators []string
	// Outside are the links that lead out of the repository.
	Outside []string
}

// ListIn returns what the workspace would hold in another tree, such as a commit. Nothing in that tree counts as ignored.
// The borders between workspaces are today's, so that a file does not seem to come or go with a configuration.
func (w *Workspace) ListIn(tree Tree, roots []string) Listing {
	found := walkerIn(tree, w.Config)
	for _, root := range roots {
		if _, _, err := tree.Follow(root); err == nil || errors.Is(err, boundary.ErrOutside) {
			found.addRoot(root)
		}
	}
	for _, folder := range found.unreadable {
		found.files = append(found.files, folder.Path)
	}
	return Listing{found.files, found.generators, found.outside}
}

// ListFolder returns all that lies in a folder, whatever git ignores and whichever configuration it has.
func ListFolder(disk Disk, dir string) Listing {
	alone := Workspace{Snapshot: &Snapshot{Settings: Settings{Config: &config.Config{Path: filepath.Join(dir, config.FileName)}}}}
	return alone.ListIn(disk, []string{dir})
}

func isWanted(path string) bool {
	return (crd.IsManifestName(path) || filepath.Base(path) == "Kustomization") && !config.IsPath(path)
}

// addRoot takes a path that was asked for, whatever its extension, and even if git ignores it.
func (w *walker) addRoot(path string) {
	switch resolved, mode, err := w.tree.Follow(path); {
	case path == Stdin:
		w.addNamed(path)
	case errors.Is(err, boundary.ErrOutside):
		w.addOutside(path)
	case err == nil && mode.IsDir():
		w.addFolder(path, resolved, w.scopeAbove(resolved))
		for i := 0; i < len(w.links); i++ {
			w.addLink(w.links[i])
		}
		w.links = nil
	case !config.IsPath(path):
		w.addNamed(path)
	}
}

func (w *walker) addOutside(path string) {
	if !w.seen[path] && !w.config.Excludes(path) {
		w.seen[path], w.outside = true, append(w.outside, path)
	}
}

func (w *walker) scopeAbove(dir string) ignoreScope {
	if w.ignored == nil {
		return ignoreScope{}
	}
	return scopeAbove(dir)
}

func (w *walker) addFile(path string) {
	if isWanted(path) || toolOf(path) != "" {
		w.addNamed(path)
	}
	if isGenerator(path) && !w.isChartHelper(path) && !w.config.Excludes(path) {
		w.generators = append(w.generators, path)
	}
}

func (w *walker) addNamed(path string) {
	if !w.seen[path] && !w.config.Excludes(path) {
		w.seen[path], w.files = true, append(w.files, path)
	}
}

func hasFile(entries []Entry, name string) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name && !e.Mode.IsDir() })
}

// addFolder enters each real folder once, which ends loops of symbolic links.
func (w *walker) addFolder(dir, resolved string, scope ignoreScope) {
	if known, isEntered := w.entered[resolved]; isEntered {
		w.otherNames = append(w.otherNames, otherName{dir, known})
		return
	}
	w.entered[resolved] = dir
	entries, err := w.tree.List(dir)
	if err != nil {
		w.unreadable = append(w.unreadable, unreadable(dir, err))
		return
	}
	if nested := filepath.Join(dir, config.FileName); !w.crossesBorders && nested != w.config.Path && w.isConfigured(nested, entries) {
		w.configs = append(w.configs, nested)
		return
	}
	if w.ignored != nil {
		scope = scope.entering(resolved, entries)
	}
	w.folders = append(w.folders, dir)
	for _, entry := range entries {
		path, isDir := filepath.Join(dir, entry.Name), entry.Mode.IsDir()
		if config.IsNearName(entry.Name) {
			w.nearConfigs = append(w.nearConfigs, path)
		}
		switch {
		case entry.Name == ".git" || entry.Name == "node_modules" || isDir && w.config.Excludes(path):
		case entry.Mode.IsRegular() && !isWanted(path) && toolOf(path) == "":
		case w.ignored.ignores(scope, filepath.Join(resolved, entry.Name), isDir):
		case isDir:
			w.addFolder(path, filepath.Join(resolved, entry.Name), scope)
		case entry.Mode&fs.ModeSymlink != 0:
			w.links = append(w.links, path)
		case entry.Mode.IsRegular():
			w.addFile(path)
		}
	}
}

// isConfigured reports whether the disk has a configuration at path, whichever tree the entries of its folder come from.
func (w *walker) isConfigured(path string, entries []Entry) bool {
	if _, isDisk := w.tree.(Disk); isDisk {
		return hasFile(entries, config.FileName)
	}
	return config.Find(filepath.Dir(path)) == path
}

// addLink passes over a link that leads nowhere, since there is no text behind it. One that may not be followed is reported.
func (w *walker) addLink(path string) {
	switch resolved, mode, err := w.tree.Follow(path); {
	case errors.Is(err, boundary.ErrOutside):
		if mode.IsDir() || isWanted(path) || isGenerator(path) {
			w.addOutside(path)
		}
	case err == nil && mode.IsDir() && !w.config.Excludes(path):
		w.addFolder(path, resolved, w.scopeAbove(resolved))
	case err == nil && mode.IsRegular(), errors.Is(err, fs.ErrPermission):
		w.addFile(path)
	}
}
