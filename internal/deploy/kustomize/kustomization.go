package kustomize

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// FileNames are the names that a kustomization may have.
var FileNames = konfig.RecognizedKustomizationFileNames()

// IsKustomization reports whether a path has the name of a kustomization.
func IsKustomization(path string) bool { return slices.Contains(FileNames, filepath.Base(path)) }

// kustomization is the content of one file, less the fields that Kustomize refuses.
type kustomization struct {
	types.Kustomization
	at       origin.Finder
	problems []origin.Problem
	// isPartial marks one of which a field could not be read, and isForeign one that is another tool's object of the same name.
	isPartial, isForeign bool
	isEmpty              bool
	// unread are the strings in the lists that could not be read, which may be meant as resources.
	unread []string
}

func kustomizationIn(file *workspace.File) *kustomization {
	return workspace.Derive(file, readKustomization)
}

// Includes returns the paths that a kustomization lists, which may be files or folders.
func Includes(file *workspace.File) (paths []string) {
	k := kustomizationIn(file)
	for _, entry := range slices.Concat(k.Resources, k.Bases, k.Components, k.Transformers, k.Generators) {
		paths = append(paths, filepath.Join(filepath.Dir(file.Path), entry))
	}
	return paths
}

func readKustomization(file *workspace.File) *kustomization {
	k := &kustomization{at: origin.InFile(file)}
	err := withinLimits(file.Text)
	if err == nil {
		err = k.Unmarshal([]byte(manifest.FirstDocument(file.Text)))
	}
	if err != nil {
		k.salvage(file, err)
	}
	if err == nil && k.CheckEmpty() != nil || strings.TrimSpace(manifest.FirstDocument(file.Text)) == "" && file.Err == nil {
		k.isPartial, k.isEmpty, k.problems = true, true, nil
		k.problems = append(k.problems, origin.Failure(k.at(nil), "Kustomize refuses an empty kustomization; list what it is to build"))
	}
	for _, mistake := range k.EnforceFields() {
		key := "apiVersion"
		if strings.HasPrefix(mistake, "kind") {
			key = "kind"
		}
		k.problems = append(k.problems, origin.Failure(k.at.At(key), "in a kustomization, %s", mistake))
	}
	if strings.HasPrefix(k.APIVersion, "kustomize.toolkit.fluxcd.io/") {
		return &kustomization{at: k.at, isForeign: true, isPartial: true}
	}
	return k
}

// salvage reports why Kustomize refuses a file, and keeps the fields that it would accept.
func (k *kustomization) salvage(file *workspace.File, cause error) {
	k.isPartial = true
	if parsed := origin.Parsed(file); k.at(nil).Written.Value == nil {
		problem := syntaxFailure(file, parsed, text.Span{End: len(file.Text)}, cause)
		if strings.Contains(file.Text, "{{") || strings.Contains(file.Text, "{%") {
			problem = origin.Omission(problem.At, ledger.Template, "this kustomization is a template", pipeRemedy)
		}
		if strings.Contains(file.Text, secretsKey) && problem.Kind == origin.Failed { // the message may quote a literal
			problem.Message, problem.Sensitive = "Kustomize cannot read this file, which is not valid YAML here", true
		}
		k.problems = append(k.problems, problem)
		return
	}
	var fields map[string]json.RawMessage
	for _, span := range manifest.DocumentsIn(file.Text) {
		if encoded, err := manifest.ToJSON(span.In(file.Text)); err == nil && fields == nil {
			_ = json.Unmarshal(encoded, &fields) // what is no mapping has no field to keep
		}
	}
	for _, key := range manifest.Keys(fields) {
		alone, _ := json.Marshal(map[string]json.RawMessage{key: fields[key]})
		if err := new(types.Kustomization).Unmarshal(alone); err != nil {
			k.problems = append(k.problems, k.explainField(key, err))
			var entries []string
			_ = json.Unmarshal(fields[key], &entries) // what is no string names no file
			k.unread = append(k.unread, slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })...)
			delete(fields, key)
		}
	}
	sound, _ := json.Marshal(fields)
	if err := k.Unmarshal(sound); err != nil || k.problems == nil {
		k.problems = append(k.problems, origin.Failure(k.at(nil), "Kustomize cannot read this file: %s", plainly(cause)))
	}
}

// secretsKey finds secretGenerator however it is capitalised.
const secretsKey = "ecretGenerator"

// outputProblems returns what Kustomize refuses in the fields that only the top kustomization uses, and that change no object.
func (k *kustomization) outputProblems() (problems []origin.Problem) {
	if options := k.SortOptions; options != nil && options.Order != types.LegacySortOrder {
		if options.Order != types.FIFOSortOrder {
			problems = append(problems, origin.Failure(k.at.At("sortOptions", "order"), "the order of sortOptions is legacy or fifo"))
		} else if options.LegacySortOptions != nil {
			problems = append(problems, origin.Failure(k.at.At("sortOptions", "order"), "legacySortOptions needs the order legacy"))
		}
	}
	version, hasVersion := k.OpenAPI["version"]
	if _, hasPath := k.OpenAPI["path"]; hasVersion && version != "" && (hasPath || kubernetesapi.OpenAPIMustAsset[version] == nil) {
		problems = append(problems, origin.Failure(k.at.At("openapi", "version"),
			"openapi takes either a path, or the version %s", kubernetesapi.DefaultOpenAPI))
	}
	return problems
}

var unknownField = regexp.MustCompile(`unknown field "(.*)"`)

// fieldNames are the keys of a kustomization and of its patches, for suggestions.
var fieldNames = strings.Fields(`apiVersion kind metadata resources components bases crds configurations openapi namespace namePrefix
	nameSuffix labels commonLabels commonAnnotations patches patchesStrategicMerge patchesJson6902 images replicas replacements vars
	configMapGenerator secretGenerator generatorOptions generators transformers validators helmCharts helmGlobals buildMetadata
	sortOptions path patch target options name group version labelSelector annotationSelector source targets select reject fieldPath
	fieldPaths pairs includeSelectors includeTemplates literals files envs behavior`)

func (k *kustomization) explainField(key string, cause error) origin.Problem {
	problem := origin.Failure(k.at.At(key), "Kustomize cannot read %s: %s", key, plainly(cause))
	problem.OnKey, problem.Sensitive = true, strings.Contains(problem.At.File.Text, secretsKey)
	if wrongType := (*json.UnmarshalTypeError)(nil); errors.As(cause, &wrongType) {
		given, _, _ := strings.Cut(wrongType.Value, " ")
		problem.Message = "Kustomize cannot read " + key + ": " + wrongType.Field + " does not take a value of type " + given
	}
	if match := unknownField.FindStringSubmatch(cause.Error()); match != nil {
		problem.Message = "Kustomize has no field \"" + match[1] + "\" here"
		value, _ := problem.At.Value()
		found := false
		manifest.Walk(value, manifest.Path{key}, func(path manifest.Path, _ any) {
			if !found && path.Last() == match[1] {
				problem.At, found = k.at(slices.Clone(path)), true
			}
		})
		if !slices.Contains(fieldNames, match[1]) {
			problem.Suggestion = text.Nearest(match[1], fieldNames)
		}
	}
	return problem
}
