package workspace

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/input/config"
)

// misnamedIn returns an error for each file that was meant as a configuration: among those that a walk has met, and above some roots,
// as far as a sound one would be sought. A check without the team's settings proves nothing.
func misnamedIn(found *walker, disk Disk, roots []string) (errs []error) {
	paths := found.nearConfigs
	for _, path := range roots {
		for dir := filepath.Dir(path); found.config.Path == "" && dir != path && disk.Boundary.Holds(dir); path, dir = dir, filepath.Dir(dir) {
			entries, _ := disk.List(dir) // a folder that cannot be listed shows nothing
			for _, entry := range entries {
				if config.IsNearName(entry.Name) {
					paths = append(paths, filepath.Join(dir, entry.Name))
				}
			}
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if content, err := disk.Read(path); err == nil && !found.config.Excludes(path) {
			if err := config.Misnamed(path, content); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", path, err))
			}
		}
	}
	return errs
}
