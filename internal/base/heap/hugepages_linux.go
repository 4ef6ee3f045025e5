package heap

import (
	"runtime"
	"syscall"
)

// preferHugePages asks for huge pages in the part of the heap that is filled first, which saves most of a run's page faults.
// Many distributions give them only on request, and Go makes none. The block is never written, so it takes no memory by itself.
func preferHugePages() {
	_ = syscall.Madvise(make([]byte, 2*headroom), syscall.MADV_HUGEPAGE) // a kernel without them refuses, and nothing is lost
	runtime.GC()                                                         // gives the block back to the allocator
}
