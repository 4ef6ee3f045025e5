package server_test

import (
	"os"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

func TestChangesOnDisk(t *testing.T) {
	s := start(t, map[string]string{"first.yaml": machine("huge")})
	s.AwaitRules(s.uri("first.yaml"), "invalid-value")
	s.write("first.yaml", machine("small"))
	s.AwaitRules(s.uri("first.yaml"))

	s.write("new/deep/a #1 é%20.yaml", machine("huge"))
	s.AwaitRules(s.uri("new/deep/a #1 é%20.yaml"), "invalid-value")
	s.Must(os.Rename(s.path("new"), s.path("moved")))
	s.AwaitRules(s.uri("new/deep/a #1 é%20.yaml"))
	s.AwaitRules(s.uri("moved/deep/a #1 é%20.yaml"), "invalid-value")
	s.write("moved/deep/b.yaml", machine("huge"))
	s.AwaitRules(s.uri("moved/deep/b.yaml"), "invalid-value")

	s.write(".gitignore", "b.yaml\n")
	s.AwaitRules(s.uri("moved/deep/b.yaml"))
	s.Must(os.RemoveAll(s.path("moved")))
	s.AwaitRules(s.uri("moved/deep/a #1 é%20.yaml"))
}

const watching = `{"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}`

func TestAClientThatRegistersAndSaysNothing(t *testing.T) {
	s := connect(t, map[string]string{"a.yaml": machine("huge")}, withToy)
	s.Begin(watching, "", s.dir)
	s.AwaitRules(s.uri("a.yaml"), "invalid-value")
	s.write("a.yaml", machine("small"))
	s.AwaitRules(s.uri("a.yaml"))
}

func TestAClientThatReportsAllChanges(t *testing.T) {
	s := connect(t, map[string]string{"top/deep/a.yaml": machine("huge")}, withToy)
	s.Begin(watching, `{"reportsAllChanges": true}`, s.dir)
	s.contains(s.AwaitMessage("client/registerCapability"), "workspace/didChangeWatchedFiles")
	s.AwaitRules(s.uri("top/deep/a.yaml"), "invalid-value")
	s.write("top/deep/a.yaml", machine("small"))
	s.Must(s.DidChangeWatchedFiles(t.Context(), &protocol.DidChangeWatchedFilesParams{
		Changes: []protocol.FileEvent{{URI: s.uri("top"), Type: protocol.FileChangeTypeCreated}},
	}))
	s.AwaitRules(s.uri("top/deep/a.yaml"))
}

// follows shows that a file's findings go, and come back after one more write, which only a watch that was moved can hear.
func (s *session) follows(shown, written string, replace func()) {
	s.t.Helper()
	s.AwaitRules(s.uri(shown), "invalid-value")
	replace()
	s.AwaitRules(s.uri(shown))
	s.write(written, machine("huge"))
	s.AwaitRules(s.uri(shown), "invalid-value")
	s.write(written, machine("small"))
	s.AwaitRules(s.uri(shown))
	s.write(written, machine("huge"))
}

func TestAFolderThatIsReplaced(t *testing.T) {
	for _, folder := range []string{"work/top", "work"} {
		const file = "work/top/deep/a.yaml"
		s := connect(t, map[string]string{file: machine("huge"), "next" + file[len(folder):]: machine("small")}, withToy)
		s.Begin(lsptest.FullCapabilities, "", s.path("work"))
		s.follows(file, file, func() {
			s.Must(os.Rename(s.path(folder), s.path("old")))
			s.Must(os.Rename(s.path("next"), s.path(folder)))
		})
	}
}

func TestARootThatIsMadeAgain(t *testing.T) {
	const file = "above/work/a.yaml"
	s := connect(t, map[string]string{file: machine("huge"), "above/work/.capi-ls.yaml": "version: 1\n"}, withToy)
	s.Begin(lsptest.FullCapabilities, "", s.path("above/work"))
	s.follows(file, file, func() { s.Must(os.RemoveAll(s.path("above"))) })
}

func TestTheTargetOfALink(t *testing.T) {
	for _, options := range []string{"", `{"reportsAllChanges": true}`} {
		texts := map[string]string{".git/HEAD": "", "work/other.yaml": "",
			"outside/real.txt": machine("huge"), "linked/b.yaml": machine("huge")}
		s := connect(t, texts, withToy)
		for link, target := range map[string]string{"work/a.yaml": "../hop", "hop": "outside/real.txt", "work/folder": "../linked"} {
			if err := os.Symlink(target, s.path(link)); err != nil {
				t.Skip(err)
			}
		}
		s.Begin(lsptest.FullCapabilities, options, s.path("work"))
		s.follows("work/a.yaml", "outside/real.txt", func() { s.Must(os.RemoveAll(s.path("outside"))) })
		s.follows("work/folder/b.yaml", "linked/b.yaml", func() { s.Must(os.RemoveAll(s.path("linked"))) })
	}
}
