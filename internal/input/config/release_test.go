package config_test

import (
	"strings"
	"testing"

	"github.com/capi-ls/capi-ls/internal/input/config"
)

func TestWhichReleaseIsStated(t *testing.T) {
	const pin = "providers: [{name: aws, version: v2.9.0}, {name: cluster-api, version: v1.12.3}]\n"
	for settings, want := range map[string]string{
		"":                          "none",
		"clusterAPI:":               "none",
		"clusterAPI: v1.10":         "v1.10",
		"clusterAPI: 1.10":          "v1.10",
		"clusterAPI: '1.11.3'":      "v1.11",
		"clusterAPI: v1.7":          "v1.7",
		pin:                         "v1.12",
		pin + "clusterAPI: v1.13":   "v1.13",
		"clusterAPI: v1.99":         `2:13: clusterAPI: "v1.99" is not a release`,
		"clusterAPI: v2.10":         "is not a release",
		"clusterAPI: latest":        "capi-ls knows v1.10 to v1.14",
		"clusterAPI: {minor: v1.2}": "is not a release",
	} {
		c, got := config.Parse(config.FileName, "version: 1\n"+settings, nil), "none"
		if release, isStated := c.Release(); c.Err() != nil {
			got = c.Err().Error()
		} else if isStated {
			got = release.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", settings, got, want)
		}
	}
}
