package workspace

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

func isKustomization(path string) bool {
	return slices.Contains(kustomizationNames, filepath.Base(path))
}

// kustomization is what a kustomization.yaml says about which files are whole, and what it changes in them.
type kustomization struct {
	dir       string
	component bool // applies to whatever includes it
	resources []string
	patches   []kustomizePatch
}

type kustomizePatch struct {
	file       string
	changes    []change // of a patch written inline
	kind, name string   // of the target, when one is given; name is a regular expression
	version    string   // of the target
}

// change is the fields that a patch writes in the objects of a kind and name.
type change struct {
	kind, name string
	version    string
	paths      []manifest.Path
}

func readKustomization(path, content string) *kustomization {
	k := &kustomization{dir: filepath.Dir(path)}
	for _, document := range manifest.Parse(content, placeholder.Values{}).Documents {
		root := document.Value
		k.component = manifest.String(root, manifest.P("kind")) == "Component"
		for _, key := range []string{"resources", "bases", "components"} {
			for _, resource := range manifest.List(root, manifest.P(key)) {
				k.resources = append(k.resources, filepath.Join(k.dir, manifest.String(resource, nil)))
			}
		}
		for _, key := range []string{"patches", "patchesStrategicMerge", "patchesJson6902"} {
			for _, entry := range manifest.List(root, manifest.P(key)) {
				k.addPatch(entry)
			}
		}
		for _, at := range manifest.Expand(root, manifest.P("replacements.*.targets.*")) {
			k.addReplacement(manifest.Map(root, at))
		}
	}
	return k
}

func (k *kustomization) addPatch(entry any) {
	patch := kustomizePatch{kind: manifest.String(entry, manifest.P("target.kind")), name: manifest.String(entry, manifest.P("target.name"))}
	patch.version = manifest.String(entry, manifest.P("target.version"))
	file, inline := manifest.String(entry, manifest.P("path")), manifest.String(entry, manifest.P("patch"))
	if bare, ok := entry.(string); ok && strings.Contains(bare, "\n") {
		inline = bare
	} else if ok {
		file = bare
	}
	if file != "" {
		patch.file = filepath.Join(k.dir, file)
	}
	patch.changes = changesIn(manifest.Parse(inline, placeholder.Values{}))
	k.patches = append(k.patches, patch)
}

func (k *kustomization) addReplacement(target map[string]any) {
	var replaced change
	for _, field := range manifest.List(target, manifest.P("fieldPaths")) {
		before, _, _ := strings.Cut(manifest.String(field, nil), ".[")
		replaced.paths = append(replaced.paths, manifest.P(before))
	}
	k.patches = append(k.patches, kustomizePatch{
		changes: []change{replaced}, version: manifest.String(target, manifest.P("select.version")),
		kind: manifest.String(target, manifest.P("select.kind")), name: manifest.String(target, manifest.P("select.name")),
	})
}

func changesIn(patch *manifest.File) []change {
	var changes []change
	for _, document := range patch.Documents {
		found := change{kind: manifest.String(document.Value, manifest.P("kind")), name: manifest.String(document.Value, manifest.P("metadata.name"))}
		_, found.version = manifest.SplitAPIVersion(manifest.String(document.Value, manifest.P("apiVersion")))
		for _, operation := range manifest.List(document.Value, nil) {
			path := manifest.ParsePointer(manifest.String(operation, manifest.P("path")))
			if path.Last() == "-" {
				path = path.Parent()
			}
			found.paths = append(found.paths, path)
		}
		for _, top := range []string{"spec", "metadata.labels", "metadata.annotations"} {
			found.paths = append(found.paths, leaves(manifest.Map(document.Value, manifest.P(top)), manifest.P(top))...)
		}
		changes = append(changes, found)
	}
	return changes
}

// leaves stops at lists, which a merge patch replaces whole.
func leaves(fields map[string]any, path manifest.Path) []manifest.Path {
	var paths []manifest.Path
	for key, value := range fields {
		if child, ok := value.(map[string]any); ok && len(child) > 0 {
			paths = append(paths, leaves(child, path.Child(key))...)
		} else if strings.HasPrefix(key, "$") {
			paths = append(paths, path)
		} else {
			paths = append(paths, path.Child(key))
		}
	}
	return paths
}

// Overlay is a kustomize patch or replacement that selects an object.
type Overlay struct {
	// Kustomization is the folder of the kustomization that names it.
	Kustomization string
	// Fragment is the patch, if that is an object in a file of its own.
	Fragment *Object
	// Version is the API version by which the kustomization's own text selects the object, if any.
	Version string
	Paths   []manifest.Path

	from     *kustomization
	includes map[*kustomization]bool
}

// Meets reports whether one build may apply both overlays.
func (o Overlay) Meets(other Overlay) bool { return o.includes[other.from] || other.includes[o.from] }

// overlays is what the workspace's kustomizations do to its files.
type overlays struct {
	fragments map[*File]bool
	patched   map[*Object][]manifest.Path
	selecting map[*Object][]Overlay
}

func findOverlays(files map[string]*File) overlays {
	found := overlays{map[*File]bool{}, map[*Object][]manifest.Path{}, map[*Object][]Overlay{}}
	byDir := map[string]*kustomization{}
	for _, file := range files {
		if file.kustomization != nil {
			byDir[file.kustomization.dir] = file.kustomization
		}
	}
	if len(byDir) == 0 {
		return found
	}
	listed := map[string]bool{}
	for _, k := range byDir {
		for _, resource := range k.resources {
			listed[resource] = true
		}
		var targets []*Object
		overlay := Overlay{Kustomization: k.dir, from: k, includes: map[*kustomization]bool{}}
		if len(k.patches) > 0 {
			targets = k.objects(files, byDir, overlay.includes)
		}
		for _, patch := range k.patches {
			if file := files[patch.file]; file != nil {
				found.fragments[file] = true
				patch.changes = changesIn(file.parsed())
			}
			found.apply(patch, overlay, files[patch.file], targets)
		}
	}
	for path, file := range files {
		if dir := filepath.Dir(path); filepath.Base(dir) == "patches" && byDir[filepath.Dir(dir)] != nil && !listed[path] {
			found.fragments[file] = true // kept for a kustomization that does not name it at present
		}
	}
	return found
}

// parsed reads even a file that names no Cluster API group, as a JSON patch does not.
func (f *File) parsed() *manifest.File {
	if f.Documents != nil {
		return f.File
	}
	return manifest.Parse(f.Text, placeholder.Values{})
}

func (k *kustomization) objects(files map[string]*File, byDir map[string]*kustomization, seen map[*kustomization]bool) []*Object {
	if seen[k] {
		return nil
	}
	seen[k] = true
	var objects []*Object
	for _, resource := range k.resources {
		if file := files[resource]; file != nil {
			objects = append(objects, file.Objects...)
		} else if included := byDir[resource]; included != nil {
			objects = append(objects, included.objects(files, byDir, seen)...)
		}
	}
	if k.component {
		for _, user := range byDir {
			if slices.Contains(user.resources, k.dir) {
				objects = append(objects, user.objects(files, byDir, seen)...)
			}
		}
	}
	return objects
}

func (o overlays) apply(patch kustomizePatch, overlay Overlay, file *File, targets []*Object) {
	pattern, err := regexp.Compile("^(?:" + patch.name + ")$")
	for _, change := range patch.changes {
		overlay.Fragment, overlay.Version, overlay.Paths = nil, patch.version, change.paths
		if file != nil {
			if i := slices.IndexFunc(file.Objects, func(o *Object) bool { return o.Kind == change.kind && o.Name == change.name }); i >= 0 {
				overlay.Fragment = file.Objects[i]
			}
		} else if patch.kind == "" && patch.version == "" {
			overlay.Version = change.version
		}
		for _, object := range targets {
			selected := object.Kind == change.kind && placeholder.MayEqual(object.Name, change.name)
			if patch.kind != "" || patch.name != "" || change.kind == "" {
				selected = (patch.kind == "" || patch.kind == object.Kind) && (patch.name == "" || err != nil || pattern.MatchString(object.Name))
			}
			if selected {
				o.patched[object] = append(o.patched[object], change.paths...)
				o.selecting[object] = append(o.selecting[object], overlay)
			}
		}
	}
}
