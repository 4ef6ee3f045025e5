// Package gitops reads the objects by which Flux and Argo CD name a build or a release, and does what Flux does to a build's result.
//
// It builds nothing itself, and knows nothing of Cluster API.
package gitops

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/git"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// The tools.
const (
	Flux   = "Flux"
	ArgoCD = "Argo CD"
)

// Deployment is a folder that a tool builds and applies, with what the tool changes on the way.
type Deployment struct {
	Tool                  string
	Kind, Name, Namespace string
	// At leads into the object that describes the deployment.
	At origin.Finder
	// Path is the folder, from the top of some repository.
	Path  string
	Edits kustomize.Edits
	// DefaultNamespace is given to the objects that have none.
	DefaultNamespace string
	// PostBuild is nil unless the tool is Flux.
	PostBuild *PostBuild

	// isOwnRepository marks a source that is known to be the repository that describes it.
	isOwnRepository bool
	spec            string
}

// Differs reports whether two deployments are described by different specs.
func (d *Deployment) Differs(other *Deployment) bool { return d.spec != other.spec }

// Describes reports whether objects of a kind describe deployments.
func Describes(group, kind string) bool {
	return group == fluxGroup && kind == "Kustomization" || group == argoGroup && (kind == "Application" || kind == "ApplicationSet")
}

// Read returns the deployments that an object describes. Its value must have its placeholders as the tool would find them.
func Read(object *manifest.Object, at origin.Finder) (deployments []*Deployment) {
	switch {
	case !Describes(object.Group(), object.Kind):
	case object.Group() == fluxGroup:
		deployments = []*Deployment{readFlux(object.Value, at)}
	case object.Kind == "Application":
		deployments = readArgo(object.Value, at)
	default:
		deployments = readArgo(applicationOf(object.Value), at.Under("spec", "template"))
	}
	for _, d := range deployments {
		d.Kind, d.Name, d.Namespace = object.Kind, object.Name, object.Namespace
		d.spec = manifest.JSON(object.Value["spec"])
	}
	return deployments
}

type writtenDeployments []*Deployment

// WrittenIn returns the deployments in a file, as they are before any build changes them.
func WrittenIn(file *workspace.File) []*Deployment {
	if !file.Mentions(workspace.GitOps) {
		return nil
	}
	return workspace.Derive(file, func(file *workspace.File) (deployments writtenDeployments) {
		eachObject(file, func(object *manifest.Object, at origin.Finder) {
			deployments = append(deployments, Read(object, at)...)
		})
		return deployments
	})
}

func eachObject(file *workspace.File, visit func(*manifest.Object, origin.Finder)) {
	items := map[*manifest.Document]int{}
	for _, object := range manifest.Parse(file.Text, placeholder.Values{Verbatim: true}).Objects {
		visit(object, origin.InDocument(file, object.Document.Span, items[object.Document]))
		items[object.Document]++
	}
}

// Folder returns the deployment's folder, or "" if that is not in the repository of the file that describes it.
// Which repository a source names is not written in it, so a path that exists here is taken to be meant.
func (d *Deployment) Folder(snapshot *workspace.Snapshot, describedIn string) string {
	if relativePath(d.Path) == "." && !d.isOwnRepository {
		return ""
	}
	return findFromTop(snapshot, describedIn, d.Path, func(dir string) bool {
		return len(snapshot.FilesUnder(dir)) > 0 || snapshot.Find(filepath.Join(dir, kustomize.FileNames[0])) != nil
	})
}

func relativePath(written string) string {
	return filepath.Clean(strings.TrimLeft(filepath.FromSlash(written), string(filepath.Separator)))
}

// findFromTop returns what a path names from the top of the repository of a file, or "".
func findFromTop(snapshot *workspace.Snapshot, describedIn, written string, exists func(path string) bool) string {
	path := relativePath(written)
	if !filepath.IsLocal(path) {
		return ""
	}
	tops := []string{git.TopAbove(filepath.Dir(describedIn))}
	if snapshot.Config.Path != "" {
		tops = append(tops, filepath.Dir(snapshot.Config.Path))
	}
	if tops[0] == "" && path != "." { // outside git, the top may be any folder above
		for dir := filepath.Dir(describedIn); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			tops = append(tops, dir)
		}
	}
	for _, top := range tops {
		if found := filepath.Join(top, path); top != "" && exists(found) {
			return found
		}
	}
	return ""
}

// decode fills a typed field from a JSON value. What does not fit is left empty, as the tool's own schema would refuse the object.
func decode[T any](object map[string]any, path manifest.Path, into *T) {
	if value, found := manifest.Get(object, path); found {
		_ = json.Unmarshal([]byte(manifest.JSON(value)), into)
	}
}
