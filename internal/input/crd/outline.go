package crd

import (
	"strconv"
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// A provider's CRDs are megabytes of YAML, of which a check needs one version of a few kinds.
// Indentation is enough to cut out the parts that need not be parsed.

// cutSchemas returns document with each block-style schema replaced by its index in blocks.
func cutSchemas(document string) (outline string, blocks []string) {
	const key = "openAPIV3Schema:"
	outline = replaceEntries(document, key, func(sameLine, below string) (string, bool) {
		if strings.TrimSpace(sameLine) != "" || strings.Contains(below, ": *") {
			return "", false
		}
		blocks = append(blocks, below)
		return " " + strconv.Itoa(len(blocks)-1) + "\n", true
	})
	return outline, blocks
}

// withoutStatus empties the schema of status, which creation ignores, unless a rule reads it.
func withoutStatus(block string) string {
	lines := strings.TrimLeft(block, "\r\n")
	top := lines[:len(lines)-len(strings.TrimLeft(lines, " "))]
	properties, first := strings.CutPrefix(block, top+"properties:")
	if !first {
		_, properties, _ = strings.Cut(block, "\n"+top+"properties:")
	}
	_, properties, _ = strings.Cut(properties, "\n")
	indent := properties[:len(properties)-len(strings.TrimLeft(properties, " "))]
	_, status, found := strings.Cut(deeperLines(properties, indent), "\n"+indent+"status:")
	sameLine, below, _ := strings.Cut(status, "\n")
	if !found || strings.TrimSpace(sameLine) != "" || len(indent) <= len(top) || strings.Contains(block, "elf.status") {
		return block
	}
	start := len(block) - len(properties) + len(deeperLines(properties, indent)) - len(status)
	return block[:start] + " {type: object}\n" + block[start+len(sameLine)+1+len(deeperLines(below, indent+" ")):]
}

func withoutDescriptions(block string) string {
	return replaceEntries(block, "description:", func(sameLine, _ string) (string, bool) {
		// With nothing on its line, or a brace, it is a property named description.
		value := strings.TrimSpace(sameLine)
		return "", value != "" && !strings.Contains("{#&", value[:1])
	})
}

// replaceEntries offers the value of each entry whose line starts with key: the rest of that line, and the deeper lines below.
// An empty replacement drops the entry.
func replaceEntries(document, key string, replace func(sameLine, below string) (string, bool)) string {
	var parts []string
	done := 0
	for at := 0; ; {
		found := strings.Index(document[at:], key)
		if found < 0 {
			return strings.Join(append(parts, document[done:]), "")
		}
		start := at + found
		at = start + len(key)
		indent := document[strings.LastIndexByte(document[:start], '\n')+1 : start]
		if strings.Trim(indent, " ") != "" {
			continue
		}
		sameLine, rest, _ := strings.Cut(document[at:], "\n")
		below := deeperLines(rest, indent+" ")
		if replacement, ok := replace(sameLine, below); ok {
			if replacement == "" && !strings.HasPrefix(rest[len(below):], indent) { // a mapping's last key may be its only one
				replacement = " ''\n"
			} else if replacement == "" {
				at = start - len(indent)
			}
			parts = append(parts, document[done:at], replacement)
			done = len(document) - len(rest) + len(below)
			at = done
		}
	}
}

func deeperLines(lines, indent string) string {
	end := 0
	for line := range strings.Lines(lines) {
		if !strings.HasPrefix(line, indent) {
			if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
				break
			}
		}
		end += len(line)
	}
	return lines[:end]
}

func schemaLoader(inOutline []byte, blocks []string) func(bool) ([]byte, error) {
	index, err := strconv.Atoi(string(inOutline))
	wasCut := err == nil && index >= 0 && index < len(blocks)
	return func(descriptions bool) ([]byte, error) {
		if !wasCut {
			return inOutline, nil
		}
		if descriptions {
			return manifest.ToJSON(blocks[index])
		}
		return manifest.ToJSON(withoutDescriptions(withoutStatus(blocks[index])))
	}
}
