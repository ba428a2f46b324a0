//! `okami.node`: the core's operations behind one kind of handle, for the typed package in `lib/`.
//!
//! `lib/native.ts` declares what it exports. napi-rs turns a panic in one of those into an exception.

mod calls;
mod handle;
mod logging;
mod outcome;

use napi::bindgen_prelude::{
    FunctionCallContext, Object, ToNapiValue, register_module_export_hook,
};
use napi::{Env, Result, sys};

napi::ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn register() {
        register_module_export_hook(export_all);
    }
}

/// Node calls it once in each thread that loads the module.
fn export_all(raw_env: sys::napi_env, raw_exports: sys::napi_value) -> Result<sys::napi_value> {
    let (env, exports) = (&Env::from_raw(raw_env), &mut Object::from_raw(raw_env, raw_exports));
    export(env, exports, "library", handle::library)?;
    export(env, exports, "release", handle::release)?;
    export(env, exports, "compute", calls::compute)?;
    export(env, exports, "newCalls", calls::new)?;
    export(env, exports, "submit", calls::submit)?;
    export(env, exports, "cancel", calls::cancel)?;
    export(env, exports, "logToStderr", logging::log_to_stderr)?;
    Ok(raw_exports)
}

fn export<T: ToNapiValue + 'static>(
    env: &Env,
    exports: &mut Object,
    name: &str,
    function: fn(FunctionCallContext) -> Result<T>,
) -> Result<()> {
    exports.set(name, env.create_function_from_closure::<(), _, _>(name, function)?)
}
