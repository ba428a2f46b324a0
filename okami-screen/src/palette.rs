//! xterm's 256 colours.

const BASIC_COLORS: [u32; 16] = [
    0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f,
    0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
];

/// The red, green and blue of an indexed colour, as a program that asks is told. It is also told
/// that the default colours are 7 on 0.
pub fn palette(index: u8) -> [u8; 3] {
    match index {
        0..16 => {
            let [_, levels @ ..] = BASIC_COLORS[usize::from(index)].to_be_bytes();
            levels
        }
        16..232 => [36, 6, 1].map(|stride| match (index - 16) / stride % 6 {
            0 => 0,
            step => 55 + 40 * step,
        }),
        232.. => [8 + 10 * (index - 232); 3],
    }
}
