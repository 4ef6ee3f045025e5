package atomicfile

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var errInterrupted = errors.New("interrupted, so no file was written")

// holdingSignals runs work that must clean up after itself. A signal that would end the process meanwhile ends the work's
// context instead, and is sent again when the work has returned.
func holdingSignals(work func(context.Context) error) error {
	arrived := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(ending) { // as SIGHUP is under nohup
			signal.Notify(arrived, ending)
		}
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	held := make(chan os.Signal)
	go func() {
		first := <-arrived // nil once the channel is closed
		cancel(errInterrupted)
		held <- first
	}()
	defer func() {
		signal.Stop(arrived)
		close(arrived)
		if first := <-held; first != nil {
			resend(first)
		}
	}()
	return work(ctx)
}

// resend lets a signal have its usual effect. Windows cannot send one, so there the work's error has to end the command.
func resend(held os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(held) == nil {
		// The signal arrives on another thread. Without a pause the caller could exit first, with a status of its own.
		time.Sleep(250 * time.Millisecond)
	}
}
