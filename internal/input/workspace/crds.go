package workspace

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/classify"
	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
)

// foundCRDs are those of one file of the workspace. Nobody named that file, so it may as well be test data or another project's.
type foundCRDs struct {
	catalog *schema.Catalog
	// inComponents marks the components of a release, which say what a management cluster runs.
	inComponents bool
}

var deploymentKind = regexp.MustCompile(`(?m)^[ \t-]*"?kind"?: *["']?Deployment["']?,?[ \t]*\r?$`)

// isComponents reports whether a text holds a provider's controller, as the file that clusterctl installs does.
func isComponents(content string) bool {
	return strings.Contains(content, CoreGroup+"/provider") && deploymentKind.MatchString(content)
}

func (f *File) readCRDs() {
	bundle, err := crd.Read(f.Path, f.Text)
	found := foundCRDs{inComponents: isComponents(f.Text)}
	if !found.inComponents {
		bundle.Definitions = slices.DeleteFunc(bundle.Definitions, func(d *crd.Definition) bool { return isBuiltin(d.Group, d.Kind) })
	}
	if !strings.Contains(f.Text, "{{") { // a chart's CRDs may be templates
		// The objects of a kind that has only a stub are reported as having no CRD, so nothing passes in silence.
		f.Err = withoutErrors(err, func(e *crd.DocumentError) bool {
			return isForeign(e) || e.Stub || !found.inComponents && isBuiltin(e.Group, e.Kind)
		})
	}
	if len(bundle.Definitions) > 0 || len(bundle.Mutated) > 0 {
		found.catalog = schema.NewCatalog(bundle)
		f.crds = &found
	}
}

func isBuiltin(group, kind string) bool {
	builtin, err := schema.Builtin()
	return err == nil && builtin.Kind(group, kind) != nil
}

func isForeign(e *crd.DocumentError) bool {
	return e.Group != "" && !classify.IsClusterAPIGroup(e.Group)
}

// withoutErrors returns the errors joined in err, less those about documents that do not matter.
func withoutErrors(err error, irrelevant func(*crd.DocumentError) bool) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var kept []error
		for _, inner := range joined.Unwrap() {
			kept = append(kept, withoutErrors(inner, irrelevant))
		}
		return errors.Join(kept...)
	}
	if document := (*crd.DocumentError)(nil); errors.As(err, &document) && irrelevant(document) {
		return nil
	}
	return err
}

// rank returns the catalogs of the workspace's files, the weakest first. A release's components beat CRDs that lie about,
// and among those a kind's newest definition wins.
func rank(found []*foundCRDs) []*schema.Catalog {
	if len(found) == 0 {
		return nil
	}
	var loose, components []*schema.Catalog
	for _, f := range found {
		if f.inComponents {
			components = append(components, f.catalog)
		} else {
			loose = append(loose, f.catalog)
		}
	}
	return []*schema.Catalog{schema.Newest(loose...), schema.Newest(components...)}
}
