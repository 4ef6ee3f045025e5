//go:build conformance

package kubeflags

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	binaries = flag.String("binaries", "", "a folder with one for each release, named like 1.34.3, that has its programs under bin")
	releases = flag.String("releases", "", "the releases to compare with, with spaces between them")
	seed     = flag.Uint64("seed", 1, "the seed of the arguments")
	rounds   = flag.Int("rounds", 40, "the number of arguments of each sort for each release")
)

// trial runs the programs of one release. Each run ends before the program would listen on a port or call anything.
type trial struct {
	*testing.T
	*rand.Rand
	folder, release string
	minor           int
}

// TestRealBinaries gives seeded arguments to Kubernetes' own programs, and holds our verdicts to theirs.
func TestRealBinaries(t *testing.T) {
	if *releases == "" {
		t.Skip("run it with `make conformance-flags`")
	}
	sorts := map[string]func(trial) (argument string, ours, theirs bool){
		"flag names": trial.flagName, "deprecations": trial.deprecation, "typed values": trial.typedValue, "listed values": trial.listedValue,
		"gates": trial.gate, "gates of kubeadm": trial.kubeadmGate,
	}
	for release := range strings.FieldsSeq(*releases) {
		for _, sort := range slices.Sorted(maps.Keys(sorts)) {
			t.Run(release+"/"+sort, func(t *testing.T) {
				one := trial{T: t, folder: filepath.Join(*binaries, release, "bin"), release: release}
				if _, err := fmt.Sscanf(release, "1.%d", &one.minor); err != nil {
					t.Fatal(err)
				}
				one.Rand = rand.New(rand.NewPCG(*seed, uint64(one.minor)))
				objections := 0
				for range *rounds {
					argument, ours, theirs := sorts[sort](one)
					if ours != theirs {
						t.Errorf("%s: we object: %t; the program does: %t", argument, ours, theirs)
					}
					if theirs {
						objections++
					}
				}
				if t.Logf("%d arguments, of which the programs object to %d", *rounds, objections); objections%*rounds == 0 {
					t.Error("the programs gave one answer to all, so nothing was compared")
				}
			})
		}
	}
}

func pick[T any](t trial, among []T) T { return among[t.IntN(len(among))] }

// nameAmong returns one of some names from any minor, at times with two letters swapped.
func nameAmong[V any](t trial, all map[string]V) string {
	name := []byte(pick(t, slices.Sorted(maps.Keys(all))))
	if t.IntN(5) == 0 && len(name) > 3 {
		at := 1 + t.IntN(len(name)-2)
		name[at], name[at+1] = name[at+1], name[at]
	}
	return string(name)
}

// prints runs a program, and reports whether its output matches a pattern.
func (t trial) prints(pattern string, program Component, arguments ...string) bool {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, filepath.Join(t.folder, string(program)), arguments...)
	command.Dir = t.TempDir()
	output, err := command.CombinedOutput()
	if command.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return regexp.MustCompile(pattern).Match(output)
}

func (t trial) objects(component Component, topic Topic, name, value string) bool {
	faults := Program{Component: component, Minor: t.minor}.Judge(Argument{name, value}, nil)
	return slices.ContainsFunc(faults, func(f Fault) bool { return f.Topic == topic })
}

func (t trial) flagName() (string, bool, bool) {
	component := pick(t, Components)
	name := nameAmong(t, known().flags[pick(t, []Component{component, component, pick(t, Components)})])
	if strings.HasPrefix(name, "windows-") { // these programs are built for Linux
		return t.flagName()
	}
	return fmt.Sprintf("%s --%s", component, name), t.objects(component, BadFlag, name, "0"),
		t.prints("unknown flag: --", component, "--"+name+"=0", "--help")
}

// flagWhere returns a flag of the release that meets a condition, and its component.
func (t trial) flagWhere(isWanted func(*Flag) bool) (Component, *Flag) {
	for {
		component := pick(t, Components)
		if found := FindFlag(component, pick(t, FlagNames(component, t.minor))); isWanted(found) {
			return component, found
		}
	}
}

func isTyped(f *Flag) bool { return f.Type != "text" && f.Type != "list" }

func (t trial) deprecation() (string, bool, bool) {
	wantsDeprecated := t.IntN(3) == 0
	component, f := t.flagWhere(func(f *Flag) bool { return isTyped(f) && (!wantsDeprecated || f.Deprecated.Has(t.minor)) })
	return fmt.Sprintf("%s --%s", component, f.Name), (f.Deprecated | f.InFile).Has(t.minor),
		t.prints(" has been deprecated, ", component, "--"+f.Name+"=0", "--help")
}

func (t trial) typedValue() (string, bool, bool) {
	component, f := t.flagWhere(isTyped)
	value := pick(t, []string{"0", "1", "30", "0.5", "90s", "1d", "true", "False", "yes", "1e3", "0x10", ""})
	return fmt.Sprintf("%s --%s=%s", component, f.Name, value), t.objects(component, BadValue, f.Name, value),
		t.prints("invalid argument ", component, "--"+f.Name+"="+value, "--help")
}

// listedValue uses the API server, which checks its options together, and stops since it is given no etcd.
func (t trial) listedValue() (string, bool, bool) {
	name := pick(t, strings.Fields("enable-admission-plugins disable-admission-plugins authorization-mode audit-log-format audit-log-mode"))
	value := nameAmong(t, FindFlag(APIServer, name).Values)
	refusal := `plugin \\?"\w+\\?" is unknown|is not a valid mode|invalid audit log`
	return fmt.Sprintf("--%s=%s", name, value), t.objects(APIServer, BadValue, name, value),
		t.prints(refusal, APIServer, "--"+name+"="+value, "--audit-log-path=-", "--cert-dir=.", "--bind-address=127.0.0.1",
			"--advertise-address=192.0.2.1")
}

func (t trial) gate() (string, bool, bool) {
	component := pick(t, Components)
	setting := fmt.Sprintf("%s=%t", nameAmong(t, gatesOf(component)), t.IntN(2) == 0)
	// The kubelet prints its version before it reads its gates, and looks for its configuration just after.
	stop := map[bool]string{true: "--config=absent.yaml", false: "--version"}[component == Kubelet]
	return fmt.Sprintf("%s %s", component, setting), t.objects(component, BadGate, GatesFlag, setting),
		t.prints("unrecognized feature gate|feature is locked", component, "--"+GatesFlag+"="+setting, stop)
}

func (t trial) kubeadmGate() (string, bool, bool) {
	name, on := nameAmong(t, gatesOf(Kubeadm)), t.IntN(2) == 0
	file := filepath.Join(t.TempDir(), "kubeadm.yaml")
	// With a whole version, kubeadm has none to look up.
	configuration := "apiVersion: kubeadm.k8s.io/v1beta3\nkind: ClusterConfiguration\n" +
		fmt.Sprintf("kubernetesVersion: v%s\nfeatureGates: {%s: %t}\n", t.release, name, on)
	if err := os.WriteFile(file, []byte(configuration), 0o644); err != nil {
		t.Fatal(err)
	}
	faults := Program{Component: Kubeadm, Minor: t.minor}.JudgeGate(name, &on)
	return fmt.Sprintf("%s=%t", name, on), len(faults) > 0 && faults[0].Topic == BadGate,
		!t.prints("kube-apiserver:v", Kubeadm, "config", "images", "list", "--config", file)
}
