package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/embedded/kubeflags"
)

var (
	// helpEntry is the start of a flag's entry: its name, the word for its value if it takes one, and the first line about it.
	helpEntry   = regexp.MustCompile(`^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\S.*?))?(?:\[=.*?\])? {2,}(.*)`)
	deprecation = regexp.MustCompile(`\(DEPRECATED: (.*)`)
	listedGate  = regexp.MustCompile(`(\w+)=true\|false \((ALPHA|BETA|DEPRECATED) - default=(true|false)\)`)
	// cloudPackage is how a binary's table of functions, or an import, names a built-in cloud provider.
	cloudPackage = regexp.MustCompile(`k8s\.io/legacy-cloud-providers/([a-z]+)(?:\.init|")`)
)

// help runs a component with some arguments and --help, so that it ends as soon as it has parsed them.
func (r *release) help(component kubeflags.Component, arguments ...string) (string, error) {
	output, err := exec.Command(filepath.Join(r.binaries, string(component)), append(arguments, "--help")...).CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); refused && arguments != nil {
		err = nil
	}
	return string(output), err
}

func (r *release) readBinaries() (err error) {
	r.flags = flagSets{}
	for _, component := range kubeflags.Components {
		help, err := r.help(component)
		if err != nil {
			return fmt.Errorf("%s --help: %w", component, err)
		}
		r.flags[component] = flagsInHelp(help)
		if err := r.findHiddenFlags(component); err != nil {
			return err
		}
		// The help leaves out the gates that have graduated, so it is the second choice.
		for _, match := range listedGate.FindAllStringSubmatch(help, -1) {
			if r.version == "" {
				r.gates[kubeflags.SharedGates][match[1]] = gateSpec{Default: match[3] == "true", PreRelease: match[2]}
			} else if _, isKnown := r.gates[kubeflags.SharedGates][match[1]]; !isKnown {
				return fmt.Errorf("%s has the gate %s, which the probe misses", component, match[1])
			}
		}
	}
	if r.version == "" {
		r.clouds, err = cloudsIn(filepath.Join(r.binaries, string(kubeflags.ControllerManager)))
	}
	return err
}

func flagsInHelp(help string) map[string]flagSpec {
	flags, usages, name := map[string]flagSpec{}, map[string]string{}, ""
	for line := range strings.Lines(help) {
		if entry := helpEntry.FindStringSubmatch(line); entry != nil {
			name = entry[1]
			flags[name], usages[name] = flagSpec{Type: cmp.Or(entry[2], "bool")}, entry[3]
		} else if line[0] == ' ' {
			usages[name] += "\n" + strings.TrimSpace(line)
		}
	}
	delete(flags, "help")
	for name, flag := range flags {
		if note := deprecation.FindStringSubmatch(usages[name]); note != nil {
			flag.Deprecated = note[1]
		}
		if slices.Contains(choices, name) {
			flag.Values = valuesIn(usages[name])
		}
		flags[name] = flag
	}
	return flags
}

// choices are the flags whose description lists all of their values, and whose component refuses any other.
var choices = append([]string{
	"authorization-mode", "audit-log-format", "audit-log-mode", "audit-webhook-mode", "tls-cipher-suites", "tls-min-version",
	"cgroup-driver", "cpu-manager-policy", "memory-manager-policy", "topology-manager-policy", "topology-manager-scope", "hairpin-mode",
}, pluginFlags...)

var (
	valueList = regexp.MustCompile(
		`(?:list of(?: admission plugins)?:|(?:Possible|Preferred|Insecure) values:|(?:Known|Valid) \w+ are) ([^.(\n]+)`)
	valueWord = regexp.MustCompile(`[\w-]+`)
)

func valuesIn(usage string) (values []string) {
	for _, list := range valueList.FindAllStringSubmatch(usage, -1) {
		values = append(values, valueWord.FindAllString(list[1], -1)...)
	}
	return slices.DeleteFunc(values, func(word string) bool { return word == "or" || word == "and" })
}

// findHiddenFlags tries each flag that is in the source and not in the help, which leaves out most deprecated ones.
func (r *release) findHiddenFlags(component kubeflags.Component) error {
	for name, flag := range r.inSource[component] {
		if _, isListed := r.flags[component][name]; isListed {
			continue
		}
		output, err := r.help(component, "--"+name+"=0")
		if err != nil {
			return err
		}
		if _, note, isDeprecated := strings.Cut(output, "--"+name+" has been deprecated, "); isDeprecated {
			flag.Deprecated, _, _ = strings.Cut(note, "\n")
		}
		if !strings.Contains(output, "unknown flag: --"+name) {
			r.flags[component][name] = flag
		}
	}
	return nil
}

// cloudsIn returns the cloud providers that a binary links or a source file imports. Starting one would have it call its cloud.
func cloudsIn(file string) (clouds []string, err error) {
	content, err := os.ReadFile(file)
	for _, match := range cloudPackage.FindAllSubmatch(content, -1) {
		clouds = append(clouds, string(match[1]))
	}
	return clouds, err
}
