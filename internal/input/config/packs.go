package config

import (
	"github.com/capi-ls/capi-ls/internal/base/digest"
	"github.com/capi-ls/capi-ls/internal/input/pack"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// readPacks reads the team's own rule packs. One with a mistake is reported, and left out.
func (c *Config) readPacks(read func(string) (string, error)) {
	var content digest.Builder
	for i, name := range c.Packs {
		text, err := read(c.Resolve(name))
		if err != nil && c.leavesOut(manifest.P("packs").Index(i), name) {
			continue
		}
		var own *pack.Pack
		if err == nil {
			own, err = pack.Parse(name, text)
		}
		if err != nil {
			c.Reportf(manifest.P("packs").Index(i), "%v", err)
			continue
		}
		c.OwnPacks = append(c.OwnPacks, own)
		content.Strings(name, text)
	}
	if len(c.OwnPacks) > 0 {
		c.OwnPacksDigest = content.Sum()
	}
}
