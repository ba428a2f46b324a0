//! Sets the linker's flags for a Node module. One keeps it loaded after the worker thread that
//! loaded it has ended, since its own threads may still run.

fn main() {
    napi_build::setup();
}
