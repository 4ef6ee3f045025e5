package provider

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"net"
	"net/netip"
	"net/url"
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
