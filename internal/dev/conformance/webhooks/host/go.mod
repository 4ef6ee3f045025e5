// The path has no "internal" in it, so that the module for Azure may import it.
module github.com/capi-ls/capi-ls/webhookhost

go 1.26
