package kustomize

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// ask puts a question to the snapshot, and records it so that HoldsIn can put it again.
func ask[T comparable](l *loader, question func(*workspace.Snapshot) T) T {
	answer := question(l.snapshot)
	l.tree.lookups = append(l.tree.lookups, func(s *workspace.Snapshot) bool { return question(s) == answer })
	return answer
}

// find returns the file at a path, or nil.
func (l *loader) find(path string) *workspace.File {
	if file := l.findAny(path); file != nil && !l.isLeftOut(path) {
		return file
	}
	return nil
}

// findAny also finds a file that Flux's source leaves out.
func (l *loader) findAny(path string) *workspace.File {
	return ask(l, func(s *workspace.Snapshot) *workspace.File { return s.Find(path) })
}

// filesUnder is a question like those of ask.
func (l *loader) filesUnder(dir string) []*workspace.File {
	files := l.snapshot.FilesUnder(dir)
	l.tree.lookups = append(l.tree.lookups, func(s *workspace.Snapshot) bool { return slices.Equal(s.FilesUnder(dir), files) })
	return files
}

// isOutside reports whether an entry names something outside the repository: a file, a folder, or the kustomization in a folder.
func (l *loader) isOutside(in *layer, entry string) bool {
	path := filepath.Join(in.dir, entry)
	return filepath.IsAbs(entry) || ask(l, func(s *workspace.Snapshot) bool {
		return s.IsOutside(path) || workspace.IsFolder(path) &&
			slices.ContainsFunc(FileNames, func(name string) bool { return s.IsOutside(filepath.Join(path, name)) })
	})
}

// kustomizationsIn returns the kustomizations of a folder, of which Kustomize accepts only one.
func (l *loader) kustomizationsIn(dir string) (files []*workspace.File) {
	for _, name := range FileNames {
		if file := l.find(filepath.Join(dir, name)); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// remote recognises the forms in which Kustomize takes a URL. It only chooses a message: no entry reaches the library as it is.
var (
	remote = regexp.MustCompile(`(?i)^(git::|[a-z][a-z0-9+]*://|[a-z][a-z0-9-]*@|(github|gitlab)\.com[/:]|bitbucket\.org/)`)
	// credentials are a URL's user and password, and its query, which may hold a token.
	credentials = regexp.MustCompile(`[^/]*@|\?.*`)
	templated   = regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|\{%`)
)

// IsRemote reports whether an entry is a URL.
func IsRemote(entry string) bool { return remote.MatchString(entry) }

// open returns the file that an entry names, with its text. If there is none, it reports why and returns nil.
func (l *loader) open(in *layer, entry string, at origin.Finder) *workspace.File {
	file := l.findEntry(in, entry)
	if file == nil {
		l.report(l.explainAbsence(in, entry, at(nil), "there is no file %q"))
		return nil
	}
	return l.readable(file.WithText(), entry, at)
}

func (l *loader) findEntry(in *layer, entry string) *workspace.File {
	if IsRemote(entry) || filepath.IsAbs(entry) {
		return nil
	}
	return l.find(filepath.Join(in.dir, entry))
}

func (l *loader) readable(file *workspace.File, entry string, at origin.Finder) *workspace.File {
	if file.Err != nil && file.Text == "" {
		l.report(origin.Omission(at(nil), ledger.Unreadable, fmt.Sprintf("%s cannot be read: %v", entry, file.Err), "make it readable"))
		return nil
	}
	if file.EncryptedBy != "" {
		l.report(origin.Omission(at(nil), ledger.NotBuilt, fmt.Sprintf("%s is encrypted by %s", entry, file.EncryptedBy), "decrypt it first"))
		return nil
	}
	return file
}

// explainAbsence tells a mistake from an entry that is simply not there for us. notThere is the message for a mistake.
func (l *loader) explainAbsence(in *layer, entry string, at origin.Origin, notThere string) origin.Problem {
	path := filepath.Join(in.dir, entry)
	leftOut := func(why, remedy string) origin.Problem {
		return origin.Omission(at, ledger.NotBuilt, fmt.Sprintf("%s %s", entry, why), remedy)
	}
	switch {
	case IsRemote(entry):
		return origin.Omission(at, ledger.Remote, credentials.ReplaceAllString(entry, "")+" is remote, and checking uses no network",
			"copy it into the repository, as `kustomize localize` does, or pipe the build to `capi-ls check -`")
	case l.isOutside(in, entry):
		return origin.Outside(at, entry)
	case l.leavesOutEntry(path):
		l.tree.Missing = append(l.tree.Missing, path)
		return origin.Failure(at, "Flux does not get %q, since its source ignores it", entry)
	case templated.MatchString(entry):
		return leftOut("has a placeholder in its path", "pipe the build to `capi-ls check -`")
	case l.isInSubmodule(path):
		return leftOut("is in a git submodule that is not checked out", "run `git submodule update --init`")
	case l.isIgnoredByGit(path):
		return leftOut("is not there, and git ignores it", "generate it before the check")
	}
	l.tree.Missing = append(l.tree.Missing, path)
	problem := origin.Failure(at, notThere, entry)
	if near := ask(l, func(s *workspace.Snapshot) string { return nearestPath(s, path) }); near != "" {
		l.tree.Missing = append(l.tree.Missing, near)
		if relative, err := filepath.Rel(in.dir, near); err == nil {
			problem.Suggestion = filepath.ToSlash(relative)
		}
	}
	return problem
}

// nearestPath returns the file or folder of the workspace that differs from a path by a misspelling of one name, or "".
func nearestPath(snapshot *workspace.Snapshot, path string) string {
	dir := filepath.Dir(path)
	for len(snapshot.FilesUnder(dir)) == 0 && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	nameIn := func(path string) (name, rest string) {
		name, rest, _ = strings.Cut(strings.TrimLeft(path[len(dir):], string(filepath.Separator)), string(filepath.Separator))
		return name, rest
	}
	var names []string
	for files := snapshot.FilesUnder(dir); len(files) > 0; {
		name, rest := nameIn(files[0].Path)
		if names, files = append(names, name), files[1:]; rest != "" {
			files = files[len(snapshot.FilesUnder(filepath.Join(dir, name)))-1:]
		}
	}
	name, rest := nameIn(path)
	near := text.Nearest(name, slices.Compact(names))
	meant := filepath.Join(dir, near, rest)
	if near == "" || snapshot.File(meant) == nil && len(snapshot.FilesUnder(meant)) == 0 {
		return ""
	}
	return meant
}

// foldersAbove returns the folders that hold a path, from the top of the repository down.
func (l *loader) foldersAbove(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir) && len(dir) >= len(l.repository); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

func (l *loader) isIgnoredByGit(path string) bool {
	var patterns []gitignore.Pattern
	for _, dir := range l.foldersAbove(path) {
		if list := l.findAny(filepath.Join(dir, ".gitignore")); list != nil {
			patterns = append(patterns, workspace.Derive(list, readPatterns)...)
		}
	}
	matcher, names := gitignore.NewMatcher(patterns), strings.Split(filepath.ToSlash(path), "/")
	return matcher.Match(names, false) || filepath.Ext(path) == "" && matcher.Match(names, true)
}

func readPatterns(list *workspace.File) (patterns []gitignore.Pattern) {
	folder := strings.Split(filepath.ToSlash(filepath.Dir(list.Path)), "/")
	for line := range strings.Lines(list.Text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, folder))
		}
	}
	return patterns
}

var submodulePath = regexp.MustCompile(`(?m)^\s*path\s*=\s*(\S.*?)\s*$`)

func (l *loader) isInSubmodule(path string) bool {
	for _, dir := range l.foldersAbove(path) {
		if list := l.findAny(filepath.Join(dir, ".gitmodules")); list != nil {
			for _, match := range submodulePath.FindAllStringSubmatch(list.WithText().Text, -1) {
				if workspace.Within([]string{filepath.Join(dir, match[1])}, path) {
					return true
				}
			}
		}
	}
	return false
}

// listFolder returns what Flux applies of a folder with no kustomization: its YAML files, and the kustomizations below it.
func listFolder(files []*workspace.File, dir string) (entries []string) {
	built := map[string]bool{}
	for _, file := range files {
		if IsKustomization(file.Path) {
			built[filepath.Dir(file.Path)] = true
		}
	}
	for _, file := range files {
		entry := file.Path
		for above := filepath.Dir(entry); len(above) > len(dir); above = filepath.Dir(above) {
			if built[above] {
				entry = above
			}
		}
		if extension := filepath.Ext(entry); entry != file.Path || extension == ".yaml" || extension == ".yml" {
			entries = append(entries, strings.TrimLeft(entry[len(dir):], string(filepath.Separator)))
		}
	}
	return slices.Compact(entries)
}
