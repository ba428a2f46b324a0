package okami_test

import (
	"io"
	"strings"
	"testing"

	"okami"
)

var atThePrompt = &okami.TerminalRunOptions{WaitForPrompt: patience, Timeout: okami.Forever}

func TestTerminalKeepsItsShell(t *testing.T) {
	ctx, _, agent := setUp(t)
	terminal := must(agent.Terminal(ctx, "main", &okami.TerminalOptions{RC: okami.Ptr(false), Cols: 90}))
	same(t, terminal.Name(), "main")
	must(terminal.Run(ctx, "WORD=kept", atThePrompt))
	asked := must(terminal.Run(ctx, `read -r more; echo "$WORD $more"`, atThePrompt))
	same(t, asked.Reason, okami.ReasonInput)
	must(terminal.Write(ctx, "too", nil))
	done := must(terminal.Wait(ctx, &okami.TerminalWaitOptions{Command: asked.Command, Until: okami.UntilExit}))
	same(t, done.Output, "too\nkept too")

	must(terminal.Run(ctx, "echo up; sleep 600", &okami.TerminalRunOptions{WaitForPrompt: patience, Pattern: "^up"}))
	same(t, must(terminal.Cancel(ctx, nil)).State, okami.CommandStateCancelled)
	text := must(terminal.Read(ctx, &okami.ReadOptions{View: okami.ViewBuffer, Grep: "^kept"}))
	same(t, []any{text.Text, text.Cols, text.Kind}, []any{"kept too", 90, okami.KindTerminal})
	same(t, must(terminal.End(ctx)).State, okami.PhaseExited)
}

func TestPersonAtAViewerComesFirst(t *testing.T) {
	ctx, human, agent := setUp(t)
	terminal := must(agent.Terminal(ctx, "main", nil))
	shared := must(human.FindTerminal(ctx, "main"))
	viewer := closeAfter(t, must(shared.Attach(ctx, &okami.AttachOptions{Cols: 80, Rows: 24})))
	screen := closeAfter(t, must(okami.NewScreen(&okami.ScreenOptions{Cols: 80, Rows: 24})))
	awaitDrawn := func(text string) {
		for !strings.Contains(must(screen.Text()), text) {
			ok(t, screen.Feed(must(viewer.Read(ctx, nil))))
		}
	}

	ok(t, viewer.SendKeys(ctx, []byte("echo $((6*7))x")))
	awaitDrawn("7))x")
	refusal(t, second(terminal.Run(ctx, "true", nil)), okami.ErrHumanTyping)
	ok(t, viewer.SendKeys(ctx, []byte("\r")))
	awaitDrawn("42x")
	same(t, must(viewer.Modes()).AlternateScreen, false)

	ok(t, viewer.Detach(ctx))
	var err error
	for err == nil {
		_, err = viewer.Read(ctx, nil)
	}
	same(t, err, io.EOF)
}

func TestSessionHasAScreenOfCells(t *testing.T) {
	ctx, _, _ := setUp(t)
	paint := `printf '\033[1;31mA\033[0;48;2;1;2;3mB\033[m\n'; read`
	session := closeAfter(t, must(okami.NewSession(ctx, paint, nil)))
	same(t, *must(session.WaitFor(ctx, "AB", &okami.WaitForOptions{Timeout: okami.Forever})), "AB")
	same(t, must(session.WaitFor(ctx, "never", &okami.WaitForOptions{Timeout: okami.Zero})), nil)
	screen := closeAfter(t, must(session.Screen(ctx)))
	same(t, must(screen.RowCells(0))[:2], []okami.Cell{
		{Text: "A", Width: 1, Bold: true, Foreground: &okami.Color{Index: 1}},
		{Text: "B", Width: 1, Background: &okami.Color{IsRGB: true, RGB: [3]uint8{1, 2, 3}}},
	})
	same(t, must(screen.RowCells(500)), nil)

	piped := closeAfter(t, must(okami.NewSessionArgs(ctx, []string{"false"}, &okami.SessionOptions{Pipes: true})))
	same(t, must(piped.Screen(ctx)), nil)
	same(t, *must(piped.Wait(ctx, nil)).ExitCode, 1)
}
