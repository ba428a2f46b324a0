package okami_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"okami"
)

func TestErrorsHaveCodes(t *testing.T) {
	ctx, _, agent := setUp(t)
	refusal(t, second(agent.Process(ctx, "nobody")), okami.ErrNotFound)
	same(t, refusal(t, second(agent.Start(ctx, "cat .env", nil)), okami.ErrPolicyDenied).Rule, "env_file")
	for _, err := range []error{
		second(agent.Start(ctx, "echo cut\x00short", nil)),
		second(agent.Start(ctx, "echo \xff", nil)),
		second(agent.ExecArgs(ctx, []string{"echo", "\xff"}, nil)),
		second(agent.ExecArgs(ctx, nil, nil)),
		second(agent.Exec(ctx, "true", &okami.ExecOptions{Env: map[string]string{"A": "\xff"}})),
		second(agent.Exec(ctx, "true", &okami.ExecOptions{Timeout: -time.Second})),
		second(agent.List(ctx, &okami.ListOptions{State: "asleep"})),
		second(agent.Call(ctx, "process_list", make(chan int))),
		agent.WriteFile(ctx, "\xff", nil, nil),
	} {
		refusal(t, err, okami.ErrInvalidArgument)
	}
	same(t, len(must(agent.List(ctx, nil)).Processes), 0)
}

func TestPinnedPolicyIsReadBackAndHolds(t *testing.T) {
	ctx, _, agent := setUp(t)
	policy := okami.SandboxPolicy{Mode: okami.SandboxModeReadOnly, Network: okami.Ptr(false), Protect: []string{"notes"}}
	pinned := closeAfter(t, must(agent.WithPolicy(ctx, policy)))
	same(t, must(pinned.Policy(ctx)), policy)
	same(t, []string{pinned.Actor(), pinned.Root()}, []string{"builder", agent.Root()})
	ok(t, agent.Check(ctx, "touch file", nil))
	is(t, pinned.Check(ctx, "touch file", nil), okami.ErrPolicyDenied)
	is(t, okami.Check(ctx, "touch file", policy, nil), okami.ErrPolicyDenied)
}

func TestSecretIsHidden(t *testing.T) {
	ctx, _, agent := setUp(t)
	secret := fmt.Sprint("made-up-", time.Now().UnixNano())
	ok(t, agent.RegisterSecret(ctx, secret))
	same(t, string(must(agent.Exec(ctx, "cat", &okami.ExecOptions{Stdin: []byte(secret)})).Stdout), "[redacted]")
}

func TestApprovedCallRunsAndIsInTheHistory(t *testing.T) {
	ctx, human, agent := setUp(t)
	escalated := &okami.ExecOptions{Escalate: true, Reason: "to test"}
	id := refusal(t, second(agent.Exec(ctx, "echo free", escalated)), okami.ErrApprovalRequired).Approval
	asked := must(human.Approvals(ctx))[0]
	same(t, []string{asked.ID, asked.Agent, asked.Reason}, []string{id, "builder", "to test"})
	is(t, second(agent.Approve(ctx, id)), okami.ErrNotOwner)
	must(human.Approve(ctx, id))
	same(t, string(must(agent.Exec(ctx, "echo free", escalated)).Stdout), "free\n")

	eventually(t, "the history has both", func() bool {
		outcomes := map[okami.EntryKind]okami.Outcome{}
		for _, entry := range must(human.History(ctx, &okami.HistoryOptions{Since: time.Hour})).Entries {
			outcomes[entry.Kind] = entry.Outcome
		}
		return outcomes[okami.EntryKindApproval] == okami.OutcomeApproved && outcomes[okami.EntryKindJob] == okami.OutcomeCompleted
	})
}

func TestGraphGuardsATerminalThatAScheduleUses(t *testing.T) {
	ctx, human, agent := setUp(t)
	must(human.Terminal(ctx, "main", nil))
	ok(t, human.AddAgent(ctx, "builder"))
	is(t, second(agent.Terminal(ctx, "main", nil)), okami.ErrUnreachable)
	must(human.Connect(ctx, "builder", "main", &okami.ConnectOptions{Guardrail: okami.GuardrailTerminalReadOnly}))
	is(t, second(must(agent.FindTerminal(ctx, "main")).Run(ctx, "true", nil)), okami.ErrReadOnly)
	same(t, must(human.Graph(ctx)).Connections[0].Guardrail, okami.GuardrailTerminalReadOnly)
	ok(t, human.Place(ctx, "main", -5, 0, 300, 200))
	same(t, must(human.Layout(ctx))["main"], okami.Placement{X: -5, Width: 300, Height: 200})

	every := 90*time.Minute + 500*time.Millisecond
	added := must(human.AddSchedule(ctx, "check", "main", "true", &okami.AddScheduleOptions{Every: every}))
	same(t, []any{added.Every.Duration(), added.Paused}, []any{every, true})
	same(t, must(human.RunSchedule(ctx, "check")).Manual, true)
	eventually(t, "the run has completed", func() bool {
		return must(human.ScheduleHistory(ctx, "check"))[0].Outcome == okami.OutcomeCompleted
	})
	ok(t, human.RemoveSchedule(ctx, "check"))
}

func TestToolsTakeWhatAModelSends(t *testing.T) {
	ctx, _, agent := setUp(t)
	toolbox := closeAfter(t, must(agent.Toolbox(ctx, "shell")))
	own, all := must(toolbox.Definitions(ctx, "anthropic")), must(okami.Tools("anthropic"))
	same(t, 0 < len(own) && len(own) < len(all), true)
	text := must(toolbox.Call(ctx, "run_shell", json.RawMessage(`{"cmd": "echo $((6*7))x"}`), nil))
	same(t, strings.HasSuffix(text, "\n42x"), true)

	var listing okami.Listing
	must(agent.Run(ctx, "true", &okami.RunOptions{Name: "job"}))
	ok(t, json.Unmarshal(must(agent.Call(ctx, "process_list", nil)), &listing))
	same(t, listing.Processes[0].Name, "job")
}

func TestFailureThatNoCallReturnsIsLogged(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.Start(ctx, "true", nil))
	must(job.Wait(ctx, toItsEnd))
	var heard atomic.Bool
	okami.SetLog(func(level, message string) {
		if level == "warn" && strings.Contains(message, "counts as lost") {
			heard.Store(true)
			panic("this must not reach the library")
		}
	})
	defer okami.SetLog(nil)
	// The status is read from the disk once the keeper has gone.
	eventually(t, "the damage was logged", func() bool {
		ok(t, os.WriteFile(filepath.Join(agent.Root(), ".okami/processes", job.ID(), "status.json"), nil, 0o600))
		_, _ = job.Poll(ctx, nil)
		return heard.Load()
	})
}

func TestRemoteWorkspaceRunsThere(t *testing.T) {
	ctx, human, _ := setUp(t)
	refusal(t, second(okami.Remote(ctx, "ssh://-x/work")), okami.ErrInvalidArgument)
	remote := closeAfter(t, must(okami.Remote(ctx, "ssh://far"+human.Root())))
	same(t, remote.Root(), human.Root())
	done := must(remote.Exec(ctx, `test "$SSH_CONNECTION" && cat`, &okami.ExecOptions{Stdin: []byte{0, 255}}))
	same(t, done.Stdout, []byte{0, 255})
}
