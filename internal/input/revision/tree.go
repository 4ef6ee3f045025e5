package revision

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// commitTree is the file system with a commit in place of each of some work trees. Links lead where they led in that commit.
// What lies outside those work trees is the disk's, and so counts as unchanged. It is safe for concurrent use.
type commitTree struct {
	mutex sync.Mutex
	// tops holds each commit's top folder, by the path of its work tree.
	tops    map[string]*node
	folders map[string]place // by the path that they were asked for
	// absent holds the submodules that were entered and whose commit is not at hand, by the path that they were asked for.
	absent map[string]*node
}

// node is a file, a link, a folder or a submodule of a commit.
type node struct {
	git.Entry
	repository *git.Repository
	// children is nil except in a folder, and in a submodule that has been entered.
	children map[string]*node
	target   string // of a link
}

// place is where a path leads. Its node is nil outside the commits.
type place struct {
	path string
	mode fs.FileMode
	node *node
}

func newCommitTree() *commitTree {
	return &commitTree{tops: map[string]*node{}, folders: map[string]place{}, absent: map[string]*node{}}
}

func (n *node) mode() fs.FileMode {
	switch {
	case n.children != nil || n.Mode == git.Submodule:
		return fs.ModeDir
	case n.Mode == git.Link:
		return fs.ModeSymlink
	}
	return 0
}

// readCommit returns the entries of a commit's top folder.
func readCommit(repository *git.Repository, commit string) (map[string]*node, error) {
	entries, err := repository.Entries(commit)
	if err != nil {
		return nil, err
	}
	folders := map[string]map[string]*node{".": {}}
	var folder func(name string) map[string]*node
	folder = func(name string) map[string]*node {
		if folders[name] == nil {
			folders[name] = map[string]*node{}
			folder(path.Dir(name))[path.Base(name)] = &node{repository: repository, children: folders[name]}
		}
		return folders[name]
	}
	var links []*node
	var linkIDs []string
	for _, entry := range entries {
		n := &node{Entry: entry, repository: repository}
		folder(path.Dir(entry.Name))[path.Base(entry.Name)] = n
		if entry.Mode == git.Link {
			links, linkIDs = append(links, n), append(linkIDs, entry.ID)
		}
	}
	targets, err := repository.Blobs(linkIDs)
	for i, target := range targets {
		links[i].target = filepath.FromSlash(string(target))
	}
	return folders["."], err
}

func (t *commitTree) has(repository *git.Repository) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.tops[repository.Top] != nil
}

// add puts a commit in place of its repository's work tree.
func (t *commitTree) add(repository *git.Repository, commit string) error {
	children, err := readCommit(repository, commit)
	if err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tops[repository.Top] = &node{repository: repository, children: children}
	clear(t.folders)
	return nil
}

// maxLinks ends a loop of links, at the depth where Linux does.
const maxLinks = 40

func (t *commitTree) find(path string) (place, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	links := 0
	return t.resolve(path, &links)
}

func (t *commitTree) resolve(path string, links *int) (place, error) {
	if known, ok := t.folders[path]; ok {
		return known, nil
	}
	if path == filepath.Dir(path) {
		return place{path, fs.ModeDir, t.tops[path]}, nil
	}
	parent, err := t.resolve(filepath.Dir(path), links)
	if err != nil {
		return place{}, err
	}
	found, err := t.step(parent, filepath.Base(path), links)
	if err == nil && found.mode.IsDir() {
		t.enter(path, found.node)
		t.folders[path] = found
	}
	return found, err
}

// step goes from a folder to one of its entries, and on to the end of any link there.
func (t *commitTree) step(folder place, name string, links *int) (place, error) {
	next := place{path: filepath.Join(folder.path, name)}
	var target string
	switch {
	case name == "" || name == "." || name == "..":
		return t.resolve(next.path, links)
	case t.tops[next.path] != nil:
		return place{next.path, fs.ModeDir, t.tops[next.path]}, nil
	case folder.node != nil:
		t.enter(folder.path, folder.node)
		if next.node = folder.node.children[name]; next.node == nil {
			return place{}, fs.ErrNotExist
		}
		next.mode, target = next.node.mode(), next.node.target
	default:
		info, err := os.Lstat(next.path)
		if err != nil {
			return place{}, err
		}
		next.mode = info.Mode().Type()
		target, _ = os.Readlink(next.path) // it fails for anything but a link
	}
	if next.mode&fs.ModeSymlink == 0 {
		return next, nil
	}
	return t.followLink(folder, target, links)
}

func (t *commitTree) followLink(from place, target string, links *int) (_ place, err error) {
	if *links++; *links > maxLinks {
		return place{}, fs.ErrNotExist
	}
	if filepath.IsAbs(target) {
		return t.resolve(filepath.Clean(target), links)
	}
	for name := range strings.SplitSeq(target, string(filepath.Separator)) {
		if from, err = t.step(from, name, links); err != nil {
			return place{}, err
		}
	}
	return from, nil
}

// enter reads the commit of a submodule when it is first needed. One that is not at hand is taken to be empty, and recorded.
func (t *commitTree) enter(path string, n *node) {
	if n == nil || n.Mode != git.Submodule || n.children != nil {
		return
	}
	if submodule := n.repository.Submodule(n.Name); submodule != nil {
		if children, err := readCommit(submodule, n.ID); err == nil {
			n.children = children
			return
		}
	}
	n.children, t.absent[path] = map[string]*node{}, n
}

func (t *commitTree) list(dir string) ([]workspace.Entry, error) {
	found, err := t.find(dir)
	if err != nil {
		return nil, err
	}
	if found.node == nil {
		return workspace.Disk{}.List(found.path)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	entries := make([]workspace.Entry, 0, len(found.node.children))
	for _, name := range manifest.Keys(found.node.children) {
		entries = append(entries, workspace.Entry{Name: name, Mode: found.node.children[name].mode()})
	}
	return entries, nil
}

// takeAbsent returns the submodules that have been found absent since the last call.
func (t *commitTree) takeAbsent() map[string]*node {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	absent := t.absent
	t.absent = map[string]*node{}
	return absent
}
