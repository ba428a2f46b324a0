package okami_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"okami-example/okami"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refusal(t *testing.T, err error, code string) *okami.Error {
	t.Helper()
	var failure *okami.Error
	if !errors.As(err, &failure) || failure.Code != code {
		t.Fatalf("got %#v, want the code %s", err, code)
	}
	return failure
}

func setUp(t *testing.T) (context.Context, *okami.Workspace) {
	// Not t.TempDir, which fails the test if a keeper that is leaving still writes there.
	folder, err := os.MkdirTemp("", "okami")
	check(t, err)
	workspace, err := okami.Open(folder)
	check(t, err)
	defer workspace.Close()
	agent, err := workspace.Agent("builder")
	check(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(func() {
		cancel()
		agent.Close()
		os.RemoveAll(folder)
	})
	return ctx, agent
}

func start(t *testing.T, agent *okami.Workspace, cmd string) *okami.Process {
	job, err := agent.Start(cmd, okami.Options{Interactive: true, Ephemeral: true})
	check(t, err)
	t.Cleanup(func() {
		defer job.Close()
		_, err := job.Kill(context.Background(), 0)
		check(t, err)
	})
	return job
}

func TestJobIsTypedAtAndGivesItsCode(t *testing.T) {
	ctx, agent := setUp(t)
	job := start(t, agent, `read name; echo "hello $name"; exit 3`)
	check(t, job.WriteLine(ctx, "Ada"))
	status, err := job.WaitFor(ctx, "^hello")
	check(t, err)
	if status.Line != "hello Ada" {
		t.Fatalf("got %+v", status)
	}
	status, err = job.Wait(ctx)
	check(t, err)
	if status.ExitCode == nil || *status.ExitCode != 3 {
		t.Fatalf("got %+v", status)
	}
}

func TestContextEndsTheWaitAndNotTheJob(t *testing.T) {
	ctx, agent := setUp(t)
	job := start(t, agent, "sleep 600")
	brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	if _, err := job.Wait(brief); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v", err)
	}
	var status okami.Status
	check(t, agent.Call(ctx, "process_poll", map[string]any{"id": job.ID()}, &status))
	if status.State != "running" || status.ExitCode != nil {
		t.Fatalf("got %+v", status)
	}
}

func TestTerminalKeepsItsShell(t *testing.T) {
	t.Setenv("SHELL", "bash")
	ctx, agent := setUp(t)
	terminal, err := agent.Terminal(ctx, "main")
	check(t, err)
	defer terminal.Close()
	defer func() { check(t, terminal.End(context.Background())) }()
	_, err = terminal.Run(ctx, "WORD=kept")
	check(t, err)
	status, err := terminal.Run(ctx, "echo $WORD")
	check(t, err)
	if status.Output != "kept" {
		t.Fatalf("got %+v", status)
	}
}

func TestErrorsHaveCodes(t *testing.T) {
	ctx, agent := setUp(t)
	check(t, agent.Call(ctx, "process_list", nil, nil))
	_, err := agent.Process("nobody")
	refusal(t, err, "not_found")
	_, err = agent.Start("echo cut\x00short", okami.Options{})
	refusal(t, err, "invalid_argument")
	_, err = agent.Start("cat .env", okami.Options{})
	if rule := refusal(t, err, "policy_denied").Rule; rule != "env_file" {
		t.Fatalf("got the rule %q", rule)
	}
	agent.Close()
	refusal(t, agent.Call(ctx, "process_list", nil, nil), "invalid_argument")
}

func TestToolsAreDescribed(t *testing.T) {
	tools, err := okami.Tools("anthropic")
	check(t, err)
	if len(tools) == 0 {
		t.Fatal("there are no tools")
	}
}
