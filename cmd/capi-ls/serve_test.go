package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

// serving is the real binary, running `serve` on a folder.
type serving struct {
	*lsptest.Editor
	process *exec.Cmd
	input   io.WriteCloser
	stderr  *strings.Builder
}

func serve(t *testing.T, dir string, flags ...string) serving {
	s := startServing(t, flags...)
	s.Begin(lsptest.FullCapabilities, "", dir)
	return s
}

func startServing(t *testing.T, flags ...string) serving {
	s := serving{process: exec.CommandContext(t.Context(), clitest.Binary(t), append([]string{"serve"}, flags...)...),
		stderr: &strings.Builder{}}
	output, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	s.process.Stdout, s.process.Stderr = writer, s.stderr
	s.input, err = s.process.StdinPipe()
	s.Editor = lsptest.Connect(t, output, s.input)
	s.Must(err)
	s.Must(s.process.Start())
	s.Must(writer.Close())
	return s
}

func (s serving) exitCode() int {
	_ = s.process.Wait() // the code tells
	return s.process.ProcessState.ExitCode()
}

func TestServeFixesAPoolWithoutBootstrap(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{"templates.yaml": fixture.Base(t, "templates.yaml"),
		"cluster.yaml": fixture.Base(t, "cluster.yaml")})
	s := serve(t, dir, "--stdio", "--crds", fixture.CRDPath(), "--var", "SIZE=huge")
	broken := strings.Replace(fixture.Base(t, "standalone.yaml"), "{dataSecretName: batch-bootstrap}", "{}", 1)
	pool := s.Open(uri.File(filepath.Join(dir, "pool.yaml")), broken)
	s.AwaitRules(pool, "bootstrap-missing")

	var fixes []string
	for title, action := range s.Actions(s.After(pool, "bootstrap: {")) {
		if len(action.Diagnostics) == 1 && !strings.HasPrefix(title, "Ignore") {
			fixes = append(fixes, title)
		}
	}
	if len(fixes) < 2 {
		t.Fatalf("want a fix for each source of bootstrap data, got %q", fixes)
	}
	for _, title := range fixes {
		s.Apply(s.Actions(s.After(pool, "bootstrap: {"))[title].Edit)
		s.AwaitRules(pool)
		s.Splice(pool, 0, len(s.Text(pool)), broken)
		s.AwaitRules(pool, "bootstrap-missing")
	}

	s.Replace(pool, "size: small", `size: "${SIZE}"`)
	if found := s.AwaitRules(pool, "invalid-value", "bootstrap-missing"); !strings.Contains(string(found[0].Message.(protocol.String)),
		"huge") {
		t.Errorf("--var and --crds should refuse huge: %v", found[0].Message)
	}
}

func TestServeExitCodes(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(*testing.T, serving) error
		code   int
		stderr string
	}{
		"shutdown and exit": {func(t *testing.T, s serving) error { s.Must(s.Shutdown(t.Context())); return s.Exit(t.Context()) }, 0, ""},
		"exit alone":        {func(t *testing.T, s serving) error { return s.Exit(t.Context()) }, 1, ""},
		"end of input":      {func(_ *testing.T, s serving) error { return s.input.Close() }, 0, ""},
		"no header": {func(_ *testing.T, s serving) error {
			_, err := io.WriteString(s.input, "hello\r\n\r\n")
			return err
		}, 2, "capi-ls: the editor's messages cannot be read: a message has no valid Content-Length\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, t.TempDir())
			s.Must(c.end(t, s))
			if code := s.exitCode(); code != c.code || s.stderr.String() != c.stderr {
				t.Errorf("exit code %d and %q, want %d and %q", code, s.stderr, c.code, c.stderr)
			}
		})
	}
}

func TestServeEndsWithTheEditorsProcess(t *testing.T) {
	editor := serve(t, t.TempDir()) // any process will do that runs until it is told to end
	s := startServing(t)
	_, err := s.Initialize(t.Context(), &protocol.InitializeParams{ProcessID: new(int32(editor.process.Process.Pid))})
	s.Must(err)
	s.Must(editor.input.Close())
	if first, second := editor.exitCode(), s.exitCode(); first != 0 || second != 0 {
		t.Errorf("the exit codes are %d and %d", first, second)
	}
}
