package kustomize

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// sealedFS is all that the library can read: one folder for each kustomization that we write, side by side.
type sealedFS struct {
	// The library's loader calls only the two methods below. Any other would panic, and so fail the build.
	filesys.FileSystem
	files map[string]string
}

func (s *sealedFS) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if _, isFile := s.files[path]; isFile {
		return filesys.ConfirmedDir(filepath.Dir(path)), filepath.Base(path), nil
	}
	if _, isFolder := s.files[filepath.Join(path, FileNames[0])]; isFolder {
		return filesys.ConfirmedDir(path), "", nil
	}
	return "", "", fs.ErrNotExist
}

func (s *sealedFS) ReadFile(path string) ([]byte, error) {
	if content, found := s.files[path]; found {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

// run is one call of the library, on the steps of a layer up to some order.
type run struct {
	sealedFS
	// last is the order of the last step that is taken, and takes leaves out others.
	last  int
	takes func(*step) bool
	// keepsLocal keeps the objects that are only for the build's own use, which Kustomize drops at its end.
	keepsLocal bool
	// needsCRDs gives the library whole CRDs, and not only their metadata.
	needsCRDs bool
	// only is set for a run that builds a part of the objects.
	only *batch

	written []*step
	folders int
	needs   schemaNeeds
}

// folder is a kustomization that is being written.
type folder struct {
	types.Kustomization
	path string
	// reached is the stage of its last step.
	reached stage
}

var keepLocal = `{"apiVersion": "builtin", "kind": "AnnotationsTransformer", "metadata": {"name": "keep-local"}, "annotations": {"` +
	konfig.IgnoredByKustomizeAnnotation + `": "false"}, "fieldSpecs": [{"path": "metadata/annotations", "create": true}]}`

// writeAll makes the files of the run, and returns the folder to build.
func (r *run) writeAll(top *layer) string {
	r.files = map[string]string{}
	f := r.writeLayer(top, false)
	if r.keepsLocal {
		f = r.advance(f, transformerStage, false)
		f.Transformers = append(f.Transformers, r.write(f, "keep-local", keepLocal))
	}
	return r.finish(f, false)
}

func (r *run) digest() digest.Sum {
	var b digest.Builder
	for _, path := range manifest.Keys(r.files) {
		b.Strings(path, r.files[path])
	}
	return b.Sum()
}

func (r *run) build(path string) (built resmap.ResMap, err error) {
	defer useSchemas(r.needs)()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashes: %v", cause)
		}
	}()
	// The default options leave plugins and Helm off, and keep the objects in the order of their sources.
	return krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(r, path)
}

func (r *run) newFolder() *folder {
	r.folders++
	path, _ := filepath.Abs(filepath.Join(string(filepath.Separator), "k"+strconv.Itoa(r.folders)))
	// A name keeps the library from refusing a kustomization with no steps as empty.
	return &folder{path: path, Kustomization: types.Kustomization{MetaData: &types.ObjectMeta{Name: "layer"}}}
}

func (r *run) write(f *folder, name, content string) string {
	r.files[filepath.Join(f.path, name)] = content
	return name
}

// finish writes a folder's kustomization, and returns the folder's path.
func (r *run) finish(f *folder, asComponent bool) string {
	if asComponent {
		f.Kind = types.ComponentKind
	}
	encoded, _ := json.Marshal(f.Kustomization) // it was decoded from JSON
	r.write(f, FileNames[0], string(encoded))
	return f.path
}

func sibling(path string) string { return "../" + filepath.Base(path) }

// advance returns the folder that takes a step of some stage next. If the library would take that stage before what the folder
// already has, the folder becomes a part of a new one.
func (r *run) advance(f *folder, to stage, inComponent bool) *folder {
	if to < f.reached || to == annotationStage && f.reached == to {
		outer := r.newFolder()
		if inner := []string{sibling(r.finish(f, inComponent))}; inComponent {
			outer.Components = inner
		} else {
			outer.Resources = inner
		}
		f = outer
	}
	f.reached = to
	return f
}

func (r *run) writeLayer(l *layer, inComponent bool) *folder {
	f := r.newFolder()
	if r.takes(&step{layer: l}) {
		f.Configurations, f.Crds, f.OpenAPI = l.settings.Configurations, l.settings.Crds, l.settings.OpenAPI
		for name, content := range l.files {
			r.write(f, name, content)
		}
		r.needs.custom = r.needs.custom || f.OpenAPI != nil
	}
	for _, s := range r.stepsOf(l) {
		if r.includes(s) {
			f = r.advance(f, s.stage, inComponent)
			r.writeStep(f, s)
		}
	}
	return f
}

func (r *run) stepsOf(l *layer) []*step {
	if r.only != nil {
		return r.only.steps[l]
	}
	return l.steps
}

// includes reports whether a step is part of the run. A component's steps work on its user's objects, so a run may end among them.
func (r *run) includes(s *step) bool {
	return (s.order <= r.last || s.stage == componentStage && s.included.startsBy(r.last)) && r.takes(s)
}

// sourcesOf returns the objects that a step brings into the run.
func (r *run) sourcesOf(s *step, all []*Source) []*Source {
	if r.only == nil {
		return all
	}
	sources := make([]*Source, len(r.only.sources[s]))
	for i, index := range r.only.sources[s] {
		sources[i] = all[index]
	}
	return sources
}

func (l *layer) startsBy(order int) bool {
	return len(l.steps) > 0 && (l.steps[0].order <= order || l.steps[0].included != nil && l.steps[0].included.startsBy(order))
}

func (r *run) writeStep(f *folder, s *step) {
	r.written = append(r.written, s)
	name := "step-" + strconv.Itoa(s.order)
	switch {
	case s.file != nil:
		read := resourcesIn(s.file)
		if r.needsCRDs && read.lacksCRDs {
			read = workspace.Derive(s.file, readWholeResourceFile).resourceFile
		}
		var documents []string
		sources := r.sourcesOf(s, read.sources)
		for _, source := range sources {
			documents = append(documents, strings.ReplaceAll(source.text, orderMark, strconv.Itoa(s.order)))
		}
		f.Resources = append(f.Resources, r.write(f, name, strings.Join(documents, "---\n")))
		r.needs.noteKinds(sources)
	case s.stage == componentStage:
		f.Components = append(f.Components, sibling(r.finish(r.writeLayer(s.included, true), true)))
	case s.included != nil:
		f.Resources = append(f.Resources, sibling(r.finish(r.writeLayer(s.included, false), false)))
	case s.generator != nil:
		for name, file := range s.generator.files {
			r.write(f, name, file.Text)
		}
		if s.stage == secretStage {
			f.SecretGenerator = append(f.SecretGenerator, s.generator.args)
		} else {
			f.ConfigMapGenerator = append(f.ConfigMapGenerator, types.ConfigMapArgs{GeneratorArgs: s.generator.args.GeneratorArgs})
		}
	case s.patch != nil:
		content := s.patch.Patch.Patch
		if s.patch.file == nil { // the library trims an inline patch, which decides whether it reads it as JSON
			content = strings.TrimSpace(content)
		}
		f.Patches = append(f.Patches, types.Patch{Path: r.write(f, name, content), Target: s.patch.Target, Options: s.patch.Options})
		r.needs.merges = r.needs.merges || !s.patch.isJSON()
	case s.replacement != nil:
		f.Replacements = append(f.Replacements, types.ReplacementField{Replacement: *s.replacement})
	case s.variable != nil:
		f.Vars = append(f.Vars, *s.variable)
	case s.setting.apply != nil:
		s.setting.apply(&f.Kustomization)
	default:
		// Each gets a folder of its own, since the library refuses two transformers of one name in a kustomization.
		f.Transformers, f.reached = append(f.Transformers, r.write(f, name, s.setting.config)), varStage
	}
}
