package okami_test

import (
	"testing"
	"time"

	"okami"
)

func TestJobIsTypedAtAndGivesItsCode(t *testing.T) {
	ctx, _, agent := setUp(t)
	before := time.Now().Add(-time.Minute)
	job := must(agent.Start(ctx, `read name; echo "hello $name"; read; cat; exit 3`, interactive))
	waited := must(job.Wait(ctx, nil))
	same(t, waited.Reason, okami.ReasonInput)
	same(t, waited.ExitCode, nil)
	same(t, waited.StartedAt.After(before) && waited.EndedAt.IsZero(), true)

	waited = must(job.WriteAndWait(ctx, "you", patience, &okami.WriteAndWaitOptions{Pattern: "^hello"}))
	same(t, waited.Line, "hello you")
	same(t, must(job.Write(ctx, "", nil)).ID, job.ID())
	must(job.Write(ctx, "", &okami.WriteOptions{EOF: true}))
	waited = must(job.Wait(ctx, toItsEnd))
	same(t, *waited.ExitCode, 3)
	same(t, waited.Owner, "builder")
}

func TestEmptyDataIsEnterOnlyWhenNothingElseIsSent(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.Start(ctx, `echo "lines: $(wc -l)"`, interactive))
	must(job.Write(ctx, "", nil))
	must(job.Write(ctx, "", &okami.WriteOptions{EOF: true}))
	must(job.Wait(ctx, toItsEnd))
	same(t, must(job.Log(ctx, &okami.LogOptions{Grep: "lines"})).Text, "lines: 1")
}

func TestOptionsReachTheJob(t *testing.T) {
	ctx, _, agent := setUp(t)
	options := &okami.RunOptions{Env: map[string]string{"WORD": "set"}, Stdin: []byte("fed\n"), Name: "job"}
	same(t, must(agent.Run(ctx, "echo $WORD; cat", options)).Output, "set\nfed")
	same(t, must(agent.RunArgs(ctx, []string{"echo", "$HOME", "a  b"}, nil)).Output, "$HOME a  b")

	job := must(agent.Start(ctx, "sleep 600", &okami.StartOptions{MaxRuntime: 50 * time.Millisecond}))
	same(t, must(job.Wait(ctx, toItsEnd)).KilledBy, okami.KilledByMaxRuntime)
}

func TestZeroIsNotTheDefault(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.Start(ctx, "seq 30; sleep 600", nil))
	must(job.Wait(ctx, &okami.WaitOptions{Pattern: "^30$", Timeout: okami.Forever}))
	same(t, must(job.Wait(ctx, &okami.WaitOptions{Timeout: okami.Zero})).Reason, okami.ReasonTimeout)
	same(t, must(job.Poll(ctx, nil)).Offset, 10)
	same(t, must(job.Poll(ctx, &okami.PollOptions{Since: okami.SinceLine(0)})).Offset, 0)
	same(t, must(job.Log(ctx, &okami.LogOptions{Offset: -1})).Text, "30")
	later := &okami.WaitOptions{Pattern: "30", Since: okami.SinceNow, Timeout: okami.Zero}
	same(t, must(job.Wait(ctx, later)).Reason, okami.ReasonTimeout)

	none := &okami.FollowOptions{Lines: okami.Zero, SoFar: true}
	same(t, collect(t, ctx, must(job.Follow(ctx, none))), nil)
	same(t, collect(t, ctx, must(job.Follow(ctx, &okami.FollowOptions{SoFar: true})))[0].Offset, 10)
}

func TestSignalAndKill(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.StartArgs(ctx, []string{"sleep", "600"}, nil))
	must(job.Signal(ctx, "HUP"))
	same(t, must(job.Wait(ctx, toItsEnd)).Signal, "HUP")

	job = must(agent.Start(ctx, "trap '' TERM; echo up; sleep 600", nil))
	must(job.Wait(ctx, &okami.WaitOptions{Pattern: "up", Timeout: okami.Forever}))
	same(t, must(job.Kill(ctx, &okami.KillOptions{Grace: time.Millisecond})).Signal, "KILL")
}

func TestEventsTellOfAWatchAndAnExit(t *testing.T) {
	ctx, _, agent := setUp(t)
	events := closeAfter(t, must(agent.Events(ctx, &okami.EventsOptions{Cursor: "now"})))
	job := must(agent.Start(ctx, "echo ready; exit 2", &okami.StartOptions{Notify: true, Watch: []string{"^rea"}}))
	watch, exit := must(events.Next(ctx)), must(events.Next(ctx))
	same(t, []any{watch.Kind, watch.ID, watch.Line}, []any{okami.EventKindWatch, job.ID(), "ready"})
	same(t, []any{exit.Kind, exit.State, *exit.ExitCode}, []any{okami.EventKindExit, okami.EventStateExited, 2})
	same(t, must(agent.WaitEvents(ctx, &okami.WaitEventsOptions{Cursor: watch.Cursor})).Events, []okami.Event{exit})
}

func TestHighlightIsClickedAndTheScreenIsDrawn(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.Start(ctx, `stty -icanon -echo; printf '\e[?1049;1000;1006h\e[7mpick\e[m\n'; cat -v`, interactive))
	shown := must(job.Wait(ctx, &okami.WaitOptions{Pattern: "pick", Until: okami.UntilExit}))
	same(t, shown.Highlights, []okami.Highlight{{Row: 0, Col: 0, Text: "pick"}})
	must(job.Write(ctx, "", &okami.WriteOptions{Click: &okami.Position{}, Scroll: -1, Cols: 60, Rows: 5}))
	echoed := must(job.Wait(ctx, &okami.WaitOptions{Pattern: "<64.*M", Until: okami.UntilExit}))
	same(t, echoed.Line, "^[[<0;1;1M^[[<0;1;1m^[[<64;1;1M")
	same(t, must(closeAfter(t, must(job.Screen(ctx))).Cursor()).Row, 1)
	same(t, string(must(job.Screenshot(ctx, nil))[1:4]), "PNG")
}
