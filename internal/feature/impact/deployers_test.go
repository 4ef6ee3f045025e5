package impact_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/deploy/apply"
	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/feature/impact"
	"github.com/capi-ls/capi-ls/internal/feature/report"
	"github.com/capi-ls/capi-ls/internal/input/revision"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

const (
	// plane stands for the objects of a Cluster. {NAME} and {VERSION} are filled in.
	plane = `apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: {NAME}
  # marks
spec:
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: {NAME}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: {NAME}
  # marks
spec:
  version: {VERSION}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ToyMachineTemplate, name: node}
  kubeadmConfigSpec:
    preKubeadmCommands:
    - swapoff -a
`
	other         = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\n"
	fluxSource    = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n"
	kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: {NAME}, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./{NAME}
  prune: true
  interval: 10m
`
	helmRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: prod, namespace: fleet}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values: {size: 1}
`
	application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: {NAME}
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  destination: {server: here, namespace: fleet}
  syncPolicy: {automated: {prune: true}}
  source:
    targetRevision: main
    path: {NAME}
`
	applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: sites}
spec:
  goTemplate: true
  generators:
  - list: {elements: [{name: north}, {name: south}]}
  template:
    metadata: {name: "{{ .name }}"}
    spec:
      destination: {namespace: fleet}
      source: {path: chart, helm: {valuesObject: {size: 1}}}
`
)

func named(template, name string) string { return strings.ReplaceAll(template, "{NAME}", name) }

// layouts are repositories in which one deployer applies the Cluster fleet/prod, or for a set fleet/north and fleet/south.
func layouts() map[string]map[string]string {
	written := strings.ReplaceAll(named(plane, "prod"), "{VERSION}", "v1.34.1")
	withChart := func(files map[string]string) map[string]string {
		files["chart/Chart.yaml"], files["chart/values.yaml"] = "apiVersion: v2\nname: site\nversion: 0.1.0\n", "version: v1.34.1\n"
		files["chart/templates/plane.yaml"] = strings.ReplaceAll(named(plane, "{{ .Release.Name }}"), "{VERSION}", "{{ .Values.version }}")
		return files
	}
	flux := fluxSource + "spec:\n  ref: {branch: main}\n---\n" + named(kustomization, "top")
	return map[string]map[string]string{
		"folder": {
			"flux.yaml": flux, "top/fleet.yaml": named(kustomization, "fleet") + "  targetNamespace: fleet\n", "top/other.yaml": other,
			"fleet/prod.yaml": written, "fleet/other.yaml": other,
		},
		"release": withChart(map[string]string{"flux.yaml": flux, "top/prod.yaml": helmRelease, "top/other.yaml": other}),
		"application": {
			"root.yaml": named(application, "apps"), "apps/fleet.yaml": named(application, "fleet"), "apps/other.yaml": other,
			"fleet/prod.yaml": written, "fleet/other.yaml": other,
		},
		"set": withChart(map[string]string{"set.yaml": applicationSet}),
		"chart of applications": withChart(map[string]string{
			"root.yaml": named(application, "apps"), "apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
			"apps/values.yaml": "sites: [north, south]\n",
			"apps/templates/sites.yaml": "{{ range .Values.sites }}\n---\n" +
				strings.Replace(named(application, "{{ . }}"), "path: {{ . }}", "path: chart", 1) + "{{ end }}\n",
		}),
	}
}

// An edit is FILE|OLD|NEW for each OLD, FILE|TEXT for a whole file, FILE alone to remove it, or FILE>OTHER to move it.
func edit(t *testing.T, r *fixture.Repository, edits []string) {
	for _, written := range edits {
		switch parts := strings.SplitN(written, "|", 3); {
		case len(parts) == 3:
			content := fixture.Read(t, r.Path(parts[0]))
			if !strings.Contains(content, parts[1]) {
				t.Fatalf("%s has no %q", parts[0], parts[1])
			}
			r.Write(parts[0], strings.ReplaceAll(content, parts[1], parts[2]))
		case len(parts) == 2:
			r.Write(parts[0], parts[1])
		case written == "commit":
			r.Commit()
		default:
			from, to, moves := strings.Cut(written, ">")
			if moves {
				r.Write(to, fixture.Read(t, r.Path(from)))
			}
			r.Git("rm", "--quiet", "--force", from)
		}
	}
}

// outcomeOf sums a result up in words from: deletes, rolls, may-roll, left-behind, held-back, created and gap.
func outcomeOf(result impact.Result) string {
	found := map[string]bool{"deletes": result.Deletes(), "gap": result.NotCompared != nil}
	for _, cluster := range result.Clusters {
		for _, roll := range cluster.Rolls {
			found[map[bool]string{true: "rolls", false: "may-roll"}[roll.Certain]] = true
		}
		for _, change := range cluster.Changes {
			if change.Effect == impact.LeftBehind || change.Effect == impact.HeldBack || change.Effect == impact.Created {
				found[string(change.Effect)] = true
			}
		}
	}
	return strings.Join(slices.DeleteFunc(manifest.Keys(found), func(word string) bool { return !found[word] }), " ")
}

const (
	upgrade      = "fleet/prod.yaml|v1.34.1|v1.34.2"
	editChart    = "chart/values.yaml|v1.34.1|v1.34.2"
	inRelease    = "top/prod.yaml|  interval: 10m\n|  interval: 10m\n  "
	inFolder     = "top/fleet.yaml|  interval: 10m\n|  interval: 10m\n  "
	markPlane    = "fleet/prod.yaml|# marks|"
	markChart    = "chart/templates/plane.yaml|# marks|"
	keep         = "annotations: {helm.sh/resource-policy: keep}"
	fluxMark     = "kustomize.toolkit.fluxcd.io/"
	syncOption   = "annotations: {argocd.argoproj.io/sync-options: "
	inSet        = "set.yaml|  generators:|  "
	dropSouth    = "set.yaml|, {name: south}|"
	addNamespace = "top/namespace.yaml|apiVersion: v1\nkind: Namespace\nmetadata: {name: fleet}\n"
	secretOfTop  = "top/secret.yaml|apiVersion: v1\nkind: Secret\nmetadata: {name: private, namespace: {NAME}}\n" +
		"stringData: {a: one, b: two}\n"
)

// deployerCases make their edits in turn. The base is the last commit among them, or else the layout.
var deployerCases = []struct {
	name, layout string
	edits        []string
	// want is the outcome, says a part of the text, and warns the file and the line of what check reports as a side effect.
	want, says, warns string
}{
	{"release name", "release", []string{inRelease + "releaseName: other\n"}, "created deletes", "the release name", "top/prod.yaml:6"},
	{"target namespace that renames", "release", []string{inRelease + "targetNamespace: fleet\n"},
		"created deletes", `"fleet-prod"`, "top/prod.yaml:6"},
	{"defaults spelled out", "release", []string{inRelease + "targetNamespace: fleet\n  releaseName: prod\n"}, "", "No Cluster", ""},
	{"long name", "release", []string{inRelease + "releaseName: " + strings.Repeat("a", 54) + "\n"}, "created deletes",
		strings.Repeat("a", 40) + "-", "top/prod.yaml:6"},
	{"chart renamed", "release", []string{"chart/Chart.yaml|site|place"}, "deletes", "chart's name", "chart/Chart.yaml:2"},
	{"chart renamed in place", "release",
		[]string{"chart/Chart.yaml|site|place", inRelease + "upgrade: {chartNameChangeStrategy: InPlaceUpdate}\n"}, "", "No Cluster", ""},
	{"kept on a reinstall", "release", []string{markChart + keep, "commit", inRelease + "storageNamespace: x\n"}, "", "No Cluster", ""},
	{"kept too late", "release", []string{markChart + keep, inRelease + "storageNamespace: x\n"}, "deletes", "storage", "top/prod.yaml:6"},
	{"kept on removal", "release", []string{markChart + keep, "commit", "top/prod.yaml"}, "left-behind", "resource-policy", ""},
	{"release removed", "release", []string{"top/prod.yaml"}, "deletes", "uninstalls", ""},
	{"release moved out", "release", []string{"top/prod.yaml>attic/prod.yaml"}, "deletes", "uninstalls", "attic/prod.yaml:3"},
	{"suspended release removed", "release", []string{inRelease + "suspend: true\n", "commit", "top/prod.yaml"},
		"left-behind", "suspended", ""},
	{"shielded release removed", "release",
		[]string{"top/prod.yaml|namespace: fleet}|namespace: fleet, labels: {" + fluxMark + "prune: disabled}}", "commit", "top/prod.yaml"},
		"left-behind", "prune: disabled", ""},
	{"suspended release", "release", []string{inRelease + "suspend: true\n", "top/prod.yaml|size: 1|version: v1.34.2"},
		"may-roll", "suspended", ""},
	{"resumed release", "release", []string{inRelease + "suspend: true\n", "commit", "top/prod.yaml|true|false"}, "gap", "resumed", ""},
	{"Helm's force is another thing", "release", []string{inRelease + "upgrade: {force: true}\n", "commit",
		"top/prod.yaml|size: 1|version: v1.31.0"},
		"rolls", "", ""},
	{"values arrive while edits wait", "release", []string{editChart, "top/prod.yaml|size: 1|size: 2"}, "", "wait for a new version", ""},
	{"a template's removal waits", "release", []string{"chart/templates/plane.yaml|" + other}, "held-back", "Chart.yaml", ""},
	{"edits arrive with the version", "release", []string{editChart, "commit", "chart/Chart.yaml|0.1.0|0.2.0"}, "gap", "arrive now", ""},
	{"a version with no edits", "release", []string{"chart/Chart.yaml|0.1.0|0.2.0"}, "", "No Cluster", ""},
	{"a new spec repackages", "release",
		[]string{editChart, "top/prod.yaml|      chart:|      valuesFiles: [chart/values.yaml]\n      chart:"},
		"rolls", "", ""},
	{"common metadata of a release", "release", []string{inRelease + "commonMetadata: {labels: {team: a}}\n"}, "", "labels.team", ""},
	{"another cluster", "release", []string{inRelease + "kubeConfig: {secretRef: {name: far}}\n"}, "gap", "spec.kubeConfig", ""},
	{"a harmless field", "release", []string{inRelease + "timeout: 9m\n"}, "", "No Cluster", ""},
	{"one value in a Secret", "release", []string{
		named(secretOfTop, "fleet"), inRelease + "valuesFrom: [{kind: Secret, name: private, valuesKey: a, targetPath: size}]\n", "commit",
		"top/secret.yaml|one|three",
	}, "gap", `a in Secret "private"`, ""},
	{"a post-renderer hides what Flux substitutes", "release", []string{
		"flux.yaml|  prune: true\n|  prune: true\n  postBuild: {substitute: {DB_PASSWORD: first-word}}\n",
		inRelease + `postRenderers: [{kustomize: {patches: [{target: {kind: KubeadmControlPlane}, patch: '[{"op": "add", ` +
			`"path": "/spec/kubeadmConfigSpec/preKubeadmCommands/0", "value": "login ${DB_PASSWORD}"}]'}]}}]` + "\n",
		"commit", "flux.yaml|first-word|second-word",
	}, "rolls", "login <hidden>", ""},

	{"Kustomization removed", "folder", []string{"top/fleet.yaml"}, "deletes", "finalizer", "fleet/prod.yaml:4"},
	{"Kustomization renamed", "folder", []string{"top/fleet.yaml|name: fleet,|name: ships,"}, "deletes", "takes it over", "top/fleet.yaml:3"},
	{"its file renamed", "folder", []string{"top/fleet.yaml>top/ships.yaml"}, "", "No Cluster", ""},
	{"orphaned", "folder", []string{inFolder + "deletionPolicy: Orphan\n", "commit", "top/fleet.yaml"}, "left-behind", "Orphan", ""},
	{"deleted without pruning", "folder", []string{"top/fleet.yaml|prune: true|deletionPolicy: Delete", "commit", "top/fleet.yaml"},
		"deletes", "", "fleet/prod.yaml:4"},
	{"its parent does not prune", "folder", []string{"flux.yaml|prune: true|prune: false", "top/fleet.yaml"}, "left-behind", "stays", ""},
	{"it stays, and goes on pruning", "folder", []string{"flux.yaml|prune: true|prune: false", "top/fleet.yaml", "fleet/prod.yaml"},
		"deletes", "", ""},
	{"pruning is switched off at once", "folder", []string{"top/fleet.yaml|true|false", "fleet/prod.yaml"},
		"left-behind", "does not prune", ""},
	{"prune label", "folder", []string{markPlane + "labels: {" + fluxMark + "prune: disabled}", "commit", "fleet/prod.yaml"},
		"left-behind", "", ""},
	{"ssa ignore", "folder", []string{markPlane + "annotations: {" + fluxMark + "ssa: Ignore}", "commit", "fleet/prod.yaml"},
		"left-behind", "", ""},
	{"reconcile disabled", "folder", []string{markPlane + "labels: {" + fluxMark + "reconcile: disabled}", "commit", upgrade},
		"may-roll", "", ""},
	{"a shield by common metadata", "folder",
		[]string{inFolder + "commonMetadata: {annotations: {" + fluxMark + "prune: disabled}}\n", "commit", "fleet/prod.yaml"},
		"left-behind", "", ""},
	{"a shield is for one object", "folder", []string{
		"fleet/prod.yaml|kind: Cluster\nmetadata:|kind: Cluster\nmetadata:\n  labels: {" + fluxMark + "prune: disabled}", "commit",
		"fleet/prod.yaml",
	}, "deletes left-behind", "KubeadmControlPlane prod is deleted", ""},
	{"forced by a mark", "folder", []string{markPlane + "labels: {" + fluxMark + "force: enabled}", "fleet/prod.yaml|v1.34.1|v1.37.0"},
		"deletes rolls", "forces it", ""},
	{"suspended removal", "folder", []string{inFolder + "suspend: true\n", "fleet/prod.yaml"}, "held-back", "suspended", ""},
	{"the folder goes", "folder", []string{"fleet/prod.yaml", "fleet/other.yaml"}, "held-back", "is gone", ""},
	{"file moved out", "folder", []string{"fleet/prod.yaml>attic/prod.yaml"}, "deletes", "prunes it", "attic/prod.yaml:4"},
	{"sourceignore", "folder", []string{".sourceignore|*.md\nprod.yaml\n"}, "deletes", "prunes it", ".sourceignore:1"},
	{"the source's patterns come last", "folder", []string{".sourceignore|prod.yaml\n",
		"flux.yaml|  ref:|  ignore: '!prod.yaml'\n  ref:"}, "", "", ""},
	{"an ignored file is named", "folder", []string{"fleet/kustomization.yaml|resources: [prod.yaml]\n", "commit",
		".sourceignore|prod.yaml\n"},
		"gap", "does not build", ""},
	{"out of resources", "folder",
		[]string{"fleet/kustomization.yaml|resources:\n- prod.yaml\n- other.yaml\n", "commit", "fleet/kustomization.yaml|- prod.yaml\n|"},
		"deletes", "prunes it", "fleet/kustomization.yaml:2"},
	{"a broken parent deletes nothing", "folder", []string{"top/kustomization.yaml|resources: [fleeet.yaml]\n"}, "gap", "could be built", ""},
	{"its Namespace is pruned", "folder", []string{addNamespace, "commit", "top/namespace.yaml"},
		"deletes", `Namespace "fleet"`, "top/fleet.yaml:3"},
	{"its Namespace is shielded", "folder",
		[]string{addNamespace, "top/namespace.yaml|}|, labels: {" + fluxMark + "prune: disabled}}", "commit", "top/namespace.yaml"}, "", "",
		""},
	{"its Namespace gets another file", "folder", []string{addNamespace, "commit", "top/namespace.yaml>top/ns.yaml"}, "", "No Cluster", ""},
	{"an overlay changes a chart that is not at hand", "folder", []string{
		"far/release.yaml|" + strings.Replace(helmRelease, "./chart", "./far-chart", 1), "far/kustomization.yaml|resources: [release.yaml]\n",
		"commit", "far/kustomization.yaml|]|]\npatches: [{target: {name: prod}, patch: '- {op: add, path: /spec/storageNamespace, value: x}'}]",
	}, "gap", "far-chart", ""},
	{"moved ref", "folder", []string{"flux.yaml|branch: main|branch: next"}, "gap", "spec.ref", ""},
	{"pinned source", "folder", []string{"flux.yaml|branch: main|tag: v1", "commit", upgrade}, "may-roll", "revision v1", ""},
	{"suspended source", "folder", []string{"flux.yaml|  ref:|  suspend: true\n  ref:", upgrade}, "may-roll", "GitRepository", ""},
	{"a folder elsewhere", "folder", []string{"top/far.yaml|" + named(kustomization, "far"), "commit", "top/far.yaml|./far|./near"},
		"gap", "its spec", ""},
	{"a substituted Secret", "folder", []string{
		named(secretOfTop, "flux-system"), inFolder + "postBuild: {substituteFrom: [{kind: Secret, name: private}]}\n",
		"fleet/prod.yaml|-a|${a}", "commit", "top/secret.yaml|one|three",
	}, "gap", `a in Secret "private"`, ""},
	{"a key of it that is not used", "folder", []string{
		named(secretOfTop, "flux-system"), inFolder + "postBuild: {substituteFrom: [{kind: Secret, name: private}]}\n",
		"fleet/prod.yaml|-a|${a}", "commit", "top/secret.yaml|two|three",
	}, "", "No Cluster", ""},
	{"an overlay that nothing deploys", "folder", []string{
		"fleet/kustomization.yaml|resources: [prod.yaml, other.yaml]\n", "all/kustomization.yaml|namespace: fleet\nresources: [../fleet]\n",
		"top/fleet.yaml|true|false", "commit", "fleet/kustomization.yaml|prod.yaml, |",
	}, "left-behind", "1 Cluster", ""},

	{"Delete=false", "application", []string{markPlane + syncOption + "Delete=false}", "commit", "apps/fleet.yaml"},
		"left-behind", "Delete=false", ""},
	{"Helm's keep", "application", []string{markPlane + keep, "commit", "apps/fleet.yaml"}, "left-behind", "", ""},
	{"Helm's keep does not stop pruning", "application", []string{markPlane + keep, "commit", "fleet/prod.yaml"}, "deletes", "", ""},
	{"Prune=false", "application", []string{markPlane + syncOption + "'Validate=false, Prune=false'}", "commit", "fleet/prod.yaml"},
		"left-behind", "", ""},
	{"no automatic pruning", "application", []string{"apps/fleet.yaml|prune: true|selfHeal: true", "fleet/prod.yaml"},
		"left-behind", "a sync", ""},
	{"nothing left", "application", []string{"fleet/prod.yaml", "fleet/other.yaml|# nothing\n"}, "held-back", "allowEmpty", ""},
	{"allowEmpty", "application", []string{"fleet/prod.yaml", "fleet/other.yaml|# nothing\n",
		"apps/fleet.yaml|prune: true|prune: true, allowEmpty: true"},
		"deletes", "", ""},
	{"skipped by a comment", "application", []string{markPlane + "# +argocd:skip-file-rendering"}, "deletes", "", "fleet/prod.yaml:4"},
	{"replaced by force", "application", []string{markPlane + syncOption + "'Force=true,Replace=true'}", "commit", upgrade},
		"deletes rolls", "", ""},
	{"another destination", "application", []string{"apps/fleet.yaml|here|there"}, "gap", "destination.server", ""},
	{"pinned to a version", "application", []string{"apps/fleet.yaml|main|v1.2.3", "commit", upgrade}, "may-roll", "v1.2.3", ""},
	{"a plugin's input", "application", []string{"apps/fleet.yaml|    path:|    plugin: {}\n    path:", "commit",
		"fleet/other.yaml|other|more"},
		"gap", "other.yaml", ""},
	{"an image's tag", "application", []string{
		"apps/far.yaml|" + strings.Replace(named(application, "far"), "path: far", "path: .\n    repoURL: oci://registry.invalid/far",
			1), "commit",
		"apps/far.yaml|main|next",
	}, "gap", "not fetched", ""},
	{"the last source wins", "application", []string{
		"later/prod.yaml|" + strings.ReplaceAll(named(plane, "prod"), "{VERSION}", "v1.34.1"),
		"apps/fleet.yaml|  source:\n    targetRevision: main\n    path: fleet|  sources: [{path: fleet}, {path: later}]", "commit", upgrade,
	}, "", "No Cluster", ""},
	{"an Application adopts a folder", "application", []string{"apps/fleet.yaml", "commit",
		"apps/fleet.yaml|" + named(application, "fleet")}, "", "", ""},

	{"a generated name changes", "set", []string{`set.yaml|name: "{{|name: "new-{{`}, "created deletes", "fleet/south", ""},
	{"create-update", "set", []string{inSet + "syncPolicy: {applicationsSync: create-update}\n  generators:", dropSouth},
		"left-behind", "", ""},
	{"create-only", "set", []string{inSet + "syncPolicy: {applicationsSync: create-only}\n  generators:",
		"set.yaml|size: 1|version: v1.34.2"},
		"may-roll", "create-only", ""},
	{"the set is removed", "set", []string{"set.yaml"}, "deletes", "", ""},
	{"a failing set deletes nothing", "set", []string{"set.yaml|, {name: south}]}|]}\n  - matrix: {}"}, "created gap held-back", "fails", ""},
	{"a second of one name is passed over", "set", []string{"set.yaml|{name: south}|{name: north}"}, "deletes gap", "fleet/south", ""},
	{"a live generator hides the rest", "set", []string{"set.yaml|list: {elements: [{name: north}, {name: south}]}|clusters: {}"},
		"created gap", "", ""},
	{"the last folder goes", "set", []string{
		"sites/north/note.txt|-", "set.yaml|list: {elements: [{name: north}, {name: south}]}|git: {directories: [{path: sites/*}]}",
		"set.yaml|.name|.path.basename", "commit", "sites/north/note.txt",
	}, "deletes", "fleet/north", ""},
	{"an element's credential", "set", []string{
		"chart/templates/plane.yaml|-a|{{ .Values.size }}", "set.yaml|size: 1|size: '{{ .password }}'",
		"set.yaml|th}|th, password: first-word}", "commit",
		"set.yaml|first-word|second-word",
	}, "rolls", "swapoff <hidden>", ""},
	{"a chart prints the Applications", "chart of applications", []string{editChart}, "rolls", "roll in 2", ""},
	{"and drops one", "chart of applications", []string{"apps/values.yaml|, south|"}, "deletes", "fleet/south", ""},
	{"and fails", "chart of applications", []string{"apps/templates/sites.yaml|{{ end }}|"}, "gap", "does not build", ""},
}

func TestWhatDeployersDo(t *testing.T) {
	for _, c := range deployerCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := fixture.NewRepository(t, layouts()[c.layout])
			edit(t, r, c.edits)
			w := fixture.Load(t, r.Path("."))
			base, err := revision.AtCommit(t.Context(), "HEAD").Load(w)
			if err != nil {
				t.Fatal(err)
			}
			after := build.Of(w.Snapshot)
			after.All()
			before := after.Next(base.Snapshot)
			result, err := impact.Compare(t.Context(), impact.Input{Before: before, After: after, Asked: w.Asked, History: base.History})
			var out strings.Builder
			if err != nil || report.ImpactFormats["text"](&out, result) != nil {
				t.Fatal(err)
			}
			if got := outcomeOf(result); got != c.want || !strings.Contains(out.String(), c.says) || strings.Contains(out.String(), "-word") {
				t.Errorf("got %q, want %q with %q and no credential in:\n%s", got, c.want, c.says, &out)
			}
			var warns []string
			for _, problem := range apply.Of(before, after, apply.Options{}).SideEffects() {
				name, _ := filepath.Rel(r.Path("."), problem.At.File.Path)
				warns = append(warns, fmt.Sprint(filepath.ToSlash(name), ":", problem.At.File.Lines().Position(problem.At.ValueSpan().Start).Line))
			}
			if got := strings.Join(warns, " "); got != c.warns {
				t.Errorf("side effects at %q, want %q", got, c.warns)
			}
		})
	}
}
