package crd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/text"
)

// IsManifestName reports whether a file's name says that it is YAML or JSON.
func IsManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

// ReadPath reads the CRDs in a file, or in every manifest under a folder. Finding none is an error.
func ReadPath(root string) (Bundle, error) {
	var bundle Bundle
	if info, err := os.Stat(root); err != nil {
		return bundle, err
	} else if info.IsDir() {
		root += string(filepath.Separator) // which makes the walk follow a link to a folder
	}
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (path == root || IsManifestName(path)) {
			paths = append(paths, path)
		}
		return err
	})
	type result struct {
		Bundle
		err error
	}
	for _, found := range parallel.Map(paths, func(path string) (r result) {
		r.Bundle, r.err = readFile(path)
		return r
	}) {
		bundle.Add(found.Bundle)
		err = errors.Join(err, found.err)
	}
	if err == nil && len(bundle.Definitions) == 0 {
		err = fmt.Errorf("%s holds no CustomResourceDefinition", root)
	}
	return bundle, err
}

func readFile(path string) (Bundle, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Bundle{}, err
	}
	content, err := text.Decode(data)
	if err != nil {
		return Bundle{}, fmt.Errorf("%s: %w", path, err)
	}
	return Read(path, content)
}

// CacheDir returns the folder for packs: $CAPI_LS_CACHE, or capi-ls in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("CAPI_LS_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "capi-ls"), err
}
