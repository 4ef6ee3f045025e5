package schema

import (
	"maps"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/capi-ls/capi-ls/internal/shape"
)

// objectMeta describes what the API server decodes in Go, and so no CRD spells out.
var objectMeta = shape.Object("Identifies the object, and holds its labels and annotations.", shape.Properties{
	"name":         shape.Scalar("string", "The object's name, unique for its kind in the namespace: a DNS subdomain."),
	"generateName": shape.Scalar("string", "A prefix from which the API server makes a name, when name is not set."),
	"namespace":    shape.Scalar("string", "The namespace that holds the object."),
	"labels":       shape.MapOf("Keys and values by which selectors find the object.", shape.Scalar("string", "")),
	"annotations":  shape.MapOf("Keys and values for tools and controllers.", shape.Scalar("string", "")),
	"finalizers":   shape.ListOf("What must be cleaned up before the object is deleted.", shape.Scalar("string", "")),
	"ownerReferences": shape.ListOf("The objects whose deletion deletes this one.", shape.Object("", shape.Properties{
		"apiVersion": shape.Scalar("string", ""), "kind": shape.Scalar("string", ""),
		"name": shape.Scalar("string", ""), "uid": shape.Scalar("string", ""),
		"controller": shape.Scalar("boolean", ""), "blockOwnerDeletion": shape.Scalar("boolean", ""),
	})),
	"uid":                        shape.Scalar("string", setByServer),
	"resourceVersion":            shape.Scalar("string", setByServer),
	"selfLink":                   shape.Scalar("string", setByServer),
	"creationTimestamp":          shape.Scalar("string", setByServer),
	"deletionTimestamp":          shape.Scalar("string", setByServer),
	"generation":                 shape.Scalar("integer", setByServer),
	"deletionGracePeriodSeconds": shape.Scalar("integer", setByServer),
	"managedFields":              shape.ListOf(setByServer, shape.Anything("")),
})

const setByServer = "Set by the API server."

func addTypeAndObjectMeta(root *structuralschema.Structural) {
	if root.Properties == nil {
		root.Properties = shape.Properties{}
	}
	for _, name := range []string{"apiVersion", "kind"} {
		if _, ok := root.Properties[name]; !ok {
			root.Properties[name] = shape.Scalar("string", "")
		}
	}
	metadata := objectMeta
	metadata.Properties = maps.Clone(metadata.Properties)
	maps.Copy(metadata.Properties, root.Properties["metadata"].Properties) // a CRD may narrow the name
	root.Properties["metadata"] = metadata
}
