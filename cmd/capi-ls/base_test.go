package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

func TestBaseHidesWhatWasThereAndGatesWhatIsNew(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 3))
	u.write("old.yaml", machine("old", "size: tiny"))
	u.commit()
	u.run("check", 1)
	u.git("mv", "old.yaml", "clusters/moved é.yaml")
	u.edit("clusters/moved é.yaml", "spec:", "\n# Moved down.\nspec:")
	u.run("check --base main", 0, "1 existing finding not shown")

	u.write("copy.yaml", machine("copy", "size: ${SIZE:=tiny}"))
	u.run("check --base main", 1, "copy.yaml:5:9: warning:")
	u.run("check --base main --fail-on error", 0)

	u.edit("clusters/cluster-2.yaml", "v1.34.1", "v1.33.1")
	u.edit("class.yaml", `value: "false"`, `value: "true"`)
	u.run("check --base main", 1, "[version-change]", "[immutable-field]", "2 errors")
	u.run("check --base main clusters/cluster-2.yaml", 1, "[version-change]")
}

func TestBaseIsWhereTheBranchBegan(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 1))
	u.commit()
	u.git("branch", "topic")
	u.edit("clusters/cluster-0.yaml", "v1.32.1", "v1.33.1")
	u.commit()
	u.git("checkout", "--quiet", "topic")
	u.run("check --base main", 0)
	u.run("diff --base main", 0, "No Cluster changes.")
}

func TestRemovingWhatClustersUse(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 2))
	u.write(".capi-ls.yaml", "version: 1\n")
	u.commit()
	u.edit("class.yaml", "- class: worker", "- class: renamed")
	u.edit("class.yaml", "names: [worker]", "names: [renamed]")
	u.run("check --base HEAD class.yaml", 1, "[removed-in-use]", "cluster-0")
	u.git("rm", "--quiet", "--force", "class.yaml")
	u.run("check --base HEAD", 1, `this change removes ClusterClass "standard"`, "2 errors")
}

func TestBaseThatIsNotThere(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 1))
	u.env = append(u.env, "GIT_CEILING_DIRECTORIES="+u.path(".."))
	u.run("check --base main", 2, "git repository")
	u.commit()
	u.write("later.txt", "")
	u.commit()
	u.run("check --base origin/main", 2, `git does not know the revision "origin/main"`)
	u.run("diff --base=--output=x", 2, "does not know the revision")
	u.run("diff", 2, "needs --base")
	u.git("clone", "--quiet", "--depth=1", "file://"+u.dir, "shallow")
	u.run("check --base HEAD~1 shallow", 2, "shallow clone", "git fetch --unshallow")
}

func TestDiffNamesExactlyTheClustersThatRoll(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 7))
	u.commit()
	u.run("diff --base HEAD --format json", 0, `"clusters": []`)
	u.edit("class.yaml", "name: audit-log-maxage", "name: audit-log-maxbackup")
	u.edit("clusters/cluster-1.yaml", "replicas: 2", "replicas: 9")
	var diff struct {
		Version  int
		Clusters []struct {
			Name, Namespace string
			Changes         []any
			Rolls           []struct{ Kind, Name, Reason string }
		}
	}
	u.decode(u.run("diff --base HEAD --format json", 0), &diff)
	var said []string
	for _, cluster := range diff.Clusters {
		said = append(said, cluster.Name)
		for _, roll := range cluster.Rolls {
			said = append(said, roll.Kind)
		}
	}
	want := strings.Fields("cluster-0 KubeadmControlPlane cluster-1 cluster-3 KubeadmControlPlane cluster-6 KubeadmControlPlane")
	if diff.Version != 1 || !slices.Equal(said, want) {
		t.Errorf("got %v, want %v", said, want)
	}
	u.run("diff --base HEAD", 0, "3 Clusters: default/cluster-0, default/cluster-3, default/cluster-6\n",
		"spec.replicas: 2 -> 9 (in place)")

	u.edit("class.yaml", `"{{ .audit.days }}"`, `"{{ .audit.days }}0"`)
	u.run("diff --base HEAD", 0, "3 Clusters: ", `"1" -> "10"`, "the values differ from Cluster to Cluster; these are of default/cluster-0")

	u.edit("clusters/cluster-2.yaml", "spec:", "spec: [")
	if output := u.run("diff --base HEAD", 1, "cluster-2.yaml"); strings.Contains(output, "DELETE") {
		t.Errorf("a Cluster that cannot be read is taken for deleted:\n%s", output)
	}
}

func TestDiffAsMarkdownKeepsTextAsText(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 1))
	u.commit()
	u.edit("class.yaml", "toy-linux-", "x```</details>")
	u.edit("class.yaml", "  patches:\n", "  patches:\n  - {name: '<img> @all *x*', external: {generatePatchesExtension: x}}\n")
	output := u.run("diff --base HEAD --format markdown", 0, "- **MachineDeployment general rolls", `\<img\> @&#8203;all \*x\*`)
	if strings.Count(output, "\n```") != 2 || strings.Count(output, "\n</details>") != 1 {
		t.Errorf("a value ends the block:\n%s", output)
	}
}

func TestDiffFailsOnWhatItIsToldTo(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 2))
	u.write("gen/cluster.jsonnet", `{apiVersion: "cluster.x-k8s.io/v1beta2"}`)
	u.commit()
	expect := func(failing string, wanted ...string) {
		t.Helper()
		for _, gate := range []string{"rolls", "deletes", "not-compared"} {
			u.run("diff --base HEAD --fail-on "+gate, map[bool]int{true: 1}[gate == failing], wanted...)
		}
		u.commit()
	}
	u.edit("clusters/cluster-0.yaml", "replicas: 2", "replicas: 3")
	expect("", "Machines roll in 0.")
	u.edit("clusters/cluster-0.yaml", "v1.32.1", "v1.33.1")
	expect("rolls")
	u.git("rm", "--quiet", "clusters/cluster-1.yaml")
	expect("deletes", "It DELETES Cluster default/cluster-1.\n")
	u.write("gen/sizes.libsonnet", "{}")
	expect("not-compared", "Not compared: gen/sizes.libsonnet.")
	u.run("diff --base HEAD --fail-on rolls,deletes,not-compared", 0, "No Cluster changes.")
	u.run("diff --base HEAD --fail-on roll", 2, "takes deletes, not-compared, rolls")
	u.run("diff --base HEAD --exclude clusters --fail-on not-compared clusters/cluster-0.yaml", 1, "it is excluded")
}

func TestBasePathComparesRenderedStates(t *testing.T) {
	fleet := fixture.Fleet(t, 2)
	rendered := fleet["class.yaml"] + "---\n" + fleet["clusters/cluster-1.yaml"] + "---\n" + machine("old", "size: tiny")
	downgraded := strings.Replace(rendered, "v1.33.1", "v1.32.1", 1)
	u := newUser(t, map[string]string{
		"old/all.yaml": rendered, "old/gone.yaml": fleet["clusters/cluster-0.yaml"], "new/all.yaml": downgraded,
		".capi-ls.yaml": "{version: 1, crds: [crds]}",
	})
	u.stdin = downgraded
	for _, states := range []string{"old new", "old/all.yaml new/all.yaml", "old/all.yaml -", "old -", "old new/all.yaml"} {
		u.run("check --base-path "+states, 1, "[version-change]", "1 error", "1 existing finding")
		output := u.run("diff --base-path "+states, 0, `"v1.33.1" -> "v1.32.1" (rolls)`)
		if strings.Contains(output, "DELETES Cluster default/cluster-0") != strings.HasPrefix(states, "old ") {
			t.Errorf("%s:\n%s", states, output)
		}
	}
	u.stdin = ""
	u.run("diff --base-path old -", 2, "standard input is empty")
	u.run("diff --base-path absent new", 2, "--base-path", "absent")
	u.run("diff --base-path old old/all.yaml", 2, "part of the old state")
	u.run("check --base-path old --base HEAD new", 2, "base-path")
}

func TestAFileThatCannotBeComparedHidesNoFinding(t *testing.T) {
	u := newUser(t, map[string]string{".gitattributes": "a.yaml filter=vault\n", "a.yaml": machine("a", "size: tiny")})
	u.commit()
	u.run("check --base HEAD", 0, "1 existing finding")
	u.edit("a.yaml", "spec:", "# edited\nspec:")
	u.run("check --base HEAD", 1, "a.yaml:6:9: error", "1 path not compared with the base (a.yaml), since git stores it through a filter")
	u.run("diff --base HEAD --format json", 0, `"reason": "not-compared"`, `"clusters": []`)
}

func TestANewCRDIsNoChangeToAnObject(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 1))
	u.write(".gitignore", "crds\n")
	u.commit()
	u.write(".gitignore", "")
	u.edit("clusters/cluster-0.yaml", "replicas: 2", "replicas: 3")
	u.run("diff --base HEAD --fail-on rolls", 0, "spec.replicas: 2 -> 3")
}

func TestDiffDoesNotPassWhatItCannotSee(t *testing.T) {
	u := newUser(t, fixture.Fleet(t, 2))
	u.commit()
	u.git("mv", "clusters/cluster-1.yaml", "clusters/moved.yaml")
	u.edit("clusters/moved.yaml", "spec:", "spec: [")
	u.run("diff --base HEAD", 1, "No change was found in what could be compared. Not compared: clusters/moved.yaml.\n")
	u.git("reset", "--quiet", "--hard")
	u.edit("class.yaml", "size: small", "size: small\n      newerField: 1")
	u.run("diff --base HEAD --fail-on not-compared", 1, "is compared only in part", "Compared only in part: default/cluster-0")
}
