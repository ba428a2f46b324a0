package okami_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"okami"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open() (context.Context, *okami.Workspace) {
	ctx := context.Background()
	workspace, err := okami.Open(ctx, ".")
	check(err)
	return ctx, workspace
}

func ExampleWorkspace_Exec() {
	ctx, workspace := open()
	defer workspace.Close()

	done, err := workspace.Exec(ctx, "tr a-z A-Z", &okami.ExecOptions{Stdin: []byte("exact\r\n")})
	check(err)
	fmt.Printf("%q, exit %d\n", done.Stdout, *done.ExitCode)
	// Output: "EXACT\r\n", exit 0
}

func ExampleWorkspace_ExecStream() {
	ctx, workspace := open()
	defer workspace.Close()

	stream, err := workspace.ExecStream(ctx, "seq 2", nil)
	check(err)
	defer stream.Close()
	for {
		item, err := stream.Next(ctx)
		if err == io.EOF {
			break
		}
		check(err)
		if item.Chunk != nil {
			os.Stdout.Write(item.Chunk.Data)
		} else {
			fmt.Println("exit", *item.Executed.ExitCode)
		}
	}
	// Output:
	// 1
	// 2
	// exit 0
}

// A context ends the wait, and leaves the job alone.
func ExampleProcess_Wait() {
	ctx, workspace := open()
	defer workspace.Close()
	job, err := workspace.Start(ctx, "sleep 600", &okami.StartOptions{Ephemeral: true})
	check(err)
	defer job.Close()

	brief, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	_, err = job.Wait(brief, nil)
	fmt.Println(errors.Is(err, context.DeadlineExceeded))

	killed, err := job.Kill(ctx, nil)
	check(err)
	fmt.Println(killed.State, killed.Signal)
	// Output:
	// true
	// exited TERM
}

func ExampleProcess_WriteAndWait() {
	ctx, workspace := open()
	defer workspace.Close()
	repl, err := workspace.Start(ctx, `while read -r sum; do echo "= $((sum))"; done`,
		&okami.StartOptions{Interactive: true, Ephemeral: true})
	check(err)
	defer repl.Close()
	defer repl.Kill(ctx, nil)

	answer, err := repl.WriteAndWait(ctx, "6*7", time.Minute, &okami.WriteAndWaitOptions{Pattern: `^= \d+`})
	check(err)
	fmt.Println(answer.Line)
	// Output: = 42
}

func ExampleTerminal_Run() {
	ctx, workspace := open()
	defer workspace.Close()
	terminal, err := workspace.Terminal(ctx, "main", &okami.TerminalOptions{Shell: "bash"})
	check(err)
	defer terminal.Close()
	defer terminal.End(ctx)

	whenFree := &okami.TerminalRunOptions{WaitForPrompt: time.Minute}
	_, err = terminal.Run(ctx, "WORD=kept", whenFree)
	check(err)
	command, err := terminal.Run(ctx, "echo $WORD", whenFree)
	check(err)
	fmt.Println(command.Output)
	// Output: kept
}

func ExampleToolbox() {
	ctx, workspace := open()
	defer workspace.Close()
	agent, err := workspace.Agent("builder")
	check(err)
	defer agent.Close()
	toolbox, err := agent.Toolbox(ctx, "shell")
	check(err)
	defer toolbox.Close()

	// The model has been given toolbox.Definitions, and has asked for this.
	text, err := toolbox.Call(ctx, "run_shell", map[string]any{"cmd": "echo hello"}, nil)
	check(err)
	_, output, _ := strings.Cut(text, "\n\n")
	fmt.Println(output)
	// Output: hello
}

func ExampleError() {
	ctx, workspace := open()
	defer workspace.Close()
	agent, err := workspace.Agent("builder")
	check(err)
	defer agent.Close()

	_, err = agent.Start(ctx, "cat .env", nil)
	var refusal *okami.Error
	if errors.As(err, &refusal) {
		fmt.Println(refusal.Code, refusal.Rule)
	}
	// Output: policy_denied env_file
}
