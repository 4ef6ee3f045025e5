//go:build !linux

package heap

// preferHugePages does nothing, since only Linux takes the request.
func preferHugePages() {}
