//! What a keeper and its clients say. An input is a byte for the chunking, then a connection's
//! bytes, which are read as every type of message.

#![no_main]

use std::io::{BufReader, ErrorKind};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use okami_core::fuzzing::RELAYS;
use okami_fuzz::set_a_number;

fuzz_target!(|input: &[u8]| {
    let [chunking, bytes @ ..] = input else { return };
    for relay in RELAYS {
        let mut connection = BufReader::with_capacity(1 + usize::from(*chunking), bytes);
        // Each line is one message, whatever the line before it held.
        for mut line in bytes.split_inclusive(|&byte| byte == b'\n') {
            if !line.ends_with(b"\n") {
                break;
            }
            let sent = relay(&mut connection).unwrap();
            assert_eq!(sent, relay(&mut line).unwrap(), "chunking changed a message");
            if let Some(sent) = sent {
                assert_eq!(sent.iter().position(|&byte| byte == b'\n'), Some(sent.len() - 1));
                let again = relay(&mut &sent[..]).unwrap();
                assert_eq!(again.as_ref(), Some(&sent), "{}", String::from_utf8_lossy(&sent));
            }
        }
        assert_eq!(relay(&mut connection).unwrap_err().kind(), ErrorKind::UnexpectedEof);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    set_a_number(&mut data[..most], size, seed).unwrap_or_else(|| fuzzer_mutate(data, size, most))
});
