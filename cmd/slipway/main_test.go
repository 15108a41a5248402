package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAnErrorIsPrinted(t *testing.T) {
	if os.Getenv("BE_MAIN") != "" {
		main()
	}
	self := exec.Command(os.Args[0], "-test.run=TestAnErrorIsPrinted")
	self.Env = append(os.Environ(), "BE_MAIN=1")
	if printed, err := self.CombinedOutput(); err == nil || !strings.HasPrefix(string(printed), "slipway: the commands are ") {
		t.Errorf("got %v and %q", err, printed)
	}
}
