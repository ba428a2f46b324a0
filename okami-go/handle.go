// The life of a handle, and of each call on it.

package okami

import (
	"context"
	"runtime"
	"sync"
)

// A handle owns an object, and frees it once no call is using it.
type handle struct {
	object object
	once   sync.Once

	mutex  sync.Mutex
	closed chan struct{}
	calls  sync.WaitGroup
}

// The library's own handle is never closed.
var library = &handle{}

func newHandle(o object) *handle {
	h := &handle{object: o, closed: make(chan struct{})}
	// Freeing a session waits for its child, and all finalizers share one goroutine.
	runtime.SetFinalizer(h, func(h *handle) { go h.close() })
	return h
}

// enter counts a call in, unless the handle is closed.
func (h *handle) enter() bool {
	if h == nil {
		return false
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.isClosed() {
		return false
	}
	h.calls.Add(1)
	return true
}

func (h *handle) isClosed() bool {
	select {
	case <-h.closed:
		return true
	default:
		return false
	}
}

func (h *handle) close() {
	if h == nil {
		return
	}
	h.once.Do(func() {
		runtime.SetFinalizer(h, nil)
		h.mutex.Lock()
		close(h.closed)
		h.mutex.Unlock()
		h.calls.Wait()
		h.object.free()
	})
}

// watch returns a token that fires when ctx is done or the handle closes, and what frees it.
func (h *handle) watch(ctx context.Context) (cancel token, stop func()) {
	cancel = newToken()
	returned, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		select {
		case <-ctx.Done():
			cancel.fire()
		case <-h.closed:
			cancel.fire()
		case <-returned:
		}
	}()
	return cancel, func() {
		close(returned)
		<-stopped
		cancel.free()
	}
}

// call makes a call that can wait.
func call[T any](ctx context.Context, h *handle, a *arguments, decode decoder[T]) (none T, _ error) {
	if !h.enter() {
		return none, closedError(a.operation)
	}
	defer h.calls.Done()
	if err := ctx.Err(); err != nil {
		return none, &Error{Code: ErrInterrupted, Message: a.operation + ": " + err.Error(), cause: err}
	}
	cancel, stop := h.watch(ctx)
	defer stop()
	value, err := operate(h, a, cancel, decode)
	if failure, ok := err.(*Error); ok && failure.Code == ErrInterrupted {
		if failure.cause = ctx.Err(); failure.cause != nil {
			failure.Message = failure.cause.Error() + ": " + failure.Message
		} else if h.isClosed() {
			return none, closedError(a.operation)
		}
	}
	return value, err
}

// compute makes a call that never waits, and so needs no token.
func compute[T any](h *handle, a *arguments, decode decoder[T]) (none T, _ error) {
	if !h.enter() {
		return none, closedError(a.operation)
	}
	defer h.calls.Done()
	return operate(h, a, token{}, decode)
}

func operate[T any](h *handle, a *arguments, cancel token, decode decoder[T]) (none T, _ error) {
	encoded, err := a.encode()
	if err != nil {
		return none, err
	}
	r, failure := h.object.operate(a.operation, encoded, a.data, cancel)
	if failure != nil {
		return none, failure
	}
	defer r.free()
	return decode(r)
}
