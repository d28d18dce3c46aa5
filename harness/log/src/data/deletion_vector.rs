//! Reads and writes deletion vectors.

use roaring::{RoaringBitmap, RoaringTreemap};
use uuid::Uuid;

use crate::actions::DeletionVector;
use crate::error::{Error, Result};
use crate::limits::DELETION_VECTOR_BYTES;
use crate::storage::Store;

const PORTABLE_MAGIC: u32 = 1_681_511_377;
/// An older layout, without keys. The protocol does not describe it, but its inline example is in it.
const NATIVE_MAGIC: u32 = 1_681_511_376;
pub(crate) const FILE_VERSION: u8 = 1;
const UUID_CHARACTERS: usize = 20;
const DESCRIPTOR: &str = "dv.descriptor";
const FORMAT: &str = "dv.format";

/// The file that holds a vector, or `None` if it is inline. Errors name `data_file`.
pub(crate) fn file_of(store: &Store, vector: &DeletionVector, data_file: &str) -> Result<Option<String>> {
    let text = &vector.path_or_inline_dv;
    match vector.storage_type.as_str() {
        "i" => Ok(None),
        "p" => Ok(Some(store.root.resolve(text).into_owned())),
        "u" => {
            let parts = text.len().checked_sub(UUID_CHARACTERS).and_then(|at| text.split_at_checked(at));
            let parts = parts.and_then(|(prefix, id)| Some((prefix, Uuid::from_slice(&decode_z85(id)?).ok()?)));
            let (prefix, id) = parts.ok_or_else(|| {
                Error::invalid(DESCRIPTOR, data_file, format!("deletion vector {text:?} does not end in a UUID in Z85"))
            })?;
            let uri = crate::storage::encode_path(&format!("./{prefix}/deletion_vector_{id}.bin"));
            Ok(Some(store.root.resolve(&uri).into_owned()))
        }
        other => {
            Err(Error::invalid(DESCRIPTOR, data_file, format!("{other:?} is no storage type of a deletion vector")))
        }
    }
}

/// The indexes of the rows that are deleted from a data file of `rows` rows.
pub(crate) fn read(
    store: &Store,
    vector: Option<&DeletionVector>,
    data_file: &str,
    rows: u64,
) -> Result<RoaringTreemap> {
    let Some(vector) = vector else { return Ok(RoaringTreemap::new()) };
    let negative = |_| Error::invalid(DESCRIPTOR, data_file, "a deletion vector's size or offset is negative");
    let size = u64::try_from(vector.size_in_bytes).map_err(negative)?;
    let deleted = match file_of(store, vector, data_file)? {
        Some(path) => {
            let offset = u64::try_from(vector.offset.unwrap_or(0)).map_err(negative)?;
            parse_deletion_vector(&read_framed(store, &path, offset, size)?, &path)?
        }
        // A bitmap knows where it ends, so neither Z85's padding nor a wrong size keeps it from being read.
        None => {
            let not_z85 = || Error::invalid(FORMAT, data_file, "the inline deletion vector is not in Z85");
            parse_deletion_vector(&decode_z85(&vector.path_or_inline_dv).ok_or_else(not_z85)?, data_file)?
        }
    };
    if u64::try_from(vector.cardinality) != Ok(deleted.len()) {
        let cause =
            format!("the deletion vector has {} rows, and its cardinality is {}", deleted.len(), vector.cardinality);
        return Err(Error::invalid("dv.cardinality", data_file, cause));
    }
    if let Some(last) = deleted.max().filter(|last| *last >= rows) {
        let cause = format!("the deletion vector deletes row {last}, and the file has {rows} rows");
        return Err(Error::invalid("dv.rows-exist", data_file, cause));
    }
    Ok(deleted)
}

fn decode_z85(text: &str) -> Option<Vec<u8>> {
    // The library has its own form for a short last group, marked by a leading `#`, which no whole group can have.
    let is_plain = text.len().is_multiple_of(5) && text.as_bytes().chunks(5).all(|group| group[0] != b'#');
    is_plain.then(|| z85::decode(text).ok()).flatten()
}

/// In a file, a vector stands between its length and its checksum.
fn read_framed(store: &Store, path: &str, offset: u64, size: u64) -> Result<Vec<u8>> {
    let invalid = |cause: String| Err(Error::invalid(FORMAT, path, cause));
    let (file_size, end) = (store.size(path)?, offset + size + 8);
    if end > file_size {
        return invalid(format!("a deletion vector should end at byte {end}, and the file has {file_size}"));
    }
    if size > DELETION_VECTOR_BYTES {
        return Err(Error::not_read(
            path,
            format!("a deletion vector is over the limit of {DELETION_VECTOR_BYTES} bytes"),
        ));
    }
    let version = store.read(path, 0..1)?[0];
    if version != FILE_VERSION {
        return invalid(format!("the format version is {version}, not {FILE_VERSION}"));
    }
    let framed = store.read(path, offset..end)?;
    let (length, rest) = framed.split_at(4);
    let (bitmap, checksum) = rest.split_at(size as usize);
    if length != (size as u32).to_be_bytes() {
        return invalid(format!("the length at byte {offset} is not the {size} that the log gives"));
    }
    if checksum != crc32fast::hash(bitmap).to_be_bytes() {
        return invalid(format!("the deletion vector at byte {offset} fails its checksum"));
    }
    Ok(bitmap.to_vec())
}

/// Reads a magic number and the bitmap after it. Errors name `file`.
pub fn parse_deletion_vector(bytes: &[u8], file: &str) -> Result<RoaringTreemap> {
    buckets(bytes).map_err(|cause| Error::invalid(FORMAT, file, format!("the deletion vector is malformed: {cause}")))
}

fn buckets(mut bytes: &[u8]) -> Result<RoaringTreemap, String> {
    fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
        let (taken, rest) = bytes.split_first_chunk().ok_or("it is cut short")?;
        *bytes = rest;
        Ok(*taken)
    }
    let magic = take(&mut bytes)?;
    let is_native = u32::from_be_bytes(magic) == NATIVE_MAGIC || u32::from_le_bytes(magic) == NATIVE_MAGIC;
    let count = match is_native {
        true if magic == NATIVE_MAGIC.to_be_bytes() => u32::from_be_bytes(take(&mut bytes)?).into(),
        true => u32::from_le_bytes(take(&mut bytes)?).into(),
        false if u32::from_le_bytes(magic) == PORTABLE_MAGIC => u64::from_le_bytes(take(&mut bytes)?),
        false => return Err("its magic number is wrong".to_owned()),
    };
    let mut buckets: Vec<(u32, RoaringBitmap)> = Vec::new();
    for index in 0..count {
        // The older layout has the bucket's length here.
        let word = u32::from_le_bytes(take(&mut bytes)?);
        let key = if is_native { index as u32 } else { word };
        if key > i32::MAX as u32 || buckets.last().is_some_and(|(previous, _)| *previous >= key) {
            return Err("its keys do not ascend from zero to below 2^31".to_owned());
        }
        buckets.push((key, RoaringBitmap::deserialize_from(&mut bytes).map_err(|error| error.to_string())?));
    }
    Ok(RoaringTreemap::from_bitmaps(buckets.into_iter().filter(|(_, bucket)| !bucket.is_empty())))
}

pub(crate) fn serialize(deleted: &RoaringTreemap) -> Vec<u8> {
    let mut bytes = PORTABLE_MAGIC.to_le_bytes().to_vec();
    deleted.serialize_into(&mut bytes).expect("writing to memory cannot fail");
    bytes
}
