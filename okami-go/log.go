package okami

// #include <okami.h>
// extern void okamiGoLog(char *level, char *message, void *context);
import "C"

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

var (
	// logMutex keeps logger and the library's callback in step.
	logMutex sync.Mutex
	logger   atomic.Pointer[func(level, message string)]
)

// SetLog has log told of each failure that no call returns, or nobody for nil. The level is "error",
// "warn", "info" or "debug". It is called for one at a time, and must not call this package.
func SetLog(log func(level, message string)) {
	logMutex.Lock()
	defer logMutex.Unlock()
	if log == nil {
		C.okami_set_log(nil, nil)
		logger.Store(nil)
		return
	}
	logger.Store(&log)
	C.okami_set_log(C.okami_log_callback(C.okamiGoLog), nil)
}

//export okamiGoLog
func okamiGoLog(level, message *C.char, _ unsafe.Pointer) {
	// A panic must not unwind through the library, and has no caller to go to.
	defer func() { _ = recover() }()
	(*logger.Load())(C.GoString(level), C.GoString(message))
}
