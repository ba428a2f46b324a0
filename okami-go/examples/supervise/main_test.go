package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The test's own executable is the program, too.
func TestMain(m *testing.M) {
	if os.Getenv("BE_SUPERVISE") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestJobSurvivesItsHost(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	self, err := os.Executable()
	check(err)
	scratch, err := os.MkdirTemp("", "supervise")
	check(err)
	defer os.RemoveAll(scratch)
	folder := filepath.Join(scratch, "work")
	hold := filepath.Join(folder, "hold")
	check(os.Mkdir(folder, 0o700))
	check(os.WriteFile(hold, nil, 0o600))
	supervise := func(arguments ...string) *exec.Cmd {
		host := exec.CommandContext(ctx, self, arguments...)
		host.Dir = folder
		host.Env = append(os.Environ(), "BE_SUPERVISE=1", "HOME="+scratch, "XDG_STATE_HOME="+filepath.Join(scratch, "state"))
		return host
	}

	first := supervise("slow", "while [ -e hold ]; do sleep 0.05; done; echo survived; exit 7")
	stderr, err := first.StderrPipe()
	check(err)
	check(first.Start())
	if said, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.HasPrefix(said, "started ") {
		t.Fatalf("the host said %q", said)
	}
	check(first.Process.Kill())
	if err := first.Wait(); err == nil || first.ProcessState.Exited() {
		t.Fatalf("the host was not killed: %v", err)
	}

	check(os.Remove(hold))
	second := supervise("slow")
	if said, err := second.Output(); string(said) != "survived\n" || second.ProcessState.ExitCode() != 7 {
		t.Fatalf("the second host said %q: %v", said, err)
	}
}
