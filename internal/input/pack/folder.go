package pack

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// ProviderFile is the one YAML file of a provider's folder that is no part of its pack.
const ProviderFile = "provider.yaml"

// ReadFolder reads a built-in pack, which is spread over the YAML files of a folder. It returns nil if the folder has none.
func ReadFolder(files fs.FS, folder string) (*Pack, error) {
	names, err := fs.Glob(files, folder+"/*.yaml")
	if names = slices.DeleteFunc(names, func(name string) bool { return path.Base(name) == ProviderFile }); len(names) == 0 {
		return nil, err
	}
	parts := map[string]*Pack{}
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if parts[path.Base(name)], err = parseFile(name, string(content), false); err != nil {
			return nil, err
		}
	}
	p := parts["pack.yaml"]
	own := *p
	p.Name = folder
	p.Kinds, p.Rules, p.Defaults, p.IsBuiltin = nil, map[string][]*Rule{}, map[string][]*Default{}, true
	parts["pack.yaml"] = &own
	for _, name := range manifest.Keys(parts) {
		p.add(parts[name])
	}
	if p.ProvenOn != "" {
		content, err := fs.ReadFile(files, folder+"/types.json")
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(content, &p.Types); err != nil {
			return nil, err
		}
	}
	return p, p.link(folder)
}
