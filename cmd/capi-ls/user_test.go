package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

// user runs the binary in a folder that holds some files and Toy's CRDs.
type user struct {
	*testing.T
	dir, stdin string
	env        []string
}

func newUser(t *testing.T, files map[string]string) *user {
	t.Parallel()
	u := &user{T: t, dir: fixture.Dir(t, files), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}}
	u.write("crds/toy.yaml", fixture.Read(t, fixture.CRDPath()))
	return u
}

func (u *user) path(name string) string { return filepath.Join(u.dir, name) }

func (u *user) read(name string) string { return fixture.Read(u, u.path(name)) }

func (u *user) write(name, content string) { fixture.Write(u, u.dir, map[string]string{name: content}) }

func (u *user) edit(name, old, replacement string) {
	u.Helper()
	if !strings.Contains(u.read(name), old) {
		u.Fatalf("%s has no %q", name, old)
	}
	u.write(name, strings.Replace(u.read(name), old, replacement, 1))
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = u.dir, append(os.Environ(), u.env...), strings.NewReader(u.stdin)
	return cmd
}

// run expects an exit code, and some texts on either stream. It returns standard output.
func (u *user) run(arguments string, code int, wanted ...string) string {
	u.Helper()
	var stdout, stderr strings.Builder
	cmd := u.command(clitest.Binary(u), strings.Fields(arguments)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		u.Fatalf("capi-ls %s: %v, want exit code %d\n%s%s", arguments, err, code, &stdout, &stderr)
	}
	for _, want := range wanted {
		if !strings.Contains(stdout.String()+stderr.String(), want) {
			u.Errorf("capi-ls %s: want %q in:\n%s%s", arguments, want, &stdout, &stderr)
		}
	}
	return stdout.String()
}

func (u *user) decode(output string, into any) {
	u.Helper()
	if err := json.Unmarshal([]byte(output), into); err != nil {
		u.Fatalf("%v in:\n%s", err, output)
	}
}

func (u *user) git(args ...string) {
	u.Helper()
	if output, err := u.command("git",
		append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput(); err != nil {
		u.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

// commit makes the folder a repository if it is none, and commits all that is in it.
func (u *user) commit() {
	u.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		u.Skip("git is not installed")
	}
	u.git("init", "--quiet", "--initial-branch=main")
	u.git("add", "--all")
	u.git("commit", "--quiet", "--message=change")
}

// machine returns a ToyMachine with the given lines for its spec.
func machine(name string, spec ...string) string {
	return "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyMachine\nmetadata: {name: " + name + "}\nspec:\n  " +
		strings.Join(spec, "\n  ") + "\n"
}
