package gitops

import (
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const argoGroup = "argoproj.io"

// argoOptions are the kustomize options of an Application's source.
type argoOptions struct {
	NamePrefix, NameSuffix, Namespace           string
	Images, Components                          []string
	CommonLabels, CommonAnnotations             map[string]string
	LabelWithoutSelector, LabelIncludeTemplates bool
	IgnoreMissingComponents                     bool
	Patches                                     []types.Patch
	Replicas                                    []struct {
		Name  string
		Count intstr.IntOrString
	}
}

func argoSources(object map[string]any) []manifest.Path {
	if sources := manifest.Expand(object, manifest.P("spec.sources.*")); sources != nil {
		return sources
	}
	return []manifest.Path{manifest.P("spec.source")}
}

func readArgo(object map[string]any, at origin.Finder) (deployments []*Deployment) {
	for _, path := range argoSources(object) {
		source := manifest.Map(object, path)
		// Helm, a plugin and a plain directory each take the place of Kustomize.
		if source["path"] == nil || source["helm"] != nil || source["plugin"] != nil || source["directory"] != nil {
			continue
		}
		deployments = append(deployments, &Deployment{
			Tool: ArgoCD, At: at, Path: manifest.String(source, manifest.P("path")), Edits: argoEdits(source, at.Under(path...)),
			DefaultNamespace: manifest.String(object, DestinationNamespace),
		})
	}
	return deployments
}

// DestinationNamespace is where an Application gives its DefaultNamespace.
var DestinationNamespace = manifest.P("spec.destination.namespace")

func argoEdits(source map[string]any, at origin.Finder) kustomize.Edits {
	var options argoOptions
	decode(source, manifest.P("kustomize"), &options)
	edits := kustomize.Edits{IgnoreMissingComponents: options.IgnoreMissingComponents, Kustomization: types.Kustomization{
		NamePrefix: options.NamePrefix, NameSuffix: options.NameSuffix, Namespace: options.Namespace,
		Components: options.Components, Patches: options.Patches, CommonAnnotations: options.CommonAnnotations,
	}}
	if len(options.CommonLabels) > 0 {
		edits.Labels = []types.Label{
			{Pairs: options.CommonLabels, IncludeSelectors: !options.LabelWithoutSelector, IncludeTemplates: options.LabelIncludeTemplates},
		}
	}
	for _, image := range options.Images {
		edits.Images = append(edits.Images, parseImage(image))
	}
	for _, replica := range options.Replicas {
		count, _ := strconv.ParseInt(replica.Count.String(), 10, 64) // Argo CD refuses a count that is no number
		edits.Replicas = append(edits.Replicas, types.Replica{Name: replica.Name, Count: count})
	}
	edits.At = func(path manifest.Path) origin.Origin {
		switch {
		case len(path) == 0:
			return at.At("path")
		case path[0] == "labels": // labels.0.pairs.KEY
			return at.Under("kustomize", "commonLabels")(path[min(len(path), 3):])
		}
		return at.Under("kustomize")(path)
	}
	return edits
}

// parseImage reads the argument of `kustomize edit set image`: [old=]new[:tag|@digest].
func parseImage(written string) (image types.Image) {
	old, name, renames := strings.Cut(written, "=")
	if !renames {
		name = old
	}
	name, image.Digest, _ = strings.Cut(name, "@")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		name, image.NewTag = name[:colon], name[colon+1:]
	}
	if image.Name = name; renames {
		image.Name, image.NewName = old, name
	}
	return image
}

var (
	parameter = regexp.MustCompile(`\{\{.*?\}\}`)
	notAName  = regexp.MustCompile(`\W+`)
)

// applicationOf reads the template of an ApplicationSet as one Application, in which each parameter is a placeholder with no value.
// One whose path has a parameter names no folder, and its kustomizations are found like any others.
func applicationOf(object map[string]any) map[string]any {
	template := runtime.DeepCopyJSON(manifest.Map(object, manifest.P("spec.template")))
	manifest.Walk(template, nil, func(path manifest.Path, value any) {
		if written, ok := value.(string); ok {
			manifest.Set(template, path, parameter.ReplaceAllStringFunc(written, func(action string) string {
				return unknownIn("${" + strings.Trim(notAName.ReplaceAllString(action, "_"), "_") + "}")
			}))
		}
	})
	return template
}
