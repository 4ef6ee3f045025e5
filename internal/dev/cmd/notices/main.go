// Command notices writes the licences and notices of all that is linked into capi-ls, on any system that it is released for, and of
// the providers whose CRDs it holds.
package main

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/base/atomicfile"
	"github.com/capi-ls/capi-ls/internal/dev/modules"
	"github.com/capi-ls/capi-ls/internal/provider/builtin"
)

// module is a dependency, and the folders of its linked packages.
type module struct {
	root     string
	packages []string
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: notices FILE")
	}
	contained, err := linkedModules("./cmd/capi-ls", "linux", "darwin", "windows")
	var content []byte
	if err == nil {
		err = addProviders(contained)
	}
	if err == nil {
		content, err = notices(contained)
	}
	if err == nil {
		err = atomicfile.Write(os.Args[1], content)
	}
	if err != nil {
		log.Fatal(err)
	}
}

const listFormat = `{{if .Standard}}The Go standard library	{{.Root}}	{{.Dir}}` +
	`{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}	{{.Module.Dir}}	{{.Dir}}{{end}}`

// linkedModules returns a program's dependencies, by name and version.
func linkedModules(program string, systems ...string) (map[string]module, error) {
	modules := map[string]module{}
	for _, system := range systems {
		list := exec.Command("go", "list", "-deps", "-f", listFormat, program)
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), os.Stderr
		output, err := list.Output()
		if err != nil {
			return nil, fmt.Errorf("go list for %s: %w", system, err)
		}
		for line := range strings.Lines(string(output)) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			modules[fields[0]] = module{fields[1], append(modules[fields[0]].packages, fields[2])}
		}
	}
	return modules, nil
}

// addProviders adds the modules that the built-in CRDs are packed from. Each name says where its source is, as some licences ask.
func addProviders(all map[string]module) error {
	for _, provider := range builtin.All() {
		if source := provider.CRDs; source != nil {
			dir, err := modules.Download(source)
			if err != nil {
				return err
			}
			all[fmt.Sprintf("%s %s (its CRDs)", source.Module, source.Version)] = module{dir, []string{dir}}
		}
	}
	return nil
}

func notices(modules map[string]module) ([]byte, error) {
	out := bytes.NewBufferString("capi-ls contains the following software, each under its own terms.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		files, err := modules[name].legalFiles()
		if err != nil {
			return nil, err
		} else if len(files) == 0 && modules[name].isCopyOfGo() {
			fmt.Fprintf(out, "\n======== %s ========\n\nIt is a changed copy of a part of the Go standard library, under the same terms.\n", name)
		} else if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file", name)
		}
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(modules[name].root, file))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(out, "\n======== %s: %s ========\n\n%s\n", name, filepath.ToSlash(file), bytes.TrimSpace(content))
		}
	}
	return out.Bytes(), nil
}

var legalName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([._-].*)?$`)

// legalFiles looks in each linked package and above it, since a module may carry others' code under other terms.
func (m module) legalFiles() (files []string, err error) {
	visited := map[string]bool{filepath.Dir(m.root): true}
	for _, dir := range m.packages {
		for ; !visited[dir]; dir = filepath.Dir(dir) {
			visited[dir] = true
			entries, err := os.ReadDir(dir)
			if err != nil {
				return nil, err
			}
			for _, entry := range entries {
				if name := entry.Name(); !entry.IsDir() && legalName.MatchString(name) && filepath.Ext(name) != ".go" {
					files = append(files, filepath.Join(dir, name)[len(m.root)+1:])
				}
			}
		}
	}
	slices.Sort(files)
	return files, nil
}

// isCopyOfGo reports whether each source of the linked packages says that it is under Go's own licence, which the notices always hold.
func (m module) isCopyOfGo() bool {
	const terms = "Use of this source code is governed by a BSD-style"
	for _, dir := range m.packages {
		sources, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		lacksHeader := func(source string) bool {
			content, _ := os.ReadFile(source)
			first, rest, _ := strings.Cut(string(content), "\n")
			return !strings.Contains(first, "The Go Authors") || !strings.HasPrefix(rest, "// "+terms)
		}
		if sources == nil || slices.ContainsFunc(sources, lacksHeader) {
			return false
		}
	}
	return true
}
