package okami

// #include <okami.h>
import "C"

import (
	"context"
	"encoding/json"
	"math"
	"time"
)

// Process is one command that runs in the background, and outlives this program.
type Process struct{ handle *C.okami_process }

// Options says how to start a process. The zero value runs it on pipes, in the workspace.
type Options struct {
	Name        string            `json:"name,omitempty"`
	Dir         string            `json:"cwd,omitempty"`
	Env         map[string]string `json:"env,omitempty"`   // laid over this program's
	Watch       []string          `json:"watch,omitempty"` // patterns whose matches are events
	Notify      bool              `json:"notify"`          // its end is an event
	Interactive bool              `json:"interactive"`     // it has a terminal to write to
	Ephemeral   bool              `json:"ephemeral"`       // it ends with this program
}

// Status is how a process or a command stands.
type Status struct {
	State    string `json:"state"`
	ExitCode *int   `json:"exit_code"` // nil while it runs, and if nobody saw its end
	Output   string `json:"output"`
	Reason   string `json:"reason"` // why a wait ended: "exited", "matched" or "input"
	Line     string `json:"line"`   // the line that matched
}

// The context bounds a wait, so the library's own timeout is not used.
var forever = C.double(math.Inf(1))

// Start starts a shell line, and returns once it runs.
func (w *Workspace) Start(cmd string, options Options) (*Process, error) {
	encoded, err := json.Marshal(options)
	if err != nil {
		return nil, err
	}
	return newProcess(func(c *call, out **C.okami_process) *C.okami_error {
		return C.okami_process_start(w.handle, c.text(cmd), c.text(string(encoded)), out)
	})
}

// Process finds a process by its id or its name.
func (w *Workspace) Process(reference string) (*Process, error) {
	return newProcess(func(c *call, out **C.okami_process) *C.okami_error {
		return C.okami_process_find(w.handle, c.text(reference), out)
	})
}

func newProcess(f func(*call, **C.okami_process) *C.okami_error) (*Process, error) {
	p := new(Process)
	err := invoke(context.Background(), nil, func(c *call) *C.okami_error { return f(c, &p.handle) })
	if err != nil {
		return nil, err
	}
	return p, nil
}

// ID returns its id.
func (p *Process) ID() string { return C.GoString(C.okami_process_id(p.handle)) }

// Wait waits until it ends or asks for input.
func (p *Process) Wait(ctx context.Context) (status Status, err error) {
	err = invoke(ctx, &status, func(c *call) *C.okami_error {
		return C.okami_process_wait(p.handle, forever, nil, nil, c.cancel, c.result)
	})
	return status, err
}

// WaitFor waits until it ends or a line matches a regular expression.
func (p *Process) WaitFor(ctx context.Context, pattern string) (status Status, err error) {
	err = invoke(ctx, &status, func(c *call) *C.okami_error {
		options := c.text(`{"ends_on_input": false}`)
		return C.okami_process_wait(p.handle, forever, c.text(pattern), options, c.cancel, c.result)
	})
	return status, err
}

// WriteLine types a line at an interactive process.
func (p *Process) WriteLine(ctx context.Context, line string) error {
	return invoke(ctx, nil, func(c *call) *C.okami_error {
		return C.okami_process_write(p.handle, c.text(line), nil, c.cancel, nil)
	})
}

// Kill sends it and its descendants TERM, then KILL after grace, and returns once all have gone.
func (p *Process) Kill(ctx context.Context, grace time.Duration) (status Status, err error) {
	err = invoke(ctx, &status, func(c *call) *C.okami_error {
		return C.okami_process_kill(p.handle, C.double(grace.Seconds()), c.cancel, c.result)
	})
	return status, err
}

// Close frees the handle.
func (p *Process) Close() {
	C.okami_process_free(p.handle)
	p.handle = nil
}
