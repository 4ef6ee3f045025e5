package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/schema"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Source returns the text of the file at a path, as it is on disk or in a git revision.
type Source func(path string) (string, error)

// Snapshot is the workspace at one moment. It never changes, and is safe for concurrent use.
type Snapshot struct {
	Settings
	// files are in order of path.
	files []*File
	// catalog is made from the settings and from fileCRDs. It stays the same value while they do, since results are kept by it.
	catalog  *schema.Catalog
	fileCRDs []*foundCRDs
	outside  *outsideFiles
	// classifier comes from the files' references and from contracts, which are the kinds of the catalog contractsOf.
	classifier  classify.Classifier
	contracts   []classify.Kind
	contractsOf *schema.Catalog
}

// NewSnapshot returns a workspace of the given texts, by path, and of nothing else.
func NewSnapshot(settings Settings, texts map[string]string) *Snapshot {
	return emptySnapshot(settings, func(string) (string, error) { return "", fs.ErrNotExist }, nil).With(texts)
}

func emptySnapshot(settings Settings, source Source, tree Tree) *Snapshot {
	return &Snapshot{Settings: settings, catalog: settings.catalog(), outside: &outsideFiles{source: source, tree: tree}}
}

// File returns the file at path, or nil. Its text may have been dropped; Read returns that too.
func (s *Snapshot) File(path string) *File {
	if i, found := s.search(path); found {
		return s.files[i]
	}
	return nil
}

func (s *Snapshot) search(path string) (int, bool) {
	return slices.BinarySearchFunc(s.files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
}

// Files returns every file, in order of path. The caller must not change the list.
func (s *Snapshot) Files() []*File { return s.files }

// Read returns the file at path with its text, or nil if there is none. It also finds a file that is not part of the workspace,
// such as a kustomization in a folder above it. The same file is returned each time, until the snapshot is told of a change.
func (s *Snapshot) Read(path string) *File {
	if file := s.Find(path); file != nil {
		return file.WithText()
	}
	return nil
}

// Catalog returns the CRDs in force.
func (s *Snapshot) Catalog() *schema.Catalog { return s.catalog }

// Values returns how the workspace's placeholders are filled in.
func (s *Snapshot) Values() placeholder.Values {
	return placeholder.Values{Set: s.Variables, Envsubst: s.Config != nil && s.Config.Substitution == config.Envsubst}
}

// With returns a snapshot in which the given texts, by path, are added or replaced.
func (s *Snapshot) With(texts map[string]string) *Snapshot {
	return s.withFiles(parallel.Map(manifest.Keys(texts), func(path string) *File {
		if file := s.File(path); file != nil && file.withText == nil && file.holds(texts[path]) {
			return file
		}
		return s.fileOf(path, texts[path])
	}))
}

// Without returns a snapshot that lacks some files.
func (s *Snapshot) Without(paths ...string) *Snapshot {
	gone := make(map[string]bool, len(paths))
	for _, path := range paths {
		gone[path] = true
	}
	return s.derive(slices.DeleteFunc(slices.Clone(s.files), func(f *File) bool { return gone[f.Path] }))
}

// Reread returns a snapshot with some files as its source now has them. Those that are gone are dropped.
func (s *Snapshot) Reread(paths ...string) *Snapshot {
	var present []*File
	var gone []string
	for _, file := range parallel.Map(paths, func(path string) *File { return s.readFrom(s.outside.source, path) }) {
		if errors.Is(file.Err, fs.ErrNotExist) {
			gone = append(gone, file.Path)
		} else {
			present = append(present, file)
		}
	}
	return s.Without(gone...).withFiles(present)
}

// From returns the workspace as another source has it: the files at the given paths, with the settings of that time.
// A file that is the same in both is shared. The CRDs in force stay so, since a new default in one is no change to an object.
func (s *Snapshot) From(source Source, tree Tree, paths []string, settings Settings) *Snapshot {
	known := s
	if !maps.Equal(settings.Variables, s.Variables) {
		known = emptySnapshot(settings, source, tree)
	}
	other := *s
	other.Settings, other.files, other.outside = settings, nil, &outsideFiles{source: source, tree: tree}
	earlier := other.withFiles(parallel.Map(paths, func(path string) *File { return known.readFrom(source, path) }))
	if earlier.catalog != s.catalog {
		earlier.catalog = earlier.catalog.With(s.catalog)
	}
	return earlier
}

func (s *Snapshot) readFrom(source Source, path string) *File {
	content, err := source(path)
	if err != nil {
		return unreadable(path, err)
	}
	if known := s.File(path); known != nil && known.holds(content) {
		return known
	}
	return s.fileOf(path, content).withoutText(source)
}

// WithoutDefaultsIn returns a snapshot in which every defaulted placeholder of some files is unknown, or s itself if they have none.
func (s *Snapshot) WithoutDefaultsIn(files []*File) *Snapshot {
	files = slices.DeleteFunc(parallel.Map(files, (*File).distrustingDefaults), func(f *File) bool { return f == nil })
	if len(files) == 0 {
		return s
	}
	return s.withFiles(files)
}

func (s *Snapshot) withFiles(changed []*File) *Snapshot {
	files, added := slices.Clone(s.files), false
	for _, file := range changed {
		if i, found := s.search(file.Path); found {
			files[i] = file
		} else {
			files, added = append(files, file), true
		}
	}
	if added {
		slices.SortStableFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
		files = slices.CompactFunc(files, func(a, b *File) bool { return a.Path == b.Path })
	}
	return s.derive(files)
}

func (s *Snapshot) derive(files []*File) *Snapshot {
	next := *s
	next.files, next.fileCRDs = files, nil
	for _, file := range files {
		if file.crds != nil {
			next.fileCRDs = append(next.fileCRDs, file.crds)
		}
	}
	if !slices.Equal(next.fileCRDs, s.fileCRDs) {
		next.catalog = s.Settings.catalog(rank(next.fileCRDs)...)
	}
	next.classify()
	return &next
}
