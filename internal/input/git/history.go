package git

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const deepen = "run `git fetch --unshallow`, and fetch its branch, or set fetch-depth: 0 in actions/checkout"

// BranchPoint returns the commit where HEAD branched from a revision. If their histories are unrelated, that is the revision itself.
func (r *Repository) BranchPoint(revision string) (string, error) {
	commit, err := r.line("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	switch {
	case err != nil && r.isShallow():
		return "", fmt.Errorf("this shallow clone does not have the revision %q; %s", revision, deepen)
	case err != nil:
		return "", fmt.Errorf("git does not know the revision %q; check its spelling, or run `git fetch` first", revision)
	}
	if common, err := r.line("merge-base", commit, "HEAD"); err == nil {
		return common, nil
	}
	if r.isShallow() && !r.isParentOfHead(commit) {
		return "", fmt.Errorf("this shallow clone does not have the commit where HEAD branched from %q; %s", revision, deepen)
	}
	return commit, nil
}

func (r *Repository) isShallow() bool {
	answer, _ := r.line("rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// isParentOfHead reads the commit object, which names its parents even where a shallow clone has cut them off.
func (r *Repository) isParentOfHead(commit string) bool {
	object, _ := r.line("cat-file", "commit", "HEAD")
	header, _, _ := strings.Cut(object, "\n\n")
	return slices.Contains(strings.Split(header, "\n"), "parent "+commit)
}

// Mode says what an entry of a commit is.
type Mode int

// The modes.
const (
	File Mode = iota
	Link
	Submodule
)

func modeOf(octal string) Mode {
	switch octal {
	case "120000":
		return Link
	case "160000":
		return Submodule
	}
	return File
}

// Entry is a file, a link or a submodule. Its ID names a blob, or for a submodule a commit.
type Entry struct {
	Name string
	Mode Mode
	ID   string
}

// Entries returns all that a commit holds, without folders.
func (r *Repository) Entries(commit string) ([]Entry, error) {
	records, err := r.records("", "ls-tree", "-r", "-z", "--full-tree", commit)
	entries := make([]Entry, 0, len(records))
	for _, record := range records {
		header, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(header); len(fields) == 3 {
			entries = append(entries, Entry{name, modeOf(fields[0]), fields[2]})
		}
	}
	return entries, err
}

// Blobs returns the content of some blobs as it is stored, in the order of their IDs.
func (r *Repository) Blobs(ids []string) ([][]byte, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	out, err := r.run(strings.Join(ids, "\n")+"\n", "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	contents := make([][]byte, len(ids))
	for i, id := range ids {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header[bytes.LastIndexByte(header, ' ')+1:]))
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("the object %s is missing", id)
		}
		contents[i], out = rest[:size], rest[size+1:] // a newline follows the content
	}
	return contents, nil
}

// LastChange returns the last commit on the main line up to another that changed a matching line of a file, or "".
func (r *Repository) LastChange(commit, name, pattern string) string {
	found, _ := r.line("log", "-1", "--first-parent", "--diff-merges=first-parent", "--no-patch", "--no-textconv", "--no-ext-diff",
		"--no-show-signature", "--format=%h", "-G"+pattern, commit, "--", name)
	return found
}

// Differs reports whether a folder is known to differ between two commits.
func (r *Repository) Differs(a, b, name string) bool {
	if name == "." {
		name = ""
	}
	first, firstErr := r.line("rev-parse", "--verify", "--quiet", a+":"+name)
	second, secondErr := r.line("rev-parse", "--verify", "--quiet", b+":"+name)
	return a != "" && firstErr == nil && secondErr == nil && first != second
}

// Tags returns the names of the tags that have been fetched.
func (r *Repository) Tags() []string {
	listed, _ := r.line("for-each-ref", "--format=%(refname:strip=2)", "refs/tags") // without an answer, each name is taken for a branch
	return strings.Fields(listed)
}
