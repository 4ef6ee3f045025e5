package revision

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
)

// commit is the files at a git revision. It reads each repository once, however many workspaces lie in it.
type commit struct {
	ctx      context.Context
	revision string
	tree     *commitTree
	// repositories holds the repository of each folder with a .git entry.
	repositories map[string]*git.Repository
	// bases holds the commit that stands for each repository.
	bases   map[*git.Repository]string
	indexes map[*git.Repository]map[string]git.Tracked
	ignored sync.Map // from the top of a repository to a func() map[string]bool
}

// AtCommit returns the files at the commit where HEAD branched from a revision, so that what has landed on that revision since is
// not taken for a change.
func AtCommit(ctx context.Context, revision string) Past {
	return &commit{
		ctx: ctx, revision: revision, tree: newCommitTree(), bases: map[*git.Repository]string{},
		repositories: map[string]*git.Repository{}, indexes: map[*git.Repository]map[string]git.Tracked{},
	}
}

// Load implements Past.
func (c *commit) Load(w *workspace.Workspace) (*Base, error) {
	if slices.Contains(w.Asked, workspace.Stdin) {
		return nil, errors.New("--base compares files in a git repository, so it cannot read standard input; use --base-path")
	}
	roots := slices.Concat(w.Roots, w.Asked)
	for _, root := range roots {
		if slices.Contains(w.Outside, root) {
			root = filepath.Dir(root)
		}
		if err := c.addRepositoryOf(root); err != nil {
			return nil, err
		}
	}
	files := &commitFiles{commit: c, workspace: w, texts: map[string]string{}, current: map[string]bool{}}
	listing := w.ListIn(files, roots)
	if err := files.fetch(slices.Concat(listing.Files, listing.Generators, w.Config.Files())); err != nil {
		return nil, fmt.Errorf("the files at %s cannot be read: %w; a partial clone needs them fetched first", c.revision, err)
	}
	if err := files.findUnknown(); err != nil {
		return nil, err
	}
	listing.Files = slices.DeleteFunc(listing.Files, func(path string) bool { return files.leftOut[path] })
	listing.Generators = slices.DeleteFunc(listing.Generators, func(path string) bool { return files.leftOut[path] })
	base := newBase(w, files.read, files, listing, files.notCompared)
	base.History = &History{commit: c}
	files.forgetUnchanged(base)
	return base, nil
}

// addRepositoryOf puts the revision in place of the work tree that holds a path.
func (c *commit) addRepositoryOf(root string) error {
	dir := boundary.Real(root)
	if !workspace.IsFolder(root) {
		dir = boundary.Real(filepath.Dir(root))
	}
	top := git.TopAbove(dir)
	if top != "" && c.repositories[top] != nil {
		return nil
	}
	repository, err := git.Open(c.ctx, dir)
	if err != nil {
		return fmt.Errorf("--base needs git and a git repository, and %s is not in one: %w", root, err)
	}
	repository = owner(repository)
	if c.repositories[top] = repository; c.tree.has(repository) {
		return nil
	}
	id, err := repository.BranchPoint(c.revision)
	if err != nil {
		return err
	}
	c.bases[repository] = id
	if err := c.tree.add(repository, id); err != nil {
		return fmt.Errorf("the files at %s cannot be read: %w; a partial clone needs them fetched first", c.revision, err)
	}
	return nil
}

// owner returns the repository whose revision is meant. For a submodule that is its superproject, unless the user works inside it.
func owner(repository *git.Repository) *git.Repository {
	dir, _ := os.Getwd() // without one, the user works in no repository
	dir = boundary.Real(dir)
	for {
		if _, inside := repository.Relative(dir); inside {
			return repository
		}
		parent := repository.Superproject()
		if parent == nil {
			return repository
		}
		repository = parent
	}
}

// isIgnored reports whether git ignores a file of the disk, which no revision then has.
func (c *commit) isIgnored(path string) bool {
	if !exists(path) {
		return false
	}
	resolved := boundary.Real(path)
	top := git.TopAbove(filepath.Dir(resolved))
	ask, _ := c.ignored.LoadOrStore(top, sync.OnceValue(func() map[string]bool {
		repository, err := git.Open(c.ctx, filepath.Dir(resolved))
		if err != nil {
			return nil
		}
		ignored, _ := repository.Ignored() // without an answer the file counts as new, which hides nothing
		return ignored
	}))
	for ignored := ask.(func() map[string]bool)(); len(resolved) > len(top) && top != ""; resolved = filepath.Dir(resolved) {
		if ignored[resolved] {
			return true
		}
	}
	return false
}

// commitFiles reads the files of one workspace from a commit.
type commitFiles struct {
	*commit
	workspace *workspace.Workspace
	// fetched lists the files that were read in advance, and texts has their content. One git process reads them all.
	fetched []fetchedFile
	texts   map[string]string
	// current marks the files for which today's text stands in.
	current map[string]bool
	unknownFiles
}

type fetchedFile struct {
	path string
	*node
}

func (f *commitFiles) fetch(paths []string) error {
	byRepository := map[*git.Repository][]fetchedFile{}
	for _, path := range paths {
		if found, err := f.tree.find(path); err == nil && found.node != nil && found.mode.IsRegular() {
			file := fetchedFile{path, found.node}
			f.fetched, byRepository[file.repository] = append(f.fetched, file), append(byRepository[file.repository], file)
		}
	}
	for repository, files := range byRepository {
		ids := make([]string, len(files))
		for i, file := range files {
			ids[i] = file.ID
		}
		contents, err := repository.Blobs(ids)
		if err != nil {
			return err
		}
		for i, content := range contents {
			if f.texts[files[i].path], err = workspace.Decode(files[i].path, content); err != nil {
				return fmt.Errorf("%s: %w", files[i].path, err)
			}
		}
	}
	return nil
}

// List implements workspace.Tree.
func (f *commitFiles) List(dir string) ([]workspace.Entry, error) { return f.tree.list(dir) }

// Follow implements workspace.Tree.
func (f *commitFiles) Follow(path string) (resolved string, mode fs.FileMode, err error) {
	found, err := f.tree.find(path)
	if err == nil && !f.workspace.Boundary.HoldsReal(found.path) {
		err = boundary.ErrOutside
	}
	return found.path, found.mode, err
}

// read is the workspace.Source of the commit. Builds may also ask it for files that are not part of the workspace.
func (f *commitFiles) read(path string) (string, error) {
	if f.current[path] {
		return f.workspace.Disk().Read(path)
	}
	if content, ok := f.texts[path]; ok {
		return content, nil
	}
	found, err := f.tree.find(path)
	switch {
	case err != nil && f.isIgnored(path): // such as a file of local secrets that a kustomization reads
		return f.workspace.Disk().Read(path)
	case err != nil:
		return "", err
	case !f.workspace.Boundary.HoldsReal(found.path):
		return "", boundary.ErrOutside
	case found.node == nil:
		return f.workspace.Disk().Read(found.path)
	case !found.mode.IsRegular():
		return "", fs.ErrInvalid
	}
	contents, err := found.node.repository.Blobs([]string{found.node.ID})
	if err != nil {
		return "", err
	}
	return workspace.Decode(path, contents[0])
}

// forgetUnchanged frees the texts of the files that the base shares with the workspace, which are never asked for again.
func (f *commitFiles) forgetUnchanged(base *Base) {
	for _, file := range base.Files() {
		if f.workspace.File(file.Path) == file {
			delete(f.texts, file.Path)
		}
	}
}
