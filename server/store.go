package server

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/crd"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/rules"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// store holds the workspaces, and brings them up to date when they are asked for.
type store struct {
	client  *client
	watcher *watcher

	cache rules.Cache

	mutex   sync.Mutex
	setup   setup
	options workspace.Options
	// workspaces are by the path of their configuration, which is "" for none. The map is nil until they are loaded.
	workspaces map[string]workspaceState
}

func (s *store) view(state editorState) *view {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if state.setup.revision >= s.setup.revision {
		if state.setup.revision > s.setup.revision {
			s.workspaces = nil
		}
		s.setup = state.setup
	}
	grown := s.workspaces == nil || s.hasNewOwner(state.buffers)
	if grown {
		s.loadFolders()
	}
	v, texts := &view{buffers: state.buffers, owners: map[string]string{}, cache: &s.cache}, map[string]map[string]string{}
	for path, b := range state.buffers {
		owner := s.ownerOf(path)
		if _, loaded := s.workspaces[owner]; !loaded {
			s.workspaces[owner], grown = s.loadAround(owner), true
		}
		if v.owners[path] = owner; texts[owner] == nil {
			texts[owner] = map[string]string{}
		}
		if !config.IsPath(path) && !s.workspaces[owner].Config.Excludes(path) {
			texts[owner][path] = b.text
		}
	}
	for _, key := range manifest.Keys(s.workspaces) {
		if s.workspaces[key].forBuffers && texts[key] == nil {
			delete(s.workspaces, key)
			continue
		}
		s.workspaces[key] = s.workspaces[key].withBuffers(texts[key])
		v.workspaces = append(v.workspaces, s.workspaces[key])
	}
	if grown {
		s.watch()
	}
	return v
}

// ownerOf returns the configuration of a buffer's workspace. An untitled buffer joins the first folder.
func (s *store) ownerOf(path string) string {
	switch {
	case filepath.IsAbs(path):
		return config.Find(filepath.Dir(path))
	case len(s.setup.folders) > 0:
		return config.Find(s.setup.folders[0])
	}
	return ""
}

// hasNewOwner notices a configuration that was made above the folders, where nothing watches.
func (s *store) hasNewOwner(buffers map[string]*buffer) bool {
	for path := range buffers {
		for key, a := range s.workspaces {
			if a.listed[path] && !a.forBuffers && s.ownerOf(path) != key {
				return true
			}
		}
	}
	return false
}

func (s *store) loadFolders() {
	defer s.client.beginProgress("Indexing Cluster API files").end()
	s.options = s.setup.workspaceOptions()
	folders := slices.DeleteFunc(slices.Clone(s.setup.folders), func(path string) bool { return !isFolder(path) })
	workspaces := map[string]workspaceState{}
	for _, loaded := range s.load(folders) {
		workspaces[loaded.Config.Path] = newWorkspaceState(loaded)
	}
	s.workspaces = workspaces
}

// loadAround loads the workspace of a buffer that lies outside the editor's folders.
func (s *store) loadAround(configPath string) workspaceState {
	var loaded []*workspace.Workspace
	if configPath != "" {
		loaded = s.load([]string{configPath})
	}
	if loaded == nil {
		settings, err := workspace.LoadSettings("", s.options)
		if err != nil {
			s.client.show(protocol.MessageTypeError, err.Error())
		}
		settings.Config.Path = configPath
		loaded = []*workspace.Workspace{workspace.Empty(settings)}
	}
	a := newWorkspaceState(loaded[0])
	a.forBuffers = true
	return a
}

// load goes on without the CRDs of the settings if they cannot be read, since most checks need none.
func (s *store) load(paths []string) []*workspace.Workspace {
	loaded, err := workspace.Load(paths, s.options)
	if err != nil {
		s.client.show(protocol.MessageTypeError, err.Error())
		options := s.options
		options.CRDs = nil
		loaded, _ = workspace.Load(paths, options) // its error has been shown, or comes after that one is mended
	}
	return loaded
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// crdPaths returns the files and folders of CRDs that the settings and the configurations name.
func (s *store) crdPaths() []string {
	paths := slices.Clone(s.options.CRDs)
	for _, a := range s.workspaces {
		paths = append(paths, convertAll(a.Config.CRDs, a.Config.Resolve)...)
	}
	return paths
}

func (s *store) watch() {
	folders := map[string]bool{}
	for _, path := range s.crdPaths() {
		folders[path], folders[filepath.Dir(path)] = isFolder(path), true
	}
	for _, a := range s.workspaces {
		maps.Copy(folders, a.folders)
		for _, name := range a.Config.VariableFiles {
			folders[filepath.Dir(a.Config.Resolve(name))] = true
		}
	}
	maps.DeleteFunc(folders, func(folder string, wanted bool) bool {
		return !wanted || s.client.watchesFiles && workspace.Within(s.setup.folders, folder)
	})
	s.watcher.follow(folders)
}

// reread takes in changes to some paths on disk, and reports whether any workspace differs for them.
func (s *store) reread(paths []string) (changed bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.workspaces == nil {
		return false
	}
	if slices.ContainsFunc(paths, s.changesSettings) {
		s.workspaces = nil
		return true
	}
	rescanned := false
	for key, old := range s.workspaces {
		if !slices.ContainsFunc(paths, old.isAffectedBy) {
			continue
		}
		next := old.reread(paths)
		if !slices.Equal(next.nested, old.nested) {
			s.workspaces = nil
			return true
		}
		s.workspaces[key], rescanned, changed = next, true, changed || next.Snapshot != old.Snapshot
	}
	if rescanned {
		s.watch()
	}
	return changed
}

func (s *store) changesSettings(path string) bool {
	for _, a := range s.workspaces {
		if a.Config.DependsOn(path) {
			return true
		}
	}
	return config.IsPath(path) || workspace.Within(s.crdPaths(), path) && crd.IsManifestName(path)
}

// unload makes the next view read everything again.
func (s *store) unload() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.workspaces = nil
}
