package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/capi-ls/capi-ls/internal/input/crd"
	"github.com/capi-ls/capi-ls/internal/input/schema"
)

// This file chooses the release of a provider for which no version is given.

// mostReleasesTried bounds the downloads that one choice may cost.
const mostReleasesTried = 12

// errNoFile marks a release that lacks its components, as a new one does until its build has finished.
var errNoFile = errors.New("has no file")

// fetchNewest returns the highest release that has its files and serves the API versions in use, or else the highest that has its files.
func (f *fetcher) fetchNewest(ctx context.Context, components []component) (chosen string, streams []crd.Stream, failure error) {
	tags, err := components[0].newestFirst(ctx)
	if err != nil {
		return "", nil, err
	}
	for tried := 0; len(tags) > 0 && tried < mostReleasesTried; tried++ {
		tag := tags[0]
		found, err := f.fetchVersion(ctx, components, tag)
		switch tags = tags[1:]; {
		case errors.Is(err, errNoFile) || errors.Is(err, fs.ErrNotExist):
			if failure == nil {
				failure = err
			}
		case err != nil:
			return "", nil, err
		case f.servesAllInUse(found):
			return tag, found, nil
		default:
			if chosen == "" {
				chosen, streams = tag, found
			}
			// The patches of one series serve the same versions.
			tags = slices.DeleteFunc(tags, func(other string) bool { return seriesOf(other) == seriesOf(tag) })
		}
	}
	if chosen == "" {
		return "", nil, failure
	}
	return chosen, streams, nil
}

func seriesOf(tag string) [2]uint {
	parsed := version.MustParseSemantic(tag)
	return [2]uint{parsed.Major(), parsed.Minor()}
}

// servesAllInUse passes over the kinds that a release does not define, which may be another provider's.
func (f *fetcher) servesAllInUse(streams []crd.Stream) bool {
	if f.InUse == nil {
		return true
	}
	bundle, _ := crd.ReadAll("", streams) // the release that is chosen is read again, and its faults are reported then
	catalog := schema.NewCatalog(bundle)
	for _, used := range f.InUse() {
		if catalog.Kind(used.Group, used.Kind) != nil && catalog.Version(used.GroupVersion().String(), used.Kind) == nil {
			return false
		}
	}
	return true
}

// newestFirst orders by version, since the last published may be a patch of an old series. Pre-releases are a last resort.
func (c component) newestFirst(ctx context.Context) ([]string, error) {
	tags, err := c.versions(ctx)
	if err != nil {
		return nil, err
	}
	var stable, others []string
	for _, tag := range tags {
		if parsed, err := version.ParseSemantic(tag); err == nil && parsed.PreRelease() == "" {
			stable = append(stable, tag)
		} else if err == nil {
			others = append(others, tag)
		}
	}
	if tags = stable; stable == nil {
		tags = others
	}
	if tags == nil {
		return nil, fmt.Errorf("no release of %s was found; name one, as in %s:v1.2.3", c.Name(), c.Name())
	}
	slices.SortFunc(tags, func(a, b string) int {
		order, _ := version.MustParseSemantic(b).Compare(a) // both have been parsed
		return order
	})
	return tags, nil
}
