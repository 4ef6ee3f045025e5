package server

import (
	"errors"
	"os"
	"syscall"
	"time"
)

const processPollInterval = time.Second

// endWithProcess ends the session when the editor's process is gone. Its input does not end while a child of the editor holds the pipe.
func (s *session) endWithProcess(id int) {
	if !isAlive(id) { // the editor is on another machine, or outside this container
		return
	}
	go func() {
		for pause(s.ctx, processPollInterval) {
			if !isAlive(id) {
				s.stop(errEnded)
			}
		}
	}()
}

// isAlive works on Unix by the signal that does nothing, and on Windows by the search.
func isAlive(id int) bool {
	process, err := os.FindProcess(id)
	if err != nil {
		return false
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
