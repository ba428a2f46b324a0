package okami

import "context"

// A Stream gives items as they come. Each goes to one caller of Next.
type Stream[T any] struct {
	handle *handle
	decode decoder[T]
}

func asStream[T any](decode decoder[T]) decoder[*Stream[T]] {
	return func(r *reply) (*Stream[T], error) {
		return &Stream[T]{newHandle(r.takeObject()), orEOF(decode)}, nil
	}
}

// Next waits for the next item, and returns io.EOF at the end. A wait that ctx ends loses no item.
func (s *Stream[T]) Next(ctx context.Context) (T, error) {
	return call(ctx, s.handle, newArguments("next"), s.decode)
}

// Close ends the stream. That of [Workspace.ExecStream] takes its command with it. The error is
// always nil.
func (s *Stream[T]) Close() error {
	s.handle.close()
	return nil
}
