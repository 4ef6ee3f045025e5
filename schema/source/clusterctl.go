package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"
	"github.com/drone/envsubst/v2"
	clusterctl "sigs.k8s.io/cluster-api/cmd/clusterctl/client/config"
	"sigs.k8s.io/yaml"

	listed "github.com/capi-ls/capi-ls/internal/input/clusterctl"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// clusterctlSettings is what clusterctl's configuration file and the environment say about providers.
// clusterctl's own reader is not used: it keeps the file in a process global, and needs a home folder that it can write to.
type clusterctlSettings struct {
	providers                           []clusterctl.Provider
	overrides, githubToken, gitlabToken string
}

// inClusterctlFolders returns the first of some names that exists in clusterctl's folders, or "".
func inClusterctlFolders(names ...string) string {
	for _, folder := range []string{filepath.Join(xdg.ConfigHome, clusterctl.ConfigFolderXDG),
		filepath.Join(xdg.Home, clusterctl.ConfigFolder)} {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
				return filepath.Join(folder, name)
			}
		}
	}
	return ""
}

func readClusterctlSettings(path string) (*clusterctlSettings, error) {
	path = cmp.Or(path, inClusterctlFolders("clusterctl.json", "clusterctl.yaml", "clusterctl.yml"))
	settings, err := parseClusterctlFile(path)
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return settings, err
}

func parseClusterctlFile(path string) (*clusterctlSettings, error) {
	file := clusterctlFile{}
	if path != "" {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(data, &file); err != nil {
			if strings.Contains(err.Error(), "yaml: line ") {
				return nil, err
			}
			return nil, errors.New("it is not a YAML mapping") // the library's message may quote a credential
		}
	}
	settings := &clusterctlSettings{
		githubToken: file.variable(clusterctl.GitHubTokenVariable), gitlabToken: file.variable(clusterctl.GitLabAccessTokenVariable),
	}
	var err error
	if settings.providers, err = listed.ProvidersWith(string(file.value(clusterctl.ProvidersConfigKey))); err != nil {
		return nil, err
	}
	settings.overrides, err = envsubst.Eval(cmp.Or(file.variable("overridesFolder"), inClusterctlFolders("overrides")), os.Getenv)
	return settings, err
}

type clusterctlFile map[string]json.RawMessage

func environmentName(key string) string { return strings.ToUpper(strings.ReplaceAll(key, "-", "_")) }

func (f clusterctlFile) value(key string) json.RawMessage {
	for written, value := range f {
		if environmentName(written) == environmentName(key) {
			return value
		}
	}
	return nil
}

// variable prefers the environment, as clusterctl does. A value that is not text counts as unset.
func (f clusterctlFile) variable(key string) string {
	var written string
	_ = json.Unmarshal(f.value(key), &written)
	return strings.TrimSpace(cmp.Or(os.Getenv(environmentName(key)), written))
}

var errUnknownProvider = errors.New("clusterctl knows no provider")

// named returns the providers with a name, such as rke2, or the one with a label, such as bootstrap-rke2.
func (s *clusterctlSettings) named(name string) ([]clusterctl.Provider, error) {
	var found []clusterctl.Provider
	var names []string
	for _, provider := range s.providers {
		if names = append(names, provider.Name(), provider.ManifestLabel()); slices.Contains(names[len(names)-2:], name) {
			found = append(found, provider)
		}
	}
	if found != nil {
		return found, nil
	}
	if near := text.Nearest(name, names); near != "" {
		return nil, fmt.Errorf("%w %q; did you mean %q?", errUnknownProvider, name, near)
	}
	return nil, fmt.Errorf("%w %q; declare it in clusterctl.yaml, or give the URL or the path of its CRDs", errUnknownProvider, name)
}
