//! The library's objects, as values that JavaScript holds.

use std::cell::RefCell;

use napi::Result;
use napi::bindgen_prelude::{External, ExternalRef, FunctionCallContext};
use okami_core::operations::Handle;

/// It lets go of its object when it is collected.
pub(crate) type Held = RefCell<Handle>;

pub(crate) fn wrap(handle: Handle) -> External<Held> {
    External::new(RefCell::new(handle))
}

/// The library itself, whose operations make the other handles.
pub(crate) fn library(_: FunctionCallContext) -> Result<External<Held>> {
    okami_core::operations::set_renderer(okami_image::png, okami_image::svg);
    Ok(wrap(Handle::library()))
}

/// Lets go of a handle's object now.
pub(crate) fn release(given: FunctionCallContext) -> Result<()> {
    given.get::<ExternalRef<Held>>(0)?.replace(Handle::library());
    Ok(())
}
