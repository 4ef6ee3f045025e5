package server_test

import (
	"os"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

func (s *session) run(command string, document uri.URI, name string) (protocol.LSPAny, error) {
	arguments := []protocol.LSPAny{protocol.LSPAny(jsonOf(s, document)), protocol.LSPAny(jsonOf(s, name))}
	return s.Execute(protocol.Command{Command: "capi-ls." + command, Arguments: arguments})
}

func (s *session) text(command string, document uri.URI, name string) (content string) {
	s.t.Helper()
	result, err := s.run(command, document, name)
	s.Must(err)
	s.Must(protocol.Unmarshal(result, &content))
	return content
}

func (s *session) awaitPreview(document uri.URI, name, firstLine string) (content string) {
	s.t.Helper()
	s.Await(firstLine, func() string {
		content = s.text("render", document, name)
		first, _, _ := strings.Cut(content, "\n")
		return first
	})
	return content
}

func TestAPreviewOutlastsASyntaxError(t *testing.T) {
	const kept = " has a syntax error. Until that is mended, this is the last good version.\n"
	s := start(t, examples(t))
	class, cluster := s.open("class.yaml"), s.open("cluster.yaml")
	s.Replace(class, "  variables:", "  variables: x")
	s.equal(s.text("render", cluster, "production"), "# class.yaml:40 has a syntax error. This follows once that is mended.\n")
	s.Replace(class, "  variables: x", "  variables:")
	good, described := s.text("render", cluster, "production"), s.text("description", class, "standard")
	s.contains(good, "toy-linux-v1.34.1")
	s.contains(described, "Read by patch workers", "production v1.34.1 (cluster.yaml:3)")

	for _, c := range []struct {
		in        uri.URI
		sound, at string
	}{
		{class, "    required: true", "class.yaml:41"}, {class, "      size: small", "class.yaml:150"},
		{cluster, "    version: v1.34.1", "cluster.yaml:10"},
	} {
		s.Replace(c.in, c.sound, c.sound+": x")
		s.equal(s.text("render", cluster, "production"), "# "+c.at+kept+good)
		if c.in == class {
			s.equal(s.text("description", class, "standard"), "# "+c.at+kept+described)
		}
		s.Replace(c.in, c.sound+": x", c.sound)
	}

	s.Open(s.uri("other.yaml"), machine("a: b"))
	s.Replace(class, "toy-linux", "toy-bsd")
	s.equal(s.text("render", cluster, "production"), strings.ReplaceAll(good, "toy-linux", "toy-bsd"))
}

func TestAPreviewOutlastsAChartThatFails(t *testing.T) {
	s := start(t, map[string]string{
		"Chart.yaml": "apiVersion: v2\nname: toys\nversion: 1.0.0\n", "templates/a.yaml": machine(`{{ "small" }}`),
	})
	template := s.open("templates/a.yaml")
	s.contains(s.text("render", template, "build toys"), "size: small")
	s.Replace(template, `" }}`, `" }`)
	s.contains(s.text("render", template, "build toys"), "# a.yaml:5 does not build", "size: small")
}

func TestAPreviewFollowsARenamedFile(t *testing.T) {
	texts := examples(t)
	texts["elsewhere/other.yaml"] = strings.Replace(texts["cluster.yaml"], "west", "east", 1)
	s := start(t, texts)
	old := s.uri("cluster.yaml")
	s.awaitPreview(old, "production", "---")
	s.Must(os.Rename(s.path("cluster.yaml"), s.path("renamed.yaml")))
	s.contains(s.awaitPreview(old, "production", "# cluster.yaml is gone, so this follows renamed.yaml."), "region: west")
	s.Replace(s.open("renamed.yaml"), "west", "south")
	s.contains(s.text("render", old, "production"), "region: south")

	s.write("copy.yaml", texts["cluster.yaml"])
	s.awaitPreview(old, "production", "# cluster.yaml is gone. Open this again from one of copy.yaml, renamed.yaml.")
	s.awaitPreview(old, "staging", `# cluster.yaml is gone, and no other file has "staging".`)
}

func TestAClassIsDescribedFromItsLens(t *testing.T) {
	for name, texts := range map[string]map[string]string{
		"class.yaml": examples(t),
		"templates/class.yaml": {
			"Chart.yaml": "apiVersion: v2\nname: toys\nversion: 1.0.0\n", "templates/class.yaml": fixture.Base(t, "class.yaml"),
		},
	} {
		s := start(t, texts)
		lenses, err := s.CodeLens(t.Context(), &protocol.CodeLensParams{TextDocument: protocol.TextDocumentIdentifier{URI: s.open(name)}})
		s.Must(err)
		s.equal(lenses[len(lenses)-1].Command.Title, "Describe")
		result, err := s.Execute(lenses[len(lenses)-1].Command)
		s.Must(err)
		var shown uri.URI
		s.Must(protocol.Unmarshal(result, &shown))
		s.contains(fixture.Read(t, shown.FsPath()), "ClusterClass ", "\nVariables")
	}
}

func (s *session) askedEdit() *protocol.WorkspaceEdit {
	var asked protocol.ApplyWorkspaceEditParams
	s.Must(protocol.Unmarshal([]byte(strings.TrimPrefix(s.AwaitMessage("workspace/applyEdit"), "workspace/applyEdit ")), &asked))
	return &asked.Edit
}

func TestANewClusterIsAppendedForAnEditorThatMakesNoFiles(t *testing.T) {
	s := start(t, nil)
	class := s.Open(s.uri("class.yaml"), strings.ReplaceAll(strings.TrimSpace(fixture.Example(t, "class.yaml")), "\n", "\r\n"))
	_, err := s.Execute(s.Actions(s.After(class, "name: stand"))["New Cluster of class standard"].Command)
	s.Must(err)
	s.Apply(s.askedEdit())
	s.contains(s.Text(class), "external}\r\n---\r\napiVersion: cluster.x-k8s.io/v1beta2\r\nkind: Cluster\r\n")
	s.AwaitRules(class)
}

func TestANewClusterGetsAFileOfItsOwn(t *testing.T) {
	texts := examples(t)
	texts["new-cluster.yaml"] = "# taken\n"
	s := connect(t, texts, withToy)
	s.Begin(strings.Replace(lsptest.FullCapabilities, `"documentChanges": true`, `"resourceOperations": ["create"]`, 1), "", s.dir)
	_, err := s.run("newCluster", s.uri("class.yaml"), "standard")
	s.Must(err)
	s.contains(jsonOf(s, s.askedEdit()), `"kind":"create"`, "/new-cluster-2.yaml", `name: new-cluster-2\n`)
	s.contains(s.AwaitMessage("showDocument"), "/new-cluster-2.yaml")
}
