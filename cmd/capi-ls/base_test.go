package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/fixture"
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
	if want := strings.Fields("cluster-0 KubeadmControlPlane cluster-1 cluster-3 KubeadmControlPlane cluster-6 KubeadmControlPlane"); diff.Version != 1 || !slices.Equal(said, want) {
		t.Errorf("got %v, want %v", said, want)
	}
	u.run("diff --base HEAD", 0, "3 Clusters: default/cluster-0, default/cluster-3, default/cluster-6\n", "spec.replicas: 2 -> 9 (in place)")

	u.edit("class.yaml", `"{{ .audit.days }}"`, `"{{ .audit.days }}0"`)
	u.run("diff --base HEAD", 0, "3 Clusters: ", `"1" -> "10"`, "the values differ from Cluster to Cluster; these are of default/cluster-0")

	u.edit("clusters/cluster-2.yaml", "spec:", "spec: [")
	if output := u.run("diff --base HEAD", 1, "cluster-2.yaml"); strings.Contains(output, "deleted") {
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
