package workspace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/config"
)

// UnstatedGates returns the feature gates that are off by default, and of which neither the settings nor any file says otherwise.
func (s *Snapshot) UnstatedGates() []string {
	return slices.DeleteFunc(slices.Clone(config.NeedStating), func(gate string) bool {
		_, isSet := s.Config.FeatureGates[gate]
		return isSet || strings.EqualFold(s.Variables[config.UpstreamGates[gate].Variable], "true") ||
			slices.ContainsFunc(s.files, func(file *File) bool { return slices.Contains(file.gatesOn, gate) })
	})
}

// ConfigFile returns the configuration's file. Without one, it is the new file that would serve a path.
func (s *Snapshot) ConfigFile(path string) (file *File, isNew bool) {
	dir := filepath.Dir(path)
	// The files are in order, so a folder that holds the first and the last holds them all.
	for _, end := range slices.Concat(s.files[:min(1, len(s.files))], s.files[max(0, len(s.files)-1):]) {
		for filepath.IsAbs(end.Path) && !Within([]string{dir}, end.Path) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	path = cmp.Or(s.Config.Path, filepath.Join(cmp.Or(RepositoryTop(filepath.Dir(path)), dir), config.FileName))
	if file = s.Read(path); file != nil {
		return file, false
	}
	return Unread(path), true
}
