package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// fleetChart returns the files of a chart of one Cluster without a topology, each under a prefix.
func fleetChart(t *testing.T, prefix string) map[string]string {
	root, files := filepath.Join(clitest.Root(), "internal", "check", "engine", "testdata", "charts", "fleet"), map[string]string{}
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(path, "-values.yaml") {
			files[prefix+filepath.ToSlash(path[len(root)+1:])] = fixture.Read(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func packaged(t *testing.T, files map[string]string) []byte {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range manifest.Keys(files) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			t.Fatal(err)
		}
		_, _ = archive.Write([]byte(files[name]))
	}
	if archive.Close() != nil || zipped.Close() != nil {
		t.Fatal("the archive cannot be written")
	}
	return out.Bytes()
}

func TestAChangeOfValuesSaysWhoseMachinesRoll(t *testing.T) {
	u := newUser(t, fleetChart(t, "chart/"))
	u.write(".capi-ls.yaml", "version: 1\ncharts:\n- {path: chart, release: dev}\n- {path: chart, release: prod, values: [prod.yaml]}\n")
	u.write("prod.yaml", "global: {version: v1.33.1}\n")
	u.commit()
	u.run("diff --base main", 0, "No Cluster changes.")

	u.edit("prod.yaml", "v1.33.1", "v1.35.0")
	output := u.run("diff --base main --fail-on rolls", 1, "default/prod", "KubeadmControlPlane prod rolls")
	if strings.Contains(output, "/dev") {
		t.Errorf("the other release is named:\n%s", output)
	}
	u.run("check --base main", 1, "prod.yaml:1:19: error", "[version-change]")

	u.git("checkout", "prod.yaml")
	u.edit(".capi-ls.yaml", "- {path: chart, release: dev}\n", "")
	u.run("diff --base main --fail-on deletes", 1, "default/dev")

	u.git("checkout", ".capi-ls.yaml")
	u.edit("chart/templates/_helpers.tpl", "swapoff -a", "swapoff -a {{ nonsense }}")
	if output := u.run("diff --base main", 1, `release "prod": after the change, it does not build`); strings.Contains(output, "DELETED") {
		t.Errorf("a release that does not render is taken for deleted:\n%s", output)
	}
}

func TestTimeAndChanceAreNoChange(t *testing.T) {
	u := newUser(t, fleetChart(t, "chart/"))
	u.edit("chart/templates/_helpers.tpl", "swapoff -a", `echo {{ randAlphaNum 9 }} {{ now }} {{ uuidv4 | b64enc }} {{ (genCA "a" 1).Cert }}`)
	u.commit()
	u.edit("chart/values.yaml", "global:", "# A comment.\nglobal:")
	u.run("diff --base main", 0, "No Cluster changes.")
}

func TestValuesThatNoReleaseNamesAreNotCompared(t *testing.T) {
	u := newUser(t, fleetChart(t, "chart/"))
	u.write("prod.yaml", "region: north\n")
	u.commit()
	u.edit("prod.yaml", "north", "south")
	u.run("diff --base main --fail-on not-compared", 1, "prod.yaml", "no release names it")
}

func TestAnArchiveIsASubchart(t *testing.T) {
	u := newUser(t, map[string]string{
		"site/Chart.yaml": "apiVersion: v2\nname: site\nversion: 1.0.0\n" +
			"dependencies: [{name: fleet, version: 1.2.0, repository: https://charts.invalid}]",
		"site/values.yaml": "fleet:\n  controlPlane: {replicas: 3}\n",
	})
	u.run("check --strict", 1, "1 remote resource not fetched", "capi-ls fetch")
	files := fleetChart(t, "fleet/")
	u.write("site/charts/fleet-1.2.0.tgz", string(packaged(t, files)))
	u.commit()
	u.run("check --strict", 0, "(6 objects)")
	u.edit("site/values.yaml", "replicas: 3", "replicas: 4")
	u.run("check --base main", 1, "site/values.yaml:2:28: error")

	u.git("checkout", "site")
	files["fleet/templates/cluster.yaml"] = strings.Replace(files["fleet/templates/cluster.yaml"], "  region:", "  regoin:", 1)
	u.write("site/charts/fleet-1.2.0.tgz", string(packaged(t, files)))
	u.run("check", 1, "site/Chart.yaml:2:", "at spec.regoin in the rendered ToyCluster, from site/charts/fleet/templates/cluster.yaml")
	u.write("site/charts/fleet-1.2.0.tgz", "not an archive")
	u.run("check --strict", 1, "fleet-1.2.0.tgz is no chart")
}

func TestOneFileOfAChartIsCheckedWithTheRest(t *testing.T) {
	u := newUser(t, fleetChart(t, "chart/"))
	u.write("chart/files/motd", "hello")
	u.edit("chart/templates/cluster.yaml", "{{ .Values.region }}", `{{ .Files.Get "files/motd" }}`)
	u.run("check --crds crds chart/templates/cluster.yaml", 1, `region cannot be "hello"`)
	u.write("chart/.helmignore", "cluster.yaml\n")
	u.run("check --crds crds chart/values.yaml", 0, "(4 objects)")
}

func TestAReleaseIsRendered(t *testing.T) {
	u := newUser(t, fleetChart(t, "chart/"))
	output := u.run("render --explain", 0, "kind: KubeadmControlPlane", `# Of chart "fleet", from "templates/control-plane.yaml"`)
	u.stdin = output
	u.run("check --crds crds -", 0, "(6 objects)")
}

func TestMigrateListsTheLinesOfAChart(t *testing.T) {
	const template = `apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: a}
spec:
  version: v1.34.1
  {{- if .Values.after }}
  rolloutAfter: {{ .Values.after }}
  {{- end }}
  machineTemplate:
    nodeDrainTimeout: {{ .Values.drain }}
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ToyMachineTemplate, name: a}
  kubeadmConfigSpec: {{ toYaml .Values.kubeadm | nindent 4 }}
`
	u := newUser(t, map[string]string{
		"c/Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n", "c/templates/a.yaml": template,
		"c/values.yaml": "drain: 10m\nkubeadm:\n  clusterConfiguration:\n    apiServer:\n      extraArgs: {profiling: 'false'}\n",
	})
	u.run("migrate --write", 1,
		"a.yaml:1:1: not migrated: write apiVersion: controlplane.cluster.x-k8s.io/v1beta2",
		"a.yaml:7:3: not migrated: move rolloutAfter to spec.rollout.after",
		"a.yaml:10:5: not migrated: move nodeDrainTimeout to spec.machineTemplate.spec.deletion.nodeDrainTimeoutSeconds, and write it as "+
			"a number of seconds (600 for 10m)",
		"a.yaml:11:5: not migrated: move infrastructureRef to spec.machineTemplate.spec.infrastructureRef",
		"values.yaml:5:7: not migrated: write extraArgs as a list of name and value")
	if u.read("c/templates/a.yaml") != template {
		t.Error("the template was rewritten")
	}
}
