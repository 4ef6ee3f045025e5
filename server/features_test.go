package server_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

func TestPositionsAreUTF16(t *testing.T) {
	s := start(t, nil)
	source := text.BOM + strings.ReplaceAll(strings.Replace(machine("small"), "\n  size: small", ` {image: "😀é😀", size: smal}`, 1), "\n",
		"\r\n")
	a := s.Open(s.uri("a.yaml"), source)
	s.Replace(a, "é😀", "😀😀é")
	s.equal(s.In(s.Text(a), s.AwaitRules(a, "invalid-value")[0].Range), "smal")
	s.Apply(s.Actions(s.After(a, "smal"))[`Change to "small"`].Edit)
	s.AwaitRules(a)
	s.contains(s.Text(a), `"😀😀😀é", size: small}`)
}

func TestIgnoringAFinding(t *testing.T) {
	s := start(t, nil)
	a := s.Open(s.uri("a.yaml"), machine("huge"))
	s.Apply(s.Actions(s.After(a, "  s"))["Ignore invalid-value here"].Edit)
	s.AwaitRules(a)
	s.Replace(a, "huge", "small")
	s.AwaitRules(a, "stale-ignore")
}

func TestFixAllMakesOnlyTheSafeFixes(t *testing.T) {
	s := start(t, nil)
	a := s.Open(s.uri("a.yaml"), machine("smal")+"  image: 1.30 # kept\n")
	actions := s.Actions(s.At(a, 0), protocol.CodeActionKindSourceFixAll)
	if len(actions) != 1 {
		t.Fatalf("got %v", actions)
	}
	s.Apply(actions["Apply all safe fixes"].Edit)
	s.equal(s.Text(a), machine("smal")+"  image: \"1.30\" # kept\n")
	if actions := s.Actions(s.At(a, 0), protocol.CodeActionKindSourceFixAll); len(actions) != 0 {
		t.Errorf("nothing is left to fix, but got %v", actions)
	}
}

func TestNavigation(t *testing.T) {
	s := start(t, examples(t))
	class := s.open("class.yaml")
	onDisk := fixture.Read(t, s.path("cluster.yaml"))
	references, err := s.References(t.Context(), &protocol.ReferenceParams{TextDocumentPositionParams: s.After(class, "name: stand")})
	if s.Must(err); len(references) != 1 || references[0].URI != s.uri("cluster.yaml") || s.In(onDisk, references[0].Range) != "standard" {
		t.Errorf("got %v", references)
	}
	cluster := s.open("cluster.yaml")
	definition, err := s.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: s.After(cluster, "name: aud")})
	if s.Must(err); definition.(protocol.LocationSlice)[0].Range.End != s.After(class, "name: audit").Position {
		t.Errorf("got %v", definition)
	}

	_, err = s.PrepareRename(t.Context(), &protocol.PrepareRenameParams{TextDocumentPositionParams: s.After(cluster, "name: prod")})
	s.contains(fmt.Sprint(err), "a rename cannot follow")
	edit, err := s.Rename(t.Context(), &protocol.RenameParams{TextDocumentPositionParams: s.After(cluster, "name: aud"), NewName: "logs"})
	s.Must(err)
	s.Apply(edit)
	s.contains(s.Text(class)+s.Text(cluster), "{{ .logs.days }}", "    - name: logs")
	s.AwaitRules(class)
	s.AwaitRules(cluster)

	symbols, err := s.Symbols(t.Context(), &protocol.WorkspaceSymbolParams{Query: "prdctn"})
	s.Must(err)
	s.contains(jsonOf(s, symbols), `"name":"production"`, "cluster.yaml")
	hints, err := s.InlayHint(t.Context(), &protocol.InlayHintParams{TextDocument: protocol.TextDocumentIdentifier{URI: class},
		Range: protocol.Range{
			Start: s.After(class, "name: workers").Position, End: s.After(class, "enabledIf").Position,
		}})
	if s.Must(err); len(hints) != 1 || hints[0].Label != protocol.String("matches standard-worker") {
		t.Errorf("got %v", hints)
	}
}

func TestThePreviewFileIsKeptCurrent(t *testing.T) {
	var preview uri.URI
	t.Cleanup(func() {
		if _, err := os.Stat(preview.FsPath()); err == nil {
			t.Error("the preview outlived the session")
		}
	})
	s := start(t, examples(t))
	class, cluster := s.open("class.yaml"), s.open("cluster.yaml")
	result, err := s.Execute(s.Actions(s.After(cluster, "version: v1"))["Preview generated objects of production"].Command)
	s.Must(err)
	s.Must(protocol.Unmarshal(result, &preview))
	s.contains(s.AwaitMessage("window/showDocument"), string(preview))
	s.Open(preview, fixture.Read(t, preview.FsPath()))
	s.contains(s.Text(preview), "toy-linux-v1.34.1")

	s.Replace(class, "toy-linux", "toy-bsd")
	s.Await("true", func() string {
		return fmt.Sprint(strings.Contains(fixture.Read(t, preview.FsPath()), "toy-bsd-v1.34.1"))
	})
	if _, checked := s.Diagnostics(preview); checked {
		t.Error("the preview was checked as if it were a source")
	}

	lenses, err := s.CodeLens(t.Context(), &protocol.CodeLensParams{TextDocument: protocol.TextDocumentIdentifier{URI: class}})
	s.Must(err)
	s.equal(lenses[0].Command.Title, "1 Cluster")
	users, err := s.Execute(lenses[0].Command)
	s.Must(err)
	s.contains(string(users), string(cluster))
}

func TestMigratingAClassWithItsTemplates(t *testing.T) {
	const title = "Migrate this file, and those tied to it, to v1beta2"
	s := start(t, map[string]string{
		"class.yaml": fixture.Base(t, "v1beta1/class.yaml"), "templates.yaml": fixture.Base(t, "v1beta1/templates.yaml"),
	})
	class, templates := s.open("class.yaml"), s.open("templates.yaml")
	s.AwaitRules(class, "deprecated-version")
	migration := s.Actions(s.At(class, 0))[title].Command

	s.Replace(templates, "kubeadmConfigSpec:", "kubeadmConfigSpek:")
	_, err := s.Execute(migration)
	s.contains(fmt.Sprint(err), "nothing was migrated", "templates.yaml:")
	s.Replace(templates, "kubeadmConfigSpek:", "kubeadmConfigSpec:")

	_, err = s.Execute(migration)
	s.Must(err)
	s.Apply(s.askedEdit())
	s.AwaitRules(class)
	s.AwaitRules(templates)
}

func TestASpaceOpensTheListOnlyBeforeAValue(t *testing.T) {
	s := start(t, nil)
	a := s.Open(s.uri("a.yaml"), machine(""))
	for after, want := range map[string]int{"size: ": 3, "spec:\n  ": 0} {
		result, err := s.Completion(t.Context(), &protocol.CompletionParams{
			TextDocumentPositionParams: s.After(a, after), Context: protocol.CompletionContext{
				TriggerKind: protocol.CompletionTriggerKindTriggerCharacter, TriggerCharacter: new(" "),
			},
		})
		if s.Must(err); len(result.(protocol.CompletionItemSlice)) != want {
			t.Errorf("after %q: got %v, want %d items", after, result, want)
		}
	}
}

// Each answer uses what a capable client announced, and nothing of that for a client that announced nothing.
func TestCapabilitiesAreRespected(t *testing.T) {
	answers := func(s *session) string {
		cluster := s.open("cluster.yaml")
		s.Replace(cluster, "name: audit", "name: audti")
		found := s.AwaitRules(cluster, "variable-undeclared")
		actions := s.Actions(s.After(cluster, "audti"))
		if fix := actions[`Change to "audit"`]; fix.Edit == nil {
			_, err := s.Execute(fix.Command)
			s.Must(err)
			s.contains(s.AwaitMessage("workspace/applyEdit"), `"changes"`, `"newText":"audit"`)
		}
		symbols, err := s.DocumentSymbol(t.Context(), &protocol.DocumentSymbolParams{
			TextDocument: protocol.TextDocumentIdentifier{URI: cluster},
		})
		s.Must(err)
		s.Replace(cluster, "    version: v1.34.1", "    ver")
		completion := s.complete(s.After(cluster, "    ver"))["version"]
		return jsonOf(s, found) + jsonOf(s, actions) + jsonOf(s, symbols) + jsonOf(s, completion) + jsonOf(s, s.hover(s.After(cluster, "repl")))
	}
	bare := connect(t, examples(t), withToy)
	bare.Begin("{}", "", bare.dir)
	plain, rich := answers(bare), answers(start(t, examples(t)))
	for _, feature := range []string{"relatedInformation", "documentChanges", "quickfix", "selectionRange", "insertTextFormat", "markdown",
		"$1"} {
		if strings.Contains(plain, feature) || !strings.Contains(rich, feature) {
			t.Errorf("%s should be sent to the capable client alone:\n%s\n%s", feature, plain, rich)
		}
	}
}
