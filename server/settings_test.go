package server_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
	"github.com/capi-ls/capi-ls/server"
)

func withoutCRDs(t *testing.T) *session {
	return connect(t, map[string]string{"a.yaml": machine("${SIZE}"), "toy.crds": fixture.Read(t, fixture.CRDPath())}, server.Options{})
}

func (s *session) push(settings string) {
	s.Must(s.DidChangeConfiguration(s.t.Context(), &protocol.DidChangeConfigurationParams{Settings: protocol.LSPAny(settings)}))
}

func TestTheEditorsSettings(t *testing.T) {
	s := withoutCRDs(t)
	s.Begin(lsptest.FullCapabilities, `{"crds": {}, "variables": []}`, s.dir)
	s.contains(jsonOf(s, s.AwaitRules(s.uri("a.yaml"), "no-schema")), "or add the CRDs to the setting capi-ls.crds")
	for _, path := range []string{"toy.crds", "${workspaceFolder}/toy.crds", "${workspaceFolder:" + filepath.Base(s.dir) + "}/toy.crds"} {
		s.push(`{"capi-ls": {"crds": ["` + path + `"], "variables": {"SIZE": 1.50}}}`)
		s.contains(jsonOf(s, s.AwaitRules(s.uri("a.yaml"), "wrong-type")), "as a number")
		s.push(`{"capi-ls": []}`)
		s.AwaitRules(s.uri("a.yaml"), "no-schema")
	}
	if shown := s.Heard("showMessage"); len(shown) > 0 {
		t.Errorf("sound settings drew %q", shown)
	}
}

func TestAMistakeInTheSettingsCostsOnlyItself(t *testing.T) {
	s := withoutCRDs(t)
	s.Begin(lsptest.FullCapabilities, `{"crds": ["absent", 7, "toy.crds"], "variables": {"SIZE": "huge", "LIST": [1]}}`, s.dir)
	s.AwaitRules(s.uri("a.yaml"), "invalid-value")
	s.write(".capi-ls.yaml", "version: 1\nrules: {invalid-value: off}\n")
	s.AwaitRules(s.uri("a.yaml"))
	shown := s.Heard("showMessage")
	s.contains(fmt.Sprint(shown), `\"absent\" in the setting capi-ls.crds is left out`, "capi-ls.crds: 7 is not a path",
		"capi-ls.variables: the value of LIST")
	if len(shown) != 2 || strings.Contains(fmt.Sprint(shown), "--crds") {
		t.Errorf("want each mistake once, and no flag: %q", shown)
	}
}

func TestSettingsAreAskedFor(t *testing.T) {
	s := withoutCRDs(t)
	s.Answer(protocol.MethodWorkspaceConfiguration, `[{"crds": "toy.crds", "variables": {"SIZE": "huge"}}]`)
	s.Begin(`{"workspace": {"configuration": true}}`, `{"crds": ["toy.crds"], "variables": {"SIZE": true}}`, s.dir)
	s.AwaitRules(s.uri("a.yaml"), "invalid-value")
	s.Answer(protocol.MethodWorkspaceConfiguration, `[null]`)
	s.push("null")
	s.AwaitRules(s.uri("a.yaml"), "wrong-type")
}

func TestURIsComeBackAsTheClientSpelledThem(t *testing.T) {
	s := connect(t, map[string]string{"a+b@c/closed.yaml": machine("huge"), "a+b@c/x=y.yaml": machine("huge")}, withToy)
	root := string(s.uri("")) + "/a+b@c"
	_, err := s.Initialize(t.Context(), &protocol.InitializeParams{RootURI: new(uri.URI(root))}) //nolint:staticcheck // as old clients do
	s.Must(err)
	s.Must(s.Initialized(t.Context(), &protocol.InitializedParams{}))
	s.Await("true", func() string { return fmt.Sprint(s.Spelled(root + "/closed.yaml")) })
	s.Open(uri.URI(root+"/x=y.yaml"), machine("huge"))
	s.Await("true", func() string { return fmt.Sprint(s.Spelled(root + "/x=y.yaml")) })
}
