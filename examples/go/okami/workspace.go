// Package okami supervises processes and shared terminals through Okami's C library.
//
// A call that waits takes a context. When that is done the call returns its error, and what has
// started goes on. Handles are safe for concurrent use, except that Close must not overlap another
// call on the same handle. Closing a handle leaves its job running.
package okami

// #include <okami.h>
import "C"

import (
	"context"
	"encoding/json"
)

// Workspace is a folder whose processes are supervised, as one actor sees it.
type Workspace struct{ handle *C.okami_workspace }

func newWorkspace(f func(*call, **C.okami_workspace) *C.okami_error) (*Workspace, error) {
	w := new(Workspace)
	err := invoke(context.Background(), nil, func(c *call) *C.okami_error { return f(c, &w.handle) })
	if err != nil {
		return nil, err
	}
	return w, nil
}

// Open opens the workspace in folder, acting as the human.
func Open(folder string) (*Workspace, error) {
	return newWorkspace(func(c *call, out **C.okami_workspace) *C.okami_error {
		return C.okami_workspace_open(c.text(folder), out)
	})
}

// Agent returns a new handle on the same workspace, which acts as the named agent.
func (w *Workspace) Agent(name string) (*Workspace, error) {
	return newWorkspace(func(c *call, out **C.okami_workspace) *C.okami_error {
		return C.okami_workspace_agent(w.handle, c.text(name), out)
	})
}

// Call runs any tool. Its arguments are encoded as JSON, and its result is decoded into result.
// Either may be nil.
func (w *Workspace) Call(ctx context.Context, tool string, arguments, result any) error {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	return invoke(ctx, result, func(c *call) *C.okami_error {
		return C.okami_call(w.handle, c.text(tool), c.text(string(encoded)), c.cancel, c.result)
	})
}

// Close frees the handle. Ephemeral jobs end with the last handle that came from one Open.
func (w *Workspace) Close() {
	C.okami_workspace_free(w.handle)
	w.handle = nil
}

// Tools returns every tool's definition, for a model. The format is "mcp", "openai",
// "openai-responses" or "anthropic".
func Tools(format string) (tools []json.RawMessage, err error) {
	err = invoke(context.Background(), &tools, func(c *call) *C.okami_error {
		return C.okami_tools(c.text(format), c.result)
	})
	return tools, err
}
