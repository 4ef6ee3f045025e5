package schema

import (
	"maps"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/shape"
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

// isPlainMetadata accepts the usual metadata quickly. The rest is judged by the API server's code, which needs a JSON round trip
// and regular expressions. BenchmarkCluster defends this: without it, a fleet of large classes takes about a tenth longer.
func isPlainMetadata(metadata map[string]any) bool {
	const roomForAnnotations = 64 << 10
	annotationBytes := 0
	for field, value := range metadata {
		entries, isMap := value.(map[string]any)
		switch field {
		case "name", "namespace":
			if !isPlainName(manifest.String(value, nil), "-") {
				return false
			}
		case "labels", "annotations":
			for key, entry := range entries {
				content, isString := entry.(string)
				annotationBytes += len(key) + len(content)
				if !isString || !isPlainKey(key) || field == "labels" && content != "" && !isPlainName(content, "-_.") {
					return false
				}
			}
			if !isMap {
				return false
			}
		default:
			return false
		}
	}
	return metadata["name"] != nil && annotationBytes < roomForAnnotations
}

func isPlainKey(key string) bool {
	prefix, name, qualified := strings.Cut(key, "/")
	if !qualified {
		return isPlainName(key, "-_.")
	}
	for label := range strings.SplitSeq(prefix, ".") {
		if !isPlainName(label, "-") {
			return false
		}
	}
	return len(prefix) <= validation.DNS1123SubdomainMaxLength && isPlainName(name, "-_.")
}

// isPlainName reports whether a name is at most 63 lower-case letters and digits, with punctuation inside only.
func isPlainName(name, punctuation string) bool {
	for i := range len(name) {
		c := name[i]
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && (i == 0 || i == len(name)-1 || strings.IndexByte(punctuation, c) < 0) {
			return false
		}
	}
	return name != "" && len(name) <= validation.DNS1123LabelMaxLength
}
