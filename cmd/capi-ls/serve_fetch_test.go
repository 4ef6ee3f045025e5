package main

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/dev/lsptest"
)

const (
	fetchTitle = "Fetch and pin the schemas of the kubevirt provider"
	setUpTitle = "Set Up Workspace, and fetch its schemas and charts"
)

// lacking is a server whose one file lacks its CRD, with a GitHub of its own.
type lacking struct {
	serving
	t       *testing.T
	config  string
	machine uri.URI
}

func serveLacking(t *testing.T, github http.HandlerFunc) lacking {
	server, home := httptest.NewServer(github), t.TempDir()
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"CAPI_LS_GITHUB_URL": server.URL, "GITHUB_TOKEN": "", "HOME": home, "XDG_CONFIG_HOME": home, "CAPI_LS_CACHE": home,
	} {
		t.Setenv(name, value)
	}
	content := asKubevirt(machine("a", "size: huge"))
	dir := fixture.Dir(t, map[string]string{"deep/a.yaml": content})
	s := lacking{serving: startServing(t), t: t, config: filepath.Join(dir, ".capi-ls.yaml")}
	s.Begin(lsptest.FullCapabilities, `{"statusNotifications": true}`, dir)
	s.machine = s.Open(uri.File(filepath.Join(dir, "deep", "a.yaml")), content)
	s.AwaitRules(s.machine, "no-schema")
	return s
}

func (s lacking) action(title string) protocol.Command {
	return s.Actions(s.After(s.machine, "kind: Kube"))[title].Command
}

func TestTheQuickFixesFetch(t *testing.T) {
	for _, title := range []string{fetchTitle, setUpTitle} {
		s := serveLacking(t, kubevirtReleases(t))
		_, err := s.Execute(s.action(title))
		s.Must(err)
		s.AwaitRules(s.machine, "invalid-value")
		if pinned := fixture.Read(t, s.config); !strings.Contains(pinned, "version: v1.0.0") {
			t.Errorf("%s: the release that serves the file is not pinned:\n%s", title, pinned)
		}
	}
}

func TestAFetchThatFailsIsToldOfOnce(t *testing.T) {
	s := serveLacking(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	if _, err := s.Execute(s.action(fetchTitle)); err == nil || !strings.Contains(err.Error(), "502") {
		t.Errorf("the error is %v", err)
	}
	if _, err := os.Stat(s.config); !errors.Is(err, fs.ErrNotExist) || len(s.Heard("showMessage")) > 0 {
		t.Errorf("the configuration: %v; the messages: %q", err, s.Heard("showMessage"))
	}
}

func TestAFetchThatHangsHoldsNothingUpAndCanBeStopped(t *testing.T) {
	s := serveLacking(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	command, ended := s.action(fetchTitle), make(chan error)
	go func() {
		_, err := s.Execute(command)
		ended <- err
	}()
	token := regexp.MustCompile(`"token":"(\w+)"`).FindStringSubmatch(s.AwaitMessage("Fetching the schemas"))[1]
	s.Replace(s.machine, "huge", "large")
	s.AwaitRules(s.machine, "no-schema")
	s.Must(s.WorkDoneProgressCancel(t.Context(), &protocol.WorkDoneProgressCancelParams{Token: protocol.String(token)}))
	if err := <-ended; !errors.Is(err, protocol.ErrRequestCancelled) {
		t.Errorf("the error is %v", err)
	}
}

func TestTheEditorSetsUpAWorkspace(t *testing.T) {
	s := serveLacking(t, kubevirtReleases(t))
	folder := string(uri.File(filepath.Dir(s.config)))
	s.AwaitMessage(`"setUp":"` + folder + `"`)
	_, err := s.Execute(protocol.Command{Command: "capi-ls.init", Arguments: []protocol.LSPAny{protocol.LSPAny(`"` + folder + `"`)}})
	s.Must(err)
	s.AwaitMessage("Wrote .capi-ls.yaml, with 1 setting. Guessed: ")

	written := s.Open(uri.File(s.config), fixture.Read(t, s.config)+"exclude: [old]\n")
	if _, err := s.Execute(s.action(setUpTitle)); err == nil || !strings.Contains(err.Error(), "save "+s.config+" first") {
		t.Errorf("with unsaved changes the error is %v", err)
	}
	s.Replace(written, "exclude: [old]\n", "")
	_, err = s.Execute(s.action(setUpTitle))
	s.Must(err)
	s.AwaitRules(s.machine, "invalid-value")
	s.Await("false", func() string {
		statuses := s.Heard("capi-ls/status")
		return strconv.FormatBool(strings.Contains(statuses[len(statuses)-1], "setUp"))
	})
}
