//! A Parquet file as its footer and its pages. After an edit to one of them, every size and offset is put right.
//!
//! The numbers are the ids of the fields in `parquet.thrift`.

use super::thrift::Value;
use super::{Dice, damage};

const MAGIC: &[u8] = b"PAR1";
// Of the footer, of a row group, and of a column chunk.
const SCHEMA: i16 = 2;
const ROW_GROUPS: i16 = 4;
const COLUMNS: i16 = 1;
const METADATA: i16 = 3;
const CHUNK_OFFSETS: [i16; 3] = [2, 4, 6];
// Of a chunk's metadata.
const CHUNK_SIZE: i16 = 7;
const DATA_OFFSET: i16 = 9;
const DICTIONARY_OFFSET: i16 = 11;
const METADATA_OFFSETS: [i16; 4] = [DATA_OFFSET, 10, DICTIONARY_OFFSET, 14];
// Of a page's header.
const PAGE_SIZE: i16 = 2;
const STORED_SIZE: i16 = 3;
const DATA_HEADERS: [(i16, i16); 2] = [(5, 2), (8, 4)];

pub struct File {
    /// All that comes before the footer.
    data: Vec<u8>,
    footer: Value,
}

#[derive(Clone)]
struct Page {
    header: Value,
    body: Vec<u8>,
}

impl File {
    pub fn read(file: &[u8]) -> Option<Self> {
        let (rest, length) = file.strip_suffix(MAGIC)?.split_last_chunk()?;
        let (data, mut footer) = rest.split_at(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?);
        Some(Self { data: data.to_vec(), footer: Value::take_struct(&mut footer)? })
    }

    fn into_bytes(self) -> Vec<u8> {
        let (start, mut file) = (self.data.len(), self.data);
        self.footer.write(&mut file);
        file.extend(((file.len() - start) as u32).to_le_bytes());
        file.extend(MAGIC);
        file
    }

    fn any_chunk(&mut self, dice: &mut Dice) -> Option<&mut Value> {
        let group = dice.among(self.footer.items(ROW_GROUPS))?;
        dice.among(group.items(COLUMNS))?.field(METADATA)
    }

    pub fn with_damaged_footer(mut self, dice: &mut Dice) -> Option<Vec<u8>> {
        match dice.below(4) {
            0 => damage::retype(dice.among(self.footer.items(SCHEMA))?, dice),
            1 => damage::edit(self.any_chunk(dice)?, dice),
            _ => damage::edit(&mut self.footer, dice),
        }
        Some(self.into_bytes())
    }

    pub fn with_damaged_page(mut self, dice: &mut Dice) -> Option<Vec<u8>> {
        let data = std::mem::take(&mut self.data);
        let chunk = self.any_chunk(dice)?;
        let start = *chunk.number(DATA_OFFSET)?;
        let start = chunk.number(DICTIONARY_OFFSET).map_or(start, |offset| if *offset > 0 { *offset } else { start });
        let end = start.checked_add(*chunk.number(CHUNK_SIZE)?)?;
        let (before, rest) = data.split_at_checked(start.try_into().ok()?)?;
        let (old, after) = rest.split_at_checked((end - start).try_into().ok()?)?;

        let (mut pages, mut new) = (read_pages(old)?, Vec::new());
        if dice.one_in(12) {
            damage::shuffle(&mut pages, dice);
        } else {
            dice.among(&mut pages)?.edit(dice)?;
        }
        for Page { header, body } in &pages {
            header.write(&mut new);
            new.extend(body);
        }
        *chunk.number(CHUNK_SIZE)? = new.len() as i64;
        self.data = [before, &new, after].concat();
        self.move_offsets(end, new.len() as i64 - old.len() as i64);
        Some(self.into_bytes())
    }

    fn move_offsets(&mut self, from: i64, by: i64) {
        let shift = |parent: &mut Value, ids: &[i16]| {
            for id in ids {
                parent.number(*id).into_iter().filter(|it| **it >= from).for_each(|it| *it = it.wrapping_add(by));
            }
        };
        for chunk in self.footer.items(ROW_GROUPS).iter_mut().flat_map(|group| group.items(COLUMNS)) {
            shift(chunk, &CHUNK_OFFSETS);
            chunk.field(METADATA).into_iter().for_each(|metadata| shift(metadata, &METADATA_OFFSETS));
        }
    }
}

fn read_pages(mut chunk: &[u8]) -> Option<Vec<Page>> {
    let mut pages = Vec::new();
    while !chunk.is_empty() {
        let mut header = Value::take_struct(&mut chunk)?;
        let size = usize::try_from(*header.number(STORED_SIZE)?).ok()?;
        pages.push(Page { header, body: chunk.split_off(..size)?.to_vec() });
    }
    Some(pages)
}

impl Page {
    fn edit(&mut self, dice: &mut Dice) -> Option<()> {
        match dice.below(8) {
            0 => {
                let (kind, encoding) = DATA_HEADERS.into_iter().find(|(kind, _)| self.header.field(*kind).is_some())?;
                *self.header.field(kind)?.number(encoding)? = dice.below(10) as i64;
            }
            1 | 2 => damage::edit(&mut self.header, dice),
            _ => {
                let old = self.body.len() as i64;
                self.body = dice.bytes_like(&self.body);
                for id in [PAGE_SIZE, STORED_SIZE] {
                    let size = self.header.number(id)?;
                    *size = size.wrapping_add(self.body.len() as i64 - old);
                }
            }
        }
        Some(())
    }
}
