//! The Rust examples in the README and the docs, run as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/embedding.md")]
#[doc = include_str!("../../docs/sandbox.md")]
#[doc = include_str!("../../docs/screen.md")]
struct Docs;
