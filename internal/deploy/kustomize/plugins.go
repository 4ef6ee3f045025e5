package kustomize

import (
	"encoding/json"
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// pluginConfig is a document that configures a generator or a transformer, with the fields of those built-in ones that name files.
type pluginConfig struct {
	types.TypeMeta
	Metadata types.ObjectMeta `json:"metadata"`
	types.Patch
	types.SecretArgs
	Options      json.RawMessage          `json:"options"`
	JSONOp       string                   `json:"jsonOp"`
	Paths        []string                 `json:"paths"`
	Patches      string                   `json:"patches"`
	Replacements []types.ReplacementField `json:"replacements"`
}

// selfContained are the built-in transformers that read no file, so that their configuration can go to the library as it is.
var selfContained = map[string]bool{
	"AnnotationsTransformer": true, "HashTransformer": true, "ImageTagTransformer": true, "LabelTransformer": true,
	"NamespaceTransformer": true, "PrefixSuffixTransformer": true, "PrefixTransformer": true, "SuffixTransformer": true,
	"ReplicaCountTransformer": true, "ValueAddTransformer": true,
}

const pipeRemedy = "pipe the build to `capi-ls check -`"

// pluginID is what no two documents of one list may share.
type pluginID struct {
	in   *layer
	list string
	types.TypeMeta
	name, namespace string
}

// loadPluginList loads a kustomization's generators, transformers or validators.
func (l *loader) loadPluginList(in *layer, list string, entries []string) {
	for i, entry := range entries {
		l.loadPlugins(in, list, entry, item(in.at, list, i))
	}
}

// loadPlugins loads one entry of such a list: a file, a folder, or the documents themselves.
func (l *loader) loadPlugins(in *layer, list, entry string, at origin.Finder) {
	if isInline(entry) {
		for i, span := range manifest.DocumentsIn(entry) {
			l.loadDocuments(in, list, readResources(span.In(entry)), at.Embedded(i))
		}
		return
	}
	if file := l.findEntry(in, entry); file != nil {
		l.tree.Others = append(l.tree.Others, file)
		read := resourcesIn(file)
		l.tree.problems = append(l.tree.problems, read.problems...)
		for _, source := range read.sources {
			l.loadPlugin(in, list, source.json, source.At)
		}
		return
	}
	// A folder is a kustomization of its own, whose output is the configuration.
	included, files := l.layerFor(in, entry, at, false)
	if included == nil {
		l.noteGap(in)
		return
	}
	inner := &loader{snapshot: l.snapshot, tree: &Tree{size: l.tree.size}, repository: l.repository, plugins: l.plugins}
	included.parent = &layer{dir: in.dir, parent: copyOfChain(in.parent)}
	inner.tree.top = inner.loadLayer(included, files, &Edits{})
	l.tree.Kustomizations = append(l.tree.Kustomizations, inner.tree.Kustomizations...)
	l.tree.Others, l.tree.lookups = append(l.tree.Others, inner.tree.Files()...), append(l.tree.lookups, inner.tree.lookups...)
	built := inner.tree.Build()
	l.tree.problems = append(l.tree.problems, built.Problems...)
	for _, resource := range built.Resources {
		l.loadPlugin(in, list, func() ([]byte, error) { return resource.JSON, nil }, resource.Source.At)
	}
}

// copyOfChain returns layers with the same folders as one and its includers, so that a separate tree can find a cycle through them.
func copyOfChain(l *layer) *layer {
	if l == nil {
		return nil
	}
	return &layer{dir: l.dir, parent: copyOfChain(l.parent)}
}

func isInline(entry string) bool {
	return strings.Contains(strings.TrimSpace(entry), "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}

func (l *loader) loadDocuments(in *layer, list string, read readDocument, at origin.Finder) {
	if read.err != nil {
		l.report(origin.Failure(at(nil), "Kustomize cannot read this document: %s", plainly(read.err)))
	}
	for _, source := range read.sources {
		l.loadPlugin(in, list, source.json, at)
	}
}

func (l *loader) loadPlugin(in *layer, list string, encode func() ([]byte, error), at origin.Finder) {
	var config pluginConfig
	encoded, err := encode()
	if err == nil {
		err = json.Unmarshal(encoded, &config)
	}
	id := pluginID{in, list, config.TypeMeta, config.Metadata.Name, config.Metadata.Namespace}
	isRepeated := l.plugins[id]
	l.plugins[id] = true
	switch kind := config.Kind; {
	case isRepeated && err == nil:
		l.report(origin.Failure(at.At("metadata", "name"), "Kustomize refuses a second %s named %q under %s", kind, id.name, list))
	case config.APIVersion != "builtin" || kind == "HelmChartInflationGenerator" || kind == "IAMPolicyGenerator":
		l.report(origin.Omission(at.At("kind"), ledger.Plugin, fmt.Sprintf("%s is a plugin, and checking runs no program", kind), pipeRemedy))
		l.noteGap(in)
	case err != nil:
		l.report(origin.Failure(at(nil), "Kustomize cannot read this %s: %s", kind, plainly(err)))
	case strings.HasSuffix(kind, "Generator") != (list == "generators"):
		l.report(origin.Failure(at.At("kind"), "Kustomize refuses a %s under %s", kind, list))
	case selfContained[kind]:
		l.add(in, &step{stage: transformerStage, at: at, setting: &setting{config: string(encoded)}})
	default:
		l.loadBuiltin(in, config, at)
	}
}

// loadBuiltin turns a built-in plugin that names files into the steps that the same entries of a kustomization would be.
func (l *loader) loadBuiltin(in *layer, config pluginConfig, at origin.Finder) {
	switch config.Kind {
	case "PatchTransformer":
		_ = json.Unmarshal(config.Options, &config.Patch.Options) // absent options leave the defaults
		l.loadPatch(in, config.Patch, at, "patch")
	case "PatchJson6902Transformer":
		l.loadPatch(in, types.Patch{Path: config.Path, Patch: config.JSONOp, Target: config.Target}, at, "jsonOp")
	case "PatchStrategicMergeTransformer":
		l.loadEach(in, at, "paths", config.Paths, l.loadMergePatch)
		if config.Patches != "" {
			l.loadPatch(in, types.Patch{Patch: config.Patches}, at, "patches")
		}
	case "ReplacementTransformer":
		for i, entry := range config.Replacements {
			l.loadReplacement(in, entry, item(at, "replacements", i))
		}
	case "ConfigMapGenerator", "SecretGenerator":
		args := config.SecretArgs
		_ = json.Unmarshal(config.Options, &args.Options) // absent options leave the defaults
		if args.Name == "" {
			args.Name, args.Namespace = config.Metadata.Name, config.Metadata.Namespace
		}
		l.loadGenerator(in, strings.TrimSuffix(config.Kind, "Generator"), args, nil, at)
	default:
		l.report(origin.Failure(at.At("kind"), "Kustomize has no built-in plugin %q", config.Kind))
	}
}
