package crd

import (
	"strings"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
)

// takeSchemas removes the schema of each version from a CRD, and returns them in order.
func takeSchemas(definition any) (schemas []map[string]any) {
	for _, version := range manifest.List(definition, manifest.P("spec.versions")) {
		schemas = append(schemas, manifest.Map(version, manifest.P("schema.openAPIV3Schema")))
		delete(manifest.Map(version, nil), "schema")
	}
	return schemas
}

// encodeSchema returns a Version's Schema. It changes root.
func encodeSchema(root map[string]any) func(descriptions bool) ([]byte, error) {
	described := manifest.JSON(root)
	// Creation ignores status. Only a rule at the root can read it.
	properties := manifest.Map(root, manifest.Path{"properties"})
	if properties["status"] != nil && !strings.Contains(manifest.JSON(root["x-kubernetes-validations"]), "elf.status") {
		properties["status"] = map[string]any{"type": "object"}
	}
	dropDescriptions(root)
	plain := manifest.JSON(root)
	return func(descriptions bool) ([]byte, error) {
		if descriptions {
			return []byte(described), nil
		}
		return []byte(plain), nil
	}
}

// dropDescriptions goes only where a schema holds other schemas. A key of that name in a default or an enum is data.
func dropDescriptions(value any) {
	schema, isSchema := value.(map[string]any)
	if !isSchema {
		return
	}
	delete(schema, "description")
	dropDescriptions(schema["items"])
	dropDescriptions(schema["additionalProperties"])
	for _, property := range manifest.Map(schema, manifest.Path{"properties"}) {
		dropDescriptions(property)
	}
}
