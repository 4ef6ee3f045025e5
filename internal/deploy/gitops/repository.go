package gitops

import (
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Which repository a source names is not written in that repository, so a path that exists here is taken to be meant.

// Folder returns the deployment's folder and the top that its path starts from. They are "" if it is not in the repository of a file.
func (d *Deployment) Folder(snapshot *workspace.Snapshot, describedIn string) (dir, top string) {
	if relativePath(d.Path) == "." && !d.IsOwnRepository {
		return "", ""
	}
	return findFromTop(snapshot, describedIn, d.Path, func(dir string) bool {
		return len(snapshot.FilesUnder(dir)) > 0 || snapshot.Find(filepath.Join(dir, kustomize.FileNames[0])) != nil
	})
}

// ChartPath returns the folder or the archive that a path names in the repository of a file, or "".
func ChartPath(snapshot *workspace.Snapshot, describedIn, path string) string {
	found, _ := findFromTop(snapshot, describedIn, path, func(found string) bool {
		return snapshot.Find(filepath.Join(found, workspace.ChartFile)) != nil ||
			filepath.Ext(found) == workspace.ArchiveExtension && snapshot.Find(found) != nil
	})
	return found
}

// FileFromTop returns the file that a path names in the repository of another, or nil.
func FileFromTop(snapshot *workspace.Snapshot, describedIn, path string) *workspace.File {
	if found, _ := findFromTop(snapshot, describedIn, path, func(found string) bool { return snapshot.Find(found) != nil }); found != "" {
		return snapshot.Find(found)
	}
	return nil
}

// FolderFromTop is Folder for any path. The top itself is always there.
func FolderFromTop(snapshot *workspace.Snapshot, describedIn, path string) (dir, top string) {
	dir, top = findFromTop(snapshot, describedIn, path, func(dir string) bool {
		if len(snapshot.FilesUnder(dir)) > 0 {
			return true
		}
		files, folders := snapshot.List(dir)
		return len(files)+len(folders) > 0
	})
	if dir == "" && relativePath(path) == "." {
		return filepath.Dir(describedIn), filepath.Dir(describedIn)
	}
	return dir, top
}

func relativePath(written string) string {
	return filepath.Clean(strings.TrimLeft(filepath.FromSlash(written), string(filepath.Separator)))
}

func findFromTop(snapshot *workspace.Snapshot, describedIn, written string, exists func(path string) bool) (found, top string) {
	// A path that starts with an unknown parameter is tried from each folder above, if enough of it is known to tell.
	known := placeholder.AfterUnknown(written)
	isPartial := known != written && strings.Contains(strings.Trim(known, "/"), "/")
	path := relativePath(written)
	if isPartial {
		path = relativePath(known)
	}
	if !filepath.IsLocal(path) {
		return "", ""
	}
	tops := []string{snapshot.TopAbove(filepath.Dir(describedIn))}
	if snapshot.Config.Path != "" {
		tops = append(tops, filepath.Dir(snapshot.Config.Path))
	}
	if tops[0] == "" && path != "." || isPartial { // outside git, the top may be any folder above
		for dir := filepath.Dir(describedIn); dir != filepath.Dir(dir) && dir != tops[0]; dir = filepath.Dir(dir) {
			tops = append(tops, dir)
		}
	}
	for _, top := range tops {
		if found := filepath.Join(top, path); top != "" && exists(found) {
			return found, top
		}
	}
	return "", ""
}

// FixedPart returns the folders at the start of a pattern that hold no wildcard and nothing unknown.
func FixedPart(pattern string) string {
	names := strings.Split(pattern, "/")
	isOpen := func(name string) bool { return strings.ContainsAny(name, `*?[{\`) || placeholder.IsUnknown(name) }
	if at := slices.IndexFunc(names, isOpen); at >= 0 {
		return strings.Join(names[:at], "/")
	}
	return strings.Join(names[:len(names)-1], "/")
}

// These bound a listing, in which a folder may link to itself.
const (
	maxListed = 200_000
	maxDepth  = 32
)

// Below lists the files and the folders under a folder, by their paths from it with slashes, in order.
func Below(snapshot *workspace.Snapshot, dir string) (files, folders []string) {
	for queue := []string{""}; len(queue) > 0 && len(files)+len(folders) < maxListed; queue = queue[1:] {
		names, inner := snapshot.List(filepath.Join(dir, filepath.FromSlash(queue[0])))
		for _, name := range names {
			files = append(files, queue[0]+name)
		}
		for _, name := range inner {
			if name != ".git" && name != "node_modules" && strings.Count(queue[0], "/") < maxDepth {
				folders, queue = append(folders, queue[0]+name), append(queue, queue[0]+name+"/")
			}
		}
	}
	slices.Sort(files)
	slices.Sort(folders)
	return files, folders
}

// Repository is the files around a deployer. It records what it is asked, so that a reading can be kept while the answers stay the same.
type Repository struct {
	snapshot    *workspace.Snapshot
	describedIn string
	lookups     []func(*workspace.Snapshot) bool
}

// RepositoryOf returns the repository of a file.
func RepositoryOf(snapshot *workspace.Snapshot, describedIn string) *Repository {
	return &Repository{snapshot: snapshot, describedIn: describedIn}
}

// Close ends the reading, and returns the test of whether another snapshot would give the same answers.
func (r *Repository) Close() (holdsIn func(*workspace.Snapshot) bool) {
	lookups := r.lookups
	return func(snapshot *workspace.Snapshot) bool {
		return !slices.ContainsFunc(lookups, func(holds func(*workspace.Snapshot) bool) bool { return !holds(snapshot) })
	}
}

// File returns the file at a path from the top, or nil.
func (r *Repository) File(path string) *workspace.File {
	describedIn := r.describedIn
	file := FileFromTop(r.snapshot, describedIn, path)
	r.lookups = append(r.lookups, func(s *workspace.Snapshot) bool { return FileFromTop(s, describedIn, path) == file })
	return file
}

// Listing is all that lies under a folder, by paths from the top.
type Listing struct {
	Files, Folders []string
	Exists         bool
}

// List returns what lies under a folder.
func (r *Repository) List(folder string) Listing {
	describedIn := r.describedIn
	list := func(s *workspace.Snapshot) (found Listing) {
		if dir, _ := FolderFromTop(s, describedIn, folder); dir != "" {
			found.Exists = true
			found.Files, found.Folders = Below(s, dir)
		}
		for _, names := range [][]string{found.Files, found.Folders} {
			for i := range names {
				names[i] = path.Join(folder, names[i])
			}
		}
		return found
	}
	answer := list(r.snapshot)
	r.lookups = append(r.lookups, func(s *workspace.Snapshot) bool { return reflect.DeepEqual(list(s), answer) })
	return answer
}
