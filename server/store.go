package server

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/check/engine"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// store holds the workspaces, and brings them up to date when they are asked for.
type store struct {
	client  *client
	watcher *watcher

	cache     engine.Cache
	spellings *spellings

	mutex   sync.Mutex
	setup   editorSetup
	options workspace.Options
	// stamps holds what was at the paths that the settings depend on, when they were read. It is nil for an absent one.
	stamps map[string]os.FileInfo
	// refused holds the entries of the editor's CRDs that the user has been told of, so that a reload does not tell again.
	refused map[string]bool
	// workspaces are by the path of their configuration, which is "" for none. The map is nil until they are loaded.
	workspaces map[string]workspaceState
}

func (s *store) view(state editorState) *view {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if state.setup.revision >= s.setup.revision {
		if state.setup.revision > s.setup.revision {
			s.workspaces, s.refused = nil, nil
		}
		s.setup = state.setup
	}
	grown := s.workspaces == nil || s.hasNewOwner(state.buffers)
	if grown {
		s.loadFolders()
	}
	v := &view{buffers: state.buffers, owners: map[string]string{}, cache: &s.cache, spellings: s.spellings}
	texts := map[string]map[string]string{}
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
		s.stampSettings()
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
	folders := slices.DeleteFunc(slices.Clone(s.setup.folders), func(path string) bool { return !workspace.IsFolder(path) })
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
			settings, _ = workspace.LoadSettings("", s.withSoundCRDs()) // any other error is the program's own
		}
		settings.Config.Path = configPath
		loaded = []*workspace.Workspace{workspace.Empty(settings)}
	}
	a := newWorkspaceState(loaded[0])
	a.forBuffers = true
	return a
}

// load goes on without those of the editor's CRDs that cannot be read.
func (s *store) load(paths []string) []*workspace.Workspace {
	loaded, err := workspace.Load(paths, s.options)
	if err == nil {
		return loaded
	}
	if loaded, err = workspace.Load(paths, s.withSoundCRDs()); err != nil {
		s.client.show(protocol.MessageTypeError, err.Error())
	}
	return loaded
}

// withSoundCRDs returns the options less the entries that cannot be read, and tells the user of each of those.
func (s *store) withSoundCRDs() workspace.Options {
	sound, refused := s.options, map[string]bool{}
	sound.CRDs = nil
	for i, path := range s.options.CRDs {
		_, err := workspace.LoadSettings("", workspace.Options{CRDs: []string{path}})
		if err == nil {
			sound.CRDs = append(sound.CRDs, path)
			continue
		}
		message := err.Error()
		if written := i - len(s.setup.server.CRDs); written >= 0 {
			cause := cmp.Or(errors.Unwrap(err), err) // without the name of the flag
			message = fmt.Sprintf("%q in the setting %s is left out: %v", s.setup.settings.crds[written], crdsSetting, cause)
		}
		if refused[message] = true; !s.refused[message] {
			s.client.show(protocol.MessageTypeError, message)
		}
	}
	s.refused = refused
	return sound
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

// unload makes the next view read everything again.
func (s *store) unload() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.workspaces = nil
}
