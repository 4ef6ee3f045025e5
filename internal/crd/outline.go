package crd

import (
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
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

func withoutDescriptions(block string) string {
	return replaceEntries(block, "description:", func(sameLine, _ string) (string, bool) {
		// With nothing on its line, or a brace, it is a property named description.
		value := strings.TrimSpace(sameLine)
		return " ''\n", value != "" && !strings.Contains("{#&", value[:1])
	})
}

// replaceEntries offers the value of each entry whose line starts with key: the rest of that line, and the deeper lines below.
func replaceEntries(document, key string, replace func(sameLine, below string) (string, bool)) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		found := strings.Index(document[at:], key)
		if found < 0 {
			return out.String() + document[done:]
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
			out.WriteString(document[done:at] + replacement)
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
	return func(descriptions bool) ([]byte, error) {
		index, err := strconv.Atoi(string(inOutline))
		if err != nil || index < 0 || index >= len(blocks) {
			return inOutline, nil
		}
		if descriptions {
			return yaml.YAMLToJSON([]byte(blocks[index]))
		}
		return yaml.YAMLToJSON([]byte(withoutDescriptions(blocks[index])))
	}
}
