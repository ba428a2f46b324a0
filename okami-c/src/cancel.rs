//! Ending a wait from another thread.

/// A token that ends the waits of the calls it is passed to.
pub struct Cancel(pub(crate) okami_core::Cancel);

/// A token that has not fired. Never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_new() -> Box<Cancel> {
    Box::new(Cancel(okami_core::Cancel::default()))
}

/// Makes each call that waits under this token, and each later call with it, fail as
/// "interrupted". What has started goes on. It is safe in a signal handler, and takes NULL.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_fire(cancel: Option<&Cancel>) {
    if let Some(cancel) = cancel {
        cancel.0.fire();
    }
}

/// Frees a token.
#[unsafe(no_mangle)]
pub extern "C" fn okami_cancel_free(cancel: Option<Box<Cancel>>) {
    drop(cancel);
}
