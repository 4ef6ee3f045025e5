package provider

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/blang/semver/v4"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/uuid"
	"golang.org/x/crypto/ssh"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/input/clusterctl"
	"github.com/capi-ls/capi-ls/internal/syntax/gotemplate"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// functions are what CEL cannot say. They call the parsers that the providers call, since Kubernetes' own CEL functions
// are stricter than Go's: its isCIDR refuses 10.0.0.1/8.
func functions() []cel.EnvOption {
	return []cel.EnvOption{
		test("isCIDR", func(s string) bool { _, _, err := net.ParseCIDR(s); return err == nil }),
		test("isIP", func(s string) bool { return net.ParseIP(s) != nil }),
		test("isHostPort", func(s string) bool { _, _, err := net.SplitHostPort(s); return err == nil }),
		test("isDNSSubdomain", func(s string) bool { return validation.IsDNS1123Subdomain(s) == nil }),
		test("isURL", parses(url.Parse)),
		test("isBase64", parses(base64.StdEncoding.DecodeString)),
		test("isDuration", parses(time.ParseDuration)),
		test("isInt", parses(strconv.Atoi)),
		test("isNumber", func(s string) bool { _, err := strconv.ParseFloat(s, 32); return err == nil }),
		test("isSemver", parses(semver.Parse)),
		test("isVersion", parses(version.ParseGeneric)),
		test("isUUID", func(s string) bool { return uuid.Validate(s) == nil }),
		test("isEncodedSSHKey", isEncodedSSHKey),
		binary("inRange", func(address, within string) ref.Val { return types.Bool(inRange(address, within)) }),
		binary("compareVersions", compareVersions),
		binary("machineName", machineName),
		binary("find", find),
		binary("isListedProvider", isListedProvider),
		function("addressCount", 1, addressCount),
		function("addressesWithout", 2, addressesWithout),
		function("sharedAddress", 2, sharedAddress),
		function("sum", 1, sum),
		function("text", 1, textOf),
		cel.Function("isLabelSelector", cel.Overload("isLabelSelector", []*cel.Type{cel.DynType}, cel.BoolType,
			cel.UnaryBinding(func(value ref.Val) ref.Val { return types.Bool(isLabelSelector(value.Value())) }))),
	}
}

func parses[T any](parse func(string) (T, error)) func(string) bool {
	return func(s string) bool { _, err := parse(s); return err == nil }
}

func test(name string, holds func(string) bool) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.StringType}, cel.BoolType,
		cel.UnaryBinding(func(s ref.Val) ref.Val { return types.Bool(holds(s.Value().(string))) })))
}

func binary(name string, call func(a, b string) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, []*cel.Type{cel.StringType, cel.StringType}, cel.DynType,
		cel.BinaryBinding(func(a, b ref.Val) ref.Val { return call(a.Value().(string), b.Value().(string)) })))
}

func function(name string, arity int, call func(...ref.Val) ref.Val) cel.EnvOption {
	return cel.Function(name, cel.Overload(name, slices.Repeat([]*cel.Type{cel.DynType}, arity), cel.DynType, cel.FunctionBinding(call)))
}

// find gives the last group of the first match of a pattern, or "".
func find(within, pattern string) ref.Val {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return types.WrapErr(err)
	}
	groups := append([]string{""}, compiled.FindStringSubmatch(within)...)
	return types.String(groups[len(groups)-1])
}

// isListedProvider reports whether clusterctl knows a provider of a type, such as InfrastructureProvider, by its name.
func isListedProvider(providerType, name string) ref.Val {
	for _, listed := range clusterctl.Providers() {
		if string(listed.Type()) == providerType && listed.Name() == name {
			return types.True
		}
	}
	return types.False
}

func sum(args ...ref.Val) ref.Val {
	var total types.Int
	for _, item := range manifest.List(jsonOf(args[0]), nil) {
		number, isWhole := item.(int64)
		if !isWhole {
			return types.NewErr("sum takes a list of whole numbers")
		}
		total += types.Int(number)
	}
	return total
}

// textOf gives a line for each scalar in a value: "key: value", or the value alone for a list's item. A pair of a name and a value,
// as kubeadm's arguments are in v1beta2, also gives "name: value". So one pattern can search any of the ways to write a setting.
func textOf(args ...ref.Val) ref.Val {
	var lines strings.Builder
	manifest.Walk(jsonOf(args[0]), nil, func(path manifest.Path, value any) {
		switch typed := value.(type) {
		case []any, nil:
		case map[string]any:
			if len(typed) == 2 && typed["name"] != nil && typed["value"] != nil {
				fmt.Fprintf(&lines, "%v: %v\n", typed["name"], typed["value"])
			}
		default:
			if len(path) > 0 && !manifest.IsIndex(path.Last()) {
				lines.WriteString(path.Last() + ": ")
			}
			fmt.Fprintln(&lines, value)
		}
	})
	return types.String(lines.String())
}

func isEncodedSSHKey(encoded string) bool {
	line, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		_, _, _, _, err = ssh.ParseAuthorizedKey(line)
	}
	return err == nil
}

// inRange reports whether an address, which may have a prefix length, lies in a CIDR range or between two addresses joined by "-".
func inRange(address, within string) bool {
	address, _, _ = strings.Cut(address, "/")
	if _, network, err := net.ParseCIDR(within); err == nil {
		return network.Contains(net.ParseIP(address))
	}
	from, to, isRange := strings.Cut(within, "-")
	ip, err := netip.ParseAddr(address)
	first, firstErr := netip.ParseAddr(from)
	last, lastErr := netip.ParseAddr(to)
	return isRange && errors.Join(err, firstErr, lastErr) == nil && first.Compare(ip) <= 0 && ip.Compare(last) <= 0
}

// compareVersions gives -1, 0 or 1. It gives 0 if either is no version, which is for another rule to say.
func compareVersions(a, b string) ref.Val {
	first, err := version.Parse(a)
	if err != nil {
		return types.IntZero
	}
	second, err := version.Parse(b)
	switch {
	case err == nil && first.LessThan(second):
		return types.IntNegOne
	case err == nil && second.LessThan(first):
		return types.IntOne
	}
	return types.IntZero
}

// machineName renders a naming template that has .machine.name, trimSuffix and trunc. It gives "" for a template that fails.
func machineName(source, machine string) ref.Val {
	allowed := template.FuncMap{"trimSuffix": strings.TrimSuffix, "trunc": strings.TrimSuffix} // parsing looks only at the names
	if _, err := template.New("").Funcs(allowed).Parse(source); err != nil {
		return types.String("")
	}
	compiled, err := gotemplate.Compile(source)
	if err != nil {
		return types.String("")
	}
	name, err := compiled.Execute(map[string]any{"machine": map[string]any{"name": machine}})
	if errors.Is(err, gotemplate.ErrLimit) {
		return types.WrapErr(err)
	} else if err != nil || strings.Contains(name, "<no value>") {
		return types.String("")
	}
	return types.String(name[:min(len(name), validation.DNS1123LabelMaxLength)])
}

func isLabelSelector(value any) bool {
	var selector metav1.LabelSelector
	if err := json.Unmarshal([]byte(manifest.JSON(value)), &selector); err != nil {
		return false
	}
	_, err := metav1.LabelSelectorAsSelector(&selector)
	return err == nil
}
