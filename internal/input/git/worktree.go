package git

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Ignored returns the paths of the untracked files and folders that .gitignore files leave out.
// What lies in an ignored folder is not listed.
func (r *Repository) Ignored() (map[string]bool, error) {
	names, err := r.records("", "ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-per-directory=.gitignore")
	ignored := make(map[string]bool, len(names))
	for _, name := range names {
		ignored[r.Path(name)] = true
	}
	// Git also lists a folder that merely holds nothing but ignored files. A new file in it would count.
	for _, name := range names {
		for dir := path.Dir(path.Clean(name)); dir != "."; dir = path.Dir(dir) {
			delete(ignored, r.Path(dir))
		}
	}
	return ignored, err
}

// Filters returns, by name, the clean and smudge filter of each of some files that has one.
func (r *Repository) Filters(names []string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	records, err := r.records(strings.Join(names, "\x00")+"\x00", "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for ; len(records) >= 3; records = records[3:] {
		if name, value := records[0], records[2]; value != "unspecified" && value != "unset" && value != "set" {
			filters[name] = value
		}
	}
	return filters, err
}

// Tracked is an entry of the index.
type Tracked struct {
	Entry
	// Sparse marks an entry that a sparse checkout leaves out of the work tree.
	Sparse bool

	// stamp is the file's time and size when git last compared it with the entry.
	stamp string
}

// Index returns what git tracks, by name.
func (r *Repository) Index() (map[string]Tracked, error) {
	out, err := r.run("", "ls-files", "-z", "--stage", "-t", "--debug")
	index := map[string]Tracked{}
	for rest := string(out); rest != ""; {
		var record, mtime, size string
		record, rest, _ = strings.Cut(rest, "\x00")
		for strings.HasPrefix(rest, "  ") { // the lines that --debug adds
			var line string
			line, rest, _ = strings.Cut(rest, "\n")
			if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "mtime:" {
				mtime = fields[1]
			} else if len(fields) > 1 && fields[0] == "size:" {
				size = fields[1]
			}
		}
		header, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(header); len(fields) == 4 {
			index[name] = Tracked{Entry{name, modeOf(fields[1]), fields[2]}, fields[0] == "S", mtime + " " + size}
		}
	}
	return index, err
}

// IsUntouched reports whether a tracked file still has the time and the size that git recorded for it.
// That is the only way to tell that a file with a filter is unchanged, without running the filter.
func (r *Repository) IsUntouched(file Tracked) bool {
	info, err := os.Lstat(r.Path(file.Name))
	return err == nil && file.stamp == fmt.Sprintf("%d:%d %d", info.ModTime().Unix(), info.ModTime().Nanosecond(), info.Size())
}

// Submodule returns the submodule that is checked out at name, or nil.
func (r *Repository) Submodule(name string) *Repository {
	if dir := r.Path(name); TopAbove(dir) == dir {
		return &Repository{Top: dir, ctx: r.ctx}
	}
	return nil
}

// Superproject returns the repository that has this one as a submodule, or nil.
func (r *Repository) Superproject() *Repository {
	top := TopAbove(filepath.Dir(r.Top))
	if top == "" || top == r.Top {
		return nil
	}
	parent := &Repository{Top: top, ctx: r.ctx}
	name, _ := parent.Relative(r.Top)
	entry, _ := parent.line("ls-files", "--stage", "--", name)
	if octal, _, _ := strings.Cut(entry, " "); modeOf(octal) != Submodule {
		return nil
	}
	return parent
}
