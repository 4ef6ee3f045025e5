//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"
)

func TestOwnerGroupAndModeAreKept(t *testing.T) {
	dir := t.TempDir()
	change := files(t, dir, 1)[0]
	owner, group := os.Getuid(), os.Getgid()
	if owner == 0 { // only root can give a file away
		owner, group = 1234, 5678
	}
	const mode = 0o750 | fs.ModeSetuid
	must(t, os.Chown(change.Path, owner, group))
	must(t, os.Chmod(change.Path, mode))
	must(t, RewriteAll(anywhere, []Change{change}))
	info, err := os.Stat(change.Path)
	must(t, err)
	if stat := info.Sys().(*syscall.Stat_t); int(stat.Uid) != owner || int(stat.Gid) != group || info.Mode() != mode {
		t.Errorf("the file is %d:%d %v, want %d:%d %v", stat.Uid, stat.Gid, info.Mode(), owner, group, mode)
	}
	wantContents(t, dir, "new")
}

const (
	childFolder = "ATOMICFILE_TEST_FOLDER"
	childFiles  = 200
)

// rewriteUntilEnded is the child process of the test below.
func rewriteUntilEnded(t *testing.T, dir string) {
	for changes := files(t, dir, childFiles); ; reverse(changes) {
		must(t, RewriteAll(anywhere, changes))
	}
}

func TestASignalLeavesAllFilesOrNoneWritten(t *testing.T) {
	if dir := os.Getenv(childFolder); dir != "" {
		rewriteUntilEnded(t, dir)
	}
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(sent.String(), func(t *testing.T) {
			if signal.Ignored(sent) {
				t.Skip("the child would inherit that this signal is ignored")
			}
			dir := t.TempDir()
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestASignal", "-test.timeout=2m")
			child.Env = append(os.Environ(), childFolder+"="+dir)
			must(t, child.Start())
			ended := make(chan error, 1)
			go func() { ended <- child.Wait() }()
			for temporary := []string(nil); temporary == nil; temporary, _ = filepath.Glob(filepath.Join(dir, "*.tmp")) {
				select {
				case err := <-ended:
					t.Fatalf("the child ended by itself: %v", err)
				case <-time.After(time.Millisecond):
				}
			}
			must(t, child.Process.Signal(sent))
			if err := <-ended; child.ProcessState.Sys().(syscall.WaitStatus).Signal() != sent {
				t.Errorf("the child ended with %v", err)
			}
			all := contents(t, dir)
			if count, different := len(all), slices.Compact(all); count != childFiles || len(different) != 1 {
				t.Errorf("the folder has %d files, which hold %q", count, different)
			}
		})
	}
}
