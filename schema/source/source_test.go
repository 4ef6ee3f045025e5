package source_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
	"github.com/google/go-cmp/cmp"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/schema/source"
)

// isolate gives a test its own home, cache and workspace, and a GitHub that has nothing.
func isolate(t *testing.T) source.Options {
	home := t.TempDir()
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": filepath.Join(home, "config"), "CAPI_LS_CACHE": filepath.Join(home, "cache"),
		"KUBECONFIG": filepath.Join(home, "kubeconfig"), "GITHUB_TOKEN": "", "OVERRIDESFOLDER": "", "CAPI_LS_GITHUB_URL": serve(t, status(404)),
	} {
		t.Setenv(name, value)
	}
	xdg.Reload()
	return source.Options{Dir: t.TempDir()}
}

func definition(kind string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: %[1]s, plural: %[2]ss}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        description: Une pièce détachée.
`, kind, strings.ToLower(kind))
}

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func add(t *testing.T, options source.Options, what string) []source.Pin {
	t.Helper()
	pins, err := source.Add(t.Context(), what, options)
	if err != nil {
		t.Fatal(err)
	}
	return pins
}

func restore(t *testing.T, options source.Options) {
	t.Helper()
	if _, err := source.Restore(t.Context(), options); err != nil {
		t.Fatal(err)
	}
}

func configPath(options source.Options) string { return filepath.Join(options.Dir, config.FileName) }

func readConfig(t *testing.T, options source.Options) string {
	return fixture.Read(t, configPath(options))
}

func wantConfig(t *testing.T, options source.Options, want string) {
	t.Helper()
	if diff := cmp.Diff(want, readConfig(t, options)); diff != "" {
		t.Errorf("the configuration (-want +got):\n%s", diff)
	}
}

func loadSettings(t *testing.T, options source.Options) workspace.Settings {
	t.Helper()
	settings, err := workspace.LoadSettings(configPath(options), workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// wantKinds looks at the pins as a check does.
func wantKinds(t *testing.T, options source.Options, want string) {
	t.Helper()
	settings := loadSettings(t, options)
	var names []string
	for _, kind := range settings.Supplied.Kinds() {
		if names = append(names, kind.Name); kind.Versions[0].Err() != nil {
			t.Error(kind.Versions[0].Err())
		}
	}
	if got := strings.Join(names, " "); got != want || settings.Config.Err() != nil {
		t.Errorf("the workspace has the kinds %q, want %q; %v", got, want, settings.Config.Err())
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
		t.Errorf("got the error %v, want %q and no token", err, want)
	}
}

func wantNothingWritten(t *testing.T, options source.Options) {
	t.Helper()
	for _, dir := range []string{options.Dir, os.Getenv("CAPI_LS_CACHE")} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 {
			t.Errorf("%s holds %v", dir, entries)
		}
	}
}

func TestBadArguments(t *testing.T) {
	for what, want := range map[string]string{
		"awss:v1.0.0":  `no provider "awss"; did you mean "aws"?`,
		"":             `no provider ""`,
		"aws:../../x":  `"../../x" is not a version`,
		"talos:v1.0.0": "add each with its own version: bootstrap-talos:VERSION control-plane-talos:VERSION",
		"missing.yaml": "missing.yaml",
		"./":           "holds no CustomResourceDefinition",
	} {
		options := isolate(t)
		_, err := source.Add(t.Context(), what, options)
		wantError(t, err, want)
		wantNothingWritten(t, options)
	}
}

func TestFileIsPinnedFromTheConfigurationsFolderWhateverItsEncoding(t *testing.T) {
	options := isolate(t)
	content := definition("Widget")
	fixture.Write(t, options.Dir, map[string]string{
		config.FileName: "version: 1\n", "team/é.yaml": "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n"),
	})
	add(t, source.Options{Dir: filepath.Join(options.Dir, "team")}, "é.yaml")
	wantConfig(t, options, "version: 1\nproviders:\n- name: é\n  source: team/é.yaml\n  digest: "+digestOf(content)+"\n")
}

func TestFolderIsNamedForItsProviderAndMayRepeatAKind(t *testing.T) {
	options := isolate(t)
	labelled := strings.Replace(definition("Widget"), "metadata: {", "metadata: {labels: {cluster.x-k8s.io/provider: infrastructure-toy}, ",
		1)
	fixture.Write(t, options.Dir, map[string]string{"crds/a.yaml": labelled, "crds/b.yaml": "---\n---\n" + labelled})
	if pins := add(t, options, "crds"); pins[0].Name != "infrastructure-toy" || pins[0].Kinds != 1 {
		t.Errorf("pinned %+v", pins)
	}
	wantKinds(t, options, "Widget")
}

func TestClusterctlConfigurationAndOverrides(t *testing.T) {
	const file = "/infrastructure-components.yaml"
	for name, c := range map[string]struct{ what, config, want string }{
		"local repository": {"toy", "providers: [{name: toy, type: InfrastructureProvider, url: '${HOME}/repo/infrastructure-toy/latest" +
			file + "'}]", "Newer"},
		"its own version": {"toy", "providers: [{name: toy, type: InfrastructureProvider, url: '${HOME}/repo/infrastructure-toy/v1.9.0" +
			file + "'}]", "Older"},
		"web repository": {"toy:v3.0.0", "providers: [{name: toy, type: InfrastructureProvider, url: '${WEB}/toy/v1.0.0" + file + "'}]",
			"Web"},
		"fork on GitHub": {"aws:v3.0.0",
			"providers: [{name: aws, type: InfrastructureProvider, url: 'https://github.com/team/fork/releases/latest" + file + "'}]", "Fork"},
		"default overrides": {"aws:v2.0.0", "", "Override"},
		"overridesFolder":   {"aws:v2.0.0", "overridesFolder: ${HOME}/repo", "Moved"},
	} {
		t.Run(name, func(t *testing.T) {
			options, g := isolate(t), newGitHub(t)
			t.Setenv("WEB", g.files)
			t.Setenv("GITLAB_ACCESS_TOKEN", token)
			g.storage.Handle("/toy/v3.0.0"+file, body(definition("Web")))
			g.publish("team/fork", "v3.0.0", file[1:], definition("Fork"))
			fixture.Write(t, os.Getenv("HOME"), map[string]string{
				"config/cluster-api/clusterctl.yaml":                      c.config,
				".cluster-api/overrides/infrastructure-aws/v2.0.0" + file: definition("Override"),
				"repo/infrastructure-aws/v2.0.0" + file:                   definition("Moved"),
				"repo/infrastructure-toy/v1.9.0" + file:                   definition("Older"),
				"repo/infrastructure-toy/v1.10.0" + file:                  definition("Newer"),
			})
			add(t, options, c.what)
			wantKinds(t, options, c.want)
		})
	}
}

func TestBrokenClusterctlConfigurationIsNamedAndNotQuoted(t *testing.T) {
	options := isolate(t)
	options.ClusterctlConfig = filepath.Join(fixture.Dir(t, map[string]string{"own.yaml": "GITHUB_TOKEN=" + token}), "own.yaml")
	_, err := source.Add(t.Context(), "aws:v2.0.0", options)
	wantError(t, err, "own.yaml: it is not a YAML mapping")
}

func TestDamagedCacheIsReportedAndRepaired(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"empty":     func(string) string { return "" },
		"truncated": func(pack string) string { return pack[:len(pack)/2] },
		"one schema": func(pack string) string {
			at := strings.Index(pack, "_v1.json") + len("_v1.json") + 4
			return pack[:at] + "\xff\xff\xff" + pack[at+3:]
		},
	} {
		t.Run(name, func(t *testing.T) {
			options := isolate(t)
			fixture.Write(t, options.Dir, map[string]string{"crds.yaml": definition("Widget")})
			pack := "schemas/" + strings.TrimPrefix(add(t, options, "crds.yaml")[0].Digest, "sha256:") + ".zip"
			cache := os.Getenv("CAPI_LS_CACHE")
			fixture.Write(t, cache, map[string]string{pack: damage(fixture.Read(t, filepath.Join(cache, pack)))})

			settings := loadSettings(t, options)
			err := settings.Config.Err()
			if err == nil {
				err = settings.Supplied.Kinds()[0].Versions[0].Err()
			}
			wantError(t, err, "`capi-ls schemas add`")
			if pins, _ := source.List(options.Dir); pins[0].Kinds != 0 {
				t.Errorf("listed as sound: %+v", pins)
			}
			restore(t, options)
			wantKinds(t, options, "Widget")
		})
	}
}

func TestCacheThatCannotBeWrittenPinsNothing(t *testing.T) {
	options := isolate(t)
	crds := filepath.Join(fixture.Dir(t, map[string]string{"crds.yaml": definition("Widget")}), "crds.yaml")
	t.Setenv("CAPI_LS_CACHE", filepath.Join(crds, "cache")) // modes would not stop root
	_, err := source.Add(t.Context(), crds, options)
	wantError(t, err, "the cache cannot be written (CAPI_LS_CACHE names another folder)")
	wantNothingWritten(t, options)
}
