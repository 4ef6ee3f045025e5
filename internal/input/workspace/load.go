package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/base/charset"
	"github.com/capi-ls/capi-ls/internal/base/parallel"
	"github.com/capi-ls/capi-ls/internal/input/boundary"
	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// Options are the settings given on the command line or by an editor. They beat the configuration file.
type Options struct {
	CRDs      []string
	Variables map[string]string
	// ClusterAPI is the management cluster's release, as config.ParseRelease accepts it, or "".
	ClusterAPI string
	// Exclude lists files and folders to leave out.
	Exclude []string
	// Environment holds values that every other source overrides.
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
	// Asked are the paths asked for, and the folders that links in them lead to. Findings are reported for the files under them alone.
	Asked []string
	// Excluded are those of the paths that were named which the configuration leaves out.
	Excluded []string
	// Generators are the sources of tools that make manifests, such as Jsonnet, under the roots.
	Generators []string
	// Outside are the links under the roots that lead out of the repository, to a folder or to what may be a manifest.
	Outside []string

	options Options
}

// Load reads the files under some paths. The files of each .capi-ls.yaml form a workspace, and so do all the rest.
// Mistakes in a configuration are left in its Problems.
func Load(paths []string, options Options) ([]*Workspace, error) {
	asked, named := map[string][]string{}, map[string]bool{}
	var around []string
	for _, path := range paths {
		path, dir, err := locate(path)
		if err != nil {
			return nil, err
		}
		configPath := config.Find(dir)
		asked[configPath], named[path] = append(asked[configPath], path), true
		if path == Stdin {
			path = dir
		}
		if around = append(around, path); configPath != "" {
			around = append(around, filepath.Dir(configPath))
		}
	}
	var workspaces []*Workspace
	loader := newSettingsLoader(options, boundary.Around(around...))
	for queue := manifest.Keys(asked); len(queue) > 0; queue = queue[1:] {
		loaded, nested, err := load(loader, queue[0], asked[queue[0]])
		if err != nil {
			return nil, err
		}
		for _, path := range loaded.Asked {
			if named[path] && loaded.Config.Excludes(path) && !slices.Contains(loaded.Excluded, path) {
				loaded.Excluded = append(loaded.Excluded, path)
			}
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

func load(loader *settingsLoader, configPath string, asked []string) (loaded *Workspace, nested []string, err error) {
	settings, err := loader.load(configPath)
	if err != nil {
		return nil, nil, err
	}
	settings.named = asked
	// Piped text is usually rendered from the workspace's own files and releases, which would only shadow it.
	isOnlyPiped := slices.Equal(asked, []string{Stdin})
	if isOnlyPiped {
		settings.Releases = nil
	}
	disk := settings.Disk()
	loaded = &Workspace{Snapshot: emptySnapshot(settings, disk.Read, disk), Asked: asked, Roots: asked, options: loader.options}
	if configPath != "" && !isOnlyPiped {
		loaded.Roots = []string{filepath.Dir(configPath)}
	}
	found := newWalker(settings)
	for _, root := range slices.Concat(loaded.Roots, asked) {
		found.addRoot(root)
	}
	settings.Config.Misnamed = misnamedIn(found, disk, loaded.Roots)
	files := parallel.Map(found.files, func(path string) *File {
		if path == Stdin {
			return loaded.readFrom(func(string) (string, error) { return readText(path, loader.options.Stdin) }, path)
		}
		return loaded.readFrom(disk.Read, path)
	})
	loaded.Snapshot = loaded.withFiles(slices.Concat(files, found.unreadable))
	loaded.Generators, loaded.Outside, loaded.Asked = found.generators, found.outside, found.withOtherNames(asked)
	if piped := loaded.File(Stdin); piped != nil && piped.Err == nil { // the check reports what cannot be read
		err = checkPiped(piped)
	}
	return loaded, found.configs, err
}

// Empty returns a workspace with no file of its own, whose builds can still read within its boundary. Buffers can be laid over it.
func Empty(settings Settings) *Workspace {
	return &Workspace{Snapshot: emptySnapshot(settings, settings.Disk().Read, settings.Disk())}
}

// Unread returns a file without text, by which a report can name a path that is not part of the workspace.
func Unread(path string) *File { return newFile(path, "", placeholder.Values{}) }

func unreadable(path string, err error) *File {
	file := Unread(path)
	file.Err = cause(err)
	return file
}

// readText stops just past the size limit, which the parser then reports.
func readText(path string, source io.Reader) (string, error) {
	data, err := charset.ReadAll(source, 2*manifest.MaxFileSize+8) // UTF-16 halves when decoded
	if err != nil {
		return "", err
	}
	return Decode(path, data)
}

// Decode returns a file's bytes as a Source gives them: as text, or unchanged for the archive of a Helm chart.
func Decode(path string, data []byte) (string, error) {
	if filepath.Ext(path) == ArchiveExtension {
		return string(data), nil
	}
	return charset.Decode(data)
}

// Reported returns the files that findings are reported for, in order of path.
func (w *Workspace) Reported() []*File {
	return slices.DeleteFunc(slices.Clone(w.Files()), func(f *File) bool { return !Within(w.Asked, f.Path) })
}

// Holds reports whether a file at path would belong to the workspace, as far as its name and the configuration tell.
func (w *Workspace) Holds(path string) bool {
	mayBeWanted := isWanted(path) || toolOf(path) != ""
	return slices.Contains(w.Asked, path) || mayBeWanted && Within(w.Roots, path) && !w.Config.Excludes(path)
}

// Within reports whether path is one of the roots, or lies under one.
func Within(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return boundary.Within(root, path) })
}
