package argo

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/deploy/gitops"
	"github.com/capi-ls/capi-ls/internal/deploy/kustomize"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// kustomizeOptions are the kustomize options of an Application's source.
type kustomizeOptions struct {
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

func editsOf(source traced) kustomize.Edits {
	at := source.at
	var options kustomizeOptions
	gitops.Decode(source.value, manifest.P("kustomize"), &options)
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

// directoryOf returns which files Argo CD takes from a plain folder. A * in its patterns also matches a slash.
func directoryOf(options traced) *kustomize.Plain {
	matcher := func(key string, ifAbsent bool) func(string) bool {
		pattern := options.text(key)
		compiled, err := glob.Compile(pattern)
		if pattern == "" || placeholder.IsUnknown(gitops.Unknown(pattern)) {
			return func(string) bool { return ifAbsent }
		}
		return func(name string) bool { return err == nil && compiled.Match(name) }
	}
	includes, excludes, recurses := matcher("include", true), matcher("exclude", false), options.flag("recurse")
	return &kustomize.Plain{
		Always: options.value != nil, SkipMark: "+argocd:skip-file-rendering",
		Takes: func(name string) bool {
			return slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)) &&
				(recurses || !strings.Contains(name, "/")) && !excludes(name) && includes(name)
		},
	}
}
