// Package git asks the git program what it knows of a repository.
//
// It runs only commands that read. They start no filter, hook or monitor that the repository configures, and they never fetch.
// The package knows nothing of workspaces or of YAML.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repository is a work tree and its history.
type Repository struct {
	// Top is the top folder of the work tree, with links resolved.
	Top string

	ctx context.Context
	// location holds the environment variables that say where the repository is, for one that git cannot find from its folder.
	location []string
}

// locating are the variables by which git tells a hook about its repository. They hold only for the hook's own working directory,
// and would make git take any other folder for the top of that repository.
var locating = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_IMPLICIT_WORK_TREE", "GIT_PREFIX",
}

// Open returns the repository that holds a folder.
func Open(ctx context.Context, dir string) (*Repository, error) {
	r := &Repository{Top: dir, ctx: ctx}
	top, err := r.line("rev-parse", "--show-toplevel")
	if err != nil && os.Getenv("GIT_DIR") != "" {
		r.location = locationFromEnvironment()
		top, err = r.line("rev-parse", "--show-toplevel")
	}
	if err != nil {
		return nil, err
	}
	r.Top, err = filepath.EvalSymlinks(filepath.FromSlash(top))
	return r, err
}

// locationFromEnvironment returns the repository that the environment names, in a form that holds in any working directory.
func locationFromEnvironment() (location []string) {
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"} {
		// Without GIT_WORK_TREE, git takes the working directory for the work tree.
		if value := os.Getenv(name); value != "" || name == "GIT_WORK_TREE" {
			if absolute, err := filepath.Abs(value); err == nil {
				location = append(location, name+"="+absolute)
			}
		}
	}
	return location
}

// TopAbove returns the nearest folder at or above dir that has a .git entry, or "". It does not start git.
func TopAbove(dir string) string {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// Relative returns git's name for a path without links, and whether the path lies in the work tree. The top is ".".
func (r *Repository) Relative(path string) (name string, inside bool) {
	name, err := filepath.Rel(r.Top, path)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

// Path returns the path of what git calls name.
func (r *Repository) Path(name string) string { return filepath.Join(r.Top, filepath.FromSlash(name)) }

func (r *Repository) run(input string, args ...string) ([]byte, error) {
	// An older git takes core.fsmonitor=false for the name of a program. Every version takes the empty value for "off".
	settings := []string{"-C", r.Top, "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(r.ctx, "git", append(settings, args...)...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locating, name)
	})
	// An empty list of protocols overrides the repository's own settings, so a partial clone cannot fetch what it lacks.
	cmd.Env = slices.Concat(inherited, r.location, []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0"})
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		return nil, errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return out, err
}

func (r *Repository) line(args ...string) (string, error) {
	out, err := r.run("", args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// records runs a command whose output is ended by NUL bytes.
func (r *Repository) records(input string, args ...string) ([]string, error) {
	out, err := r.run(input, args...)
	if len(out) == 0 {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"), err
}
