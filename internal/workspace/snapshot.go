package workspace

import (
	"maps"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/schema"
)

// Settings is all that a snapshot depends on besides its files.
type Settings struct {
	Config    *config.Config
	Variables map[string]string
	// Builtin and Supplied hold the CRDs that rank below and above those in the workspace's files.
	Builtin, Supplied *schema.Catalog
}

// Snapshot is the workspace at one moment. It never changes, and is safe for concurrent use.
type Snapshot struct {
	Settings
	files           map[string]*File
	index           func() *index
	withoutDefaults func() *Snapshot
}

// NewSnapshot returns a workspace of the given texts, by path.
func NewSnapshot(settings Settings, texts map[string]string) *Snapshot {
	return (&Snapshot{Settings: settings}).With(texts)
}

func (s *Snapshot) derive(files map[string]*File) *Snapshot {
	next := &Snapshot{Settings: s.Settings, files: files}
	next.index = sync.OnceValue(next.buildIndex)
	next.withoutDefaults = sync.OnceValue(func() *Snapshot { return next.WithoutDefaultsIn(next.Files()) })
	return next
}

// With returns a snapshot in which the given texts, by path, are added or replaced.
func (s *Snapshot) With(texts map[string]string) *Snapshot {
	return s.withFiles(parallel.Map(manifest.Keys(texts), func(path string) *File {
		if file := s.files[path]; file != nil && file.Err == nil && file.Text == texts[path] {
			return file
		}
		return s.parse(path, texts[path])
	}))
}

func (s *Snapshot) parse(path, content string) *File {
	return newFile(path, content, placeholder.Values{Set: s.Variables})
}

func (s *Snapshot) withFiles(added []*File) *Snapshot {
	files := make(map[string]*File, len(s.files)+len(added))
	maps.Copy(files, s.files)
	for _, file := range added {
		files[file.Path] = file
	}
	return s.derive(files)
}

// Without returns a snapshot that lacks some files.
func (s *Snapshot) Without(paths ...string) *Snapshot {
	files := maps.Clone(s.files)
	for _, path := range paths {
		delete(files, path)
	}
	return s.derive(files)
}

// WithVariables returns the same files with other values for their placeholders.
func (s *Snapshot) WithVariables(variables map[string]string) *Snapshot {
	if maps.Equal(variables, s.Variables) {
		return s
	}
	settings, texts := s.Settings, map[string]string{}
	settings.Variables = variables
	for path, file := range s.files {
		texts[path] = file.Text
	}
	return NewSnapshot(settings, texts)
}

// WithoutDefaults returns the snapshot with every defaulted placeholder unknown, or s itself if there is none.
func (s *Snapshot) WithoutDefaults() *Snapshot { return s.withoutDefaults() }

// WithoutDefaultsIn is WithoutDefaults for some files alone.
func (s *Snapshot) WithoutDefaultsIn(files []*File) *Snapshot {
	if distrusted := parallel.Map(files, func(f *File) *File { return f.withoutDefaults() }); !slices.Equal(distrusted, files) {
		return s.withFiles(distrusted)
	}
	return s
}

// File returns the file at path, or nil.
func (s *Snapshot) File(path string) *File { return s.files[path] }

// Files returns every file, in order of path.
func (s *Snapshot) Files() []*File { return s.index().files }

// Relevant returns the files that bear on a check. A change to any other changes no finding.
func (s *Snapshot) Relevant() []*File {
	return slices.DeleteFunc(slices.Clone(s.Files()), func(f *File) bool {
		return f.Documents == nil && f.Problems == nil && f.Templating == "" && f.Err == nil && f.catalog == nil && f.kustomization == nil && !s.index().fragments[f]
	})
}

// Catalog returns the CRDs in force.
func (s *Snapshot) Catalog() *schema.Catalog { return s.index().catalog }

// Schema returns the served version that an object names, or nil.
func (s *Snapshot) Schema(object *Object) *schema.Version {
	return s.Catalog().Version(object.APIVersion, object.Kind)
}

// OfKind returns the whole objects of a kind, in order of path and position.
func (s *Snapshot) OfKind(group, kind string) []*Object {
	return s.index().byKind[groupKind{group, kind}]
}

// Objects returns every whole object, in order of path and position. Fragments are left out.
func (s *Snapshot) Objects() []*Object { return s.index().objects }

// IsFragment reports whether an object is a kustomize patch, which holds only the fields that it changes.
func (s *Snapshot) IsFragment(object *Object) bool { return s.index().fragments[object.File] }

// Patched returns the fields of an object that a kustomization may write.
func (s *Snapshot) Patched(object *Object) []manifest.Path { return s.index().patched[object] }

// Overlays returns the kustomize patches that select an object, in no order.
func (s *Snapshot) Overlays(object *Object) []Overlay { return s.index().selecting[object] }

type groupKind struct{ group, kind string }

type objectName struct {
	groupKind
	name string
}

type index struct {
	overlays
	files   []*File
	objects []*Object
	catalog *schema.Catalog
	byKind  map[groupKind][]*Object
	byName  map[objectName][]*Object
	// unread holds the files whose objects cannot all be seen: templates, and files with a broken document.
	unread []*File
}

func (s *Snapshot) buildIndex() *index {
	built := &index{overlays: findOverlays(s.files), byKind: map[groupKind][]*Object{}, byName: make(map[objectName][]*Object, len(s.files))}
	var catalogs []*schema.Catalog
	for _, path := range manifest.Keys(s.files) {
		file := s.files[path]
		built.files = append(built.files, file)
		if file.catalog != nil {
			catalogs = append(catalogs, file.catalog)
		}
		if file.Templating != "" || slices.ContainsFunc(file.Problems, func(p manifest.Problem) bool { return p.Kind != manifest.DuplicateKey }) {
			built.unread = append(built.unread, file)
		}
		if built.fragments[file] {
			continue
		}
		for _, object := range file.Objects {
			name := objectName{groupKind{object.Group(), object.Kind}, object.Name}
			built.objects = append(built.objects, object)
			built.byKind[name.groupKind] = append(built.byKind[name.groupKind], object)
			built.byName[name] = append(built.byName[name], object)
		}
	}
	if s.Supplied != nil {
		catalogs = append(catalogs, s.Supplied)
	}
	built.catalog = s.Builtin.With(catalogs...)
	return built
}
