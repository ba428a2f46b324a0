//! What the fuzz targets share.

use std::fs;
use std::path::Path;

/// Cuts `bytes` into chunks of 1 to 64 bytes, in a way that `seed` decides.
pub fn chunks(mut bytes: &[u8], seed: u8) -> impl Iterator<Item = &[u8]> {
    let (most, mut state) = (1 << (seed % 7), seed);
    std::iter::from_fn(move || {
        state = state.wrapping_mul(77).wrapping_add(13);
        let length = bytes.len().min(1 + usize::from(state >> 2) % most);
        bytes.split_off(..length).filter(|chunk| !chunk.is_empty())
    })
}

/// Makes an empty folder the root of this process, so that no fuzzed path leads to a real file,
/// program, socket or process. The current folder stays outside it, for libFuzzer's own files.
pub fn confine() {
    let root = Path::new("scratch");
    let _ = fs::remove_dir_all(root);
    fs::create_dir(root).expect("a scratch folder");
    std::os::unix::fs::chroot(root).expect("chroot needs the user namespace of scripts/fuzz");
}

/// For one `seed` in four, gives a number in some JSON a value at an edge, which changing bytes
/// would seldom hit on. The text is the first `size` bytes of `buffer`. Returns its new size.
pub fn set_a_number(buffer: &mut [u8], size: usize, seed: u32) -> Option<usize> {
    const EDGES: [i128; 7] = [0, 1 << 16, 1 << 31, -1 << 31, 1 << 32, 1 << 63, 1 << 64];
    let (text, seed) = (buffer.get(..size).filter(|_| seed.is_multiple_of(4))?, seed as usize);
    let is_start = |&at: &usize| text[at].is_ascii_digit() && b":[,@c\"".contains(&text[at - 1]);
    let starts: Vec<usize> = (1..size).filter(is_start).collect();
    let start = starts[(seed >> 8).checked_rem(starts.len())?];
    let end = start + text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let number = (EDGES[(seed >> 4) % EDGES.len()] - (seed >> 2 & 3) as i128).to_string();
    let changed = [&text[..start], number.as_bytes(), &text[end..]].concat();
    buffer.get_mut(..changed.len())?.copy_from_slice(&changed);
    Some(changed.len())
}
