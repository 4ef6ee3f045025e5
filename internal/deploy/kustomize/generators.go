package kustomize

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/capi-ls/capi-ls/internal/base/ledger"
	"github.com/capi-ls/capi-ls/internal/deploy/origin"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// generator makes a ConfigMap or a Secret.
type generator struct {
	// args name their files by the keys of files.
	args   types.SecretArgs
	files  map[string]*workspace.File
	source *Source
}

func (l *loader) loadGenerators(in *layer, k *kustomization) {
	for i, args := range k.ConfigMapGenerator {
		at := item(k.at, "configMapGenerator", i)
		l.loadGenerator(in, "ConfigMap", types.SecretArgs{GeneratorArgs: args.GeneratorArgs}, k.GeneratorOptions, at)
	}
	for i, args := range k.SecretGenerator {
		l.loadGenerator(in, "Secret", args, k.GeneratorOptions, item(k.at, "secretGenerator", i))
	}
	leaveOutChart := func(at origin.Origin, name string) {
		l.report(origin.Omission(at, ledger.Plugin, "Kustomize runs Helm for the chart "+name+", and checking runs no program", pipeRemedy))
		l.noteGap(in)
	}
	for i, chart := range k.HelmCharts {
		leaveOutChart(item(k.at, "helmCharts", i).At("name"), chart.Name)
	}
	for i, chart := range k.HelmChartInflationGenerator {
		leaveOutChart(item(k.at, "helmChartInflationGenerator", i).At("chartName"), chart.ChartName)
	}
	l.loadPluginList(in, "generators", k.Generators)
}

func (l *loader) loadGenerator(in *layer, kind string, args types.SecretArgs, shared *types.GeneratorOptions, at origin.Finder) {
	g := &generator{args: args, files: map[string]*workspace.File{}}
	g.source = &Source{APIVersion: "v1", Kind: kind, Name: args.Name, Namespace: args.Namespace, At: at.Whole()}
	defer l.hideProblemsOf(kind, len(l.tree.problems))
	serve := func(entry string, at origin.Finder) (name string, found bool) {
		file := l.open(in, entry, at)
		if file == nil {
			g.source.IsPartial = true
			return "", false
		}
		name = "data-" + strconv.Itoa(len(l.tree.Others))
		g.files[name], l.tree.Others = file, append(l.tree.Others, file)
		return name, true
	}
	g.args.FileSources, g.args.EnvSources, g.args.EnvSource = nil, nil, ""
	for i, entry := range args.FileSources {
		key, path, named := strings.Cut(entry, "=")
		if !named || IsRemote(entry) {
			key, path = filepath.Base(entry), entry
		}
		if named && !IsRemote(entry) && (key == "" || path == "" || strings.Contains(path, "=")) {
			l.report(origin.Failure(item(at, "files", i)(nil), "an entry of files is a path, or KEY=PATH"))
			g.source.IsPartial = true
		} else if name, found := serve(path, item(at, "files", i)); found {
			g.args.FileSources = append(g.args.FileSources, key+"="+name)
		}
	}
	for i, entry := range append(slices.Clone(args.EnvSources), args.EnvSource) {
		if entry == "" {
			continue
		}
		if name, found := serve(entry, item(at, "envs", i)); found {
			g.args.EnvSources = append(g.args.EnvSources, name)
		}
	}
	g.args.Options = types.MergeGlobalOptionsIntoLocal(copyOfOptions(args.Options), shared)
	s := &step{stage: configMapStage, at: at, generator: g}
	if kind == "Secret" {
		s.stage = secretStage
	}
	l.add(in, s)
	g.args.Options.Annotations[sourceAnnotation] = strconv.Itoa(s.order) + "/0"
}

// hideProblemsOf marks the problems of a Secret's generator, from some index on, since a literal may be on their line.
func (l *loader) hideProblemsOf(kind string, first int) {
	for i := first; i < len(l.tree.problems) && kind == "Secret"; i++ {
		l.tree.problems[i].Sensitive = true
	}
}

// secretFailures words the library's errors about a Secret's generator, by a part of their text. The library's own words quote the data.
var secretFailures = [][2]string{
	{"must have a name", "it has no name"},
	{"illegally repeats", "it has one key twice"},
	{"does not exist; cannot merge or replace", "the build has no Secret of that name to merge or replace at this point"},
	{"can not use behavior", "the build already has a Secret of that name; set behavior to merge or replace"},
	{"invalid utf8", "one of its env files is not UTF-8"},
}

// explainGenerator words the failure of a generator.
func (s *step) explainGenerator(cause error) origin.Problem {
	source := s.generator.source
	problem := origin.Failure(s.at(nil), "Kustomize cannot generate the %s %q", source.Kind, source.Name)
	problem.Sensitive = s.stage == secretStage
	isMalformed := func(literal string) bool { return strings.Index(literal, "=") < 1 }
	if i := slices.IndexFunc(s.generator.args.LiteralSources, isMalformed); i >= 0 {
		problem.At, problem.Message = item(s.at, "literals", i)(nil), problem.Message+": a literal is written KEY=VALUE"
	} else if !problem.Sensitive {
		problem.Message += ": " + plainly(cause)
	} else if i := slices.IndexFunc(secretFailures, func(f [2]string) bool { return strings.Contains(cause.Error(), f[0]) }); i >= 0 {
		problem.Message += ": " + secretFailures[i][1]
	}
	return problem
}

func copyOfOptions(options *types.GeneratorOptions) *types.GeneratorOptions {
	copied := &types.GeneratorOptions{}
	if options != nil {
		*copied = *options
		copied.Labels = maps.Clone(options.Labels)
	}
	annotations := map[string]string{}
	maps.Copy(annotations, copied.Annotations)
	copied.Annotations = annotations
	return copied
}

// dataOrigin returns the literal, the line or the file from which a generator takes a key.
func (s *step) dataOrigin(key string) (found origin.Origin, has bool) {
	g := s.generator
	for i, literal := range g.args.LiteralSources {
		if strings.HasPrefix(literal, key+"=") {
			return item(s.at, "literals", i).Whole()(nil), true
		}
	}
	for _, entry := range g.args.FileSources {
		if name, ok := strings.CutPrefix(entry, key+"="); ok {
			return origin.AtSpan(g.files[name], text.Span{End: len(g.files[name].Text)})(nil), true
		}
	}
	for _, name := range g.args.EnvSources {
		content := g.files[name].Text
		for line := 0; line < len(content); line = text.NextLine(content, line) {
			if strings.HasPrefix(strings.TrimLeft(content[line:], " \t"), key+"=") {
				return origin.AtSpan(g.files[name], text.Span{Start: line, End: text.LineEnd(content, line)})(nil), true
			}
		}
	}
	return origin.Origin{}, false
}

func isDataPath(path manifest.Path) bool {
	return len(path) > 0 && (path[0] == "data" || path[0] == "stringData" || path[0] == "binaryData")
}
