package ignition

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/coreos/butane/config/common"
	fcos "github.com/coreos/butane/config/fcos/v1_4"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	"sigs.k8s.io/cluster-api/bootstrap/kubeadm/pkg/ignition"

	"github.com/capi-ls/capi-ls/internal/embedded"
	"github.com/capi-ls/capi-ls/internal/embedded/cloudinit"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
)

const units = "systemd:\n  units:\n  - name: a.service\n    enabled: true\n    dropins:\n    - name: a.conf\n"

var sound = map[Language]string{
	ContainerLinux: units + "storage:\n  files:\n  - path: /etc/a\n    filesystem: root\n    mode: 0644\n    contents:\n      remote:\n" +
		"        url: https://example.com/a\n",
	Butane: "variant: fcos\nversion: 1.4.0\n" + units + "storage:\n  files:\n  - path: /etc/a\n    mode: 0644\n    contents:\n" +
		"      source: https://example.com/a\n",
}

func pick(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

func isRefused(r embedded.Reading) bool {
	return slices.ContainsFunc(r.Faults, func(f embedded.Fault) bool { return f.IsRefusal })
}

func providerRefuses(c Config) bool {
	if c.Language == Butane {
		_, report, err := fcos.ToIgn3_3Bytes([]byte(c.Source), common.TranslateBytesOptions{})
		return err != nil || c.IsStrict && len(report.Entries) > 0
	}
	_, _, err := ignition.NewNode(&ignition.NodeInput{NodeInput: cloudinit.Input(nil), Ignition: &bootstrapv1.IgnitionSpec{
		ContainerLinuxConfig: bootstrapv1.ContainerLinuxConfig{AdditionalConfig: c.Source, Strict: &c.IsStrict},
	}})
	return err != nil
}

func TestConfigAgainstTheTranslators(t *testing.T) {
	r, refused := rand.New(rand.NewPCG(24, 1)), 0
	for range 600 {
		c := Config{Language: Language(pick(r, string(Butane), string(ContainerLinux))), IsStrict: r.IntN(2) == 0}
		lines := strings.Split(strings.TrimSpace(sound[c.Language]), "\n")
		at := r.IntN(len(lines))
		if key, _, hasValue := strings.Cut(lines[at], ": "); hasValue && r.IntN(3) > 0 {
			lines[at] = key + ": " + pick(r, "word", "644", "true", "[a]", "/b", "b.service", "ftp://a")
		} else {
			lines[at] = pick(r, strings.Replace(lines[at], ":", "x:", 1), " "+lines[at], "", lines[at])
		}
		c.Source = strings.Join(lines, "\n") + "\n"
		want := providerRefuses(c)
		if got := c.Read(); isRefused(got) != want {
			t.Errorf("%+v\nthe provider refuses: %v; here: %+v", c, want, got)
		} else if want {
			refused++
		}
	}
	if t.Logf("%d of 600 are refused", refused); refused < 150 || refused > 450 {
		t.Error("the cases are lopsided")
	}
}

func TestPlaceholderCausesNothing(t *testing.T) {
	for language, source := range sound {
		lines := strings.Split(source, "\n")
		for at, line := range lines {
			if key, _, hasValue := strings.Cut(line, ": "); hasValue {
				holed := slices.Clone(lines)
				holed[at] = key + ": " + placeholder.StandIn("${VALUE}")
				if r := (Config{language, strings.Join(holed, "\n"), true}).Read(); r.Faults != nil {
					t.Errorf("%s, %s: %+v", language, holed[at], r.Faults)
				}
			}
		}
	}
}

func TestFieldsAgainstTheRenderer(t *testing.T) {
	r := rand.New(rand.NewPCG(24, 2))
	for range 200 {
		values := map[string]any{
			"files": []any{map[string]any{
				"path": pick(r, "/a", "/a", "/a", "a", "/a: b"), "permissions": pick(r, "0644", "0644", "755", "", "rwx"),
				"content": pick(r, "YQ==", "YQ==", "a\nb", "  a\nb"), "encoding": pick(r, "", "", "base64"),
			}},
			"users": []any{map[string]any{"name": "core", "gecos": pick(r, "a", "a", "a", "a: b")}},
		}
		f := Fields{Language: ContainerLinux, Values: values}
		if _, err := f.Render(); (err != nil) != isRefused(f.Read()) {
			t.Errorf("%v: the renderer: %v; here: %+v", values, err, f.Read())
		}
	}
}

func TestAnEmptyKeyMattersOnlyWhenStrict(t *testing.T) {
	source := strings.Replace(sound[Butane], "      source: https://example.com/a\n", "", 1)
	if r := (Config{Butane, source, false}).Read(); r.Faults != nil {
		t.Errorf("without strict: %+v", r.Faults)
	}
	r := Config{Butane, source, true}.Read()
	if !isRefused(r) || !strings.Contains(r.Faults[0].Span.In(source), "contents") {
		t.Errorf("with strict: %+v", r.Faults)
	}
}
