package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/crd"
)

// walker finds a workspace's files.
type walker struct {
	config     *config.Config
	files      []string
	folders    []string
	configs    []string // of the folders that are workspaces of their own
	unreadable []*File
	seen       map[string]bool
	links      []func() // followed last, so that a folder goes by its real name where it can
}

func newWalker(c *config.Config) *walker { return &walker{config: c, seen: map[string]bool{}} }

// Scan lists the files and the folders that are now under the workspace's roots, and the configurations of workspaces nested in them.
func (w *Workspace) Scan() (files, folders, configs []string) {
	found := newWalker(w.Config)
	for _, root := range w.Roots {
		found.addRoot(root)
	}
	return found.files, found.folders, found.configs
}

func isWanted(path string) bool {
	return (crd.IsManifestName(path) || filepath.Base(path) == "Kustomization") && !config.IsPath(path)
}

// addRoot takes a path that was asked for, whatever its extension, and even if git ignores it.
func (w *walker) addRoot(path string) {
	if info, err := os.Stat(path); path != Stdin && err == nil && info.IsDir() {
		w.addFolder(path, realPath(path), inheritedIgnores(path))
		for i := 0; i < len(w.links); i++ {
			w.links[i]()
		}
		w.links = nil
	} else if !config.IsPath(path) {
		w.addFile(path)
	}
}

func (w *walker) addFile(path string) {
	if !w.seen[path] && !w.config.Excludes(path) {
		w.seen[path], w.files = true, append(w.files, path)
	}
}

// addFolder enters each real folder once, which ends loops of symbolic links.
func (w *walker) addFolder(dir, resolved string, ignores []gitignore.Pattern) {
	if w.seen[resolved] {
		return
	}
	w.seen[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.unreadable = append(w.unreadable, unreadable(dir, err))
		return
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name && !e.IsDir() })
	}
	if nested := filepath.Join(dir, config.FileName); nested != w.config.Path && has(config.FileName) {
		w.configs = append(w.configs, nested)
		return
	}
	if has(".gitignore") {
		ignores = slices.Concat(ignores, readIgnores(dir))
	}
	w.folders = append(w.folders, dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.Name() == ".git" || entry.Name() == "node_modules" || entry.IsDir() && w.config.Excludes(path) ||
			len(ignores) > 0 && gitignore.NewMatcher(ignores).Match(segments(path), entry.IsDir()) {
			continue
		}
		switch {
		case entry.IsDir():
			w.addFolder(path, filepath.Join(resolved, entry.Name()), ignores)
		case entry.Type()&fs.ModeSymlink != 0:
			w.links = append(w.links, func() { w.addLink(path, ignores) })
		case entry.Type().IsRegular() && isWanted(path):
			w.addFile(path)
		}
	}
}

func (w *walker) addLink(path string, ignores []gitignore.Pattern) {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir() && !w.config.Excludes(path):
		w.addFolder(path, realPath(path), ignores)
	case isWanted(path) && (err != nil || info.Mode().IsRegular()):
		w.addFile(path)
	}
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func segments(path string) []string { return strings.Split(filepath.ToSlash(path), "/") }

func readIgnores(dir string) []gitignore.Pattern {
	content, _ := readDisk(filepath.Join(dir, ".gitignore"))
	var patterns []gitignore.Pattern
	for line := range strings.Lines(content) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, segments(dir)))
		}
	}
	return patterns
}

// inheritedIgnores returns the patterns between dir and the top of its repository. A folder that they ignore was asked for, so has none.
func inheritedIgnores(root string) []gitignore.Pattern {
	var patterns []gitignore.Pattern
	for dir := root; dir != filepath.Dir(dir); {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			if gitignore.NewMatcher(patterns).Match(segments(root), true) {
				return nil
			}
			return patterns
		}
		dir = filepath.Dir(dir)
		patterns = slices.Concat(readIgnores(dir), patterns)
	}
	return nil
}
