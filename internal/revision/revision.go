// Package revision reads a workspace as it was at a git revision.
//
// It runs only git's plumbing, which applies no filter or hook from the repository, and never fetches.
package revision

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/internal/workspace"
)

// repository is a git work tree, named by the path that the workspace uses for it.
type repository struct {
	ctx context.Context
	top string
}

func (r repository) git(input string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(r.ctx, "git",
		append([]string{"-C", r.top, "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	cmd.Env, cmd.Stdin = append(os.Environ(), "GIT_NO_LAZY_FETCH=1"), strings.NewReader(input)
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		return nil, errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return out, err
}

func (r repository) line(args ...string) (string, error) {
	out, err := r.git("", args...)
	return strings.TrimSpace(string(out)), err
}

// Load returns the workspace at the commit where HEAD branched from ref, so that what has landed on ref since is not taken for a change.
// Today's CRDs and configuration apply to it, with the variables of that time.
func Load(ctx context.Context, w *workspace.Workspace, ref string) (*workspace.Snapshot, error) {
	if slices.Contains(w.Asked, workspace.Stdin) {
		return nil, errors.New("--base compares files in a git repository, so it cannot read standard input")
	}
	repo, err := open(ctx, w.Roots[0])
	if err != nil {
		return nil, err
	}
	commit, err := repo.resolve(ref)
	if err != nil {
		return nil, err
	}
	blobs, err := repo.list(commit)
	if err != nil {
		return nil, err
	}
	wanted := map[string]string{}
	for path, id := range blobs {
		if w.File(path) != nil || w.Holds(path) && !inOtherWorkspace(w, path, blobs) || w.Config.DependsOn(path) {
			wanted[path] = id
		}
	}
	texts, err := repo.read(wanted)
	if err != nil {
		return nil, fmt.Errorf("the files at %s cannot be read: %w; a partial clone needs them fetched first", ref, err)
	}
	return snapshotOf(w, texts), nil
}

func inOtherWorkspace(w *workspace.Workspace, path string, blobs map[string]string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir) && !slices.Contains(w.Roots, dir); dir = filepath.Dir(dir) {
		if blobs[filepath.Join(dir, config.FileName)] != "" {
			return true
		}
	}
	return false
}

func snapshotOf(w *workspace.Workspace, texts map[string]string) *workspace.Snapshot {
	variables := w.VariablesAt(texts)
	delete(texts, w.Config.Path)
	for _, file := range w.Files() {
		// A symbolic link has no text of its own in git, so it is taken as unchanged.
		if _, existed := texts[file.Path]; !existed && isLink(file.Path) {
			texts[file.Path] = w.Read(file.Path).Text
		}
	}
	return w.From(func(path string) (string, error) {
		if content, existed := texts[path]; existed {
			return content, nil
		}
		if outside := w.Read(path); outside != nil && w.File(path) == nil { // such as a kustomization above the workspace
			return outside.Text, nil
		}
		return "", fs.ErrNotExist
	}, manifest.Keys(texts), variables)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

func open(ctx context.Context, root string) (repository, error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		root = filepath.Dir(root)
	}
	up, err := repository{ctx, root}.line("rev-parse", "--show-cdup")
	if err != nil {
		return repository{}, fmt.Errorf("--base needs git and a git repository, and %s is not in one: %w", root, err)
	}
	return repository{ctx, filepath.Join(root, up)}, nil
}

func (r repository) resolve(ref string) (string, error) {
	commit, err := r.line("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err == nil {
		if branchPoint, err := r.line("merge-base", commit, "HEAD"); err == nil {
			return branchPoint, nil
		}
		return commit, nil // a shallow clone may have the commit and not the history between
	}
	if shallow, _ := r.line("rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "",
			fmt.Errorf("this shallow clone does not have the revision %q; run `git fetch --unshallow`, and fetch its branch, or set fetch-depth: 0 in actions/checkout", ref)
	}
	return "", fmt.Errorf("git does not know the revision %q; check its spelling, or run `git fetch` first", ref)
}

// list returns the blob of each regular file in a commit, by absolute path.
func (r repository) list(commit string) (map[string]string, error) {
	out, err := r.git("", "ls-tree", "-r", "-z", "--full-tree", commit)
	blobs := map[string]string{}
	for entry := range strings.SplitSeq(string(out), "\x00") {
		header, name, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(header); len(fields) == 3 && strings.HasPrefix(fields[0], "100") {
			blobs[filepath.Join(r.top, name)] = fields[2]
		}
	}
	return blobs, err
}

func (r repository) read(blobs map[string]string) (map[string]string, error) {
	var request strings.Builder
	paths := manifest.Keys(blobs)
	for _, path := range paths {
		request.WriteString(blobs[path] + "\n")
	}
	out, err := r.git(request.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	texts, answers := make(map[string]string, len(paths)), bufio.NewReader(bytes.NewReader(out))
	for _, path := range paths {
		header, _ := answers.ReadString('\n')
		size, err := strconv.Atoi(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]))
		if err != nil {
			return nil, fmt.Errorf("%s is missing", path)
		}
		content := make([]byte, size+1) // a newline follows
		if _, err = io.ReadFull(answers, content); err == nil {
			texts[path], err = text.Decode(content[:size])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return texts, nil
}
