package okami_test

import (
	"bytes"
	"io/fs"
	"syscall"
	"testing"
	"time"

	"okami"
)

func everyByte(times int) []byte {
	all := make([]byte, 256)
	for index := range all {
		all[index] = byte(index)
	}
	return bytes.Repeat(all, times)
}

func TestExecKeepsEveryByte(t *testing.T) {
	ctx, _, agent := setUp(t)
	input := everyByte(4096)
	done := must(agent.Exec(ctx, `cat; printf 'e\r\0' >&2; exit 3`, &okami.ExecOptions{Stdin: input}))
	same(t, bytes.Equal(done.Stdout, input), true)
	same(t, done.Stderr, []byte("e\r\x00"))
	same(t, *done.ExitCode, 3)
	same(t, string(must(agent.ExecArgs(ctx, []string{"printf", "%s|", "$HOME", "a b"}, nil)).Stdout), "$HOME|a b|")
	same(t, must(agent.Exec(ctx, "sleep 600", &okami.ExecOptions{Timeout: time.Millisecond})).TimedOut, true)
	same(t, must(agent.Exec(ctx, "true", &okami.ExecOptions{Timeout: okami.Forever})).TimedOut, false)
}

func TestExecStreamGivesChunksAndThenTheEnd(t *testing.T) {
	ctx, _, agent := setUp(t)
	input := everyByte(1024)
	items := collect(t, ctx, must(agent.ExecStream(ctx, "cat; echo no >&2; exit 4", &okami.ExecStreamOptions{Stdin: input})))
	got, last := map[okami.OutputStream][]byte{}, items[len(items)-1]
	for _, item := range items[:len(items)-1] {
		same(t, item.Executed, nil)
		got[item.Chunk.Stream] = append(got[item.Chunk.Stream], item.Chunk.Data...)
	}
	same(t, bytes.Equal(got[okami.OutputStreamStdout], input), true)
	same(t, string(got[okami.OutputStreamStderr]), "no\n")
	same(t, last.Chunk, nil)
	same(t, *last.Executed.ExitCode, 4)
}

func TestFilesKeepEveryByte(t *testing.T) {
	ctx, _, agent := setUp(t)
	for _, data := range [][]byte{everyByte(2), {}} {
		ok(t, agent.WriteFile(ctx, "new/file", data, nil))
		same(t, must(agent.ReadFile(ctx, "new/file", nil)), data)
	}
	is(t, second(agent.ReadFile(ctx, "missing", nil)), fs.ErrNotExist)
	is(t, second(agent.ReadFile(ctx, "new", nil)), syscall.EISDIR)
}
