package crd

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/text"
)

// IsManifestName reports whether a file's name says that it is YAML or JSON.
func IsManifestName(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(path))
}

// ReadPath reads the CRDs in a file, or in every manifest under a folder. Finding none is an error.
func ReadPath(root string) (Bundle, error) {
	var bundle Bundle
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return bundle, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path != root && !IsManifestName(path) {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		content, err := text.Decode(data)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		found, err := Read(path, content)
		bundle.Add(found)
		return err
	})
	if err == nil && len(bundle.Definitions) == 0 {
		err = fmt.Errorf("%s holds no CustomResourceDefinition", root)
	}
	return bundle, err
}

// CacheDir returns the folder for packs: $CAPI_LS_CACHE, or capi-ls in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("CAPI_LS_CACHE"); dir != "" {
		return dir, nil
	}
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "capi-ls"), err
}
