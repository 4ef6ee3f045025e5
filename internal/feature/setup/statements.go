package setup

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"

	"github.com/capi-ls/capi-ls/internal/input/config"
	"github.com/capi-ls/capi-ls/internal/input/workspace"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

// statements are what the files say about the management cluster.
type statements struct {
	providers []providerStatement
	gates     []gateStatement
	// scripts are the files that may show how the manifests are applied.
	scripts []*workspace.File
}

type providerStatement struct {
	// label is clusterctl's, such as infrastructure-aws.
	label string
	// version and url may be empty. url is in one of clusterctl's layouts.
	version, url string
	// place is a file and a line.
	place string
	// isOffer marks a provider that is only made known to clusterctl, and so may not be installed.
	isOffer bool
}

type gateStatement struct {
	name  string
	on    bool
	place string
}

const (
	operatorGroup = "operator." + workspace.CoreGroup
	turtlesGroup  = "turtles-capi.cattle.io"
)

// locator returns the file and the line of a field.
type locator func(dotted string) string

func (s *survey) readStatements() {
	for _, object := range s.units.Objects() {
		if object.Group() == operatorGroup && !s.isTestInput(object.File) {
			s.readProviderObject(object.Value, object.Kind, object.Name, func(dotted string) string {
				at := object.Origin(manifest.P(dotted))
				return s.lineOf(at.File, at.ValueSpan().Start)
			})
		}
	}
	for _, file := range s.workspace.Files() {
		if file.EncryptedBy == "" && s.units.ChartOf(file.Path) == "" && !s.isTestInput(file) {
			s.readFile(file.WithText())
		}
	}
	s.readOperatorReleases()
	s.readScripts()
}

// testInputs matches where tests keep their files. A folder named test that lies deeper is as often an environment.
var testInputs = regexp.MustCompile(`^tests?/|(^|/)(testdata|e2e|fixtures)/`)

// isTestInput marks a file that says nothing of a real management cluster, and often names an old version on purpose.
func (s *survey) isTestInput(file *workspace.File) bool {
	return testInputs.MatchString(s.nameOf(file.Path))
}

var clusterctlFileName = regexp.MustCompile(`^\.?clusterctl(-config)?\.(ya?ml|json)$`)

func (s *survey) readFile(file *workspace.File) {
	s.readReleaseURLs(file)
	isClusterctls := clusterctlFileName.MatchString(filepath.Base(file.Path))
	if !isClusterctls && !strings.Contains(file.Text, turtlesGroup) && !strings.Contains(file.Text, clusterv1.ProviderNameLabel) {
		return
	}
	// A default, such as that of each gate in a release's components, says nothing of what was installed.
	parsed := manifest.ParseToLocate(file.Text, placeholder.Values{Set: s.workspace.Variables, DistrustDefaults: true})
	in := func(locate func(manifest.Path) manifest.Location) locator {
		return func(dotted string) string { return s.lineOf(file, locate(manifest.P(dotted)).ValueSpan().Start) }
	}
	if i := slices.IndexFunc(parsed.Problems, isSyntax); isClusterctls && i >= 0 { // no check reads this file, so none would say it
		problem := parsed.Problems[i]
		s.note("%s is not valid YAML, so what it states is left out: %s", s.lineOf(file, problem.Span.Start), problem.Message)
	}
	for _, document := range parsed.Documents {
		if isClusterctls && document.Value != nil {
			s.readClusterctlProviders(document.Value, "providers", in(document.Locate))
			s.readGateVariables(document.Value, "", in(document.Locate))
		}
	}
	for _, object := range parsed.Objects {
		switch at := in(object.Locate); {
		case object.Group() == turtlesGroup && object.Kind == "CAPIProvider":
			s.readTurtlesProvider(object, at)
		case object.Group() == turtlesGroup && object.Kind == "ClusterctlConfig":
			s.readClusterctlProviders(object.Value, "spec.providers", at)
		case object.Kind == "Deployment":
			s.readController(object, at)
		}
	}
}

func stringAt(value any, dotted string) string { return manifest.String(value, manifest.P(dotted)) }

// labelOf takes a provider's type as any of the tools writes it: ControlPlaneProvider, controlPlane or control-plane.
func labelOf(providerType, name string) string {
	for _, known := range []clusterctlv1.ProviderType{
		clusterctlv1.CoreProviderType, clusterctlv1.BootstrapProviderType, clusterctlv1.ControlPlaneProviderType,
		clusterctlv1.InfrastructureProviderType, clusterctlv1.IPAMProviderType, clusterctlv1.AddonProviderType,
		clusterctlv1.RuntimeExtensionProviderType,
	} {
		if strings.EqualFold(strings.TrimSuffix(strings.ReplaceAll(providerType, "-", ""), "Provider")+"Provider", string(known)) {
			return clusterctlv1.ManifestLabel(name, known)
		}
	}
	return ""
}

func (s *survey) state(p providerStatement) {
	if p.version = exactVersion(p.version); p.label != "" && !placeholder.IsUnknown(p.label) {
		s.stated.providers = append(s.stated.providers, p)
	}
}

// readProviderObject reads the spec that the Cluster API Operator and Turtles share.
func (s *survey) readProviderObject(value map[string]any, providerType, name string, at locator) {
	label := labelOf(providerType, name)
	s.state(providerStatement{
		label: label, version: stringAt(value, "spec.version"), url: stringAt(value, "spec.fetchConfig.url"), place: at("spec.version"),
	})
	if !slices.Contains(config.BuiltInProviders, label) {
		return
	}
	for _, gate := range config.FeatureGates {
		s.readGate(value, gate, "spec.manager.featureGates."+gate, at)
	}
	for _, path := range manifest.Expand(value, manifest.P("spec.deployment.containers.*.args.--feature-gates")) {
		s.stateGates([]string{path.Last(), manifest.String(value, path)}, at("spec.deployment"))
	}
}

func (s *survey) readTurtlesProvider(object *manifest.Object, at locator) {
	providerType, name := stringAt(object.Value, "spec.type"), cmp.Or(stringAt(object.Value, "spec.name"), object.Name)
	s.readProviderObject(object.Value, providerType, name, at)
	if slices.Contains(config.BuiltInProviders, labelOf(providerType, name)) {
		s.readGate(object.Value, "ClusterTopology", "spec.features.clusterTopology", at)
		s.readGate(object.Value, "MachinePool", "spec.features.machinePool", at)
		s.readGateVariables(object.Value, "spec.variables.", at)
	}
}

func (s *survey) readClusterctlProviders(value any, list string, at locator) {
	for i, entry := range manifest.List(value, manifest.P(list)) {
		url := stringAt(entry, "url")
		s.state(providerStatement{
			label: labelOf(stringAt(entry, "type"), stringAt(entry, "name")), version: versionIn(url), url: url,
			place: at(list + "." + strconv.Itoa(i) + ".url"), isOffer: true,
		})
	}
}

// readController reads the Deployment among a provider's components.
func (s *survey) readController(deployment *manifest.Object, at locator) {
	label := manifest.String(deployment.Value, manifest.Path{"metadata", "labels", clusterv1.ProviderNameLabel})
	const containers = "spec.template.spec.containers"
	for i, container := range manifest.List(deployment.Value, manifest.P(containers)) {
		if stringAt(container, "name") != "manager" {
			continue
		}
		path := containers + "." + strconv.Itoa(i)
		image, _, _ := strings.Cut(stringAt(container, "image"), "@")
		if tag := exactVersion(image[strings.LastIndex(image, ":")+1:]); tag != "" {
			s.state(providerStatement{label: label, version: tag, place: at(path + ".image")})
		}
		var arguments []string
		for _, argument := range manifest.List(container, manifest.P("args")) {
			arguments = append(arguments, manifest.String(argument, nil))
		}
		if slices.Contains(config.BuiltInProviders, label) {
			s.stateGates(arguments, at(path+".args"))
		}
	}
}

var componentsURL = regexp.MustCompile(
	`(?m)^[ \t]*- +["']?(https://github\.com/[\w./+-]+/releases/download/[\w./+-]+components[\w-]*\.yaml)`)

// readReleaseURLs finds the components that a kustomization takes straight from a release.
func (s *survey) readReleaseURLs(file *workspace.File) {
	if !strings.Contains(file.Text, "/releases/download/") {
		return
	}
	for _, match := range componentsURL.FindAllStringSubmatchIndex(file.Text, -1) {
		url := file.Text[match[2]:match[3]]
		s.state(providerStatement{label: labelAt(url), version: versionIn(url), place: s.lineOf(file, match[2])})
	}
}

var (
	scriptName     = regexp.MustCompile(`(?i)^(makefile|justfile|taskfile\.ya?ml|readme\.md|.*\.(sh|bash|mk))$`)
	clusterctlInit = regexp.MustCompile(`(?m)^[^#\n]*clusterctl init(\\\r?\n|.)*`)
	providerFlag   = regexp.MustCompile(`--(core|bootstrap|control-plane|infrastructure|ipam|addon)[ =]+["']?([\w.:,+-]+)`)
)

// readScripts takes the versions from each `clusterctl init`. A README's may be only an example, so it is not asked.
func (s *survey) readScripts() {
	_, folders, _ := s.workspace.Scan()
	for _, dir := range folders {
		names, _ := s.workspace.List(dir)
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return !scriptName.MatchString(name) }) {
			if file := s.workspace.Read(filepath.Join(dir, name)); file != nil && !s.workspace.Config.Excludes(file.Path) {
				s.stated.scripts = append(s.stated.scripts, file)
			}
		}
	}
	for _, file := range s.stated.scripts {
		if strings.EqualFold(filepath.Ext(file.Path), ".md") || s.isTestInput(file) || !strings.Contains(file.Text, "clusterctl init") {
			continue
		}
		for _, command := range clusterctlInit.FindAllStringIndex(file.Text, -1) {
			for _, flag := range providerFlag.FindAllStringSubmatch(file.Text[command[0]:command[1]], -1) {
				for provider := range strings.SplitSeq(flag[2], ",") {
					name, version, _ := strings.Cut(provider, ":")
					s.state(providerStatement{label: labelOf(flag[1], name), version: version, place: s.lineOf(file, command[0]), isOffer: true})
				}
			}
		}
	}
}
