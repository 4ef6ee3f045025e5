package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

//go:embed probe/main.go
var probe []byte

var (
	stagedModule    = regexp.MustCompile(`(k8s\.io/\S+) => \./staging/`)
	languageVersion = regexp.MustCompile(`\d+\.\d+`)
)

// readGates builds the probe against the release, and runs it. It leaves out optimisation, which would take most of the time.
func (r *release) readGates(dir string) error {
	kubernetes, err := download(kubernetesModule, r.version)
	if err != nil {
		return err
	}
	theirs, err := os.ReadFile(filepath.Join(kubernetes, "go.mod"))
	if err != nil {
		return err
	}
	// Kubernetes takes its sibling modules from a folder of its repository, so their releases must be named here.
	ours := fmt.Sprintf("module probe\ngo %s.0\nrequire %s %s\n", languageVersion.FindString(runtime.Version()), kubernetesModule, r.version)
	for _, match := range stagedModule.FindAllStringSubmatch(string(theirs), -1) {
		ours += fmt.Sprintf("replace %s => %[1]s %s\n", match[1], versionOf(match[1], r.version))
	}
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "go.mod"), []byte(ours), 0o644),
		os.WriteFile(filepath.Join(dir, "gates.go"), probe, 0o644)); err != nil {
		return err
	}
	run := exec.Command("go", "run", "-mod=mod", "-gcflags=all=-N -l -dwarf=false", "gates.go")
	run.Dir = dir
	return decodeOutput(run, &r.gates)
}

const kubernetesModule = "k8s.io/kubernetes"

// versionOf returns the version that one of Kubernetes' modules has in a release.
func versionOf(module, release string) string {
	switch {
	case module == kubernetesModule:
		return release
	case module == "k8s.io/controller-manager" && release == "v1.26.15":
		return "v0.26.8" // not every module proxy has the last patch release
	}
	return "v0" + strings.TrimPrefix(release, "v1")
}

// download returns the folder of one of a release's modules.
func download(module, release string) (string, error) {
	var result struct{ Dir string }
	command := exec.Command("go", "mod", "download", "-json", module+"@"+versionOf(module, release))
	command.Dir = os.TempDir() // outside our own module
	err := decodeOutput(command, &result)
	return result.Dir, err
}

func decodeOutput[T any](command *exec.Cmd, result *T) error {
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return json.Unmarshal(output, result)
}
