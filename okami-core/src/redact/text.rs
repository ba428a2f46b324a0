//! Small tests on bytes and words.

/// The end of the run of bytes from `start` that `belongs` takes.
pub(super) fn run_end(text: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    start + text[start..].iter().take_while(|&&byte| belongs(byte)).count()
}

pub(super) fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

pub(super) fn is_in_token(byte: u8) -> bool {
    is_base64(byte) || matches!(byte, b'_' | b'-' | b'.' | b'~')
}

pub(super) fn has(value: &[u8], test: fn(&u8) -> bool) -> bool {
    value.iter().any(test)
}

/// Whether `word`, in any letter case, is in a list of words in small letters between blanks.
#[inline]
pub(super) fn is_any(list: &str, word: &[u8]) -> bool {
    if list.len() < 32 {
        return list
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|one| one.eq_ignore_ascii_case(word));
    }
    let (list, Some(first)) = (list.as_bytes(), word.first()) else { return false };
    memchr::memchr_iter(first.to_ascii_lowercase(), list).any(|start| {
        let end = start + word.len();
        (start == 0 || list[start - 1] == b' ')
            && (end == list.len() || list.get(end) == Some(&b' '))
            && list[start..end].eq_ignore_ascii_case(word)
    })
}
