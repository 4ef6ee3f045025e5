package build

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/manifest"
	"github.com/capi-ls/capi-ls/internal/placeholder"
	"github.com/capi-ls/capi-ls/internal/workspace"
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
	// Fragment is the patch, if that is an object in a file of its own, and FragmentFile is that file.
	Fragment     *manifest.Object
	FragmentFile *workspace.File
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
	fragments map[*workspace.File]bool
	selecting map[*manifest.Object][]Overlay
}

// Overlays returns the kustomize patches that select an object.
func (u *Units) Overlays(object *Object) []Overlay {
	return u.built().overlays.selecting[object.Object]
}

// applyTo returns a file's unit with its fragments marked, and with the fields that patches write as unknown.
func (o overlays) applyTo(alone *Unit) *Unit {
	if !o.fragments[alone.File] && !slices.ContainsFunc(alone.Objects, func(object *Object) bool { return o.selecting[object.Object] != nil }) {
		return alone
	}
	var objects []*Object
	for _, written := range alone.Objects {
		object := &Object{Object: written.Object, File: written.File, Fragment: o.fragments[alone.File]}
		for _, overlay := range o.selecting[written.Object] {
			object.Unknown = append(object.Unknown, overlay.Paths...)
		}
		slices.SortFunc(object.Unknown, slices.Compare)
		objects = append(objects, object)
	}
	unit := newUnit(alone.File, objects, asWritten{})
	unit.Templating, unit.Outcome = alone.Templating, alone.Outcome
	return unit
}

// kustomizations returns those of the workspace and those in the folders above it, by folder,
// since a fragment that is checked alone is still a fragment.
func kustomizations(snapshot *workspace.Snapshot) map[string]*kustomization {
	byDir, visited := map[string]*kustomization{}, map[string]bool{}
	for _, file := range snapshot.Files() {
		if !file.IsParsed() && !isKustomization(file.Path) {
			continue
		}
		for dir := filepath.Dir(file.Path); filepath.IsAbs(dir) && !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			for _, name := range kustomizationNames {
				if found := snapshot.Read(filepath.Join(dir, name)); found != nil {
					byDir[dir] = readKustomization(found.Path, found.Text)
				}
			}
		}
	}
	return byDir
}

func findOverlays(snapshot *workspace.Snapshot, plain map[*workspace.File]plainFile) overlays {
	found := overlays{map[*workspace.File]bool{}, map[*manifest.Object][]Overlay{}}
	byDir := kustomizations(snapshot)
	if len(byDir) == 0 {
		return found
	}
	objectsAt := func(path string) []*Object {
		if unit := plain[snapshot.File(path)].alone; unit != nil {
			return unit.Objects
		}
		return nil
	}
	listed := map[string]bool{}
	for _, dir := range manifest.Keys(byDir) {
		k := byDir[dir]
		for _, resource := range k.resources {
			listed[resource] = true
		}
		var targets []*Object
		overlay := Overlay{Kustomization: k.dir, from: k, includes: map[*kustomization]bool{}}
		if len(k.patches) > 0 {
			targets = k.objects(objectsAt, byDir, overlay.includes)
		}
		for _, patch := range k.patches {
			var file *workspace.File
			if patch.file != "" {
				file = snapshot.Read(patch.file)
			}
			if file != nil {
				found.fragments[file] = true
				patch.changes = changesIn(parsed(file))
			}
			found.apply(patch, overlay, file, targets)
		}
	}
	for file := range plain {
		if dir := filepath.Dir(file.Path); filepath.Base(dir) == "patches" && byDir[filepath.Dir(dir)] != nil && !listed[file.Path] {
			found.fragments[file] = true // kept for a kustomization that does not name it at present
		}
	}
	return found
}

// parsed reads even a file that names no Cluster API group, as a JSON patch does not.
func parsed(file *workspace.File) *manifest.File {
	if file.IsParsed() {
		return file.File
	}
	return manifest.Parse(file.Text, placeholder.Values{})
}

func (k *kustomization) objects(objectsAt func(string) []*Object, byDir map[string]*kustomization, seen map[*kustomization]bool) []*Object {
	if seen[k] {
		return nil
	}
	seen[k] = true
	var objects []*Object
	for _, resource := range k.resources {
		objects = append(objects, objectsAt(resource)...)
		if included := byDir[resource]; included != nil {
			objects = append(objects, included.objects(objectsAt, byDir, seen)...)
		}
	}
	if k.component {
		for _, user := range byDir {
			if slices.Contains(user.resources, k.dir) {
				objects = append(objects, user.objects(objectsAt, byDir, seen)...)
			}
		}
	}
	return objects
}

func (o overlays) apply(patch kustomizePatch, overlay Overlay, file *workspace.File, targets []*Object) {
	pattern, err := regexp.Compile("^(?:" + patch.name + ")$")
	for _, change := range patch.changes {
		overlay.Fragment, overlay.Version, overlay.Paths = nil, patch.version, change.paths
		if file != nil {
			if i := slices.IndexFunc(file.Objects, func(o *manifest.Object) bool { return o.Kind == change.kind && o.Name == change.name }); i >= 0 {
				overlay.Fragment, overlay.FragmentFile = file.Objects[i], file
			}
		} else if patch.kind == "" && patch.version == "" {
			overlay.Version = change.version
		}
		for _, object := range targets {
			selected := object.Kind == change.kind && placeholder.MayEqual(object.Name, change.name)
			if patch.kind != "" || patch.name != "" || change.kind == "" {
				namesIt := patch.name == "" || err != nil || pattern.MatchString(object.Name)
				selected = namesIt && (patch.kind == "" || patch.kind == object.Kind)
			}
			if selected {
				o.selecting[object.Object] = append(o.selecting[object.Object], overlay)
			}
		}
	}
}
