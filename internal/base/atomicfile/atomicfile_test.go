package atomicfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func anywhere(string) error { return nil }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// files makes some files that hold "old", and returns the changes that make them hold "new".
func files(t testing.TB, dir string, count int) (changes []Change) {
	t.Helper()
	for i := range count {
		path := filepath.Join(dir, fmt.Sprintf("%d.yaml", i))
		must(t, os.WriteFile(path, []byte("old"), 0o644))
		changes = append(changes, Change{Path: path, Before: "old", After: "new"})
	}
	return changes
}

// wantContents compares everything in a folder, in the order of the names, so that it also finds a temporary file.
func wantContents(t *testing.T, dir, want string) {
	t.Helper()
	if got := strings.Join(contents(t, dir), " "); got != want {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func contents(t *testing.T, dir string) (all []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		all = append(all, string(content))
	}
	return all
}

func TestWriteMakesFoldersAndTakesALongName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	for _, content := range []string{"first", "second"} {
		must(t, Write(filepath.Join(dir, strings.Repeat("é", 125)), []byte(content)))
		wantContents(t, dir, content)
	}
}

func TestAReadOnlyFileStopsAll(t *testing.T) {
	dir := t.TempDir()
	changes := files(t, dir, 2)
	must(t, os.Chmod(changes[1].Path, 0o444))
	if err := RewriteAll(anywhere, changes); !errors.Is(err, errReadOnly) || !strings.Contains(err.Error(), changes[1].Path) {
		t.Errorf("RewriteAll gives %v", err)
	}
	if err := Write(changes[1].Path, []byte("new")); !errors.Is(err, errReadOnly) {
		t.Errorf("Write gives %v", err)
	}
	wantContents(t, dir, "old old")
}

func TestANewerEditStopsAll(t *testing.T) {
	dir := t.TempDir()
	changes := files(t, dir, 2)
	all, err := plan(changes)
	must(t, err)
	must(t, all.stage(t.Context()))
	must(t, os.WriteFile(changes[1].Path, []byte("own"), 0o644))
	if err := all.commit(); !errors.Is(err, errChanged) {
		t.Errorf("an edit after staging gives %v", err)
	}
	all.discard()
	if err := RewriteAll(anywhere, changes); !errors.Is(err, errChanged) {
		t.Errorf("an edit before staging gives %v", err)
	}
	wantContents(t, dir, "old own")
}

func TestALinkedFileIsWrittenOnce(t *testing.T) {
	for name, link := range map[string]func(from, to string) error{"hard": os.Link, "symbolic": os.Symlink} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path, other := files(t, dir, 1)[0].Path, filepath.Join(dir, "link.yaml")
			if err := link(path, other); err != nil {
				t.Skip("this file system has no such links:", err)
			}
			err := RewriteAll(anywhere, []Change{{Path: path, Before: "old", After: "one"}, {Path: other, Before: "old", After: "two"}})
			if err == nil || !strings.Contains(err.Error(), other+" was not written: it is the same file as "+path) {
				t.Errorf("different changes give %v", err)
			}
			wantContents(t, dir, "old old")
			must(t, RewriteAll(anywhere, []Change{{Path: other, Before: "old", After: "longer"}, {Path: path, Before: "old", After: "longer"}}))
			wantContents(t, dir, "longer longer")
			must(t, RewriteAll(anywhere, []Change{{Path: other, Before: "longer", After: "x"}}))
			wantContents(t, dir, "x x")
			must(t, Write(path, []byte("last")))
			wantContents(t, dir, "last last")
		})
	}
}

func BenchmarkTenThousandFiles(b *testing.B) {
	changes := files(b, b.TempDir(), 10_000)
	for b.Loop() {
		must(b, RewriteAll(anywhere, changes))
		reverse(changes)
	}
}

func reverse(changes []Change) {
	for i, change := range changes {
		changes[i] = Change{Path: change.Path, Before: change.After, After: change.Before}
	}
}
