//! The error for a backend that cannot start.

use crate::policy::Backend;
use crate::{Error, ErrorCode};

pub(crate) fn unavailable(backend: Backend, cause: impl std::fmt::Display) -> Error {
    let message = format!("the backend {backend} cannot start, so nothing ran: {cause}");
    Error::new(ErrorCode::IsolationUnavailable, message)
}
