package pack

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// The YAML files of a provider's folder that are no part of the pack about its webhooks.
const (
	ProviderFile = "provider.yaml"
	needsFile    = "needs.yaml"
)

// ReadNeeds reads the built-in pack about a provider's controllers. It returns nil if the folder has none.
func ReadNeeds(files fs.FS, folder string) (*Pack, error) {
	content, err := fs.ReadFile(files, folder+"/"+needsFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p, err := parseFile(folder+"/"+needsFile, string(content), false)
	if err != nil {
		return nil, err
	}
	p.Name, p.IsBuiltin = folder, true
	return p, p.link(folder)
}

// ReadFolder reads a built-in pack, which is spread over the YAML files of a folder. It returns nil if the folder has none.
func ReadFolder(files fs.FS, folder string) (*Pack, error) {
	names, err := fs.Glob(files, folder+"/*.yaml")
	isOther := func(name string) bool { return path.Base(name) == ProviderFile || path.Base(name) == needsFile }
	if names = slices.DeleteFunc(names, isOther); len(names) == 0 {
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
