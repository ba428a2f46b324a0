package okami

// #include <okami.h>
import "C"

import "context"

// Terminal is a named, long-lived shell that a person and agents share.
type Terminal struct{ handle *C.okami_terminal }

// Terminal opens a terminal, or finds it open, and returns once its prompt is up.
func (w *Workspace) Terminal(ctx context.Context, name string) (*Terminal, error) {
	t := new(Terminal)
	err := invoke(ctx, nil, func(c *call) *C.okami_error {
		return C.okami_terminal_open(w.handle, c.text(name), nil, c.cancel, &t.handle)
	})
	if err != nil {
		return nil, err
	}
	return t, nil
}

// Run waits up to a minute for a free prompt, runs a command, and waits until that ends or asks for
// input.
func (t *Terminal) Run(ctx context.Context, cmd string) (status Status, err error) {
	err = invoke(ctx, &status, func(c *call) *C.okami_error {
		options := c.text(`{"wait_for_prompt": 60}`)
		return C.okami_terminal_run(t.handle, c.text(cmd), forever, options, c.cancel, c.result)
	})
	return status, err
}

// End ends its shell and all that runs in it.
func (t *Terminal) End(ctx context.Context) error {
	return invoke(ctx, nil, func(c *call) *C.okami_error {
		return C.okami_terminal_close(t.handle, c.cancel, nil)
	})
}

// Close frees the handle.
func (t *Terminal) Close() {
	C.okami_terminal_free(t.handle)
	t.handle = nil
}
