package config

import "testing"

func TestMisnamedConfiguration(t *testing.T) {
	const settings, workflow = "version: 1\nrules: {no-schema: error}\n", "name: check\non: push\njobs: {}\n"
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{".capi-ls.yml", settings, true}, {"capi-ls.yaml", settings, true}, {".capils.yaml", settings, true}, {".CAPI_LS.YAML", settings, true},
		{".capi-ls.yalm", settings, true}, {".capi-ls", settings, true}, {".capi-ls.json", `{"version": 1}`, true},
		{".capi-ls.yml", "\uFEFFversion: 1\r\n", true}, {".capi-ls.yml", "version: [", true},
		{".capi-ls.yaml", settings, false}, {"capi-ls.yml", workflow, false}, {"capi-ls", settings, false}, {"capi.yaml", settings, false},
		{".capi-ls.yaml.bak", settings, false},
	} {
		if got := IsNearName(c.name) && Misnamed(c.name, c.content) != nil; got != c.want {
			t.Errorf("%s with %q: got %t", c.name, c.content, got)
		}
	}
}
