package shape

import (
	"encoding/json"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

// node shadows the nesting fields of the library's type. Its own decode a schema again at every list above it.
type node struct {
	apiextensionsv1.JSONSchemaProps
	Properties map[string]*node `json:"properties"`
	Items      *node            `json:"items"`
}

// FromJSON decodes an OpenAPI schema.
func FromJSON(encoded json.RawMessage) (*Schema, error) {
	var root node
	if err := json.Unmarshal(encoded, &root); err != nil {
		return nil, err
	}
	return root.structural()
}

func (n *node) structural() (*Schema, error) {
	if n == nil {
		return &Schema{}, nil
	}
	var internal apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&n.JSONSchemaProps, &internal, nil); err != nil {
		return nil, err
	}
	s, err := structuralschema.NewStructural(&internal)
	if err == nil && n.Items != nil {
		s.Items, err = n.Items.structural()
	}
	if err != nil {
		return nil, err
	}
	if len(n.Properties) > 0 {
		s.Properties = make(Properties, len(n.Properties))
	}
	for name, child := range n.Properties {
		property, err := child.structural()
		if err != nil {
			return nil, err
		}
		s.Properties[name] = *property
	}
	return s, nil
}
