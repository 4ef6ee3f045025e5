package server_test

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
	"github.com/capi-ls/capi-ls/server"
)

func TestAnUnsavedClassRechecksItsClusters(t *testing.T) {
	texts := examples(t)
	texts["closed.yaml"] = strings.Replace(texts["cluster.yaml"], "production", "closed", 1)
	s := start(t, texts)
	class, cluster := s.open("class.yaml"), s.open("cluster.yaml")
	s.AwaitRules(cluster)

	s.Replace(class, "east, west]", "east]")
	found := s.AwaitRules(cluster, "variable-value")
	s.equal(s.In(s.Text(cluster), found[0].Range), "west")
	s.AwaitRules(s.uri("closed.yaml"), "variable-value")

	s.Close(class)
	s.AwaitRules(cluster)
	s.AwaitRules(s.uri("closed.yaml"))
}

func TestAClassesFaultStaysOnTheClass(t *testing.T) {
	texts := examples(t)
	texts["class.yaml"] = strings.Replace(texts["class.yaml"], `"{{ .audit.days }}"`,
		`"{{ if eq (int .audit.days) 90 }}{{ fail "ninety" }}{{ end }}"`, 1)
	s := start(t, texts)
	cluster := s.open("cluster.yaml")
	s.AwaitRules(cluster)
	s.agreeWithCheck(map[string]string{})
	if found, _ := s.Diagnostics(s.uri("class.yaml")); len(found) != 1 {
		t.Errorf("want the fault on the class, got %v", found)
	}
}

func TestTheConfigurationIsReloaded(t *testing.T) {
	s := connect(t, map[string]string{
		"work/a.yaml": machine("${SIZE}"), "crds/toy.yaml": fixture.Read(t, fixture.CRDPath()), "values/env": "SIZE=huge", ".git/HEAD": "",
	}, server.Options{})
	s.Begin(lsptest.FullCapabilities, `{"statusNotifications": true}`, s.path("work"))
	a, config := s.open("work/a.yaml"), s.uri("work/.capi-ls.yaml")
	s.AwaitRules(a, "no-schema")
	s.AwaitMessage(`capi-ls/status {"uncheckedKinds":["ToyMachine"],"skipped":[{"reason":"no-crd","count":1,` +
		`"summary":"1 object without a CRD","details":["1 object without a CRD (ToyMachine): `)

	const sound = "version: 1\ncrds: [../crds]\nvariableFiles: [../values/env]\n"
	s.write("work/.capi-ls.yaml", sound+"exlude: []\n")
	s.AwaitRules(a, "invalid-value")
	s.contains(jsonOf(s, s.AwaitRules(config, "invalid-config")), `did you mean \"exclude\"`, `"line":3`)
	s.write("values/env", "SIZE=small")
	s.AwaitRules(a)
	s.write("crds/toy.yaml", strings.ReplaceAll(fixture.Read(t, fixture.CRDPath()), "small", "tiny"))
	s.AwaitRules(a, "invalid-value")

	s.open("work/.capi-ls.yaml")
	if _, offered := s.complete(s.After(config, "exl"))["exclude"]; !offered {
		t.Error("the configuration's keys are not completed")
	}
	s.Replace(config, "exlude: []", "exclude: [a.yaml]")
	s.AwaitRules(config)
	s.write("work/.capi-ls.yaml", s.Text(config))
	s.AwaitRules(a)
	if s.hover(s.After(a, "si")) == nil {
		t.Error("an excluded file should still have hover")
	}
}

func TestAConfigurationMadeAboveTheFolder(t *testing.T) {
	s := connect(t, map[string]string{"work/open.yaml": machine("small"), "work/closed.yaml": machine("${SIZE}")}, withToy)
	s.Begin(lsptest.FullCapabilities, "", s.path("work"))
	open := s.open("work/open.yaml")
	s.AwaitRules(open)
	s.write(".capi-ls.yaml", "version: 1\nvariables: {SIZE: huge}\n")
	s.Replace(open, "small", "large")
	s.AwaitRules(s.uri("work/closed.yaml"), "invalid-value")
}

func TestFoldersLoneFilesAndUntitledBuffers(t *testing.T) {
	texts := examples(t)
	s := connect(t, map[string]string{
		"classes/class.yaml": texts["class.yaml"], "clusters/cluster.yaml": texts["cluster.yaml"],
		"own/.capi-ls.yaml": "version: 1\nvariables: {SIZE: huge}\n", "own/deep/a.yaml": machine("${SIZE}"),
	}, withToy)
	s.Begin(lsptest.FullCapabilities, "", s.path("clusters"))
	s.AwaitRules(s.uri("clusters/cluster.yaml"), "unresolved-ref")
	s.Must(s.DidChangeWorkspaceFolders(t.Context(), &protocol.DidChangeWorkspaceFoldersParams{
		Event: protocol.WorkspaceFoldersChangeEvent{Added: lsptest.Folders(s.path("classes"))},
	}))
	s.AwaitRules(s.uri("clusters/cluster.yaml"))

	untitled := s.Open("untitled:Untitled-1", strings.NewReplacer("production", "draft", "west", "nowhere").Replace(texts["cluster.yaml"]))
	s.AwaitRules(untitled, "variable-value")
	lone := s.open("own/deep/a.yaml")
	s.AwaitRules(lone, "invalid-value")
	s.Close(lone)
	s.AwaitRules(lone)

	s.Must(s.DidChangeWorkspaceFolders(t.Context(), &protocol.DidChangeWorkspaceFoldersParams{
		Event: protocol.WorkspaceFoldersChangeEvent{Removed: lsptest.Folders(s.path("classes"))},
	}))
	s.AwaitRules(untitled, "unresolved-ref")
}

func TestWithoutAFolderAFragmentIsStillOne(t *testing.T) {
	fragment := strings.Replace(machine("small"), "size: small", "image: toy", 1)
	s := connect(t, map[string]string{
		"kustomization.yaml": "resources: [base.yaml]\npatches: [{path: deep/patch.yaml}]", "base.yaml": machine("small"),
		"deep/patch.yaml": fragment, "deep/er/whole.yaml": fragment,
	}, withToy)
	s.Begin(lsptest.FullCapabilities, "")
	s.AwaitRules(s.open("deep/patch.yaml"))
	s.AwaitRules(s.open("deep/er/whole.yaml"), "missing-field")
}

func TestWindowsSpellingsNameOneDocument(t *testing.T) {
	s := start(t, nil)
	opened := uri.URI("file:///C:/My%20Fleet/caf%C3%A9.yaml")
	s.Open(opened, machine("small"))
	at := s.After(opened, "si")
	for _, spelling := range []uri.URI{"file:///c%3A/My%20Fleet/caf%c3%a9.yaml", "file:///c:/My Fleet/café.yaml"} {
		if at.TextDocument.URI = spelling; s.hover(at) == nil {
			t.Errorf("%s has no hover", spelling)
		}
	}
	share := s.Open("file://server/share/a.yaml", machine("huge"))
	s.AwaitRules(share, "invalid-value")
}

func TestAnUnreadableFileIsNamed(t *testing.T) {
	broken := strings.Replace(fixture.Read(t, fixture.CRDPath()), "  versions:\n", "  versions: [\n", 1)
	s := connect(t, map[string]string{"a.yaml": machine("huge"), "broken.yaml": broken}, withToy)
	s.Begin(lsptest.FullCapabilities, "", s.dir)
	s.AwaitRules(s.uri("a.yaml"), "invalid-value")
	s.contains(s.AwaitMessage("showMessage"), "broken.yaml cannot be read")
}
