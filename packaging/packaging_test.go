package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capi-ls/capi-ls/internal/dev/clitest"
	"github.com/capi-ls/capi-ls/internal/dev/fixture"
)

const badCluster = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta2\nkind: ToyCluster\n" +
	"metadata: {name: dev}\nspec:\n  region: '${REGION}'\n"

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct {
		Steps []struct {
			Run string
			Env map[string]string
		}
	}
}

func readYAML[T any](t *testing.T, name string) (value T) {
	if err := yaml.Unmarshal([]byte(fixture.Read(t, filepath.Join(clitest.Root(), name))), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// runAction runs the action's last step as a runner would, outside a pull request unless env says otherwise.
func runAction(t *testing.T, dir string, inputs map[string]string, env ...string) (output string, code int) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the action needs bash")
	}
	a := readYAML[action](t, "action.yml")
	step := a.Runs.Steps[len(a.Runs.Steps)-1]
	inputs["binary"] = clitest.Binary(t)
	cmd := exec.Command("bash", "-c", step.Run)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GITHUB_ACTION_PATH="+clitest.Root(), "CAPI_LS_CACHE="+t.TempDir())
	cmd.Env = append(cmd.Env, "GITHUB_STEP_SUMMARY=")
	for variable, expression := range step.Env {
		if strings.HasPrefix(expression, "${{ github.event.") {
			continue
		}
		name := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
		input, declared := a.Inputs[name]
		if !declared {
			t.Fatalf("%s is not an input", expression)
		}
		value, given := inputs[name]
		if !given && !strings.HasPrefix(input.Default, "${{") {
			value = input.Default
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	cmd.Env = append(cmd.Env, env...)
	combined, _ := cmd.CombinedOutput()
	return string(combined), cmd.ProcessState.ExitCode()
}

func TestActionFetchesPinsAndAnnotates(t *testing.T) {
	dir := fixture.Dir(t, map[string]string{
		"team/.capi-ls.yaml": "version: 1\nproviders:\n- {name: toy, source: '" + fixture.CRDPath() + "'}\n",
		"team/dev.yaml":      badCluster,
	})
	for _, paths := range []string{".", "team", "team/dev.yaml"} {
		output, code := runAction(t, dir, map[string]string{"paths": paths, "variables": "OTHER=1\r\n\r\nREGION=nowhere\r\n"})
		if code != 1 || !strings.Contains(output, "::error file=team/dev.yaml,line=5") {
			t.Errorf("paths %s: exit code %d:\n%s", paths, code, output)
		}
	}
	if output, code := runAction(t, dir, map[string]string{"variables": "REGION=north"}); code != 0 {
		t.Errorf("exit code %d:\n%s", code, output)
	}
}

func TestActionTakesInputsAsText(t *testing.T) {
	const odd = "-a b $(touch ran) *"
	dir := fixture.Dir(t, map[string]string{odd + "/dev.yaml": badCluster})
	output, code := runAction(t, dir, map[string]string{
		"paths": odd, "crds": fixture.CRDPath(), "variables": "REGION=`touch ran`", "format": "json", "output": "the report.json",
	})
	report := fixture.Read(t, filepath.Join(dir, "the report.json"))
	if code != 1 || !strings.Contains(report, "`touch ran`") || !strings.Contains(report, odd) {
		t.Errorf("exit code %d:\n%s\n%s", code, output, report)
	}
	for _, step := range readYAML[action](t, "action.yml").Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("the runner would paste text into this script:\n%s", step.Run)
		}
	}
}

func TestActionComparesAMergeWithItsFirstParent(t *testing.T) {
	repo := fixture.NewRepository(t, fixture.Fleet(t, 3))
	stale := repo.Git("rev-parse", "HEAD")
	repo.Git("checkout", "--quiet", "-b", "topic")
	repo.Git("rm", "--quiet", "clusters/cluster-1.yaml")
	head := repo.Commit()
	repo.Git("checkout", "--quiet", "main")
	repo.Edit("clusters/cluster-2.yaml", "v1.34.1", "v1.32.1") // a downgrade that is not the pull request's
	repo.Commit()
	repo.Git("merge", "--quiet", "--no-ff", "--message=merge", "topic")

	summary := filepath.Join(t.TempDir(), "summary.md")
	event := []string{"PULL_REQUEST_BASE=" + stale, "PULL_REQUEST_HEAD=" + head, "GITHUB_STEP_SUMMARY=" + summary}
	inputs := map[string]string{"base": stale, "crds": fixture.CRDPath()}
	if output, code := runAction(t, repo.Dir, inputs, event...); code != 0 {
		t.Errorf("exit code %d:\n%s", code, output)
	}
	written := fixture.Read(t, summary)
	if !strings.Contains(written, "0 errors") || !strings.Contains(written, "DELETES Cluster default/cluster-1") ||
		strings.Contains(written, "cluster-2") {
		t.Errorf("the job summary is:\n%s", written)
	}
	if output, code := runAction(t, repo.Dir, inputs); code != 1 || !strings.Contains(output, "version-change") {
		t.Errorf("a base that the user chose is not kept; exit code %d:\n%s", code, output)
	}
	inputs["diff-fail-on"] = "deletes"
	if output, code := runAction(t, repo.Dir, inputs, event...); code != 1 || !strings.Contains(output, "DELETED") {
		t.Errorf("exit code %d:\n%s", code, output)
	}
}

func TestActionAsASubmoduleLeavesItsOwnFilesOut(t *testing.T) {
	own := map[string]string{}
	for _, name := range []string{"packaging/action.sh", "examples/.capi-ls.yaml", "examples/mistakes.yaml"} {
		own[name] = fixture.Read(t, filepath.Join(clitest.Root(), name))
	}
	repo := fixture.NewRepository(t, fixture.Fleet(t, 1))
	repo.AddSubmodule("tools/capi-ls", fixture.NewRepository(t, own))
	for _, base := range []string{"", repo.Git("rev-parse", "HEAD~1")} {
		inputs := map[string]string{"base": base, "crds": fixture.CRDPath()}
		output, code := runAction(t, repo.Dir, inputs, "GITHUB_ACTION_PATH="+repo.Path("tools/capi-ls"))
		if code != 0 || !strings.Contains(output, "in 2 files") {
			t.Errorf("with the base %q: exit code %d:\n%s", base, code, output)
		}
	}
}

func TestHooksFailOnAMistake(t *testing.T) {
	hooks := readYAML[[]struct{ ID, Entry string }](t, ".pre-commit-hooks.yaml")
	if len(hooks) == 0 {
		t.Fatal("there are no hooks")
	}
	dir := fixture.Dir(t,
		map[string]string{"other.yaml": "any: thing\n", "bad.yaml": "apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nspce: {}\n"})
	for _, hook := range hooks {
		for file, want := range map[string]int{"other.yaml": 0, "bad.yaml": 1} {
			cmd := exec.Command(clitest.Binary(t), append(strings.Fields(hook.Entry)[1:], file)...)
			cmd.Dir = dir
			if output, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != want {
				t.Errorf("%s on %s: want exit code %d:\n%s", hook.ID, file, want, output)
			}
		}
	}
}
