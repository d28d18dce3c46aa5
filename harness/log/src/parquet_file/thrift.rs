//! Walks Thrift's compact encoding without allocating, to see the numbers that Parquet's decoder would trust.

const MAX_DEPTH: usize = 16;
/// In a path, stands for the end of a struct that is an item of a list.
pub(super) const END_OF_ITEM: i16 = -1;

/// Calls `visit` with each integer and the field ids that lead to it. Gives the struct's length in bytes, or `None`
/// if a length or count in it runs past the end.
pub(super) fn walk(bytes: &[u8], visit: &mut dyn FnMut(&[i16], i64)) -> Option<usize> {
    let mut walker = Walker { rest: bytes, path: Vec::with_capacity(MAX_DEPTH), visit };
    walker.fields(0)?;
    Some(bytes.len() - walker.rest.len())
}

/// Takes an integer that is stored seven bits to a byte.
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

struct Walker<'a> {
    rest: &'a [u8],
    path: Vec<i16>,
    visit: &'a mut dyn FnMut(&[i16], i64),
}

impl Walker<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, count: u64) -> Option<()> {
        self.rest = self.rest.get(usize::try_from(count).ok()?..)?;
        Some(())
    }

    fn signed(&mut self) -> Option<i64> {
        varint(&mut self.rest).map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    fn fields(&mut self, depth: usize) -> Option<()> {
        let mut id = 0i16;
        loop {
            let header = self.byte()?;
            if header & 0xf == 0 {
                return Some(());
            }
            id = if header >> 4 == 0 { self.signed()?.try_into().ok()? } else { id.checked_add((header >> 4).into())? };
            // A boolean field's value is in its header.
            if header & 0xf > 2 {
                self.path.push(id);
                self.value(header & 0xf, depth + 1)?;
                self.path.pop();
            }
        }
    }

    /// Every value takes a byte at least, so a count that lies ends the walk soon.
    fn value(&mut self, kind: u8, depth: usize) -> Option<()> {
        match kind {
            _ if depth > MAX_DEPTH => None,
            1..=3 => self.skip(1),
            4..=6 => self.signed().map(|number| (self.visit)(&self.path, number)),
            7 => self.skip(8),
            8 => varint(&mut self.rest).and_then(|length| self.skip(length)),
            9 | 10 => {
                let header = self.byte()?;
                let count = if header >> 4 == 15 { varint(&mut self.rest)? } else { (header >> 4).into() };
                for _ in 0..count {
                    self.value(header & 0xf, depth + 1)?;
                    self.path.push(END_OF_ITEM);
                    (self.visit)(&self.path, 0);
                    self.path.pop();
                }
                Some(())
            }
            12 => self.fields(depth),
            13 => self.skip(16),
            _ => None,
        }
    }
}
