//! The numbers of a control sequence.

/// The number of parameters that `vte` keeps.
const CAPACITY: usize = 32;

/// Parameters and their colon sub-parameters, in one flat list. A missing value is 0.
#[derive(Debug, Default)]
pub(crate) struct Params {
    values: [u16; CAPACITY],
    len: usize,
    /// Bit `n` says that a colon joins value `n` to the next.
    colons: u32,
}

impl Params {
    pub(crate) const NONE: Params = Params { values: [0; _], len: 1, colons: 0 };

    /// Reads digits and separators from `bytes`, and returns the index of the first other byte.
    ///
    /// Gives `None` if `bytes` ends first or there are too many values.
    #[inline(always)]
    pub(crate) fn parse(&mut self, bytes: &[u8], mut at: usize) -> Option<usize> {
        self.colons = 0;
        for index in 0..CAPACITY {
            let mut value = 0;
            let mut byte = *bytes.get(at)?;
            while byte.is_ascii_digit() {
                value = (value * 10 + u32::from(byte - b'0')).min(u16::MAX.into());
                at += 1;
                byte = *bytes.get(at)?;
            }
            self.values[index] = value as u16;
            match byte {
                b';' => {}
                b':' => self.colons |= 1 << index,
                _ => {
                    self.len = index + 1;
                    return Some(at);
                }
            }
            at += 1;
        }
        None
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[u16] {
        &self.values[..self.len]
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> u16 {
        self.values().get(index).copied().unwrap_or(0)
    }

    /// A count or a position, for which 0 means 1.
    #[inline(always)]
    pub(super) fn count(&self, index: usize) -> usize {
        self.get(index).max(1).into()
    }

    /// The number of sub-parameters that follow value `index`.
    #[inline(always)]
    pub(super) fn subparameters(&self, index: usize) -> usize {
        (self.colons >> index).trailing_ones() as usize
    }

    #[inline(always)]
    pub(super) fn has_subparameters(&self) -> bool {
        self.colons != 0
    }
}

impl From<&[u16]> for Params {
    #[inline(always)]
    fn from(values: &[u16]) -> Params {
        let mut params = Params { len: values.len(), ..Params::default() };
        params.values.iter_mut().zip(values).for_each(|(slot, &value)| *slot = value);
        params
    }
}

impl From<&vte::Params> for Params {
    fn from(parsed: &vte::Params) -> Params {
        let mut params = Params::default();
        for group in parsed {
            for (index, &value) in group.iter().enumerate() {
                params.colons |= u32::from(index + 1 < group.len()) << params.len;
                params.values[params.len] = value;
                params.len += 1;
            }
        }
        params
    }
}
