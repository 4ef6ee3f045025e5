package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/config"
	"github.com/capi-ls/capi-ls/internal/crd"
	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/parallel"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/text"
	"github.com/capi-ls/capi-ls/schema"
)

// Options are the settings given on the command line or by an editor. They beat the configuration file.
type Options struct {
	CRDs      []string
	Variables map[string]string
	// Environment holds values that yield to every other.
	Environment map[string]string
	// Rules gives the summary of each rule that a configuration may name, by ID.
	Rules map[string]string
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Workspace is a snapshot and where it came from.
type Workspace struct {
	*Snapshot
	// Roots are the files and folders that the snapshot holds: the configuration's folder, or the paths asked for.
	Roots []string
	// Asked are the paths asked for. Findings are reported for the files under them alone.
	Asked []string

	options Options
}

// Load reads the files under some paths. The files of each .capi-ls.yaml form a workspace, and so do all the rest.
// Mistakes in a configuration are left in its Problems.
func Load(paths []string, options Options) ([]*Workspace, error) {
	asked := map[string][]string{}
	for _, path := range paths {
		path, dir, err := locate(path)
		if err != nil {
			return nil, err
		}
		configPath := config.Find(dir)
		asked[configPath] = append(asked[configPath], path)
	}
	var workspaces []*Workspace
	for queue := manifest.Keys(asked); len(queue) > 0; queue = queue[1:] {
		loaded, nested, err := load(queue[0], asked[queue[0]], options)
		if err != nil {
			return nil, err
		}
		workspaces = append(workspaces, loaded)
		for _, configPath := range nested {
			if dir := filepath.Dir(configPath); Within(loaded.Asked, dir) {
				if asked[configPath] == nil {
					queue = append(queue, configPath)
				}
				asked[configPath] = append(asked[configPath], dir)
			}
		}
	}
	return workspaces, nil
}

// locate returns a path as the workspace names it, and the folder from which its configuration is sought.
func locate(given string) (path, dir string, err error) {
	if given == "-" {
		dir, err = os.Getwd()
		return Stdin, dir, err
	}
	info, err := os.Stat(given)
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", given, cause(err))
	}
	if path, err = filepath.Abs(given); info.IsDir() {
		return path, path, err
	}
	return path, filepath.Dir(path), err
}

// cause drops the operation and the path from a file error, for a message that already names the file.
func cause(err error) error {
	if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}

func load(configPath string, asked []string, options Options) (loaded *Workspace, nested []string, err error) {
	settings, err := LoadSettings(configPath, options)
	if err != nil {
		return nil, nil, err
	}
	loaded = &Workspace{Snapshot: &Snapshot{Settings: settings}, Asked: asked, Roots: asked, options: options}
	// Piped text is usually rendered from the workspace's own files, which would only shadow it.
	if configPath != "" && !slices.Equal(asked, []string{Stdin}) {
		loaded.Roots = []string{filepath.Dir(configPath)}
	}
	found := newWalker(settings.Config)
	for _, root := range slices.Concat(loaded.Roots, asked) {
		found.addRoot(root)
	}
	files := parallel.Map(found.files, func(path string) *File { return loaded.read(path, options.Stdin) })
	loaded.Snapshot = loaded.withFiles(slices.Concat(files, found.unreadable))
	loaded.Snapshot = loaded.WithKustomizationsAbove(loaded.Roots...)
	return loaded, found.configs, nil
}

// LoadSettings reads a configuration, which may be "" for none, and the CRDs that it and the options name.
func LoadSettings(configPath string, options Options) (settings Settings, err error) {
	settings = Settings{Config: &config.Config{}}
	if settings.Builtin, err = schema.Builtin(); err != nil {
		return settings, err
	}
	if configPath != "" {
		if settings.Config, err = config.Load(configPath, options.Rules); err != nil {
			return settings, err
		}
	}
	settings.Variables = options.variablesWith(settings.Config.Variables)
	bundle := configuredCRDs(settings.Config)
	for _, path := range options.CRDs {
		found, err := crd.ReadPath(path)
		if err != nil {
			return settings, fmt.Errorf("--crds: %w", err)
		}
		bundle.Add(found)
	}
	settings.Supplied = schema.NewCatalog(bundle)
	return settings, nil
}

func (o Options) variablesWith(configured map[string]string) map[string]string {
	variables := map[string]string{}
	for _, values := range []map[string]string{o.Environment, configured, o.Variables} {
		maps.Copy(variables, values)
	}
	return variables
}

// VariablesAt returns the workspace's variables as they were when its configuration had other texts, by path.
func (w *Workspace) VariablesAt(texts map[string]string) map[string]string {
	return w.options.variablesWith(w.Config.VariablesAt(texts))
}

func configuredCRDs(c *config.Config) (bundle crd.Bundle) {
	for i, provider := range c.Providers {
		name := strings.TrimSpace(provider.Name + " " + provider.Version)
		found, err := crd.Stored(name+" in the cache (`capi-ls schemas add` repairs it)", provider.Digest)
		if at := manifest.P("providers").Index(i).Child("name"); provider.Digest == "" || errors.Is(err, fs.ErrNotExist) {
			c.Reportf(at, "the schemas of %s are not in the cache; run `capi-ls schemas add` to fetch them", name)
		} else if err != nil {
			c.Reportf(at, "the cached schemas of %s cannot be read (%v); run `capi-ls schemas add` to fetch them again", name, err)
		}
		bundle.Add(found)
	}
	for i, path := range c.CRDs {
		found, err := crd.ReadPath(c.Resolve(path))
		if err != nil {
			c.Reportf(manifest.P("crds").Index(i), "%v", err)
		}
		bundle.Add(found)
	}
	return bundle
}

// Reread returns a snapshot with some files as they now are on disk. Those that are gone are dropped.
func (s *Snapshot) Reread(paths ...string) *Snapshot {
	files := parallel.Map(paths, func(path string) *File { return s.read(path, nil) })
	return s.Without(paths...).withFiles(slices.DeleteFunc(files, func(f *File) bool { return errors.Is(f.Err, fs.ErrNotExist) }))
}

func (s *Snapshot) read(path string, stdin io.Reader) *File {
	content, err := readText(path, stdin)
	if err != nil {
		return unreadable(path, err)
	}
	if known := s.files[path]; known != nil && known.Err == nil && known.Text == content {
		return known
	}
	return s.parse(path, content)
}

func unreadable(path string, err error) *File {
	file := newFile(path, "", placeholder.Values{})
	file.Err = cause(err)
	return file
}

// readText stops just past the size limit, which the parser then reports.
func readText(path string, source io.Reader) (string, error) {
	if path != Stdin {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }()
		source = file
	}
	data, err := text.ReadAll(source, 2*manifest.MaxFileSize+8) // UTF-16 halves when decoded
	if err != nil {
		return "", err
	}
	return text.Decode(data)
}

// WithKustomizationsAbove adds the kustomizations in the folders above some paths, and the patches that they name,
// since a fragment that is checked alone is still a fragment.
func (s *Snapshot) WithKustomizationsAbove(paths ...string) *Snapshot {
	var above []*File
	visited := map[string]bool{}
	for _, path := range paths {
		for dir := filepath.Dir(path); filepath.IsAbs(dir) && !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			for _, name := range kustomizationNames {
				if candidate := filepath.Join(dir, name); s.files[candidate] == nil && exists(candidate) {
					above = append(above, s.read(candidate, nil))
				}
			}
		}
	}
	for _, file := range slices.Concat(above, slices.Collect(maps.Values(s.files))) {
		if file.kustomization == nil {
			continue
		}
		for _, patch := range file.kustomization.patches {
			if patch.file != "" && s.files[patch.file] == nil && exists(patch.file) {
				above = append(above, s.read(patch.file, nil))
			}
		}
	}
	return s.withFiles(above)
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Reported returns the files that findings are reported for, in order of path.
func (w *Workspace) Reported() []*File {
	return slices.DeleteFunc(slices.Clone(w.Files()), func(f *File) bool { return !Within(w.Asked, f.Path) })
}

// Holds reports whether a file at path would belong to the workspace, as far as its name and the configuration tell.
func (w *Workspace) Holds(path string) bool {
	return slices.Contains(w.Asked, path) || isWanted(path) && Within(w.Roots, path) && !w.Config.Excludes(path)
}

// Within reports whether path is one of the roots, or lies under one.
func Within(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(path, root)
		return ok && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(root[len(root)-1]))
	})
}
