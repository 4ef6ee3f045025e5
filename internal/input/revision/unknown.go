package revision

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// unknownFiles are those for which the commit and the disk do not show the same thing: a file that git stores through a filter,
// one that a sparse checkout leaves out, and a submodule that is not at hand.
type unknownFiles struct {
	notCompared []workspace.Gap
	// leftOut marks the files of the commit that the base does not get.
	leftOut map[string]bool
}

func (f *commitFiles) findUnknown() error {
	f.leftOut = map[string]bool{}
	for _, find := range []func() error{f.findFiltered, f.findSparse, f.findSubmodules} {
		if err := find(); err != nil {
			return err
		}
	}
	return nil
}

func (f *commitFiles) giveUp(path, detail, remedy string) {
	f.leftOut[path] = true
	f.notCompared = append(f.notCompared, notCompared(path, detail, remedy))
}

// tracked returns the entry that the index has for a name. It is empty if there is none.
func (c *commit) tracked(repository *git.Repository, name string) (git.Tracked, error) {
	index, err := c.index(repository)
	return index[name], err
}

func (c *commit) index(repository *git.Repository) (index map[string]git.Tracked, err error) {
	if c.indexes[repository] == nil {
		c.indexes[repository], err = repository.Index()
	}
	return c.indexes[repository], err
}

// looksFiltered recognises what git-crypt and Git LFS store, in case the change has removed the attribute that says so.
func looksFiltered(content string) bool {
	return strings.HasPrefix(content, "\x00GITCRYPT") || strings.HasPrefix(content, "version https://git-lfs.github.com/spec/")
}

func (f *commitFiles) findFiltered() error {
	names := map[*git.Repository][]string{}
	for _, file := range f.fetched {
		names[file.repository] = append(names[file.repository], file.Name)
	}
	filters := map[*git.Repository]map[string]string{}
	for repository := range names {
		var err error
		if filters[repository], err = repository.Filters(names[repository]); err != nil {
			return err
		}
	}
	const detail, remedy = "git stores it through a filter, which capi-ls does not run", "check out the base too, and use --base-path"
	for _, file := range f.fetched {
		if filters[file.repository][file.Name] == "" && !looksFiltered(f.texts[file.path]) {
			continue
		}
		tracked, err := f.tracked(file.repository, file.Name)
		if err != nil {
			return err
		}
		today, err := f.workspace.Disk().Read(file.path)
		sameText := err == nil && today == f.texts[file.path]
		if !sameText && (tracked.ID != file.ID || !tracked.Sparse && !file.repository.IsUntouched(tracked)) {
			f.giveUp(file.path, detail, remedy)
		}
		f.current[file.path] = true
	}
	// A new file that is still as git stores it may hold anything.
	for _, file := range f.workspace.Files() {
		if _, existed := f.texts[file.Path]; !existed && !file.IsParsed() && looksFiltered(f.workspace.Read(file.Path).Text) {
			f.giveUp(file.Path, detail, "unlock or fetch the file, so that the work tree has its text")
		}
	}
	return nil
}

// findSparse keeps a file that a sparse checkout leaves out from looking deleted.
func (f *commitFiles) findSparse() error {
	for _, file := range f.fetched {
		if f.leftOut[file.path] || f.workspace.File(file.path) != nil || exists(file.repository.Path(file.Name)) {
			continue
		}
		switch tracked, err := f.tracked(file.repository, file.Name); {
		case err != nil:
			return err
		case tracked.Sparse && tracked.ID == file.ID:
			f.leftOut[file.path] = true
		case tracked.Sparse:
			f.giveUp(file.path, "it has changed, and the sparse checkout leaves it out", "add it with `git sparse-checkout add`")
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

const checkOutSubmodules = "run `git submodule update --init`, or set submodules: true in actions/checkout"

func (f *commitFiles) findSubmodules() error {
	absent := f.tree.takeAbsent()
	for _, path := range manifest.Keys(absent) {
		old := absent[path]
		switch tracked, err := f.tracked(old.repository, old.Name); {
		case err != nil:
			return err
		case old.repository.Submodule(old.Name) != nil:
			f.giveUp(path, "the submodule does not have its earlier commit", "run `git fetch origin "+old.ID+"` in it")
		case tracked.Mode != git.Submodule:
			f.giveUp(path, "the submodule was removed, and its files are not at hand", "check out the base too, and use --base-path")
		case tracked.ID != old.ID:
			f.giveUp(path, "the submodule has changed, and is not checked out", checkOutSubmodules)
		}
	}
	return f.findNewSubmodules()
}

// findNewSubmodules finds those that the change adds and that are not checked out, which look like empty folders.
func (f *commitFiles) findNewSubmodules() error {
	for _, root := range f.workspace.Roots {
		resolved := boundary.Real(root)
		repository := f.repositories[git.TopAbove(resolved)]
		if repository == nil || !exists(repository.Path(".gitmodules")) {
			continue
		}
		index, err := f.index(repository)
		if err != nil {
			return err
		}
		for _, name := range manifest.Keys(index) {
			if index[name].Mode != git.Submodule || repository.Submodule(name) != nil {
				continue
			}
			relative, err := filepath.Rel(resolved, repository.Path(name))
			path := filepath.Join(root, relative)
			if err != nil || !filepath.IsLocal(relative) || f.workspace.Config.Excludes(path) {
				continue
			}
			if old, err := f.tree.find(path); err != nil || old.node != nil && old.node.Mode != git.Submodule {
				f.giveUp(path, "the submodule is new, and is not checked out", checkOutSubmodules)
			}
		}
	}
	return nil
}
