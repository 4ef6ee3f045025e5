// Command kubeflags writes the table of internal/embedded/kubeflags. Run it with `make flag-table`.
//
// It asks Kubernetes itself. The feature gates come from a small program that is built against each release's Go module. The flags
// come from the release's binaries. For a release without binaries, they are those of the nearest release with some, and the
// differences between the source of the two. Wherever two releases in a row have binaries, that method is tested against them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
)

// modules gives the version of k8s.io/kubernetes for each minor that the table covers. To cover another, add it here.
var modules = map[int]string{
	26: "v1.26.15", 27: "v1.27.16", 28: "v1.28.15", 29: "v1.29.6", 30: "v1.30.14", 31: "v1.31.14",
	32: "v1.32.13", 33: "v1.33.13", 34: "v1.34.3", 35: "v1.35.4", 36: "v1.36.3", 37: "v1.37.3",
}

// release is what one minor of Kubernetes has said about itself.
type release struct {
	// binaries is the folder of its programs, or "". version is that of its module, or "" if it is too old to be covered.
	binaries, version string
	flags             flagSets
	// inSource has the flags whose names can be read from the source, and unnamed the definitions of the others.
	inSource flagSets
	unnamed  []string
	gates    map[kubeflags.Component]map[string]gateSpec
	clouds   []string
}

// flagSets holds each component's flags by name.
type flagSets map[kubeflags.Component]map[string]flagSpec

type flagSpec struct {
	// Type is the flag library's word for it. Deprecated is the note that comes with a deprecated flag.
	Type, Deprecated string
	Values           []string
}

// gateSpec is what the probe prints.
type gateSpec struct {
	Default, LockToDefault bool
	PreRelease             string
}

func main() {
	binaries := flag.String("binaries", "", "a folder with one for each release, named like 1.34.3, that has its programs under bin")
	work := flag.String("work", "", "a folder to build in")
	output := flag.String("o", "table.txt", "the file to write")
	flag.Parse()
	releases, err := readAll(*binaries, *work)
	if err == nil {
		err = deriveFlags(releases)
	}
	if err == nil {
		err = os.WriteFile(*output, []byte(tableOf(releases)), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readAll(binaries, work string) (map[int]*release, error) {
	releases := map[int]*release{}
	for minor, version := range modules {
		releases[minor] = &release{version: version}
	}
	folders, err := filepath.Glob(filepath.Join(binaries, "1.*", "bin"))
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		var minor int
		if _, err := fmt.Sscanf(filepath.Base(filepath.Dir(folder)), "1.%d", &minor); err != nil {
			return nil, fmt.Errorf("%s is not named after a release: %w", folder, err)
		}
		releases[minor] = &release{binaries: folder, version: modules[minor]}
	}
	for _, minor := range slices.Sorted(maps.Keys(releases)) {
		log.Printf("reading 1.%d", minor)
		if err := releases[minor].read(work); err != nil {
			return nil, fmt.Errorf("1.%d: %w", minor, err)
		}
	}
	return releases, nil
}

func (r *release) read(work string) error {
	r.gates = map[kubeflags.Component]map[string]gateSpec{kubeflags.SharedGates: {}}
	if r.version != "" {
		if err := errors.Join(r.readGates(filepath.Join(work, r.version)), r.readSource()); err != nil {
			return err
		}
	}
	if r.binaries == "" {
		return nil
	}
	return r.readBinaries()
}
