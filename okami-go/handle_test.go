package okami_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"okami"
)

func inBackground(work func() error) <-chan error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return done
}

func TestDeadlineEndsEveryKindOfWaitAndNothingElse(t *testing.T) {
	ctx, human, _ := setUp(t)
	job := must(human.Start(ctx, "sleep 600", interactive))
	terminal := must(human.Terminal(ctx, "main", nil))
	must(terminal.Run(ctx, "echo up; sleep 600", &okami.TerminalRunOptions{WaitForPrompt: patience, Pattern: "^up"}))
	session := closeAfter(t, must(okami.NewSession(ctx, "sleep 600", nil)))
	follow, events := closeAfter(t, must(job.Follow(ctx, nil))), closeAfter(t, must(human.Events(ctx, nil)))
	stream := closeAfter(t, must(human.ExecStream(ctx, "sleep 600", nil)))
	viewer := closeAfter(t, must(job.Attach(ctx, nil)))

	for name, wait := range map[string]func(context.Context) error{
		"process": func(ctx context.Context) error { return second(job.Wait(ctx, toItsEnd)) },
		"prompt":  func(ctx context.Context) error { return second(terminal.Run(ctx, "true", atThePrompt)) },
		"command": func(ctx context.Context) error { return second(terminal.Wait(ctx, nil)) },
		"session": func(ctx context.Context) error { return second(session.Wait(ctx, nil)) },
		"follow":  func(ctx context.Context) error { return second(follow.Next(ctx)) },
		"events":  func(ctx context.Context) error { return second(events.Next(ctx)) },
		"exec":    func(ctx context.Context) error { return second(stream.Next(ctx)) },
		"viewer": func(ctx context.Context) (err error) {
			for err == nil {
				_, err = viewer.Read(ctx, nil)
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
			defer cancel()
			is(t, refusal(t, wait(brief), okami.ErrInterrupted), context.DeadlineExceeded)
		})
	}
	same(t, len(must(human.List(ctx, &okami.ListOptions{State: okami.PhaseRunning})).Processes), 3)
	same(t, must(session.State(ctx)).State, okami.PhaseRunning)
}

func TestCancelKillsTheCommandOfExec(t *testing.T) {
	ctx, _, agent := setUp(t)
	inner, cancel := context.WithCancel(ctx)
	done := inBackground(func() error { return second(agent.Exec(inner, "sleep 600", &okami.ExecOptions{Name: "job"})) })
	job := awaitProcess(t, ctx, agent, "job")
	cancel()
	is(t, <-done, context.Canceled)
	same(t, must(job.Wait(ctx, toItsEnd)).KilledBy, okami.KilledByRequest)

	is(t, second(agent.Start(inner, "true", &okami.StartOptions{Name: "late"})), context.Canceled)
	is(t, second(agent.Process(ctx, "late")), okami.ErrNotFound)
}

func TestCancelledWaitsLoseNoItem(t *testing.T) {
	ctx, _, agent := setUp(t)
	stream := closeAfter(t, must(agent.ExecStream(ctx, "for n in {1..200}; do /bin/echo $n; done", nil)))
	var got, wanted strings.Builder
	for round := 0; ; round++ {
		brief, cancel := context.WithTimeout(ctx, time.Duration(round%50)*20*time.Microsecond)
		item, err := stream.Next(brief)
		cancel()
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			continue
		}
		if ok(t, err); item.Chunk == nil {
			break
		}
		got.Write(item.Chunk.Data)
	}
	for n := 1; n <= 200; n++ {
		fmt.Fprintln(&wanted, n)
	}
	same(t, got.String(), wanted.String())
}

func TestCloseEndsCallsUnderWayAndNotTheJob(t *testing.T) {
	ctx, human, agent := setUp(t)
	done := inBackground(func() error {
		return second(agent.Run(context.Background(), "sleep 600", &okami.RunOptions{Name: "job", Timeout: patience}))
	})
	job := awaitProcess(t, ctx, human, "job")
	ok(t, agent.Close())
	refusal(t, <-done, okami.ErrClosed)
	is(t, second(agent.List(ctx, nil)), okami.ErrClosed)
	is(t, second(agent.Agent("other")), okami.ErrClosed)
	is(t, second(new(okami.Process).Info(ctx)), okami.ErrClosed)
	same(t, agent.Actor(), "builder")
	same(t, must(job.Info(ctx)).State, okami.PhaseRunning)
}

func TestManyGoroutinesUseAndCloseOneHandle(t *testing.T) {
	ctx, _, agent := setUp(t)
	job := must(agent.Start(ctx, "sleep 600", nil))
	var begun, ended sync.WaitGroup
	for n := 0; n < 16; n++ {
		begun.Add(1)
		ended.Add(1)
		go func(word string) {
			defer ended.Done()
			done, err := agent.ExecArgs(ctx, []string{"printf", word}, nil)
			if err != nil || string(done.Stdout) != word {
				t.Errorf("got %q and %v, want %s", done.Stdout, err, word)
			}
			begun.Done()
			if strings.HasSuffix(word, "0") {
				begun.Wait()
				job.Close()
			}
			for err == nil {
				_, err = job.Wait(ctx, &okami.WaitOptions{Timeout: 5 * time.Millisecond})
			}
			if !errors.Is(err, okami.ErrClosed) {
				t.Errorf("got %v", err)
			}
		}(fmt.Sprint(n))
	}
	ended.Wait()
}

func TestClosedOrCollectedStreamKillsItsCommand(t *testing.T) {
	ctx, _, agent := setUp(t)
	must(agent.ExecStream(ctx, "sleep 600", &okami.ExecStreamOptions{Name: "closed"})).Close()
	must(agent.ExecStream(ctx, "sleep 600", &okami.ExecStreamOptions{Name: "dropped"}))
	for _, name := range []string{"closed", "dropped"} {
		job := awaitProcess(t, ctx, agent, name)
		eventually(t, name+" is killed", func() bool {
			if name == "dropped" {
				runtime.GC()
			}
			return must(job.Info(ctx)).KilledBy == okami.KilledByRequest
		})
	}
}

func TestCallsLeaveNoDescriptorOrGoroutine(t *testing.T) {
	ctx, _, agent := setUp(t)
	descriptors := func() int { return len(must(os.ReadDir("/dev/fd"))) }
	must(agent.Settings(ctx))
	open, running := descriptors(), runtime.NumGoroutine()
	for n := 0; n < 100; n++ {
		must(agent.Settings(ctx))
		is(t, second(agent.Process(ctx, "nobody")), okami.ErrNotFound)
	}
	eventually(t, "all are gone", func() bool { return descriptors() <= open && runtime.NumGoroutine() <= running })
}
