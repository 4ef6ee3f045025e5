package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/capi-ls/capi-ls/internal/input/crd"
)

// gitHub is the releases of one GitHub repository.
type gitHub struct {
	*fetcher
	name, web, api, token string
}

type gitHubRelease struct {
	Tag    string `json:"tag_name"`
	Draft  bool   `json:"draft"`
	Assets []struct {
		ID   int64  `json:"id"`
		Name string `json:"name"`
	} `json:"assets"`
}

// newGitHub follows $CAPI_LS_GITHUB_URL to a server that is laid out as GitHub Enterprise Server is.
func newGitHub(f *fetcher, name, token string) gitHub {
	web, api := "https://github.com", "https://api.github.com"
	if base := strings.TrimRight(os.Getenv("CAPI_LS_GITHUB_URL"), "/"); base != "" {
		web, api = base, base+"/api/v3"
	}
	return gitHub{f, name, web + "/" + name + "/releases", api + "/repos/" + name + "/releases", token}
}

func (g gitHub) lookup(path string) request {
	return request{url: g.api + path, accept: "application/vnd.github+json", token: g.token, quiet: true}
}

func (g gitHub) versions(ctx context.Context) (tags []string, err error) {
	releases, err := downloadJSON[[]gitHubRelease](ctx, g.fetcher, g.lookup("?per_page=100"))
	for _, release := range releases {
		if !release.Draft {
			tags = append(tags, release.Tag)
		}
	}
	return tags, g.withRemedy(err)
}

// file tries the public address first, which needs no token and does not count against the API's rate limit.
func (g gitHub) file(ctx context.Context, version, name string) (crd.Stream, error) {
	public := g.web + "/download/" + version + "/" + name
	stream, err := g.download(ctx, request{url: public})
	if _, answered := errors.AsType[*statusError](err); !answered {
		return stream, err
	}
	release, lookupErr := downloadJSON[gitHubRelease](ctx, g.fetcher, g.lookup("/tags/"+version))
	if hasStatus(lookupErr, http.StatusNotFound) {
		return stream, g.noSuchRelease(ctx, version)
	} else if lookupErr != nil {
		return stream, errors.Join(err, g.withRemedy(lookupErr))
	}
	for _, asset := range release.Assets {
		if asset.Name == name {
			stream, err = g.download(ctx, request{
				url: fmt.Sprintf("%s/assets/%d", g.api,
					asset.ID), accept: "application/octet-stream", token: g.token, origin: withoutSecrets(public),
			})
			return stream, g.withRemedy(err)
		}
	}
	return stream, fmt.Errorf("release %s of %s %w %s", version, g.name, errNoFile, name)
}

func (g gitHub) noSuchRelease(ctx context.Context, version string) error {
	const shown = 5
	message := fmt.Sprintf("%s has no release %s", g.name, version)
	if tags, err := g.versions(ctx); len(tags) > 0 {
		message += "; its last releases are " + strings.Join(tags[:min(shown, len(tags))], ", ")
	} else if hasStatus(err, http.StatusNotFound) {
		message += "; if the repository is private, set GITHUB_TOKEN to a token that may read it"
	}
	return errors.New(message)
}

func (g gitHub) withRemedy(err error) error {
	status, answered := errors.AsType[*statusError](err)
	switch {
	case answered && status.isRateLimit() && g.token == "":
		return fmt.Errorf("%w; set GITHUB_TOKEN for a higher one", err)
	case hasStatus(err, http.StatusUnauthorized) && g.token != "":
		return fmt.Errorf("%w: GITHUB_TOKEN was refused; it may have expired", err)
	}
	return err
}
