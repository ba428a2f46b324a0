// Package okami supervises processes and shared terminals. It calls Okami's C library, which
// pkg-config must be able to find.
//
// Begin with [Open], which gives a [Workspace].
//
// # Contexts
//
// Whatever can wait takes a context. Once that is done, the call fails with an error that matches
// the context's own under [errors.Is]. What has started goes on, except the command of
// [Workspace.Exec]. A wait also has a Timeout, which gives a result and no error.
//
// # Options
//
// Options come last, and may be nil. A field's zero value selects its default; use [Zero] to ask
// for 0 itself, and [Forever] for no limit on a time.
//
// # Handles
//
// Any number of goroutines can use a handle, and close it, at once. Close ends the calls that are
// under way on that handle, and waits for them. They and later ones fail with [ErrClosed]. A handle
// that becomes unreachable is closed by the garbage collector.
package okami
