//! What a keeper and its clients say. An input is a byte for the chunking, then a connection's
//! bytes. They are cut into frames, and each of their lines is read as every type of message.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use okami_core::fuzzing::{RELAYS, frames};
use okami_fuzz::set_a_number;

fuzz_target!(|input: &[u8]| {
    let [chunking, bytes @ ..] = input else { return };
    assert_eq!(
        frames(bytes, 1 + usize::from(*chunking)),
        frames(bytes, 4096),
        "chunking changed a frame"
    );
    for line in bytes.split(|&byte| byte == b'\n') {
        for (relay, sent) in RELAYS.iter().filter_map(|relay| Some((relay, relay(line)?))) {
            assert_eq!(relay(&sent).as_ref(), Some(&sent), "{}", String::from_utf8_lossy(&sent));
        }
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    set_a_number(&mut data[..most], size, seed).unwrap_or_else(|| fuzzer_mutate(data, size, most))
});
