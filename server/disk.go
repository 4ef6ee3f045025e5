package server

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// This file says which paths on disk the store depends on.

// crdPaths returns the files and folders of CRDs that the settings and the configurations name.
func (s *store) crdPaths() []string {
	paths := slices.Clone(s.options.CRDs)
	for _, w := range s.workspaces {
		paths = append(paths, convertAll(w.Config.CRDs, w.Config.Resolve)...)
	}
	return paths
}

// settingsPaths returns all that the workspaces are loaded from, besides their own files.
func (s *store) settingsPaths() []string {
	paths := s.crdPaths()
	for _, w := range s.workspaces {
		paths = append(paths, w.Config.Files()...)
	}
	return paths
}

func (s *store) watch() {
	folders := setOf(s.setup.folders)
	for _, path := range s.settingsPaths() {
		if folders[filepath.Dir(path)] = true; workspace.IsFolder(path) {
			folders[path] = true
		}
	}
	for _, w := range s.workspaces {
		maps.Copy(folders, w.folders)
	}
	in := interest{folders: manifest.Keys(folders)}
	if s.client.ReportsAllChanges {
		in.clientsOwn = s.setup.folders
	}
	s.watcher.follow(in)
}

func (s *store) stampSettings() {
	s.stamps = map[string]os.FileInfo{}
	for _, path := range slices.Concat(s.settingsPaths(), s.setup.folders) {
		s.stamps[path], _ = os.Stat(path)
	}
}

func (s *store) changesSettings(path string) bool {
	for _, w := range s.workspaces {
		if w.Config.DependsOn(path) {
			return true
		}
	}
	// Of a folder that comes, goes or is replaced, only its own name is heard.
	for stamped, old := range s.stamps {
		if workspace.Within([]string{path}, stamped) && !isUnchanged(stamped, old) {
			return true
		}
	}
	return config.IsPath(path) || crd.IsManifestName(path) && workspace.Within(s.crdPaths(), path)
}

func isUnchanged(path string, old os.FileInfo) bool {
	now, err := os.Stat(path)
	if err != nil || old == nil {
		return err != nil && old == nil
	}
	return os.SameFile(old, now) && (now.IsDir() || now.ModTime().Equal(old.ModTime()))
}
