// The calls into the C library.

package okami

// #cgo pkg-config: okami
// #include <okami.h>
// #include <stdlib.h>
import "C"

import "unsafe"

// Version returns the C library's version, such as "0.1.0".
func Version() string { return C.GoString(C.okami_version()) }

// An object is one of the library's handles. The zero value is the library itself.
type object struct{ pointer *C.okami_handle }

func (o object) free() { C.okami_handle_free(o.pointer) }

// A token ends the wait of the call that it is passed to.
type token struct{ pointer *C.okami_cancel }

func newToken() token { return token{C.okami_cancel_new()} }
func (t token) fire() { C.okami_cancel_fire(t.pointer) }
func (t token) free() { C.okami_cancel_free(t.pointer) }

// A reply holds at most one of JSON, bytes and a new object.
type reply struct {
	result *C.okami_result
	bytes  *C.okami_bytes
	object object
}

// operate calls an operation, and blocks this goroutine's thread until it returns.
func (o object) operate(name string, arguments, data []byte, cancel token) (*reply, *Error) {
	cName, cArguments := C.CString(name), C.CString(string(arguments))
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cArguments))
	var start unsafe.Pointer
	if len(data) > 0 {
		start = unsafe.Pointer(&data[0])
	}
	r := new(reply)
	failure := C.okami_operation(o.pointer, cName, cArguments, start, C.size_t(len(data)),
		cancel.pointer, &r.result, &r.bytes, &r.object.pointer)
	if failure != nil {
		defer C.okami_error_free(failure)
		return nil, parseError(C.GoString(C.okami_error_json(failure)))
	}
	return r, nil
}

func (r *reply) isEmpty() bool { return *r == reply{} }

func (r *reply) json() []byte {
	if r.result == nil {
		return []byte("null")
	}
	return []byte(C.GoString(C.okami_result_json(r.result)))
}

func (r *reply) data() []byte { return copyBytes(r.bytes) }

// field copies a field that holds bytes, which the JSON lacks.
func (r *reply) field(name string) []byte {
	path := C.CString("/" + name)
	defer C.free(unsafe.Pointer(path))
	return copyBytes(C.okami_result_bytes(r.result, path))
}

// takeObject makes the caller its owner.
func (r *reply) takeObject() object {
	taken := r.object
	r.object = object{}
	return taken
}

func (r *reply) free() {
	C.okami_result_free(r.result)
	C.okami_bytes_free(r.bytes)
	if r.object.pointer != nil {
		r.object.free()
	}
}

// C.GoBytes stops at 2 GiB.
func copyBytes(bytes *C.okami_bytes) []byte {
	start := (*byte)(unsafe.Pointer(C.okami_bytes_data(bytes)))
	return append([]byte{}, unsafe.Slice(start, C.okami_bytes_len(bytes))...)
}
