package okami_test

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"okami"
)

// How long to wait for what must happen.
const patience = 2 * time.Minute

// scratch holds the home, the records and every workspace.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "okami-go"); err != nil {
		log.Fatal(err)
	}
	os.Setenv("HOME", newFolder())
	os.Setenv("XDG_STATE_HOME", filepath.Join(scratch, "state"))
	os.Setenv("SHELL", "bash")
	// The examples open this one.
	if err := os.Chdir(newFolder()); err != nil {
		log.Fatal(err)
	}
	code := m.Run()
	os.RemoveAll(scratch)
	os.Exit(code)
}

// Not t.TempDir, which fails the test if a keeper that is leaving still writes there.
func newFolder() string { return must(os.MkdirTemp(scratch, "")) }

// must panics, since Go cannot pass a test along with both results of a call.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, wanted T) {
	t.Helper()
	if !reflect.DeepEqual(got, wanted) {
		t.Fatalf("got %#v, want %#v", got, wanted)
	}
}

func is(t *testing.T, err, wanted error) {
	t.Helper()
	if !errors.Is(err, wanted) {
		t.Fatalf("got %#v, want %v", err, wanted)
	}
}

func refusal(t *testing.T, err error, code okami.Code) (failure *okami.Error) {
	t.Helper()
	is(t, err, code)
	if !errors.As(err, &failure) || failure.Code != code {
		t.Fatalf("got %#v, want an *Error with the code %s", err, code)
	}
	return failure
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("never saw that %s", what)
		}
	}
}

func closeAfter[T io.Closer](t *testing.T, handle T) T {
	t.Cleanup(func() { handle.Close() })
	return handle
}

// setUp opens a new workspace, in which all that runs is killed after the test.
func setUp(t *testing.T) (ctx context.Context, human, agent *okami.Workspace) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	folder := newFolder()
	human = closeAfter(t, must(okami.Open(ctx, folder)))
	agent = closeAfter(t, must(human.Agent("builder")))
	t.Cleanup(func() {
		ctx := context.Background()
		workspace := must(okami.Open(ctx, folder))
		defer workspace.Close()
		for _, info := range must(workspace.List(ctx, &okami.ListOptions{State: okami.PhaseRunning})).Processes {
			job := must(workspace.Process(ctx, info.ID))
			must(job.Kill(ctx, &okami.KillOptions{Grace: okami.Zero}))
			job.Close()
		}
	})
	return ctx, human, agent
}

var (
	interactive = &okami.StartOptions{Interactive: true}
	toItsEnd    = &okami.WaitOptions{Until: okami.UntilExit, Timeout: okami.Forever}
)

// awaitProcess finds a process that is being started elsewhere.
func awaitProcess(t *testing.T, ctx context.Context, workspace *okami.Workspace, name string) (job *okami.Process) {
	t.Helper()
	eventually(t, name+" has started", func() bool {
		job, _ = workspace.Process(ctx, name)
		return job != nil
	})
	return closeAfter(t, job)
}

func collect[T any](t *testing.T, ctx context.Context, stream *okami.Stream[T]) (items []T) {
	t.Helper()
	defer stream.Close()
	for {
		item, err := stream.Next(ctx)
		if err == io.EOF {
			return items
		}
		ok(t, err)
		items = append(items, item)
	}
}
