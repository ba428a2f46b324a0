// Supervise runs a job that outlives this program.
//
//	supervise NAME CMD    starts it and waits
//	supervise NAME        waits for the one that an earlier run started
//
// It prints the job's output and exits with its code. Ctrl-C ends only the wait.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"okami"
)

func main() {
	if len(os.Args) < 2 || len(os.Args) > 3 {
		fmt.Fprintln(os.Stderr, "usage: supervise NAME [CMD]")
		os.Exit(2)
	}
	code, err := supervise(os.Args[1], os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 125
	}
	os.Exit(code)
}

func supervise(name string, cmd []string) (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	workspace, err := okami.Open(ctx, ".")
	if err != nil {
		return 0, err
	}
	defer workspace.Close()

	var job *okami.Process
	if len(cmd) == 0 {
		job, err = workspace.Process(ctx, name)
	} else if job, err = workspace.Start(ctx, cmd[0], &okami.StartOptions{Name: name}); err == nil {
		fmt.Fprintln(os.Stderr, "started", job.ID())
	}
	if err != nil {
		return 0, err
	}
	defer job.Close()

	status, err := job.Wait(ctx, &okami.WaitOptions{Timeout: okami.Forever})
	if errors.Is(err, context.Canceled) {
		return 0, fmt.Errorf("the job goes on; collect it with: supervise %s", name)
	} else if err != nil {
		return 0, err
	}
	fmt.Println(status.Output)
	if status.ExitCode == nil {
		return 0, fmt.Errorf("the job is %s, with no exit code", status.State)
	}
	return *status.ExitCode, nil
}
