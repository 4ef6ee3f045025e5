package describe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/deploy/build"
	"github.com/capi-ls/capi-ls/internal/syntax/manifest"
	"github.com/capi-ls/capi-ls/internal/syntax/placeholder"
	"github.com/capi-ls/capi-ls/internal/syntax/text"
)

// NameOf returns NAME or NAMESPACE/NAME, with placeholders as they are written.
func NameOf(object *build.Object) string {
	return placeholder.Restore(strings.TrimPrefix(object.Namespace+"/"+object.Name, "/"))
}

// IsClass reports whether an object is a whole ClusterClass.
func IsClass(object *build.Object) bool { return object.Is("ClusterClass") && !object.Fragment }

// Find returns the classes among some objects that are named NAME or NAMESPACE/NAME. Those with equal specs form one group.
func Find(objects []*build.Object, name string) (groups [][]*build.Object, err error) {
	var others []string
	indexBySpec := map[string]int{}
	for _, object := range objects {
		if !IsClass(object) {
			continue
		}
		if own := placeholder.Restore(object.Name); own != name && NameOf(object) != name {
			others = append(others, own)
			continue
		}
		spec := manifest.JSON(object.Value["spec"])
		if _, known := indexBySpec[spec]; !known {
			indexBySpec[spec], groups = len(groups), append(groups, nil)
		}
		groups[indexBySpec[spec]] = append(groups[indexBySpec[spec]], object)
	}
	others = slices.Compact(slices.Sorted(slices.Values(others)))
	switch near := text.Nearest(name, others); {
	case groups != nil:
		return groups, nil
	case others == nil:
		return nil, errors.New("there is no ClusterClass in these files")
	case near != "":
		return nil, fmt.Errorf("no ClusterClass is named %q; did you mean %q?", name, near)
	}
	return nil, fmt.Errorf("no ClusterClass is named %q; there is %s", name, text.List(others, 10))
}
